import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    as_in_a_render,
    attribute,
    drops_of,
    in_plain_blender,
    linked_object,
    rail,
    save,
    select,
)
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree
from swashline.addon import sample_water
from swashline.addon.authoring import demo
from swashline.addon.datablocks.water_object import modifier_tree
from swashline.addon.reading.read_scene import read_scene
from swashline.addon.reading.render_graph import unnoticed
from swashline.addon.runtime import playback

pytestmark = pytest.mark.thorough
FRAME = 14  # when the lip is in the air


def add_hero(water, marker):
    select(marker, water)
    bpy.context.view_layer.objects.active = water
    assert bpy.ops.swashline.add_bodies(role="HERO") == {"FINISHED"}
    return marker.swashline_body


@pytest.fixture
def barrel(scene, tmp_path):
    scene.frame_end, scene.camera = 16, linked_object("Camera", bpy.data.cameras.new("Camera"))
    demo.aim(scene.camera, (-4, 4, 2), (-13, 0, 1))
    water, marker = add_water(mode="INSTANT", wave_height=0.8, cache_dir=str(tmp_path)), linked_object("Hero")
    marker.location.x, marker.rotation_euler.z = -16, 1.0
    cue = add_hero(water, marker)
    cue.frame, cue.height = 3, 1.5
    assert playback.refresh(water, scene).player.timeline.staging.problems == ()
    return water


def test_kernels_and_nodes_curl_alike_live_and_baked_and_with_no_extension(scene, barrel, tmp_path):
    water, names = barrel, ("position", "custom_normal", "velocity", "foam", "depth", "curl", "rest")
    frames = {frame: {name: attribute(water, name, frame) for name in names} for frame in (FRAME - 0.5, FRAME)}
    assert (frames[FRAME]["custom_normal"][:, 2] < -0.3).sum() > 5
    playback.show(water, scene, for_render=True)
    with unnoticed(scene):
        found = [(FRAME, {name: attribute(water, name) for name in names})]
    save(tmp_path / "a.blend")
    bpy.ops.swashline.bake()
    found += [(frame, {name: attribute(water, name, frame) for name in names}) for frame in frames]
    for frame, mesh in found:
        live, bent = frames[frame], mesh["curl"][:, 2] > 0.1
        index = KDTree(np.hstack([live["position"], live["rest"]])).query(
            np.hstack([mesh["position"], mesh["rest"]])[bent]
        )[1]
        for name in names:
            error = np.quantile(abs(mesh[name][bent] - live[name][index]), 0.98)
            assert error < (0.06 if name in ("velocity", "custom_normal", "depth", "rest") else 0.02), (frame, name)

    water.swashline.roundness = 2.0
    rounder = attribute(water, frame=FRAME)
    assert abs(rounder - found[-1][1]["position"]).max() > 0.02
    assert not playback.refresh(water, scene).stale_bake
    save(tmp_path / "a.blend")
    script = f"""
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set({FRAME})
mesh = bpy.data.objects["Water"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
np.save(sys.argv[2], np.array([vertex.co for vertex in mesh.vertices]))
"""
    in_plain_blender(script, tmp_path / "a.blend", tmp_path / "found.npy")
    assert np.load(tmp_path / "found.npy") == pytest.approx(rounder, abs=1e-4)


def test_no_curl_gives_the_plain_surface_and_needs_no_new_simulation(scene, barrel):
    barrel.swashline.viewport_detail, player = "FULL", playback.refresh(barrel, scene).player
    plain = player.at(FRAME).frame.position.reshape(-1, 3).copy()
    barrel.swashline.curl = 0
    assert np.array_equal(attribute(barrel, frame=FRAME), plain)
    barrel.swashline.curl, barrel.swashline.viewport_detail = 1, "DOUBLE"
    assert attribute(barrel, "curl", FRAME)[:, 2].max() > 0.9
    assert playback.refresh(barrel, scene).player is player


def test_spray_leaves_the_lip_and_flies_as_its_velocity_says(scene, barrel):
    barrel.swashline.viewport_detail = "DOUBLE"
    skin = barrel.swashline.white_water_object
    modifier_tree(skin).nodes["Grains"].inputs["Strength"].links[0].is_muted = True  # leaves only the lip's
    (places, velocity), later = drops_of(skin, FRAME), drops_of(skin, FRAME + 0.25)[0]
    speed = np.linalg.norm(velocity, axis=1).mean()
    assert 3 < speed < 9
    assert np.median(KDTree(later).query(places + velocity / 96)[0]) < 0.25 * speed / 96
    assert np.median(KDTree(later).query(places)[0]) > 0.5 * speed / 96  # or any cloud so dense would pass


def test_sample_water_finds_the_top_of_a_curling_wave(scene, barrel, tmp_path):
    scene.frame_set(FRAME)
    places, faces = as_in_a_render(scene, barrel, tmp_path)
    places += barrel.location
    near = faces[np.hypot(*(places[faces[:, 0], :2] - (-14, 0)).T) < 9]
    tree = BVHTree.FromPolygons(places.tolist(), near.tolist())
    points = np.random.default_rng(0).uniform((-17, -2), (-10, 2), (300, 2))
    hits = np.array([tree.ray_cast(Vector((*point, 50)), Vector((0, 0, -1)))[0].z for point in points])
    assert np.ptp(hits) > 1.2
    assert np.quantile(abs(sample_water(barrel, points).height - hits), 0.95) < 0.02


def test_a_curve_marks_a_hero_wave_at_the_current_frame(scene):
    water = add_water(mode="INSTANT", wave_height=0.8)
    scene.frame_set(4)
    cue = add_hero(water, rail((-16, 0, 0), (-6, 14, 0)))
    assert (cue.frame, cue.height) == pytest.approx((4, 1.2))
    (body,) = read_scene(water, scene).setup.with_role("HERO")
    assert body.placed(0)[[0, -1], :2] + water.location[:2] == pytest.approx(np.array([(-16, 0), (-6, 14)]), abs=1e-4)


@pytest.mark.slow
def test_the_reef_demo_has_a_tube_in_front_of_its_camera(scene):
    from swashline.addon.authoring import reef_demo

    water = reef_demo.add_demo(bpy.context)
    water.swashline.cell_size = 1.0
    under = attribute(water, frame=100)[attribute(water, "custom_normal")[:, 2] < -0.5]
    assert playback.refresh(water, scene).player.timeline.staging.problems == ()
    x, y, z = scene.camera.matrix_world.inverted() @ Vector(under.mean(axis=0))
    assert np.hypot(x, y) < -0.4 * z
