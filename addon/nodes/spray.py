"""Spray as points: the modifier that makes them, live or from a bake, and their material."""

from typing import Any

from ...sim.bake.frame_format import DROP_LAYERS
from ...sim.whitewater.spray import ROW
from . import stamps
from .builder import Tree, new_material
from .playback import BakedSequence, assembled, bake_time, texels, unsound, warn

PUFF = 24
SPRAY_MATERIAL = "Swashline Spray Material"


def spray_material() -> Any:
    return build_spray_material(new_material("Swashline Spray")[0])


def build_spray_material(material: Any) -> Any:
    tree = Tree(material.node_tree)
    material.use_raytrace_refraction = True  # so that EEVEE draws it with the water, and it does not hide the bed
    with tree.section("Drops scatter light both ways"):
        # Both at full strength, in place of the many bounces that make real spray white.
        sides = (tree.node(kind, (0.82, 0.83, 0.84)) for kind in ("ShaderNodeBsdfDiffuse", "ShaderNodeBsdfTranslucent"))
        lit, ray = tree.node("ShaderNodeAddShader", *sides), tree.node("ShaderNodeLightPath")
        passing = tree.math("MAXIMUM", ray["Is Shadow Ray"] * 0.84, ray["Is Diffuse Ray"])
        tree.add("ShaderNodeOutputMaterial", tree.mix(lit, tree.node("ShaderNodeBsdfTransparent", 1.0), passing))
    stamps.amend(tree.finish(), recipe=SPRAY_MATERIAL)
    stamps.stamp(material.node_tree)
    return material


def build_spray(group: Any, material: Any, sequence: BakedSequence | None, rows: int, fps: float) -> None:
    tree = Tree(group)
    mesh = tree.input("Geometry", "Geometry")
    speed, scale = tree.value("Bake Speed", 1), tree.value("Time Scale", 1)
    velocity, size = tree.attribute("velocity", "FLOAT_VECTOR"), tree.attribute("size")
    place = tree.node("GeometryNodeInputPosition")
    if sequence:
        with tree.section("The nearest frame, coasting"):
            time = bake_time(tree, sequence, tree.value("Bake Offset", 0), speed)
            nearest = tree.math("ROUND", time)
            index, number = (
                tree.math("FLOORED_MODULO", nearest, sequence.timing.frames),
                tree.node("GeometryNodeInputIndex"),
            )
            column, row = tree.math("FLOORED_MODULO", number, ROW), tree.math("FLOOR", number / ROW)
            texel = tree.vector((column + 0.5) / ROW, (row + 1.5) / (rows + 1))
            pixels = {layer: texels(tree, sequence.images[layer], index, texel) for layer in DROP_LAYERS}
            drops = assembled(tree, DROP_LAYERS, pixels, {layer: wire["Alpha"] for layer, wire in pixels.items()})
            velocity = drops["velocity"]
            place = drops["position"] + velocity * ((time - nearest) * scale / fps)
            size = drops["size"] * (1 - warn(tree, unsound(tree, sequence, tuple(DROP_LAYERS), index), index))
    with tree.section("Points"):
        mesh = tree.store(mesh, "velocity", velocity * (speed * scale * tree.value("Time Stretch", 1)))
        mesh = tree.store(tree.store(mesh, "size", size), "seed", tree.node("GeometryNodeInputIndex"))
        points = tree.node(
            "GeometryNodeMeshToPoints", mesh, tree.math("GREATER_THAN", tree.attribute("size"), 0), place
        )
    with tree.section("Each particle is a puff of drops"):
        points, radius = tree.node("GeometryNodeDuplicateElements", points, Amount=PUFF), tree.value("Radius", 0.03)
        key = tree.vector(tree.attribute("seed"), points["Duplicate Index"])
        luck = tree.node("ShaderNodeTexWhiteNoise", key)
        # The large drops string out along the flight, and fine mist hangs round them.
        fineness = (points["Duplicate Index"] + 1) / PUFF
        trail = tree.attribute("velocity", "FLOAT_VECTOR") * ((luck - 0.5) * 0.09)
        spread = (luck["Color"] - 0.5) * (radius * tree.remap(fineness, 0, 1, 2, 24))
        points = tree.node("GeometryNodeSetPosition", points, Offset=trail + spread)
        drop = tree.attribute("size") * radius * 0.34 / tree.math("POWER", fineness, 0.4)
        points = tree.node("GeometryNodeSetPointRadius", points, Radius=drop)
        points = tree.node("GeometryNodeSetMaterial", points, Material=material)
    tree.finish(Geometry=points)
