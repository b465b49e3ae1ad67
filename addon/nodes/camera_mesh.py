"""Geometry Nodes that build the mesh which follows the camera. `kernels.surface.lattice` says how."""

from collections.abc import Callable
from typing import Any

from ...kernels.surface.added import SHOWN_SPACING, added_to, site_of, with_added
from ...kernels.surface.lattice import (
    WHOLE_CELLS,
    Eye,
    Fineness,
    in_metres,
    overlap,
    shortfall,
    slid,
    spacing_for_eye,
    spacing_in_zone,
)
from ...sim.surface.lattice import SPARE_PATCH, Plan, lookup_tables
from ...sim.surface.view import STEP
from .builder import FLAT, Tree, Wire
from .details import RELIEF
from .far_waves import NO_WAVES
from .grid_sampling import at_vertex, bed_group, index_along, resample_group
from .sea_state import NodeSea, afloat
from .tracing import traced

KIND = "GeometryNodeTree"
_for_eye, _in_zone = traced(spacing_for_eye, "Swashline Spacing", KIND), traced(spacing_in_zone, "Swashline Zone", KIND)
_in_metres, _slid = traced(in_metres, "Swashline Metres", KIND), traced(slid, "Swashline Sliding", KIND)
_overlap, _shortfall = traced(overlap, "Swashline Overlap", KIND), traced(shortfall, "Swashline Shortfall", KIND)
_site, _with_added = traced(site_of, "Swashline Site", KIND), traced(with_added, "Swashline Cascade", KIND)
_added_to = traced(added_to, "Swashline Added to a Vertex", KIND)


def _wanted(tree: Tree, plan: Plan, eye: Eye, fine: Fineness, x: Wire, y: Wire) -> Any:
    spacing, least = _for_eye(tree, eye, fine, plan.lattice, x, y)
    corners, position = tree.input("Corners", "Geometry"), tree.node("GeometryNodeInputPosition")
    for zone in plan.zones_at([at_vertex(tree, corners, position, n).xyz() for n in range(plan.moving_zones)], fine):
        spacing = _in_zone(tree, zone, fine, x, y, spacing, least)
    return spacing


def _quarter(tree: Tree, number: Wire) -> Wire:
    return tree.vector(tree.math("FLOORED_MODULO", number, 2), tree.math("FLOOR", number / 2))


def _repeated(tree: Tree, times: int, start: Wire, body: Callable[[Wire], Wire]) -> Wire:
    begin = tree.add("GeometryNodeRepeatInput", times)
    end = tree.add("GeometryNodeRepeatOutput")
    begin.pair_with_output(end)
    tree.feed(begin.inputs["Geometry"], start)
    tree.feed(end.inputs["Geometry"], body(Wire(tree, begin.outputs["Geometry"])))
    return Wire(tree, end.outputs["Geometry"])


def _patches(tree: Tree, plan: Plan, eye: Eye, fine: Any) -> Wire:
    """A point for each: its first column and row, and its step."""

    def split(points: Wire) -> Wire:
        patch = tree.node("GeometryNodeInputPosition")
        step = patch.xyz()[2]
        half = step * fine.quads * 0.5
        x, y = _in_metres(tree, plan.lattice, *(patch + half).xyz()[:2])
        splits = tree.math(
            "GREATER_THAN", _shortfall(tree, plan.lattice, step, _wanted(tree, plan, eye, fine, x, y)), 0
        )
        wet = tree.math("GREATER_THAN", _overlap(tree, plan.lattice, fine, step, x, y), 0)
        points = tree.capture(points, Count=wet * tree.math("MULTIPLY_ADD", splits, 3, 1))
        copies = tree.node("GeometryNodeDuplicateElements", points, Amount=points["Count"])
        move = _quarter(tree, copies["Duplicate Index"]) * half - tree.vector(z=step * 0.5)
        return tree.node("GeometryNodeSetPosition", copies, tree.math("GREATER_THAN", points["Count"], 1), Offset=move)

    first = (_quarter(tree, tree.node("GeometryNodeInputIndex")) - FLAT) * (fine.quads * plan.first_step)
    four = tree.node("GeometryNodePoints", 4, first + (0.0, 0.0, plan.first_step))  # noqa: RUF005
    return _repeated(tree, plan.most_splits, four, split)


def _with_spares(tree: Tree, patches: Wire) -> Wire:
    """EEVEE's motion blur pairs up the vertices of meshes that have as many. Other patches get another count."""
    luck = tree.node("ShaderNodeTexWhiteNoise", tree.node("GeometryNodeInputPosition"))
    total = tree.node("GeometryNodeAttributeStatistic", patches, Attribute=tree.math("FLOOR", luck * 64))["Sum"]
    return tree.join(patches, tree.node("GeometryNodePoints", tree.math("FLOORED_MODULO", total, 64), SPARE_PATCH))


def _eye(tree: Tree) -> Eye:
    place, ahead = tree.input("Eye", "Vector"), tree.input("Ahead", "Vector")
    numbers: Any = *place.xyz(), *ahead.xyz(), tree.input("Wideness"), tree.input("All Round")
    return Eye(*numbers)


