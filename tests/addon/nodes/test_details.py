import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    afloat,
    as_in_a_render,
    attribute,
    box,
    collection,
    in_plain_blender,
    is_marked,
    keyed,
    linked_object,
    place,
    reopen,
    save,
    select,
    shore,
)
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree
from swashline.addon import sample_water
from swashline.addon.authoring import demo
from swashline.addon.datablocks.layer_images import details_of
from swashline.addon.datablocks.water_object import folder_of
from swashline.addon.reading.read_scene import read_scene
from swashline.addon.reading.render_graph import unnoticed
from swashline.addon.runtime import playback

pytestmark = pytest.mark.thorough


def add_region(water, item, cell=0.0):
    select(item, water)
    bpy.context.view_layer.objects.active = water
    assert bpy.ops.swashline.add_bodies(role="DETAIL") == {"FINISHED"}
    item.swashline_body.cell_size = cell
    return item


@pytest.fixture
def close_up(scene, tmp_path):
    """A camera over a ridge that only a travelling region's cells can see."""
    scene.camera = linked_object("Camera", bpy.data.cameras.new("Camera"))
    demo.aim(scene.camera, (8, 0, 1.5), (10, 0, 0))
    water = add_water(shore(), box("Ridge", (10.2, 0, -0.8), (0.25, 2, 1.0)), cache_dir=str(tmp_path), curl=0)
    region = add_region(water, box("Region", (10, 0, 0), (4, 4, 1)), 0.125)
    keyed(region, "location", {1: (10, 0, 0), 6: (10, 1, 0)})
    return water


def test_live_and_baked_meshes_show_the_region_alike(scene, close_up, tmp_path):
    water, names = close_up, ("rest", "position", "custom_normal", "velocity", "foam", "depth")
    frames = {frame: {name: attribute(water, name, frame) for name in names} for frame in (3.5, 4)}
    rest = frames[4]["rest"] + water.location
    assert rest[np.hypot(rest[:, 0] - 10.2, rest[:, 1]) < 0.08, 2] == pytest.approx(-0.3, abs=0.02)
    assert rest[np.hypot(rest[:, 0] - 9.85, rest[:, 1]) < 0.08, 2].max() < -0.7
    playback.show(water, scene, for_render=True)
    with unnoticed(scene):  # the nodes, from the live grid and the live image
        found = [(4, {name: attribute(water, name) for name in names})]
    save(tmp_path / "a.blend")
    bpy.ops.swashline.bake()
    found += [(frame, {name: attribute(water, name, frame) for name in names}) for frame in frames]
    for frame, mesh in found:
        live, near = frames[frame], np.hypot(*(mesh["rest"] + water.location - (10, 0, 0))[:, :2].T) < 6
        apart, index = KDTree(live["rest"][:, :2]).query(mesh["rest"][near, :2])
        assert apart.max() < 0.01
        for name in names:
            error = np.quantile(abs(mesh[name][near] - live[name][index]), 0.995)
            assert error < (0.05 if name == "velocity" else 0.012), (frame, name)

    save(tmp_path / "a.blend")
    script = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(4)
mesh = bpy.data.objects["Water"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
np.save(sys.argv[2], np.array([vertex.co for vertex in mesh.vertices]))
"""
    in_plain_blender(script, tmp_path / "a.blend", tmp_path / "found.npy")
    assert np.load(tmp_path / "found.npy") == pytest.approx(found[-1][1]["position"], abs=1e-4)
    water = reopen(tmp_path / "a.blend")
    assert not playback.refresh(water, bpy.context.scene).stale_bake
    (folder_of(water) / "detail1_000002.exr").unlink()
    assert is_marked(water, 2)
    select(water)
    bpy.ops.swashline.free_bake()
    assert attribute(water, frame=4) == pytest.approx(frames[4]["position"], abs=1e-4)


@pytest.mark.parametrize("baked", [False, True])
def test_sample_water_finds_the_regions_surface(scene, close_up, tmp_path, baked):
    if baked:
        bpy.ops.swashline.bake()
    scene.frame_set(5)
    places, faces = as_in_a_render(scene, close_up, tmp_path)
    places += close_up.location
    near = faces[np.hypot(*(places[faces[:, 0], :2] - (10, 0)).T) < 7]
    tree = BVHTree.FromPolygons(places.tolist(), near.tolist())
    points = np.random.default_rng(0).uniform((9, -1), (14, 1), (300, 2))
    hits = np.array([tree.ray_cast(Vector((*point, 50)), Vector((0, 0, -1)))[0].z for point in points])
    assert sample_water(close_up, points).height == pytest.approx(hits, abs=0.008)
    if not baked:
        close_up.swashline.bodies.clear()
        assert abs(sample_water(close_up, points).height - hits).max() > 0.016


def test_any_object_marks_a_region_and_keeps_its_other_part(scene):
    rock = box("Rock", (0, 9, 0), (2, 2, 5))
    water = add_water(shore(), rock)
    water.swashline.obstacles = collection("Obstacles")
    pile, empty = box("Pile", (5, -9, 0), (1, 1, 6), water.swashline.obstacles), linked_object("Empty")
    empty.scale = (3, 1, 1)
    for item in (rock, pile, empty):
        add_region(water, item)
    setup = read_scene(water, scene).setup
    assert not rock.hide_render
    assert not pile.hide_render
    assert [body.name for body in setup.bodies] == ["Pile"]
    inner = [np.subtract(one.grid.shape, 2 * one.grid.fade + 17) * one.grid.cell for one in setup.details]
    assert np.array(inner) == pytest.approx(np.array([(2, 6), (2, 2), (1, 1)]))
    empty.swashline_body.cell_size = 0.9
    assert "'Empty' has cells of 0.9 m" in playback.refresh(water, scene).error
    water.swashline.mode = "INSTANT"
    assert not playback.refresh(water, scene).error
    assert not details_of(water)


def test_a_region_rides_a_drifting_float(scene):
    water = add_water(current=(0, 3))
    raft = afloat(water, box("Raft", (-10, 0, 0), (2, 2, 0.5)))
    with pytest.raises(RuntimeError, match="Parent an empty"):
        add_region(water, raft)
    marker = box("Marker", (0, 0, 0), (3, 3, 3))
    marker.parent = raft
    add_region(water, marker, 0.5)
    player = playback.refresh(water, scene).player
    assert len(player.timeline.setup.with_role("FLOAT")[0].points) == 8
    at = place(raft, 30)[:2, 3]
    (shown,) = player.at(30).details
    assert at[1] > 1.5
    assert [axis.mean() for axis in shown.grid.axes(shown.corner)[::-1]] + np.array(
        water.location[:2]
    ) == pytest.approx(at, abs=0.5)
    assert playback.refresh(water, scene).player is player


def test_a_duplicate_has_regions_of_its_own(scene, close_up):
    before = attribute(close_up, frame=3)
    select(close_up, bpy.data.objects["Region"])
    bpy.ops.object.duplicate()
    twin = next(item for item in bpy.context.selected_objects if item.swashline.version)
    bpy.context.view_layer.update()
    twin.swashline.wave_height *= 0.5
    assert attribute(close_up, frame=3) == pytest.approx(before, abs=1e-4)
    assert details_of(twin)[0].image != details_of(close_up)[0].image
