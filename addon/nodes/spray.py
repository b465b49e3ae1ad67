"""The modifier that draws the simulation's spray, live or from a bake: each particle is a shred of water, or mist."""

import math
from typing import Any, NamedTuple

from ...kernels.whitewater.spray import MIST_LIFE, SMALLEST_DROP
from ...sim.bake.frame_format import DROP_LAYERS
from ...sim.whitewater.spray import ROW
from .builder import Tree, Wire
from .digests import FOAM_AMOUNT
from .drops import STRING_AREA, VOXEL, copies, luck_of, mist, pixel_at, strings
from .playback import BakedSequence, assembled, bake_time, texels, unsound, warn

AREA = 0.05  # the square metres that the largest particle hides
THINNEST, THICKEST = 0.003, 0.05  # strings
MOST_STRINGS = 28
MIST_DENSITY = 0.028  # a metre


class Particles(NamedTuple):
    position: Wire
    velocity: Wire
    size: Wire
    age: Wire


def _baked(tree: Tree, sequence: BakedSequence, rows: int, speed: Wire, frame_seconds: Wire) -> Particles:
    time = bake_time(tree, sequence, tree.value("Bake Offset", 0), speed)
    nearest, number = tree.math("ROUND", time), tree.node("GeometryNodeInputIndex")
    index = tree.math("FLOORED_MODULO", nearest, sequence.timing.frames)
    column, row = tree.math("FLOORED_MODULO", number, ROW), tree.math("FLOOR", number / ROW)
    texel = tree.vector((column + 0.5) / ROW, (row + 1.5) / (rows + 1))
    pixels = {layer: texels(tree, sequence.images[layer], index, texel) for layer in DROP_LAYERS}
    drops = Particles(**assembled(tree, DROP_LAYERS, pixels, {layer: wire["Alpha"] for layer, wire in pixels.items()}))
    return drops._replace(
        position=drops.position + drops.velocity * ((time - nearest) * frame_seconds),
        size=drops.size * (1 - warn(tree, unsound(tree, sequence, tuple(DROP_LAYERS), index), index)),
    )


def _shreds(tree: Tree, points: Wire, scale: Wire, amount: Wire, drop_size: Wire) -> Wire:
    size, age, place = tree.attribute("size"), tree.attribute("age"), tree.node("GeometryNodeInputPosition")
    with tree.section("As many strings as the camera can tell apart"):
        radius = tree.node("ShaderNodeClamp", pixel_at(tree, place, scale) / scale, THINNEST, THICKEST)
        radius = radius * drop_size * (size * 0.9 + 0.5)
        count = tree.math("MINIMUM", size * amount * (AREA / STRING_AREA) / (radius * radius), MOST_STRINGS)
        # The air breaks old spray up, or it would hang like snow.
        radius, count = radius * tree.ramp(age, 0.35, 1.3, 1, 0.45), count * tree.ramp(age, 0.6, 2.0, 1, 0.4)
        key = tree.vector(tree.attribute("seed"), size)
        points, own = copies(
            tree,
            points,
            count,
            place,
            Key=key,
            Flight=tree.attribute("velocity", "FLOAT_VECTOR"),
            Radius=radius,
            Age=age,
        )
    with tree.section("They start as a sheet, which opens and tears"):
        luck, across = luck_of(tree, own["Key"], own["Number"]), luck_of(tree, own["Key"], -1) - 0.5
        wide, long, _ = (luck - 0.5).xyz()
        sheet = across * (wide * 2) + tree.math("NORMALIZE", own["Flight"]) * (long * 0.8 - wide * wide * 1.5)
        opening = (sheet + (luck_of(tree, luck, 0) - 0.5) * (own["Age"] * 0.5)) * (own["Age"] * 0.6 + 0.3)
        torn = tree.ramp(own["Age"] + long * 0.9, 0.0, 0.9)
        place, heading = place + opening * scale, sheet + tree.math("NORMALIZE", own["Flight"]) * 0.35
        unequal = tree.math("POWER", luck.xyz()[2], 3) * 1.15 + 0.62
        radius = own["Radius"] * own["Share"] * unequal * scale
        return strings(tree, points, place, own["Flight"], heading, radius, torn, luck)


def build_spray(group: Any, material: Any, sequence: BakedSequence | None, rows: int, fps: float) -> None:
    tree = Tree(group)
    mesh = tree.input("Geometry", "Geometry")
    speed, time_scale = tree.value("Bake Speed", 1), tree.value("Time Scale", 1)
    scale, amount, size = tree.value("Scene Scale", 1), tree.value(FOAM_AMOUNT, 1), tree.value("Drop Size", 1)
    with tree.section("The nearest frame, coasting" if sequence else "Live"):
        if sequence:
            drops = _baked(tree, sequence, rows, speed, time_scale / fps)
        else:
            velocity = tree.attribute("velocity", "FLOAT_VECTOR")
            drops = Particles(tree.node("GeometryNodeInputPosition"), velocity, *map(tree.attribute, ("size", "age")))
    with tree.section("Those in the air"):
        velocity = drops.velocity * (speed * time_scale * tree.value("Time Stretch", 1))
        mesh = tree.store(mesh, "size", drops.size)
        flying = tree.math("GREATER_THAN", tree.attribute("size"), 0)
        for name, value in (("velocity", velocity), ("age", drops.age), ("seed", tree.node("GeometryNodeInputIndex"))):
            mesh = tree.store(mesh, name, value, flying)
        points = tree.node("GeometryNodeMeshToPoints", mesh, flying, drops.position)
        large = tree.node(
            "GeometryNodeSeparateGeometry",
            points,
            tree.math("GREATER_THAN", tree.attribute("size"), 0.5 * float(SMALLEST_DROP)),
        )
    with tree.section("Mist spreads and fades"):
        life = tree.attribute("age") / float(MIST_LIFE)
        voxels = tree.math("SQRT", tree.math("MINIMUM", life * 4, 1)) * tree.ramp(life, 0.15, 1, 3.2, 0)
        fog = mist(
            tree, large["Inverted"], voxels, amount * tree.value("Mist", 1) * MIST_DENSITY / scale, scale * VOXEL
        )
    with tree.section("The viewport shows one drop for each, which is quicker"):
        radius = tree.math("SQRT", tree.attribute("size") * amount * (0.13 * AREA / math.pi)) * scale * size
        plain = tree.node("GeometryNodeIsViewport") * tree.math("LESS_THAN", tree.value("Viewport Detail", 0), 0.5)
        single = tree.node("GeometryNodeSetPointRadius", large, Radius=radius)
    shreds = tree.switch(plain, _shreds(tree, large, scale, amount, size), single)
    shreds = tree.node("GeometryNodeSetMaterial", shreds, Material=material)
    tree.finish(Geometry=tree.join(shreds, fog))