def build_camera_mesh(group: Any, plan: Plan | None, live: bool = True) -> None:
    tree = Tree(group)
    grid, eye, material = tree.input("Grid", "Geometry"), _eye(tree), tree.input("Material", "Material")
    tree.input("Corners", "Geometry")
    if plan is None:
        tree.finish(Mesh=grid)
        return
    with tree.section("How fine"):
        viewport = tree.node("GeometryNodeIsViewport")
        pairs = zip(plan.fineness(for_render=True), plan.fineness(for_render=False), strict=True)
        fine: Any = Fineness(*(tree.mix(float(one), float(other), viewport) for one, other in pairs))  # type: ignore[arg-type]
    with tree.section("Patches"):
        position = tree.node("GeometryNodeInputPosition")
        points = _patches(tree, plan, eye, fine)
        points = tree.capture(tree.switch(viewport, _with_spares(tree, points), points), Patch=position)
        square = tree.node("GeometryNodeMeshGrid", fine.quads, fine.quads, fine.quads + 1, fine.quads + 1)
        square = tree.node(
            "GeometryNodeSetShadeSmooth", tree.node("GeometryNodeSetMaterial", square, Material=material)
        )
        stacked = tree.node("GeometryNodeSetPosition", points, Position=tree.vector())
        mesh = tree.node(
            "GeometryNodeRealizeInstances", tree.node("GeometryNodeInstanceOnPoints", stacked, Instance=square)
        )
    with tree.section("Their vertices"):
        step = points["Patch"].xyz()[2]
        column, row, _ = tree.math("MULTIPLY_ADD", position + fine.quads * 0.5, step, points["Patch"]).xyz()
        wanted = _wanted(tree, plan, eye, fine, *_in_metres(tree, plan.lattice, column, row))
        flat = tree.vector(*_slid(tree, plan.lattice, column, row, step, wanted))
        mesh = tree.store(tree.node("GeometryNodeSetPosition", mesh, Position=flat), STEP, step * plan.lattice.cell)
    with tree.section("The grid's water there"):
        (x, y, _), (axes, _) = position.xyz(), lookup_tables(plan.layout)
        indices = (
            index_along(tree, grid, axis, number, at)
            for number, (axis, at) in enumerate(zip(axes, (x, y), strict=True))
        )
        mesh = tree.store(mesh, "grid_place", tree.vector(*indices))
        mesh = tree.store(mesh, "finest", _for_eye(tree, eye, fine, plan.lattice, x, y)[0] * float(SHOWN_SPACING))
        mesh = tree.store(mesh, "wanted", _wanted(tree, plan, eye, fine, x, y) / float(WHOLE_CELLS))
        mesh = tree.use(resample_group(), mesh, grid, float(live), *plan.layout.mesh_shape[::-1])
        # EEVEE can read only so many attributes, so the zoom shares one.
        zoomed = tree.attribute("spacing", "FLOAT_VECTOR") + tree.vector(z=1 / eye.wideness)
        mesh = tree.switch(viewport, tree.store(mesh, "spacing", zoomed), mesh)
    tree.finish(Mesh=mesh)


def build_added_waves(group: Any, sea: NodeSea | None) -> None:
    """Also the depth, which it needs."""
    tree = Tree(group)
    mesh, grid = tree.input("Mesh", "Geometry"), tree.input("Grid", "Geometry")
    if sea is None:
        tree.finish(Mesh=mesh)
        return
    with tree.section("The bed under each vertex"):
        position, rest = tree.node("GeometryNodeInputPosition"), tree.attribute("rest", "FLOAT_VECTOR")
        place = tree.attribute("grid_place", "FLOAT_VECTOR") + (position - rest) / tree.attribute(
            "spacing", "FLOAT_VECTOR"
        )
        bed = tree.use(bed_group(), grid, place, *sea.setup.seabed.layout.mesh_shape[::-1])
        mesh = tree.store(mesh, "rest", rest + tree.vector(z=bed + tree.attribute(RELIEF)))
    with tree.section("The cascades"):
        at, finest = afloat(tree, position.xyz()[2]), tree.attribute("finest")
        site = _site(tree, None, sea.wind(tree, at.time), at, finest)[0]  # type: ignore[arg-type]
        sums = NO_WAVES
        for cascade in sea.cascades.shaping:
            sums = _with_added(tree, None, cascade, site, sums, 0.0)[0]
        added = _added_to(tree, sums, *tree.attribute("custom_normal", "FLOAT_VECTOR").xyz())
    with tree.section("Only where there is water, and the mesh is finer than the grid"):
        finer = tree.math("LESS_THAN", finest, tree.math("MAXIMUM", at.dx, at.dy) * tree.math("SIGN", at.depth))
        numbers = *added[:2], sums.height, *added[2:], sums.u, sums.v, sums.w
        # One attribute holds all the results, since each Store would compute the waves again.
        packed = tree.node("FunctionNodeCombineMatrix", *numbers)
        mesh = tree.node("GeometryNodeStoreNamedAttribute", mesh, finer, "added", packed, data_type="FLOAT4X4")
        found = tree.node("FunctionNodeSeparateMatrix", tree.attribute("added", "FLOAT4X4"))
    with tree.section("Attributes"):
        changes = {
            "custom_normal": tree.vector(found[3], found[4], found[5]),
            "added_slope": tree.vector(found[6], found[7]),
            "jacobian": tree.attribute("jacobian") * found[8],
            "velocity": tree.attribute("velocity", "FLOAT_VECTOR") + tree.vector(found[9], found[10], found[11]),
        }
        for name, value in changes.items():
            mesh = tree.store(mesh, name, value, finer)
        mesh = tree.node("GeometryNodeSetPosition", mesh, finer, Offset=tree.vector(found[0], found[1], found[2]))
        mesh = tree.store(mesh, "depth", tree.math("MAXIMUM", (position - rest).xyz()[2], 0))
        for name in ("added", "finest", "grid_place"):
            mesh = tree.node("GeometryNodeRemoveAttribute", mesh, Name=name)
    tree.finish(Mesh=mesh)
