import bpy
import numpy as np
import pytest
import swashline
from blender_scenes import add_water, attribute, shore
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
