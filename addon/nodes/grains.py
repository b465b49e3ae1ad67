"""The grain of a bore: tufts of strings that leap from its billows and fall back, and the bubbles beneath it.

Each is known by its place at rest and the clock, so it needs no memory, and no bake.
"""

from typing import Any

from .builder import FLAT, Tree, Wire
from .drops import STRING_AREA, copies, luck_of, pixel_at, strings
from .shared import shared

LEAPS = 2  # in the life of a billow
COVER = 0.8  # the share of thick foam that they would hide, seen from above
LARGEST = 0.03  # metres. Further off, they thin out
CARRIED = 0.7  # of the water's speed
MOST = 40  # from one face


def _from_faces(
    tree: Tree, skin: Wire, scale: Wire, strength: Wire, fullness: Wire, tumbling: Wire
) -> tuple[Wire, dict[str, Wire]]:
    with tree.section("As many as the camera can tell apart"):
        skin = tree.node(
            "GeometryNodeStoreNamedAttribute",
            skin,
            Name="area",
            Value=tree.node("GeometryNodeInputMeshFaceArea"),
            domain="FACE",
        )
        points, place = (
            tree.node("GeometryNodeMeshToPoints", skin, mode="FACES"),
            tree.node("GeometryNodeInputPosition"),
        )
        pixel, area = pixel_at(tree, place, scale) * 1.15, tree.attribute("area")
        flow, normal = (tree.attribute(name, "FLOAT_VECTOR") for name in ("velocity", "outward"))
        strength = strength * tree.remap(normal.xyz()[2], 1.0, 0.92, 0.45, 1.0)  # most at the front
        rest = tree.attribute("rest", "FLOAT_VECTOR") * FLAT / scale
        key = tree.math("FLOOR", rest * 60.0 + 0.37)
        cover = tree.ramp(strength, 0.05, 0.7, 0, COVER) * tree.ramp(fullness, 0.0, 0.7, 0.15, 1)
        wanted = tree.math("MINIMUM", area * cover / (pixel * pixel * STRING_AREA), MOST)
        # Faces that are due less than one draw lots, or a long coast would have millions.
        count = wanted - luck_of(tree, key, -1).xyz()[0]
        chosen = tree.node("GeometryNodeSeparateGeometry", points, tree.math("GREATER_THAN", count, 0))
        rising = tree.math("DOT_PRODUCT", flow, normal) / tree.math("MAXIMUM", normal.xyz()[2], 0.5)
    with tree.section("Each knows its face"):
        radius = tree.math("MINIMUM", pixel, scale * LARGEST) * (fullness * 0.35 + 0.75)
        return copies(
            tree, chosen, count, place,
            Key=key, Rest=rest, Flow=flow * FLAT * CARRIED, Heave=tumbling + tree.vector(z=rising), Outward=normal,
            Sizes=tree.vector(tree.math("SQRT", area), radius, strength),
            Water=tree.vector(tree.attribute("depth"), tree.attribute("clock"), wanted), Due=count,
        )  # fmt: skip


@shared("Swashline Grains")
def grains_group(name: str) -> Any:
    tree = Tree.group(name, "GeometryNodeTree")
    skin, scale, strength = tree.input("Skin", "Geometry"), tree.input("Scale"), tree.input("Strength")
    fullness = tree.input("Fullness", tip="0 in a crease between billows")
    tumbling = tree.input("Tumbling", "Vector", tip="The velocity of the billows themselves")
    cycle, repeat = tree.input("Cycle"), tree.input("Cycles to Repeat")
    under = tree.input("Under Water", tip="1 for bubbles instead")
    pace = tree.input("Pace", tip="The simulated seconds in one of the scene's")
    points, own = _from_faces(tree, skin, scale, strength, fullness, tumbling)
    (width, radius, strength), (depth, clock, wanted) = own["Sizes"].xyz(), own["Water"].xyz()
    with tree.section("Somewhere on it"):
        luck = luck_of(tree, own["Key"], own["Number"])
        aside = (luck - 0.5) * width * 1.3
        aside = aside - own["Outward"] * tree.math("DOT_PRODUCT", aside, own["Outward"])
        home, seconds = own["Rest"] + aside * FLAT / scale, cycle / LEAPS
    with tree.section("Neighbours leap together, and the ridges of a noise leap furthest"):
        turn = clock / seconds + tree.noise(home, 1.1, 1.0, flat=True) * 5
        age, seed = tree.math("FRACT", turn), tree.math("FLOORED_MODULO", tree.math("FLOOR", turn), repeat * LEAPS)
        tufts = tree.noise(home + tree.vector(z=seed * 1.7), 2.6, 2.0, 0.6)["Color"] - 0.5
        chance = luck_of(tree, luck, 0)
        ridges = tree.ramp(tree.math("ABSOLUTE", tufts.xyz()[0]), 0, 0.07, 1, 0.15) * tree.ramp(
            tufts.xyz()[1], -0.1, 0.2, 0.12, 1
        )
        reach = ridges * (tree.math("POWER", chance.xyz()[0], 2.5) + tree.math("POWER", chance.xyz()[1], 30) * 0.7)
    with tree.section("Up from the billows, or down into the water"):
        tall = tree.math("MINIMUM", depth * 0.8, scale * 0.8) * strength
        way = (
            own["Outward"] * 0.7 + tree.node("ShaderNodeVectorRotate", tufts * FLAT, Angle=2.0) * 2.5 + (0.0, 0.0, 0.5)
        )
        leap = way * (reach * tree.mix(tall, tree.math("MINIMUM", depth, scale * 3) * -0.9, under))
        carried = own["Flow"] * ((age - 0.5) * seconds / pace)
        place = tree.node("GeometryNodeInputPosition") + aside + carried + leap * (age * (1 - age) * 4)
        velocity = own["Flow"] + own["Heave"] + leap * ((1 - age * 2) * 4 * pace / seconds)
        radius = (
            radius
            * tree.math("SQRT", tree.ramp(tree.math("ABSOLUTE", age - 0.5), 0.35, 0.5, 1, 0))
            * (chance.xyz()[2] * 0.7 + 0.65)
            * tree.ramp(ridges, 0.0, 0.3, 0.45, 1)
        )
        radius = radius * tree.remap(own["Due"] - own["Number"], 0, wanted * 0.2)  # so that none pops up
        torn = tree.math("MAXIMUM", tree.ramp(age * reach, 0.0, 0.6, 0.12, 1), under)
    return tree.finish(
        Grains=strings(tree, points, place, velocity, way * reach + (luck - 0.5) * 0.5, radius, torn, chance)
    )
