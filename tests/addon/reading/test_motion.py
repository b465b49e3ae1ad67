"""What Blender evaluates at a frame is what the water sees at that frame."""

import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    attribute,
    box,
    collection,
    is_marked,
    keyed,
    linked_object,
    place,
    pushed_down,
    rail,
    select,
    shore,
)
from swashline.addon import sample_water
from swashline.addon.reading.animation import all_curves
from swashline.addon.reading.read_scene import read_scene
from swashline.addon.runtime.sessions import session_of

pytestmark = pytest.mark.thorough

FRAMES = range(1, 13)


def sailing(item):
    keyed(item, "location", {1: -20, 12: -12}, index=0)
    return item


def on_a_path(boat):
    path = rail((-20, -10, 0), (-20, 10, 0))
    select(boat, path)
    bpy.context.view_layer.objects.active = path
    bpy.ops.object.parent_set(type="FOLLOW")


def constrained(boat):
    target = sailing(linked_object("Target"))
    boat.constraints.new("COPY_LOCATION").target, target.hide_viewport, target.hide_render = target, True, True


def driven_by_the_scene(owner, path="location", index=1):
    driver = owner.driver_add(path, index).driver
    source = driver.variables.new().targets[0]
    source.id_type, source.id, source.data_path, driver.expression = (
        "SCENE",
        bpy.context.scene,
        "frame_current",
        "var / 20",
    )


def falling(boat):
    select(boat)
    bpy.context.view_layer.objects.active, boat.location.z = boat, 3
    bpy.ops.rigidbody.object_add()


def on_a_vertex(boat):
    deck = box("Deck", (0, 0, 0), (2, 2, 2))
    deck.modifiers.new("Wave", "WAVE").width = 5
    boat.parent, boat.parent_type = deck, "VERTEX"


MOVERS = {
    "keyframes": sailing,
    "path": on_a_path,
    "constraint": constrained,
    "driver": driven_by_the_scene,
    "NLA": lambda boat: setattr(pushed_down(sailing(boat), start=3), "scale", 0.5),
    "modifier": lambda boat: all_curves(sailing(boat))[0].modifiers.new("NOISE"),
    "rigid body": falling,
    "vertex parent": on_a_vertex,
    "delta": lambda boat: keyed(boat, "delta_location", {1: 0, 9: 4}, index=1),
}


@pytest.mark.parametrize("mover", MOVERS)
def test_an_obstacle_moves_as_blender_moves_it(scene, mover):
    scene.frame_end = FRAMES[-1]
    water = add_water(mode="INSTANT", obstacles=collection("Obstacles"))
    boat = box("Boat", (-20, 0, 0), (2, 4, 1), water.swashline.obstacles)
    MOVERS[mover](boat)
    bpy.data.scenes.foreach_set("frame_current", [7])
    body = read_scene(water, scene).setup.bodies[0]
    assert scene.frame_current == 7
    expected = np.array([place(boat, frame) for frame in FRAMES])
    assert np.ptp(expected, axis=0).max() > 0.05
    seen = np.array(water.matrix_basis) @ np.array([body.matrix_at(frame - 1) for frame in FRAMES])
    assert seen == pytest.approx(expected, abs=1e-4)


def test_an_object_that_moves_inside_a_collection_instance(scene):
    water, kit = add_water(mode="INSTANT", obstacles=collection("Obstacles")), bpy.data.collections.new("Kit")
    box("Post", (0, 5, 0), (1, 1, 9), kit)
    keyed(box("Gate", (0, 0, 0), (1, 4, 9), kit), "location", {1: 0, 6: 3}, index=0)
    holder = linked_object("Holder", None, water.swashline.obstacles)
    holder.instance_type, holder.instance_collection, holder.location.x = "COLLECTION", kit, -20
    bodies = read_scene(water, scene).setup.bodies
    assert sorted([body.placed(index)[:, 0].mean() for index in (0, 5)] for body in bodies) == [[-20, -20], [-20, -17]]


def rising(settings):
    keyed(settings, "tide", {1: 0.0, 12: 0.6})
    return settings.id_data


SETTERS = {
    "keyframes": rising,
    "NLA": lambda settings: pushed_down(rising(settings), start=4),
    "driver": lambda settings: driven_by_the_scene(settings, "tide", -1),
    "modifier": lambda settings: all_curves(rising(settings))[0].modifiers.new("STEPPED"),
}


@pytest.mark.parametrize("setter", SETTERS)
def test_a_setting_is_what_blender_shows(scene, setter):
    scene.frame_end, water = FRAMES[-1], add_water(mode="INSTANT", wave_height=0.0)
    SETTERS[setter](water.swashline)
    shown, levels = [], []
    for frame in (9, 1, 12, 4):
        scene.frame_set(frame)
        shown.append(water.swashline.tide)
        levels.append(sample_water(water, [(-35, 0)]).height[0])
    assert np.ptp(shown) > 0.3
    assert levels == pytest.approx(shown, abs=1e-5)


