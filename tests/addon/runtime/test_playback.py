from functools import partial

import bpy
import numpy as np
import pytest
import swashline
from blender_scenes import add_water, afloat, attribute, box, collection, is_marked, place, render, shore, stage
from swashline.addon.runtime.sessions import session_of, sessions


def test_scrubbing_equals_playing_and_does_not_rebuild(scene):
    water = add_water()
    played = {frame: attribute(water, frame=frame) for frame in range(1, 41)}
    player = session_of(water).player
    for frame in (10, 40, 10, 1, 33):
        assert np.array_equal(attribute(water, frame=frame), played[frame])
    assert attribute(water, frame=10.25) == pytest.approx(0.75 * played[10] + 0.25 * played[11], abs=5e-3)
    assert session_of(water).player is player


def test_changes_to_settings_and_terrain_are_noticed():
    terrain = shore()
    water = add_water(terrain)
    seen = [attribute(water, frame=2)]
    for change in (
        lambda: setattr(water.swashline, "wave_height", 0.3),
        lambda: setattr(terrain.location, "z", 0.4),
        lambda: terrain.modifiers.new("Lift", "DISPLACE"),
    ):
        change()
        seen.append(attribute(water, frame=2))
        assert not np.array_equal(seen[-1], seen[-2])


def test_deleting_undoing_and_disabling_leave_nothing_behind(scene):
    terrain = shore()
    water = add_water(terrain)
    before = attribute(water, frame=3)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    water.swashline.cell_size = 2
    scene.frame_set(3)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    water = bpy.data.objects["Water"]
    assert np.array_equal(attribute(water, frame=3), before)
    bpy.ops.ed.redo()
    water = bpy.data.objects["Water"]
    assert len(attribute(water, frame=3)) < len(before)
    bpy.data.objects.remove(bpy.data.objects["Terrain"])
    bpy.context.scene.frame_set(4)
    assert "terrain of 'Water' has been deleted" in session_of(water).error
    bpy.data.objects.remove(water)
    bpy.context.view_layer.update()
    assert not sessions
    assert not [item for item in bpy.data.objects if "White Water" in item.name]
    swashline.unregister()
    handlers = [handler for group in bpy.app.handlers if isinstance(group, list) for handler in group]
    swashline.register()
    assert not [handler for handler in handlers if "swashline" in handler.__module__]


def test_a_water_in_error_renders_magenta(scene, tmp_path):
    water = add_water(mode="INSTANT")
    stage(scene)

    def magenta():
        red, green, blue = render(scene, 2, tmp_path).transpose(2, 0, 1)
        return np.mean((red > green + 40) & (blue > green + 40))

    water.swashline.calm_attribute = "Unpainted"
    assert magenta() > 0.2
    water.swashline.calm_attribute = ""
    assert magenta() == 0


def test_a_water_that_never_started_is_marked_too():
    water = add_water(mode="INSTANT", calm_attribute="Unpainted")
    water.data.clear_geometry()
    assert is_marked(water, 2)


@pytest.mark.parametrize("how", ["object", "eye", "collection"])
@pytest.mark.slow
def test_a_disabled_water_is_not_simulated_until_it_is_shown_or_rendered(scene, tmp_path, how):
    water, group = add_water(device="CPU"), collection("Sea")
    stage(scene)
    expected, picture = attribute(water, frame=4), render(scene, 4, tmp_path)
    group.objects.link(water)
    scene.collection.objects.unlink(water)
    hide = {"object": partial(setattr, water, "hide_viewport"), "eye": water.hide_set}.get(
        how, partial(setattr, group, "hide_viewport")
    )
    scene.frame_set(1)
    hide(True)
    scene.frame_set(4)
    assert session_of(water).shown == 1
    assert np.array_equal(render(scene, 4, tmp_path), picture)
    water.hide_render = True
    render(scene, 2, tmp_path)
    assert session_of(water).shown == 4
    scene.frame_set(1)
    hide(False)
    assert np.array_equal(attribute(water, frame=4), expected)


def test_a_disabled_water_still_carries_a_boat_that_is_shown():
    water = add_water()
    boat = afloat(water, box("Boat", (-20, 0, 0), (2, 4, 1)))
    expected = place(boat, 6)
    place(boat, 1)
    water.hide_viewport = water.hide_render = True
    assert np.array_equal(place(boat, 6), expected)
