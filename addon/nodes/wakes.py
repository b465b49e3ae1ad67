"""Nodes that add each wake's patches to the mesh. `sim.bake.wake_image` says what their image holds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...kernels.surface.wakes import Stir, Vertex, resolved, stirred
from ...sim.bake.wake_image import cells_from, first_rows, wakes_shape
from ...sim.scene.wake import WakeGrid
from .builder import FLAT, Tree
from .playback import BakedSequence, bake_time, texels
from .shared import shared
from .tracing import traced

BULGE = "bulge"  # the attribute for the curvature of a wake's waves, whose crests gather light on the bed
_resolved = traced(resolved, "Swashline Resolved Share", "GeometryNodeTree")
_stirred = traced(stirred, "Swashline Stirred Vertex", "GeometryNodeTree")


class WakeImage(NamedTuple):
    image: Any
    grids: Sequence[WakeGrid]


@shared("Swashline Wake Patch")
def _patch_at(name: str) -> Any:
    """One patch at one frame."""
    tree = Tree.group(name, "GeometryNodeTree")
    image, index, pixel = tree.input("Image", "Image"), tree.input("Index"), tree.input("Pixel", "Vector")
    row, cell, size = tree.input("Row"), tree.input("Cell"), tree.input("Size")
    with tree.section("Where it lies"):
        point, ends = tree.node("GeometryNodePoints", 1), []
        for column in (1.5, 0.5):
            digits = texels(tree, image, index, tree.vector(column, row + size + 0.5) * pixel)
            ends.append(cells_from(tree.node("GeometryNodeSampleIndex", point, digits, data_type="FLOAT_VECTOR").xyz()))
        first = tree.vector(*ends)
        place = tree.node("GeometryNodeInputPosition") * FLAT / cell - first
        x, y, _ = tree.math("ABSOLUTE", place - (size - 1) * 0.5).xyz()
        inside = tree.math("LESS_THAN", tree.math("MAXIMUM", x, y), size * 0.5 - 1.5)
    with tree.section("What it holds there"):
        texel = (place + tree.vector(0.5, row + 0.5)) * pixel
        here, east, west, north, south = (
            texels(tree, image, index, tree.math("MULTIPLY_ADD", pixel, (*step, 0.0), texel), True)
            for step in ((0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))
        )
        slope = tree.vector((east - west).xyz()[0], (north - south).xyz()[0]) / (cell * 2) + tree.vector(
            z=here["Alpha"]
        )
        bulge = (here * 4.0 - east - west - north - south).xyz()[0] / (cell * cell)
    return tree.finish(
        Inside=inside, Values=here * inside, Slope_and_Slick=slope * inside, Bulge=bulge * inside, First=first * cell
    )


@shared("Swashline Stir")
def _stir(name: str) -> Any:
    tree = Tree.group(name, "GeometryNodeTree")
    mesh, inside, cells = tree.input("Mesh", "Geometry"), tree.input("Inside"), tree.input("Cells")
    values, more = tree.input("Values", "Vector"), tree.input("Slope and Slick", "Vector")
    bulge = tree.input("Bulge") * _resolved(tree, cells) + tree.attribute(BULGE)
    with tree.section("One attribute holds all the results, since each Store would read the image again"):
        mesh = tree.capture(mesh, Inside=inside)
        inside, (slope_x, slope_y, slick) = mesh["Inside"], more.xyz()
        level, velocity = tree.node("GeometryNodeInputPosition"), tree.attribute("velocity", "FLOAT_VECTOR")
        normal = tree.attribute("custom_normal", "FLOAT_VECTOR").xyz()
        at = Vertex._make([0.0, tree.attribute("depth"), *normal, 0.0, *map(tree.attribute, ("foam", "shelter"))])
        results = _stirred(tree, at, Stir._make([*values.xyz(), slick, slope_x, slope_y]), cells)
        packed = tree.node("FunctionNodeCombineMatrix", *results, bulge)
        mesh = tree.node("GeometryNodeStoreNamedAttribute", mesh, inside, "stirred", packed, data_type="FLOAT4X4")
        unpacked = tree.node("FunctionNodeSeparateMatrix", tree.attribute("stirred", "FLOAT4X4"))
        new: Any = Vertex._make(unpacked[number] for number in range(len(Vertex._fields)))
    with tree.section("Attributes"):
        changes = {name: getattr(new, name) for name in ("depth", "foam", "shelter")} | {BULGE: unpacked[len(new)]}
        changes["custom_normal"] = tree.vector(new.normal_x, new.normal_y, new.normal_z)
        for label, value in (changes | {"velocity": velocity + tree.vector(z=new.w)}).items():
            mesh = tree.store(mesh, label, value, inside)
        mesh = tree.node("GeometryNodeSetPosition", mesh, inside, level + tree.vector(z=new.level))
    return tree.finish(Mesh=mesh)


def build_wakes(group: Any, wakes: WakeImage | None, sequence: BakedSequence | None = None) -> None:
    """Its Corners are a point for each patch, for the camera's mesh to be fine there."""
    tree = Tree(group)
    mesh, offset, speed = tree.input("Mesh", "Geometry"), tree.input("Offset"), tree.input("Speed")
    spacing = tree.input("Spacing")
    if not wakes:
        tree.finish(Mesh=mesh, Corners=tree.join())
        return
    time = bake_time(tree, sequence, offset, speed) if sequence else tree.value("Live", 0)
    index, share, corners = tree.math("FLOOR", time), tree.math("FRACT", time), []
    indices = [index, tree.math("FLOORED_MODULO", index + 1, sequence.timing.frames)] if sequence else [index]
    (height, width), between = wakes_shape(wakes.grids), tree.math("GREATER_THAN", share, 1e-4)
    for number, (grid, row) in enumerate(zip(wakes.grids, first_rows(wakes.grids), strict=False)):
        with tree.section(f"Patch {number + 1}"):
            now, *later = (
                tree.use(_patch_at(), wakes.image, at, (1 / width, 1 / height, 0.0), row, *grid) for at in indices
            )
            found = [
                tree.switch(between, now[name], tree.mix(now[name], later[0][name], share)) if later else now[name]
                for name in ("Inside", "Values", "Slope and Slick", "Bulge")
            ]
            mesh = tree.use(_stir(), mesh, found[0], spacing / grid.cell, *found[1:])
            x, y, _ = now["First"].xyz()
            corners.append(tree.node("GeometryNodePoints", 1, tree.vector(y, x)))
    tree.finish(Mesh=tree.node("GeometryNodeRemoveAttribute", mesh, Name="stirred"), Corners=tree.join(*corners))
