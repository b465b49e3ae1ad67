import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, cube, select, shore
from mathutils import Matrix, Vector
from swashline.addon import sample_water
from swashline.addon.reading.read_scene import read_scene
from swashline.addon.runtime.sessions import session_of

pytestmark = pytest.mark.thorough


def _unapplied(terrain, matrix):
    terrain.data.transform(matrix.inverted())
    terrain.matrix_world = matrix


def _parented(terrain):
    parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    parent.rotation_euler, parent.location, terrain.parent = (0.3, 0, 1), (5, 6, 7), parent
    terrain.data.transform(parent.matrix_basis.inverted())


def _centimetres(terrain):
    bpy.context.scene.unit_settings.scale_length, terrain.scale = 0.01, (100, 100, 100)


def _instanced(terrain):
    holder, collection = bpy.data.objects.new("Holder", None), bpy.data.collections.new("Land")
    bpy.context.scene.collection.objects.unlink(terrain)
    collection.objects.link(terrain)
    bpy.context.scene.collection.objects.link(holder)
    holder.instance_type, holder.instance_collection = "COLLECTION", collection
    return holder


def _linked(terrain):
    holder, path = _instanced(terrain), f"{bpy.app.tempdir}/land.blend"
    bpy.data.libraries.write(path, {holder.instance_collection})
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Land"]
    holder.instance_collection = wanted.collections[0]
    return holder


def _scanned(terrain):
    import bmesh

    mesh = bmesh.new()
    mesh.from_mesh(terrain.data)
    mesh.verts.new((900, 900, 900))
    bmesh.ops.triangulate(mesh, faces=mesh.faces, quad_method="FIXED")
    bmesh.ops.reverse_faces(mesh, faces=list(mesh.faces)[::3])
    bmesh.ops.delete(
        mesh,
        geom=[face for face in mesh.faces if (face.calc_center_median().xy - Vector((-9, 1))).length < 1],
        context="FACES_ONLY",
    )
    mesh.to_mesh(terrain.data)


MESSY = {
    "negative uneven scale": lambda terrain: _unapplied(terrain, Matrix.Diagonal((-2, 0.5, 3, 1))),
    "rotated and parented": _parented,
    "unit scale": _centimetres,
    "far away": lambda terrain: setattr(terrain, "location", (20_000, -20_000, 0)),
    "modifier": lambda terrain: setattr(terrain.modifiers.new("Finer", "TRIANGULATE"), "quad_method", "FIXED"),
    "instanced": _instanced,
    "linked": _linked,
    "scanned": _scanned,
}


@pytest.mark.parametrize("mess", MESSY)
def test_scenes_as_people_make_them(scene, mess):
    clean = add_water()
    expected, bed = attribute(clean, frame=2), read_scene(clean, scene).setup.seabed.heights
    bpy.ops.wm.read_homefile(use_empty=True)
    terrain = shore()
    water = add_water(MESSY[mess](terrain) or terrain)
    assert read_scene(water, bpy.context.scene).setup.seabed.heights == pytest.approx(
        bed, abs=0.06 if mess == "scanned" else 1e-3
    )
    assert np.quantile(abs(attribute(water, frame=2) - expected), 0.99) < 5e-3


def test_everything_raised_a_kilometre(scene):
    terrain = shore()
    water = add_water(terrain)
    expected = attribute(water, frame=2)
    terrain.location.z, water.swashline.sea_level = 1000, 1000
    assert np.quantile(abs(attribute(water, frame=2) - expected), 0.99) < 5e-3


def test_keyframed_tide(scene):
    water, scene.frame_end = add_water(wave_height=0.0), 30
    for frame, tide in ((1, 0.0), (20, 0.5)):
        water.swashline.tide = tide
        water.keyframe_insert("swashline.tide", frame=frame)
    assert sample_water(water, [(-30, 0), (-500, 0)], 25).height == pytest.approx(0.5, abs=0.02)
    assert sample_water(water, [(-30, 0)], 1).height == pytest.approx(0, abs=1e-4)


def test_obstacle_with_keyframed_visibility(scene):
    water, block = add_water(wave_height=0.0), cube(8, (-15, 0, 0))
    water.swashline.obstacles = bpy.data.collections.new("Obstacles")
    water.swashline.obstacles.objects.link(block)
    for frame, hidden in ((1, False), (4, True)):
        block.hide_render = hidden
        block.keyframe_insert("hide_render", frame=frame)
    depths = []
    for frame in (2, 90):
        scene.frame_set(frame)
        depths.append(session_of(water).player.timeline.simulation.depth[24, 25])
    assert depths[0] == 0 < 0.5 < depths[1]


def test_painted_and_object_masks_calm_the_sea():
    terrain = shore()
    terrain.vertex_groups.new(name="Calm").add([v.index for v in terrain.data.vertices if v.co.y > 6], 1, "REPLACE")
    water = add_water(terrain, mode="INSTANT", calm_attribute="Calm")
    select(cube(24, (-28, -16, 0)), water)
    bpy.ops.swashline.add_bodies(role="CALM")
    heights = np.array(
        [sample_water(water, [(-20, 16), (-28, -16), (-70, 0)], frame).height for frame in range(1, 400, 9)]
    )
    assert heights[:, :2].std(axis=0).max() < 0.05 * heights[:, 2].std()
