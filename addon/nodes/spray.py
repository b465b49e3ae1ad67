"""Spray as points: the modifier that makes them, live or from a bake, and their material."""

from typing import Any

from ...sim.spray import ROW
from .builder import Tree
from .playback import Reel, bake_time, texels, unsound, warn
from .water_material import new_material

PUFF = 10


def spray_material() -> Any:
    material, tree = new_material("Swashline Spray")
    with tree.section("Drops scatter light both ways"):
        white = (0.95, 0.96, 0.97)
        up = tree.vector(z=1.0)
        lit = tree.mix(
            tree.node("ShaderNodeBsdfDiffuse", white, Normal=up), tree.node("ShaderNodeBsdfDiffuse", white), 0.4
        )
        passing = 0.3 + 0.5 * tree.node("ShaderNodeLightPath")["Is Shadow Ray"]
        tree.add("ShaderNodeOutputMaterial", tree.mix(lit, tree.node("ShaderNodeBsdfTransparent", 1.0), passing))
    tree.finish()
    return material


def build_spray(group: Any, material: Any, reel: Reel | None, rows: int, fps: float) -> None:
    tree = Tree(group)
    mesh = tree.input("Geometry", "Geometry")
    speed, scale = tree.value("Bake Speed", 1), tree.value("Time Scale", 1)
    velocity, size = tree.attribute("velocity", "FLOAT_VECTOR"), tree.attribute("size")
    place = tree.node("GeometryNodeInputPosition")
    if reel:
        with tree.section("The nearest frame, coasting"):
            time = bake_time(tree, reel, tree.value("Bake Offset", 0), speed)
            nearest = tree.math("ROUND", time)
            index, number = tree.math("FLOORED_MODULO", nearest, reel.frames), tree.node("GeometryNodeInputIndex")
            column, row = tree.math("FLOORED_MODULO", number, ROW), tree.math("FLOOR", number / ROW)
            texel = tree.vector((column + 0.5) / ROW, (row + 1.5) / (rows + 1))
            drops, velocity = (texels(tree, reel.images[layer], index, texel) for layer in ("drops", "throw"))
            place = drops + velocity * ((time - nearest) * scale / fps)
            size = drops["Alpha"] * (1 - warn(tree, unsound(tree, reel, ("drops", "throw"), index), index))
    with tree.section("Points"):
        mesh = tree.store(mesh, "velocity", velocity * (speed * scale))
        mesh = tree.store(tree.store(mesh, "size", size), "seed", tree.node("GeometryNodeInputIndex"))
        points = tree.node(
            "GeometryNodeMeshToPoints", mesh, tree.math("GREATER_THAN", tree.attribute("size"), 0), place
        )
    with tree.section("Each particle is a puff of drops"):
        points, radius = tree.node("GeometryNodeDuplicateElements", points, Amount=PUFF), tree.value("Radius", 0.03)
        key = tree.vector(tree.attribute("seed"), points["Duplicate Index"])
        luck = tree.node("ShaderNodeTexWhiteNoise", key)
        points = tree.node("GeometryNodeSetPosition", points, Offset=(luck["Color"] - 0.5) * (radius * 14))
        points = tree.node("GeometryNodeSetPointRadius", points, Radius=tree.attribute("size") * radius * (0.5 + luck))
        points = tree.node("GeometryNodeSetMaterial", points, Material=material)
    tree.finish(Geometry=points)
