import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    afloat,
    attribute,
    box,
    collection,
    grid_object,
    keyed,
    linked_object,
    select,
    shore,
)
from swashline.addon.nodes.builder import Tree
from swashline.addon.reading import deformation
from swashline.addon.reading.dependencies import deforming_among
from swashline.addon.reading.read_scene import read_scene
from swashline.sim.bake.fingerprint import fingerprint
from swashline.sim.bake.job import Job

pytestmark = pytest.mark.thorough


def by_armature(item, _):
    rig = linked_object("Rig", bpy.data.armatures.new("Rig"))
    select(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Root").tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    item.vertex_groups.new(name="Root").add(range(8), 1, "REPLACE")
    item.modifiers.new("Rig", "ARMATURE").object = item.parent = rig
    keyed(rig.pose.bones["Root"], "location", {1: (0, 0, 0), 6: (1, 0, 0)})


def by_shape_key(item, _, shift=(1, 0, 0), chosen=lambda place: True):
    item.shape_key_add()
    key = item.shape_key_add()
    for point in key.data:
        point.co = np.add(point.co, shift) if chosen(point.co) else point.co
    keyed(key, "value", {1: 0.0, 6: 1.0})


def by_nodes(item, _):
    """It is also made anew, with more faces at each frame."""
    tree = Tree.group("Grow", "GeometryNodeTree")
    tree.input("Geometry", "Geometry")
    frame = tree.node("GeometryNodeInputSceneTime")["Frame"]
    cube = tree.node("GeometryNodeMeshCube", (2.0, 1.0, 1.0), frame + 1)
    moved = tree.node("GeometryNodeSetPosition", cube, Offset=tree.vector((frame - 1) / 5))
    item.modifiers.new("Grow", "NODES").node_group = tree.finish(Geometry=moved)


def by_alembic(item, folder):
    by_shape_key(item, folder)
    select(item)
    bpy.ops.wm.alembic_export(filepath=str(folder / "body.abc"), selected=True, start=1, end=6)
    holder = item.users_collection[0]
    bpy.data.objects.remove(item)
    bpy.ops.wm.alembic_import(filepath=str(folder / "body.abc"), set_frame_range=False)
    holder.objects.link(bpy.context.selected_objects[0])


def test_each_way_of_deforming_is_read_and_stored(scene, tmp_path):
    water, ways = add_water(warm_up=0), (by_armature, by_shape_key, by_nodes, by_alembic)
    obstacles = collection("Obstacles")
    for number, deform in enumerate(ways):
        deform(box("Body", (-25, 5 * number - 8, 0), (2, 1, 1), obstacles), tmp_path)
    sheet = box("Cloth", (-25, 15, 1), (2, 2, 0.2), obstacles)
    sheet.modifiers.new("Cloth", "CLOTH")
    water.swashline.obstacles = obstacles
    setup = read_scene(water, scene).setup
    *bodies, cloth = sorted(setup.bodies, key=lambda body: body.placed(0)[0, 1])
    moves = [body.mesh_at(5)[0].mean(axis=0) - body.mesh_at(0)[0].mean(axis=0) for body in (*bodies, cloth)]
    assert moves[:-1] == pytest.approx(np.tile((1, 0, 0), (len(ways), 1)), abs=1e-4)
    assert moves[-1][2] < -0.05
    assert len(setup.wakes) == len(ways)  # the cloth does not reach the water
    Job(tmp_path, setup, 6).save()
    assert fingerprint(Job.load(tmp_path).setup) == fingerprint(setup)
    water.swashline.viewport_detail = "FULL"
    assert attribute(water, "position", 6).size
    before = attribute(water, "bulge")
    obstacles.objects[0].swashline_body.arms = 0
    assert not np.array_equal(attribute(water, "bulge", 6), before)


def test_what_only_moves_is_not_read_at_each_frame(scene):
    carrier, hull, rigged = (
        linked_object("Carrier"),
        box("Hull", (0, 0, 0), (2, 1, 1)),
        box("Rigged", (0, 5, 0), (1, 1, 1)),
    )
    for item in (carrier, hull):
        keyed(item, "location", {1: (0, 0, 0), 6: (1, 0, 0)})
    hull.parent = carrier
    hull.modifiers.new("Smooth", "SUBSURF")
    by_armature(rigged, None)
    assert deforming_among([carrier, hull, rigged], scene) == {rigged}


def test_a_dense_mesh_is_thinned_and_an_oar_swings_on_its_boat(scene):
    water, hull = add_water(warm_up=0), box("Hull", (-25, 0, 0), (4, 1.5, 0.8))
    oar = box("Oar", (0, 1.5, 0.6), (0.1, 3, 0.1))
    oar.parent, oar.modifiers.new("Dense", "SUBSURF").render_levels = hull, 6
    keyed(oar, "rotation_euler", {1: (0, 0, 0), 6: (-0.7, 0, 0)})
    afloat(water, hull)
    (body,) = read_scene(water, scene).setup.bodies
    assert len(body.shape_at(0)[0]) <= deformation.USUAL_POINTS
    assert body.shape_at(0)[0][:, 2].min() == pytest.approx(-0.4)
    assert body.shape_at(5)[0][:, 1].max() < body.shape_at(0)[0][:, 1].max() - 0.1


@pytest.mark.parametrize("kind", ["slump", "block"])
def test_terrain_that_moves_makes_a_wave(scene, kind):
    if kind == "slump":
        terrain = [grid_object(np.linspace(-24, 24, 25), np.linspace(-40, 40, 41), -3.0)]
        by_shape_key(terrain[0], None, (0, 0, -1), lambda place: place.xy.length < 7)
    else:
        terrain = [shore(), box("Block", (-20, 0, -3), (8, 8, 3))]
        keyed(terrain[1], "location", {1: (-20, 0, -3), 6: (-18, 0, -3)})
    water = add_water(*terrain, wave_height=0, sea_level=0, time_scale=1, viewport_detail="FULL")
    assert abs(attribute(water, "position", 1)[attribute(water, "depth")[:, 0] > 0.5, 2]).max() < 1e-3
    assert abs(attribute(water, "position", 6)[attribute(water, "depth")[:, 0] > 0.5, 2]).max() > 0.3
    setup = read_scene(water, scene).setup
    (ground,) = setup.bodies
    if kind == "slump":
        assert setup.seabed.heights[setup.seabed.layout.domain].min() == pytest.approx(-4)
        assert np.ptp(ground.placed(0)[:, 0]) < 20
    water.swashline.mode = "INSTANT"
    assert not read_scene(water, scene).setup.bodies
