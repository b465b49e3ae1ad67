"""Things to put in the water."""

import bmesh
import bpy
from mathutils import Vector, noise
from swashline.addon.authoring import demo
from swashline.addon.datablocks import meshes
from swashline.addon.nodes.builder import new_material

from benchmarks import bodies

# Each bone's head, tail, radius and parent.
TRUNK = {"Body": ((0, 0, 0.9), (0, 0, 1.5), 0.17, None), "Head": ((0, 0, 1.55), (0, 0, 1.78), 0.1, "Body")}
LIMBS = {
    "Thigh": ((0.1, 0, 0.92), (0.1, 0, 0.5), 0.08, "Body"),
    "Shin": ((0.1, 0, 0.5), (0.1, 0, 0), 0.058, "Thigh"),
    "Arm": ((0.23, 0, 1.46), (0.3, 0, 0.88), 0.042, "Body"),
}
STRIDE = {"Thigh": "0.15 + 0.45 * sin({})", "Shin": "-0.9 * max(cos({}), 0)", "Arm": "-0.4 * sin({})"}


def new_object(name):
    return demo.link(bpy.context, name, bpy.data.meshes.new(name))


def painted(item, colour, roughness=0.5):
    paint, tree = new_material("Paint")
    tree.add("ShaderNodeOutputMaterial", tree.node("ShaderNodeBsdfPrincipled", colour, Roughness=roughness))
    item.data.materials.append(paint)
    return item


def block(size, place):
    bpy.ops.mesh.primitive_cube_add(size=1, location=place)
    bpy.context.object.scale = size
    return bpy.context.object


def stone(place, radius, squash=0.8, roughness=0.25):
    shape, item = bmesh.new(), new_object("Stone")
    for vertex in bmesh.ops.create_icosphere(shape, subdivisions=5, radius=1)["verts"]:
        at = vertex.co + Vector(place)
        nearest, second, *_ = noise.voronoi(at * 1.3)[0]
        lumps = noise.noise(at) + second - nearest + 0.2 * noise.fractal(at * 4, 0.8, 2, 4)
        vertex.co = Vector(place) + vertex.co * Vector((1, 1, squash)) * radius * (0.9 + roughness * lumps)
    shape.to_mesh(item.data)
    item.data.shade_smooth()
    meshes.set_attribute(item.data, "rock", [1.0] * len(item.data.vertices))
    return item


def open_boat(length):
    hull, item = bodies.boat("FLOAT", length, (0, 0, 0)), new_object("Boat")
    item.data.from_pydata(hull.points, [], hull.triangles.tolist())
    item.data.shade_smooth()
    item.data.set_sharp_from_angle(angle=0.8)
    return painted(item, (0.3, 0.035, 0.02), 0.35)


def _bones():
    found = dict(TRUNK)
    for side in (-1, 1):
        for name, (head, tail, radius, parent) in LIMBS.items():
            ends = (Vector(end) * Vector((side, 1, 1)) for end in (head, tail))
            found[f"{name}{side}"] = (*ends, radius, parent if parent in TRUNK else f"{parent}{side}")
    return found


def _rig(bones):
    rig = bpy.context.view_layer.objects.active = demo.link(bpy.context, "Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (head, tail, _, parent) in bones.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, parent and rig.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    for side in (-1, 1):
        for name, swing in STRIDE.items():
            bone = rig.pose.bones[f"{name}{side}"]
            bone.rotation_mode = "XYZ"
            bone.driver_add("rotation_euler", 0).driver.expression = swing.format(f"frame / 4.6 + {side} * pi / 2")
    return rig


def walker():
    """A capsule for each bone. Its parent is its rig, which walks on the spot, facing +y."""
    bones, shape, figure = _bones(), bmesh.new(), new_object("Figure")
    weights = shape.verts.layers.deform.new()
    for number, (head, tail, radius, _) in enumerate(bones.values()):
        low, high = sorted(map(Vector, (head, tail)), key=lambda end: end.z)
        inset = Vector((0, 0, radius / 2))
        for vertex in bmesh.ops.create_uvsphere(shape, u_segments=12, v_segments=9, radius=radius)["verts"]:
            vertex.co += high - inset if vertex.co.z > 0 else low + inset
            vertex[weights][number] = 1.0
    shape.to_mesh(figure.data)
    figure.data.shade_smooth()
    for name in bones:
        figure.vertex_groups.new(name=name)
    figure.modifiers.new("Rig", "ARMATURE").object = figure.parent = _rig(bones)
    return painted(figure, (0.45, 0.22, 0.13))
