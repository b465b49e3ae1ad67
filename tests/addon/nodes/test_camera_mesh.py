import bpy
import numpy as np
import pytest
from blender_scenes import add_water, as_in_a_render, attribute, in_plain_blender, keyed, linked_object, reopen, save
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree
from swashline.addon import sample_water
from swashline.addon.authoring import demo
from swashline.addon.reading.render_graph import unnoticed
from swashline.addon.runtime import playback
from swashline.addon.runtime.sessions import session_of


@pytest.fixture
def camera(scene):
    scene.camera = linked_object("Camera", bpy.data.cameras.new("Camera"))
    demo.aim(scene.camera, (-25, 2, 1.2), (0, 5, 0))
    return scene.camera


def test_a_new_water_follows_the_camera_and_is_full_without_one(scene, camera):
    water = add_water()
    assert (water.swashline.viewport_detail, water.swashline.render_detail) == ("CAMERA", "CAMERA")
    keyed(camera, "location", {1: (-25, 2, 1.2), 2: (300, 2, 1.2)})
    player = session_of(water).player
    for frame in (1, 2, 1):
        rest, step = attribute(water, "rest", frame), attribute(water, "mesh_step")[:, 0]
        assert np.hypot(*(rest[step.argmin()] + water.location - camera.location)[:2]) < 8
    camera.animation_data_clear()
    camera.location.y = 90
    assert attribute(water, "rest")[attribute(water, "mesh_step").argmin(), 1] == pytest.approx(90, abs=8)
    assert playback.refresh(water, scene).player is player
    scene.camera = None
    assert len(attribute(water, frame=1)) == np.prod(player.timeline.setup.seabed.layout.mesh_shape)


@pytest.mark.slow
def test_kernels_and_nodes_make_the_same_mesh_live_and_baked(scene, camera, tmp_path):
    water, names = (
        add_water(cache_dir=str(tmp_path)),
        ("rest", "position", "custom_normal", "velocity", "foam", "depth"),
    )
    keyed(water.swashline, "wave_height", {1: 0.4, 6: 1.0})
    live = {name: attribute(water, name, 3) for name in names}
    playback.show(water, scene, for_render=True)
    with unnoticed(scene):  # the nodes, from the live grid
        from_grid = {name: attribute(water, name) for name in names}
    bpy.ops.swashline.bake()
    for found in (from_grid, {name: attribute(water, name, 3) for name in names}):
        near = abs(found["rest"][:, :2]).max(axis=1) < 1000
        apart, index = KDTree(live["rest"][:, :2]).query(found["rest"][near, :2])
        assert np.quantile(apart, 0.999) < 0.01
        for name in names:
            assert np.quantile(abs(found[name][near] - live[name][index]), 0.995) < (
                0.05 if name == "velocity" else 0.012
            ), name


@pytest.mark.slow
def test_a_bake_follows_a_moved_camera_with_no_extension(scene, camera, tmp_path):
    add_water()
    save(tmp_path / "a.blend")
    bpy.ops.swashline.bake()
    camera.location.x = -400
    save(tmp_path / "a.blend")
    water = reopen(tmp_path / "a.blend")
    assert not playback.refresh(water, bpy.context.scene).stale_bake
    bpy.context.scene.camera.location.y = 50
    expected = attribute(water, frame=4)
    assert expected[np.hypot(*(expected[:, :2] - (-400, 50)).T) < 60, 2].std() > 0.03
    script = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.camera.location.y = 50
bpy.context.scene.frame_set(4)
mesh = bpy.data.objects["Water"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
np.save(sys.argv[2], np.array([vertex.co for vertex in mesh.vertices]))
"""
    in_plain_blender(script, tmp_path / "a.blend", tmp_path / "found.npy")
    assert np.load(tmp_path / "found.npy") == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(("baked", "x"), [(False, -25), (True, -25), (True, -600)])
def test_a_render_is_fine_at_the_lens_and_is_what_sample_water_finds(scene, camera, tmp_path, baked, x):
    water = add_water(cache_dir=str(tmp_path), wind_sea="SPEED")
    if baked:
        bpy.ops.swashline.bake()
    demo.aim(camera, (x, 2, 0.8), (x + 3, 2, 0))
    scene.frame_set(4)
    places, faces = as_in_a_render(scene, water, tmp_path)
    places += water.location
    near = faces[np.hypot(*(places[faces[:, 0], :2] - (x + 2, 2)).T) < 6]
    at_the_lens = near[np.hypot(*(places[near[:, 0], :2] - (x + 0.5, 2)).T) < 0.3]
    assert np.median(np.linalg.norm(places[at_the_lens[:, 1]] - places[at_the_lens[:, 0]], axis=1)) < 0.035
    tree = BVHTree.FromPolygons(places.tolist(), near.tolist())
    points = np.random.default_rng(0).uniform((x + 1, 1), (x + 4, 3), (200, 2))
    hits = np.array([tree.ray_cast(Vector((*point, 50)), Vector((0, 0, -1)))[0].z for point in points])
    assert hits.std() > 0.01
    assert sample_water(water, points).height == pytest.approx(hits, abs=0.006)


@pytest.mark.slow
def test_solid_view_shows_foam_above_the_water(scene, camera):
    water = add_water(wave_height=1.2)
    sheet = water.swashline.white_water_object
    foam, places = attribute(sheet, "foam", 3)[:, 0], attribute(sheet)
    below = attribute(water)[KDTree(attribute(water, "rest")).query(attribute(sheet, "rest"))[1]]
    assert (places - below)[(foam > 0.5) & (attribute(sheet, "depth")[:, 0] > 0.05), 2].min() > 0.01
    assert (places - below)[foam < 0.1, 2].max() < 0