def test_the_scenes_gravity_in_an_nla_strip(scene):
    water = add_water(mode="INSTANT")
    keyed(scene, "gravity", {1: -9.0, 6: -4.0}, index=2)
    pushed_down(scene)
    assert read_scene(water, scene).setup.controls["gravity"][[0, 5]].tolist() == [9, 4]


@pytest.mark.parametrize(("old", "new"), [(200, 100), (100, 300)])
@pytest.mark.slow
def test_time_stretching_live_and_baked(scene, tmp_path, old, new):
    water = add_water(mode="INSTANT", cache_dir=str(tmp_path))
    keyed(water.swashline, "tide", {0: 0.0, 12: 0.6})
    plain, speed = attribute(water, frame=2), attribute(water, "velocity")
    scene.render.frame_map_old, scene.render.frame_map_new, scene.frame_start = old, new, 3 if new > old else 1
    assert attribute(water, frame=2 * new // old) == pytest.approx(plain, abs=1e-5)
    assert attribute(water, "velocity") == pytest.approx(speed * old / new, abs=1e-4)
    live, height = attribute(water, frame=6), sample_water(water, [(-30, 0)]).height
    bpy.ops.swashline.bake()
    assert attribute(water, frame=6) == pytest.approx(live, abs=0.01)
    assert sample_water(water, [(-30, 0)], frame=6).height == pytest.approx(height, abs=0.01)


def test_a_water_that_moves_is_refused_and_marked_until_it_is_mended():
    water = add_water(mode="INSTANT")
    keyed(water, "location", {1: 0.0, 6: 1.0}, index=2)
    assert is_marked(water, 1)
    assert "keyframe Tide" in session_of(water).error
    all_curves(water)[0].mute = True
    assert not is_marked(water, 1)


def test_a_whole_set_can_be_moved_by_a_parent():
    terrain = shore()
    water, root = add_water(terrain, mode="INSTANT"), linked_object("Root")
    before = attribute(water, frame=3)
    water.parent = terrain.parent = root
    root.location = 100, 50, 7
    assert np.quantile(abs(attribute(water, frame=3) - before), 0.99) < 1e-3
    assert abs(sample_water(water, [(70, 50)]).height[0] - 7) < 1
    root.rotation_euler.x = 0.1
    assert is_marked(water, 3)


def test_reading_disturbs_nothing(scene):
    terrain = shore()
    water = add_water(terrain, mode="INSTANT", obstacles=collection("Obstacles"), count_hidden=True)
    boat, hidden = (box(name, (-20, 0, 0), (2, 4, 1), water.swashline.obstacles) for name in ("Boat", "Hidden"))
    hidden.hide_render = True
    hidden.hide_set(True)
    sailing(boat)
    scene.frame_set(4, subframe=0.25)
    boat.location.x = 5  # posed, and not yet keyed
    select(terrain)
    bpy.context.view_layer.objects.active = terrain
    bpy.ops.object.mode_set(mode="EDIT")
    read_scene(water, scene)
    assert (boat.matrix_world.translation.x, scene.frame_float, terrain.mode) == (5, 4.25, "EDIT")
    assert (hidden.hide_render, hidden.hide_get(), bpy.context.object, len(bpy.data.collections)) == (
        True,
        True,
        terrain,
        1,
    )
    assert bpy.context.window_manager.operator_properties_last("wm.obj_export").collection == ""


def test_a_rigid_body_feels_a_force_field_and_its_edits(scene):
    scene.frame_end, water = 12, add_water(mode="INSTANT", obstacles=collection("Obstacles"))
    falling(box("Crate", (-20, 0, 0), (1, 1, 1), water.swashline.obstacles))
    bpy.ops.object.effector_add(type="WIND", rotation=(-np.pi / 2, 0, 0))
    blown = []
    for strength in (100, 200):
        bpy.context.object.field.strength = strength
        scene.frame_set(1)
        blown.append(session_of(water).player.timeline.setup.bodies[0].matrix_at(11)[1, 3])
    assert 0.2 < blown[1] == pytest.approx(2 * blown[0], rel=0.05)


def test_a_water_in_another_scene_than_the_windows():
    terrain = shore()
    water = add_water(terrain, mode="INSTANT")
    before = sample_water(water, [(10, 0)], 2).height
    bpy.ops.scene.new(type="EMPTY")
    assert sample_water(water, [(10, 0)], 2).height == before
    terrain.location.z = -1
    assert sample_water(water, [(10, 0)], 2).height != before
