"""Geometry Nodes that curl the mesh round each plunging front. `kernels.curl.bending` says how."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...kernels.curl.bending import APART, TRAVEL, Curled, Front, Plain, Style, curled
from ...kernels.curl.throwing import Luck, thrown
from ...sim.bake.atlas import fronts_shape
from ...sim.scene.front_grid import FrontGrid
from .builder import FLAT, Tree, Wire
from .drops import luck_of, mist, pixel_at, strings
from .playback import BakedSequence, bake_time, texels
from .tracing import traced

_curled = traced(curled, "Swashline Curled Vertex", "GeometryNodeTree")
_thrown = traced(thrown, "Swashline Thrown Drop", "GeometryNodeTree")
STRINGS_A_NODE, FINEST = 9000, 0.005  # at most, which is where a pixel covers so much of a wave's height
PUFFS_A_NODE, MIST_DENSITY = 130, 0.17  # over a wave's height


class FrontImage(NamedTuple):
    image: Any
    grid: FrontGrid


def _reader(
    tree: Tree, fronts: FrontImage, sequence: BakedSequence | None, offset: Wire, speed: Wire
) -> Callable[[Wire], Any]:
    """It gives the `Front` at a place."""
    nodes, (height, width) = fronts.grid, fronts_shape(fronts.grid)
    time = bake_time(tree, sequence, offset, speed) if sequence else tree.value("Live", 0)
    index, share = tree.math("FLOOR", time), tree.math("FRACT", time)

    def pixel(texel: Wire) -> Wire:
        now = texels(tree, fronts.image, index, texel, True)
        if not sequence:
            return now
        later = texels(tree, fronts.image, tree.math("FLOORED_MODULO", index + 1, sequence.timing.frames), texel, True)
        return tree.switch(tree.math("GREATER_THAN", share, 1e-4), now, tree.mix(now, later, share))

    def read(place: Wire) -> Front:
        node = tree.math("MAXIMUM", (place - (nodes.first_x, nodes.first_y, 0.0)) / nodes.spacing, 0.0)
        texel = tree.math("MINIMUM", node, (nodes.columns - 1.0, nodes.rows - 1.0, 0.0)) / (
            float(width),
            float(height),
            1.0,
        )
        panels = ((0.5 / width, (1.5 + panel * nodes.rows) / height, 0.0) for panel in range(3))
        return Front._make(part for corner in panels for part in pixel(texel + corner).xyz())

    return read


def build_curl_spray(group: Any, fronts: FrontImage | None, sequence: BakedSequence | None = None) -> None:
    tree = Tree(group)
    offset, speed, amount = tree.input("Offset"), tree.input("Speed"), tree.input("Curl")
    foam_amount, mist_amount = tree.input("Foam Amount"), tree.input("Mist Amount")
    scale = tree.input("Scene Scale")
    if fronts is None:
        tree.finish(Drops=tree.join(), Mist=tree.join())
        return
    nodes, position = fronts.grid, tree.node("GeometryNodeInputPosition")
    with tree.section("The nodes that a plunging front is near"):
        read, number = _reader(tree, fronts, sequence, offset, speed), tree.node("GeometryNodeInputIndex")
        row = tree.math("FLOOR", (number + 0.5) / nodes.columns)
        place = tree.vector(number - row * nodes.columns, row) * nodes.spacing + (nodes.first_x, nodes.first_y, 0.0)
        points, front = tree.node("GeometryNodePoints", nodes.rows * nodes.columns, place), read(position)
        behind = front.distance / (front.height * float(TRAVEL))  # in units of age
        near = nodes.spacing / front.height
        active = tree.math("COMPARE", behind, -1.35, near * 0.5 + 1.35) * tree.math(
            "COMPARE", front.age + behind, 1.5, near + 2.3
        )
        active = tree.math(
            "GREATER_THAN", active * front.weight * tree.math("GREATER_THAN", front.iribarren * amount, 0.3), 0
        )
        points = tree.node("GeometryNodeSeparateGeometry", points, active)
    style = Style._make([amount, 1.0, nodes.size, nodes.gravity])

    def scattered(count: Any, lightest: bool) -> tuple[Wire, Wire, Any]:
        copies = tree.node("GeometryNodeDuplicateElements", points, Amount=tree.math("CEIL", count))
        first, second = (luck_of(tree, position, copies["Duplicate Index"] + shift) for shift in (0.0, 0.37))
        home = position + (first - 0.5) * FLAT * nodes.spacing
        luck = Luck._make([*second.xyz(), 0.0 if lightest else first.xyz()[2]])
        drop = _thrown(tree, None, None, front := read(home), style, *home.xyz()[:2], luck)
        coming = tree.remap(count - copies["Duplicate Index"], 0, count * 0.2)  # as the camera comes nearer
        sizes = tree.vector(drop.radius * coming, drop.torn, front.height)
        found = tree.capture(
            copies, Place=tree.vector(*drop[:3]), Velocity=tree.vector(*drop[3:6]), Sizes=sizes, Luck=second
        )
        flying = tree.math("GREATER_THAN", found["Sizes"].xyz()[0], 0.05)
        return tree.node("GeometryNodeSeparateGeometry", found, flying), found, found["Sizes"].xyz()

    with tree.section("Fewer and larger strings far from the camera"):
        far = tree.math("MAXIMUM", pixel_at(tree, position, scale) / (FINEST * nodes.size), 1)
        flying, found, (radius, torn, height) = scattered(foam_amount * STRINGS_A_NODE / (far * far), False)
        radius = radius * height * tree.math("MINIMUM", far, 8) * FINEST
        drops = strings(tree, flying, found["Place"], found["Velocity"], found["Velocity"], radius, torn, found["Luck"])
    with tree.section("The lightest are mist"):
        flying, found, (radius, torn, height) = scattered(tree.value("Puffs", PUFFS_A_NODE), True)
        flying = tree.node("GeometryNodeSetPosition", flying, Position=found["Place"])
        density = foam_amount * mist_amount * (MIST_DENSITY / nodes.size)
        fog = mist(
            tree,
            flying,
            tree.math("MINIMUM", radius, 0.25) * torn * tree.ramp(height / scale, 1.3, 2.4, 0, 7),
            density,
            0.15 * nodes.size,
        )
    tree.finish(Drops=drops, Mist=fog)


def build_curl(group: Any, fronts: FrontImage | None, sequence: BakedSequence | None = None) -> None:
    tree = Tree(group)
    mesh, offset, speed = tree.input("Mesh", "Geometry"), tree.input("Offset"), tree.input("Speed")
    amount, roundness, spacing = tree.input("Curl"), tree.input("Roundness"), tree.input("Spacing")
    if fronts is None:
        tree.finish(Mesh=mesh)
        return
    nodes = fronts.grid
    with tree.section("The front, here and a little way off"):
        read, rest = _reader(tree, fronts, sequence, offset, speed), tree.attribute("rest", "FLOAT_VECTOR")
        apart = float(APART) * nodes.spacing
        here, to_east, to_north = (
            read(rest + step) for step in ((0.0, 0.0, 0.0), (apart, 0.0, 0.0), (0.0, apart, 0.0))
        )
        plain = mesh
        mesh = tree.capture(mesh, Bends=tree.math("GREATER_THAN", here.weight, 0))
        bends = mesh["Bends"]
    with tree.section("Bend"):
        position, normal = tree.node("GeometryNodeInputPosition"), tree.attribute("custom_normal", "FLOAT_VECTOR")
        shift, velocity = (position - rest).xyz()[:2], tree.attribute("velocity", "FLOAT_VECTOR")
        at = Plain._make(
            [*rest.xyz(), *shift, position.xyz()[2], *normal.xyz(), *velocity.xyz(), tree.attribute("foam"), spacing]
        )
        style = Style._make([amount, roundness, nodes.size, nodes.gravity])
        results = _curled(tree, None, None, here, to_east, to_north, apart, style, at)
        # One attribute holds all the results, since each Store would compute them again.
        packed = tree.node("FunctionNodeCombineMatrix", *results)
        mesh = tree.node("GeometryNodeStoreNamedAttribute", mesh, bends, "curled", packed, data_type="FLOAT4X4")
        unpacked = tree.node("FunctionNodeSeparateMatrix", tree.attribute("curled", "FLOAT4X4"))
        c: Any = Curled._make(unpacked[number] for number in range(len(Curled._fields)))
    with tree.section("Attributes"):
        changes = {
            "custom_normal": tree.vector(c.normal_x, c.normal_y, c.normal_z),
            "velocity": tree.vector(c.u, c.v, c.w),
            "rest": tree.vector(c.rest_x, c.rest_y, c.bed),
            "added_slope": tree.attribute("added_slope", "FLOAT_VECTOR") * (1 - c.share),
            "foam": c.foam,
            "depth": tree.math("MAXIMUM", c.level - c.bed, 0),
            "curl": tree.vector(c.start_x, c.start_y, c.share),
        }
        for name, value in changes.items():
            mesh = tree.store(mesh, name, value, bends)
        mesh = tree.node("GeometryNodeSetPosition", mesh, bends, tree.vector(c.x, c.y, c.level))
        mesh = tree.node("GeometryNodeRemoveAttribute", mesh, Name="curled")
    tree.finish(Mesh=tree.switch(tree.math("GREATER_THAN", amount, 0), plain, mesh))
