"""Geometry Nodes that curl the mesh round each plunging front. `kernels.curl.bending` says how."""

from typing import Any, NamedTuple

from ...kernels.curl.bending import APART, Curled, Front, Plain, Style, curled
from ...sim.bake.atlas import fronts_shape
from ...sim.scene.front_grid import FrontGrid
from .builder import Tree, Wire
from .playback import BakedSequence, bake_time, texels
from .tracing import traced

_curled = traced(curled, "Swashline Curled Vertex", "GeometryNodeTree")


class FrontImage(NamedTuple):
    image: Any
    grid: FrontGrid


def build_curl(group: Any, fronts: FrontImage | None, sequence: BakedSequence | None = None) -> None:
    tree = Tree(group)
    mesh, offset, speed = tree.input("Mesh", "Geometry"), tree.input("Offset"), tree.input("Speed")
    amount, roundness, spacing = tree.input("Curl"), tree.input("Roundness"), tree.input("Spacing")
    if fronts is None:
        tree.finish(Mesh=mesh)
        return
    nodes, (height, width) = fronts.grid, fronts_shape(fronts.grid)
    with tree.section("When and where"):
        time = bake_time(tree, sequence, offset, speed) if sequence else tree.value("Live", 0)
        index, rest = tree.math("FLOOR", time), tree.attribute("rest", "FLOAT_VECTOR")
        node = (rest - (nodes.first_x, nodes.first_y, 0.0)) / nodes.spacing

    def read(place: Wire, panel: int) -> Wire:
        inside = tree.math("MINIMUM", tree.math("MAXIMUM", place, 0.0), (nodes.columns - 1.0, nodes.rows - 1.0, 0.0))
        texel = tree.math(
            "MULTIPLY_ADD",
            inside,
            (1 / width, 1 / height, 0.0),
            (0.5 / width, (1.5 + panel * nodes.rows) / height, 0.0),
        )
        now = texels(tree, fronts.image, index, texel, True)
        if not sequence:
            return now
        later = texels(tree, fronts.image, tree.math("FLOORED_MODULO", index + 1, sequence.timing.frames), texel, True)
        return tree.switch(tree.math("GREATER_THAN", time - index, 1e-4), now, tree.mix(now, later, time - index))

    with tree.section("The front, here and a little way off"):
        found: Any = [
            [part for panel in range(3) for part in read(node + step, panel).xyz()]
            for step in ((0.0, 0.0, 0.0), (float(APART), 0.0, 0.0), (0.0, float(APART), 0.0))
        ]
        here, to_east, to_north = map(Front._make, found)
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
        results = _curled(tree, None, None, here, to_east, to_north, APART * nodes.spacing, style, at)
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
