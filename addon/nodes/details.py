"""Nodes that lay each detail region's finer water over the rest. `sim.bake.atlas` says what its image holds."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...kernels.flow.nesting import share_in
from ...sim.bake.atlas import atlas_shape, corner_from
from ...sim.bake.frame_format import DETAIL_PANELS
from ...sim.scene.detail import DetailGrid
from ...sim.surface.frame import ATTRIBUTES, MESH_NAMES
from .builder import FLAT, Tree, Wire
from .playback import BakedSequence, assembled, bake_time, texels
from .tracing import traced

RELIEF = "relief"  # the attribute that takes the seabed to a region's finer ground
Lookup = Callable[[Wire, bool], Wire]  # an image's colour at a place: between pixels, or the nearest
_share_in = {
    "GeometryNodeTree": traced(share_in, "Swashline Detail Share", "GeometryNodeTree"),
    "ShaderNodeTree": traced(share_in, "Swashline Shaded Detail Share", "ShaderNodeTree"),
}


class DetailImage(NamedTuple):
    image: Any
    grid: DetailGrid


class DetailReading(NamedTuple):
    share: Wire
    values: dict[str, Wire]


def corner_pixel(tree: Tree, lookup: Lookup) -> tuple[Wire, Wire]:
    pixel = lookup(tree.vector(0.5, 1.0), False)
    return pixel, pixel["Alpha"]


def read_detail(
    tree: Tree, grid: DetailGrid, lookup: Lookup, corner: tuple[Wire, Wire], place: Wire, panels: Sequence[int]
) -> DetailReading:
    digits, (height, width) = (*corner[0].xyz(), corner[1]), atlas_shape(grid)
    share, column, row = _share_in[tree.tree.bl_idname](tree, grid.window(corner_from(digits)), *place.xyz()[:2])
    first = tree.math("MULTIPLY_ADD", tree.vector(column, row), (1 / width, 1 / height, 0.0), (0.5 / width, 0.0, 0.0))
    layers = {str(number): DETAIL_PANELS[number] for number in panels}
    pixels = {name: lookup(first + (0.0, (1.5 + int(name) * grid.rows) / height, 0.0), True) for name in layers}  # noqa: RUF005
    values = assembled(tree, layers, pixels, {name: pixel["Alpha"] for name, pixel in pixels.items()})
    return DetailReading(share * tree.math("GREATER_THAN", digits[0], 0), values)


def _at_frame(tree: Tree, detail: DetailImage, index: Wire) -> tuple[DetailReading, Wire]:
    """With its corner, as (row, column, 0)."""

    def lookup(place: Wire, smooth: bool) -> Wire:
        return texels(tree, detail.image, index, place, smooth)

    point, (colour, alpha) = tree.node("GeometryNodePoints", 1), corner_pixel(tree, lookup)
    colour = tree.node("GeometryNodeSampleIndex", point, colour, data_type="FLOAT_VECTOR")
    alpha = tree.node("GeometryNodeSampleIndex", point, alpha, data_type="FLOAT")
    rest, panels = tree.attribute("rest", "FLOAT_VECTOR"), range(len(DETAIL_PANELS))
    reading = read_detail(tree, detail.grid, lookup, (colour, alpha), rest, panels)
    return reading, tree.vector(*corner_from((*colour.xyz(), alpha)))


def _between(tree: Tree, before: DetailReading, after: DetailReading, share: Wire) -> DetailReading:
    def chosen(whole: Wire, blended: Wire) -> Wire:
        return tree.switch(tree.math("GREATER_THAN", share, 1e-4), whole, blended)

    values = {name: chosen(one, tree.mix(one, after.values[name], share)) for name, one in before.values.items()}
    return DetailReading(chosen(before.share, tree.math("MINIMUM", before.share, after.share)), values)


def _laid_over(tree: Tree, mesh: Wire, reading: DetailReading) -> Wire:
    mesh = tree.capture(mesh, Share=reading.share)
    share, values = mesh["Share"], dict(reading.values)
    inside, (east, north, _) = tree.math("GREATER_THAN", share, 0), values["normal"].xyz()
    values["normal"] = tree.vector(east, north, tree.math("SQRT", 1 - east * east - north * north))
    for name, label in (MESH_NAMES | {RELIEF: RELIEF}).items():
        if name in values and name != "position":
            kind = "FLOAT_VECTOR" if name in ATTRIBUTES and ATTRIBUTES[name].width > 1 else "FLOAT"
            mesh = tree.store(mesh, label, tree.mix(tree.attribute(label, kind), values[name], share), inside)
    place = tree.math("MULTIPLY_ADD", tree.attribute("rest", "FLOAT_VECTOR"), FLAT, values["position"])
    return tree.node(
        "GeometryNodeSetPosition", mesh, inside, tree.mix(tree.node("GeometryNodeInputPosition"), place, share)
    )


def build_details(group: Any, details: Sequence[DetailImage] | None, sequence: BakedSequence | None = None) -> None:
    """Its Corners are a point for each region, for the camera's mesh to be fine there."""
    tree = Tree(group)
    mesh, offset, speed = tree.input("Mesh", "Geometry"), tree.input("Offset"), tree.input("Speed")
    time = bake_time(tree, sequence, offset, speed) if sequence and details else tree.value("Live", 0)
    index, corners = tree.math("FLOOR", time), []
    for number, detail in enumerate(details or ()):
        with tree.section(f"Region {number + 1}"):
            reading, corner = _at_frame(tree, detail, index)
            if sequence:
                after = _at_frame(tree, detail, tree.math("FLOORED_MODULO", index + 1, sequence.timing.frames))[0]
                reading = _between(tree, reading, after, time - index)
            mesh = _laid_over(tree, mesh, reading)
            corners.append(tree.node("GeometryNodePoints", 1, corner))
    tree.finish(Mesh=mesh, Corners=tree.join(*corners))
