"""Live water is never stale."""

import random

import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    afloat,
    attribute,
    box,
    collection,
    keyed,
    linked_object,
    place,
    pushed_down,
    rail,
    render,
    reopen,
    save,
    select,
    shore,
    stage,
)
from swashline.addon.nodes.wet_ground import wet_nodes
from swashline.addon.reading.animation import all_curves
from swashline.addon.reading.render_graph import as_rendered
from swashline.addon.runtime import playback
from swashline.addon.runtime.sessions import session_of

pytestmark = pytest.mark.thorough


def named(name):
    return bpy.data.objects[name]


def busy_scene(scene, hidden=False):
    """A paddle in the NLA, a rock on a driver, a boat with a cabin on a path, and a spring."""
    scene.frame_end, terrain = 8, shore()
    bumps = terrain.modifiers.new("Bumps", "DISPLACE")
    bumps.texture, bumps.strength = bpy.data.textures.new("Bumps", "CLOUDS"), 0.3
    terrain.shape_key_add()
    terrain.shape_key_add(name="Bar").data[400].co.z += 1
    water = add_water(terrain, obstacles=collection("Obstacles"), warm_up=0.2, device="CPU")
    terrain.hide_viewport = hidden
    keyed(water.swashline, "tide", {1: 0.0, 8: 0.1})
    all_curves(water)[0].modifiers.new("NOISE").strength = 0.05
    paddle = box("Paddle", (-25, 10, 0), (2, 6, 9), water.swashline.obstacles)
    keyed(paddle, "location", {1: -25, 8: -24}, index=0)
    pushed_down(paddle)
    rock, control = box("Rock", (-10, -12, 0), (4, 4, 9), water.swashline.obstacles), linked_object("Control")
    rock.modifiers.new("Round", "SUBSURF")
    driver = rock.driver_add("delta_location", 0).driver
    driver.variables.new().targets[0].id, driver.expression = control, "var"
    driver.variables[0].targets[0].data_path = "location.x"
    boat, path = box("Boat", (0, 0, 0), (2, 5, 1)), rail((-30, -10, 0), (-30, 0, 0))
    follow = boat.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location = path, True
    keyed(follow, "offset_factor", {1: 0.0, 60: 1.0})
    keel = box("Keel", (0, 0, -0.8), (0.6, 3, 0.8))
    keel.parent, keel.hide_viewport = boat, hidden
    afloat(water, boat)
    select(box("Spring", (5, 5, 0), (3, 3, 3)), water)
    bpy.ops.swashline.add_bodies(role="SOURCE")
    return water


def nudge(owner, name, step):
    setattr(owner, name, getattr(owner, name) + step)


def toggle(owner, name):
    setattr(owner, name, not getattr(owner, name))


def strip():
    return named("Paddle").animation_data.nla_tracks[0].strips[0]


def new_obstacle(step):
    box("Extra", (-20 + 20 * step, -20 * step, 0), (3, 3, 9), bpy.data.collections["Obstacles"])


def new_float(step):
    afloat(named("Water"), box("Crate", (-35 + 20 * step, 30 * step, 0), (2, 2, 1)))


EDITS = {
    "setting": lambda step: nudge(named("Water").swashline, "wave_height", step / 4),
    "unkeyed setting of an animated water": lambda step: nudge(named("Water").swashline, "friction", step / 20),
    "setting's key": lambda step: nudge(all_curves(named("Water"))[0].keyframe_points[0].co, "y", step / 4),
    "key's easing": lambda step: setattr(
        key := all_curves(named("Water"))[0].keyframe_points[0],
        "interpolation",
        "LINEAR" if key.interpolation != "LINEAR" else "QUAD",
    ),
    "curve modifier": lambda step: nudge(all_curves(named("Water"))[0].modifiers[0], "phase", step),
    "new keys": lambda step: keyed(named("Water").swashline, "rain", {1: 0, 8: 9e4 * step}),
    "sea level": lambda step: nudge(named("Water").swashline, "sea_level", step / 4),
    "terrain's place": lambda step: nudge(named("Terrain").location, "z", step / 4),
    "terrain's modifier": lambda step: nudge(named("Terrain").modifiers[0], "strength", step),
    "render switch": lambda step: toggle(named("Terrain").modifiers[0], "show_render"),
    "texture": lambda step: nudge(bpy.data.textures["Bumps"], "noise_scale", step),
    "shape key": lambda step: nudge(
        named("Terrain").data.shape_keys.key_blocks["Bar"], "value", -step if bpy.app.version >= (5, 0) else step
    ),
    "vertex": lambda step: nudge(named("Rock").data.vertices[0].co, "x", -4 * step),
    "render levels": lambda step: setattr(
        modifier := named("Rock").modifiers[0], "render_levels", 3 - modifier.render_levels
    ),
    "driver's input": lambda step: nudge(named("Control").location, "x", 3 * step),
    "driver": lambda step: nudge(named("Rock").animation_data.drivers[0].driver, "expression", f" + {3 * step}"),
    "strip": lambda step: nudge(strip(), "scale", step),
    "strip's mute": lambda step: toggle(strip(), "use_reverse"),
    "render visibility": lambda step: toggle(named("Rock"), "hide_render"),
    "collection's visibility": lambda step: toggle(bpy.data.collections["Obstacles"], "hide_render"),
    "exclusion": lambda step: toggle(bpy.context.view_layer.layer_collection.children["Obstacles"], "exclude"),
    "new obstacle": new_obstacle,
    "path's place": lambda step: nudge(named("Rail").location, "x", step),
    "path's point": lambda step: nudge(named("Rail").data.splines[0].points[0].co, "x", step),
    "constraint's key": lambda step: nudge(all_curves(named("Boat"))[0].keyframe_points[0].co, "y", step / 4),
    "float's child": lambda step: nudge(named("Keel").scale, "x", step),
    "new child": lambda step: setattr(box("Outrigger", (2 + step, 0, 0), (1, 4, 1)), "parent", named("Boat")),
    "float's setting": lambda step: nudge(named("Boat").swashline_body, "density", step / 10),
    "new float": new_float,
    "source's place": lambda step: nudge(named("Spring").location, "y", 1 + step),
    "source's keys": lambda step: keyed(named("Spring").swashline_body, "rate", {1: 2, 8: 40 * step}),
    "gravity": lambda step: nudge(bpy.context.scene.gravity, "z", step),
    "frame rate": lambda step: nudge(bpy.context.scene.render, "fps", 1),
    "time stretching": lambda step: nudge(bpy.context.scene.render, "frame_map_old", 10),
}


