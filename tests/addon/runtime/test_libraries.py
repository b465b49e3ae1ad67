"""Water from another file plays as it does there."""

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, afloat, box, collection, is_marked, linked_object, save
from swashline.addon import sample_water
from swashline.addon.runtime.sessions import session_of
from swashline.addon.settings.properties import is_water

pytestmark = pytest.mark.thorough


def drawn(frame):
    """The vertices of each kind of object that the scene shows, in world space."""
    bpy.context.scene.frame_set(frame)
    found = {}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        item = instance.object
        if item.type in ("MESH", "POINTCLOUD") and (layer := item.data.attributes.get("position")) and len(layer.data):
            points = np.empty((len(layer.data), 3), np.float32)
            layer.data.foreach_get("vector", points.ravel())
            matrix = np.array(instance.matrix_world)
            found[item.name.split(".")[0], item.type] = points @ matrix[:3, :3].T + matrix[:3, 3]
    return found


@pytest.fixture(params=["live", "baked"])
def library(request, scene, tmp_path):
    water = add_water(spray=True, spray_particles=2048, spray_amount=10, viewport_detail="DOUBLE", device="CPU")
    afloat(water, box("Boat", (-20, 0, 0), (2, 4, 1)))
    group = collection("Set")
    for item in (water, bpy.data.objects["Terrain"], bpy.data.objects["Boat"]):
        group.objects.link(item)
        scene.collection.objects.unlink(item)
    save(tmp_path / "set.blend")
    if request.param == "baked":
        bpy.ops.swashline.bake()
    expected = {frame: drawn(frame) for frame in (5, 3, 1)}
    assert {name for name, _ in expected[5]} >= {"Water Seabed", "Water Spray", "Water White Water"}
    save(tmp_path / "set.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 6
    return tmp_path / "set.blend", expected


def load(path, kind, name):
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        setattr(wanted, kind, [name])
    return getattr(wanted, kind)[0]


def instanced(path):
    holder = linked_object("Holder")
    holder.instance_type, holder.instance_collection = "COLLECTION", load(path, "collections", "Set")


def overridden(path):
    """Blender 5.3 overrides only a collection that is in the scene."""
    scene, linked = bpy.context.scene, load(path, "collections", "Set")
    scene.collection.children.link(linked)
    assert linked.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    if linked in scene.collection.children.values():
        scene.collection.children.unlink(linked)


WAYS = {
    "collection": lambda path: bpy.context.scene.collection.children.link(load(path, "collections", "Set")),
    "instance": instanced,
    "object": lambda path: bpy.context.scene.collection.objects.link(load(path, "objects", "Water")),
    "override": overridden,
}


@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=[] if way == "override" else pytest.mark.slow) for way in WAYS]
)
def test_it_plays_with_its_children_and_again_when_reopened(library, way):
    path, expected = library
    WAYS[way](path)
    for frame in (5, 3):
        found = drawn(frame)
        for key, points in expected[frame].items():
            if way != "object" or key[0].startswith("Water"):
                assert found[key] == pytest.approx(points, abs=1e-4), key
        save(path.with_name("shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(path.with_name("shot.blend")))
    water = next(item for item in bpy.data.objects if is_water(item) and item.users_collection)
    assert not session_of(water).error
    assert abs(sample_water(water, [(-30, 0)], 2).height[0]) < 1


@pytest.mark.parametrize("library", ["live"], indirect=True)
@pytest.mark.slow
def test_an_override_sees_its_own_terrain_after_reopening(library):
    WAYS["override"](library[0])
    bpy.context.scene.objects["Terrain"].location.z = -0.5
    moved = drawn(5)["Water", "MESH"]
    assert abs(moved - library[1][5]["Water", "MESH"]).max() > 0.1
    save(library[0].with_name("shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    assert np.array_equal(drawn(5)["Water", "MESH"], moved)


@pytest.mark.slow
@pytest.mark.parametrize("library", ["live"], indirect=True)
def test_two_overrides_play_until_their_seas_differ(library):
    for _ in range(2):
        WAYS["override"](library[0])
    first, second = filter(is_water, bpy.context.scene.objects)
    assert not is_marked(first, 2)
    second.swashline.terrain[0].object.location.z = -0.5
    assert is_marked(first, 2)
    second.swashline.terrain[0].object.location.z = 0
    assert not (is_marked(first, 2) or session_of(first).error)
