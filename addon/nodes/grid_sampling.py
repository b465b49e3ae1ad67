"""Geometry Nodes that read the simulation's grid at any place."""

from typing import Any

from ...kernels.surface.lattice import along_axis
from ...sim.surface.frame import ATTRIBUTES, MESH_NAMES
from ...sim.surface.view import STEP
from .builder import FLAT, Tree, Wire
from .shared import shared
from .tracing import traced

_along_axis = traced(along_axis, "Swashline Along an Axis", "GeometryNodeTree")


def at_vertex(tree: Tree, mesh: Wire, value: Wire, index: Any) -> Wire:
    kind = "FLOAT_VECTOR" if value.socket.type == "VECTOR" else "FLOAT"
    return tree.node("GeometryNodeSampleIndex", mesh, value, index, data_type=kind, clamp=True)


def is_lattice(tree: Tree, mesh: Wire) -> Wire:
    """Whether a mesh follows the camera."""
    return tree.math("GREATER_THAN", at_vertex(tree, mesh, tree.attribute(STEP), 0), 0)


def _whole(tree: Tree, operation: str, *values: Any) -> Wire:
    """A float could not count all the vertices of a large grid."""
    return tree.node("FunctionNodeIntegerMath", *values, operation=operation)


def _cell_at(tree: Tree, place: Wire, columns: Wire, rows: Wire) -> tuple[Wire, Wire, Wire]:
    """The index of a cell's first vertex, and how far across and up the cell the place lies."""
    last = tree.vector(columns - 1, rows - 1)
    place = tree.math("MINIMUM", tree.math("MAXIMUM", place, 0.0), last)
    corner = tree.math("MINIMUM", tree.math("FLOOR", place), last - FLAT)
    (column, row, _), (right, up, _) = corner.xyz(), (place - corner).xyz()
    return _whole(tree, "MULTIPLY_ADD", row, columns, column), right, up


def index_along(tree: Tree, grid: Wire, axis: Any, number: int, place: Wire) -> Wire:
    """The fractional column, for number 0, or row."""
    index, entry = _along_axis(tree, axis, place)
    table, below = tree.attribute("lookup", "FLOAT_VECTOR"), tree.math("FLOOR", entry)
    low, high = (at_vertex(tree, grid, table, at).xyz()[number] for at in (below, below + 1))
    return index + tree.mix(low, high, entry - below)


@shared("Swashline Bed")
def bed_group(name: str) -> Any:
    tree = Tree.group(name, "GeometryNodeTree")
    grid, place = tree.input("Grid", "Geometry"), tree.input("Column and Row", "Vector")
    index, right, up = _cell_at(tree, place, tree.input("Columns"), tree.input("Rows"))
    rest, steps = (
        at_vertex(tree, grid, tree.attribute(label, "FLOAT_VECTOR"), index) for label in ("rest", "bed_steps")
    )
    return tree.finish(Height=rest.xyz()[2] + tree.math("DOT_PRODUCT", steps, tree.vector(right, up, right * up)))


@shared("Swashline Resample")
def resample_group(name: str) -> Any:
    """Gives a flat mesh the grid's attributes. Those that a bake will give are left out."""
    tree = Tree.group(name, "GeometryNodeTree")
    mesh, grid, live = tree.input("Mesh", "Geometry"), tree.input("Grid", "Geometry"), tree.input("Live")
    columns, rows, place = tree.input("Columns"), tree.input("Rows"), tree.attribute("grid_place", "FLOAT_VECTOR")
    with tree.section("The four vertices round each"):
        first, right, up = _cell_at(tree, place, columns, rows)
        above = _whole(tree, "ADD", first, columns)
        corners = first, _whole(tree, "ADD", first, 1), above, _whole(tree, "ADD", above, 1)

    def between(value: Wire) -> Wire:
        a, b, c, d = (at_vertex(tree, grid, value, index) for index in corners)
        return tree.mix(tree.mix(a, b, right), tree.mix(c, d, right), up)

    with tree.section("What never changes"):
        flat = tree.node("GeometryNodeInputPosition")
        spacing, shelter = between(tree.attribute("spacing", "FLOAT_VECTOR")), between(tree.attribute("shelter"))
        found = mesh = tree.capture(mesh, Spacing=spacing, Shelter=shelter)
        for label, value in (("spacing", found["Spacing"]), ("shelter", found["Shelter"]), ("rest", flat)):
            mesh = tree.store(mesh, label, value)
    with tree.section("Where a bake's images hold it. Their bottom row is a mark"):
        inside = tree.math("MAXIMUM", place, (0.0, 0.01, 0.0)) + (0.5, 1.5, 0.0)  # noqa: RUF005
        baked = tree.store(mesh, "texel", inside / tree.vector(columns, rows + 1))
    with tree.section("Live water"):
        values = {
            label: between(tree.attribute(label, "FLOAT" if ATTRIBUTES[member].width == 1 else "FLOAT_VECTOR"))
            for member, label in MESH_NAMES.items()
        }
        values["position"] -= between(tree.attribute("rest", "FLOAT_VECTOR")) * FLAT
        found = mesh = tree.capture(mesh, **values)
        for label in sorted(values.keys() - {"position"}):
            mesh = tree.store(mesh, label, found[label])
        mesh = tree.node("GeometryNodeSetPosition", mesh, Offset=found["position"])
        mesh = tree.store(mesh, "clock", at_vertex(tree, grid, tree.attribute("clock"), 0))
    with tree.section("Its mark of an error"):
        missing = at_vertex(tree, grid, tree.attribute("missing"), 0)
        mesh = tree.switch(missing, mesh, tree.store(mesh, "missing", missing))
    return tree.finish(Mesh=tree.switch(live, baked, mesh))