def state(frame):
    floats = [link.object for link in named("Water").swashline.bodies]
    surface = attribute(named("Water"), frame=frame)
    assert not session_of(named("Water")).error
    return np.concatenate([surface.ravel(), *(place(item, frame).ravel() for item in floats)])


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_after_any_edits_live_water_is_that_of_the_file_opened_afresh(scene, tmp_path, seed):
    busy_scene(scene, hidden=seed % 2 == 0)
    chance, expected = random.Random(seed), []
    for number, name in enumerate(chance.sample(list(EDITS), len(EDITS) if seed else 8)):
        state(chance.randint(1, 8))
        EDITS[name](chance.uniform(0.1, 0.5))
        if chance.random() < 0.5:  # as in a window, where each edit is evaluated at once
            bpy.context.view_layer.update()
        frame = chance.randint(3, 8)
        expected.append((name, frame, state(frame)))
        save(tmp_path / f"{number}.blend", copy=True)
    for number, (name, frame, live) in enumerate(expected):
        reopen(tmp_path / f"{number}.blend")
        assert np.array_equal(state(frame), live), name


@pytest.mark.slow
def test_each_edit_marks_the_bake_out_of_date(scene, tmp_path):
    busy_scene(scene)
    save(tmp_path / "shot.blend")
    bpy.ops.swashline.bake()
    save(tmp_path / "shot.blend")
    for name, edit in EDITS.items():
        water = reopen(tmp_path / "shot.blend")
        assert not playback.refresh(water, bpy.context.scene).stale_bake
        edit(0.3)
        bpy.context.scene.frame_set(2)
        assert playback.refresh(water, bpy.context.scene).stale_bake, name


@pytest.fixture
def evaluations(monkeypatch):
    """The objects of each evaluation, by name."""
    seen = []

    def counted(scene, objects, *rest):
        seen.append({item.name for item in objects})
        return as_rendered(scene, objects, *rest)

    monkeypatch.setattr("swashline.addon.reading.evaluate.as_rendered", counted)
    return seen


def test_playing_and_unrelated_edits_read_nothing_again(scene, evaluations):
    water, lamp = busy_scene(scene), linked_object("Lamp")
    scene.view_layers.new("Second")
    state(1)
    player = session_of(water).player
    evaluations.clear()
    for frame in (2, 3, 8, 1):
        lamp.location.x = frame
        select(named("Rock") if frame % 2 else named("Boat"))
        wet_nodes(named("Terrain").active_material, water.swashline.wet_group)[0].inputs["Gloss"].default_value = (
            frame / 9
        )
        state(frame)
    assert (evaluations, session_of(water).player) == ([], player)
    named("Rail").location.x = 1
    state(2)
    assert ["Terrain" in names for names in evaluations] == [False]


@pytest.mark.slow
def test_a_render_sees_an_edit_that_blender_was_not_told_of(scene, tmp_path):
    terrain = shore()
    water = add_water(terrain, mode="INSTANT")
    stage(scene)
    before = attribute(water, "rest", frame=2)
    heights = np.array([vertex.co for vertex in terrain.data.vertices], np.float32) + np.float32([0, 0, 0.5])
    terrain.data.attributes["position"].data.foreach_set("vector", heights.ravel())
    render(scene, 2, tmp_path)
    assert np.median((attribute(water, "rest") - before)[:, 2]) > 0.1
