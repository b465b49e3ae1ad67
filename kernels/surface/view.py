"""Samples a drawn frame at the vertices of the mesh that follows the camera, so that only those go to Blender."""

from typing import Any, NamedTuple

from ..compute.language import (
    Column,
    Field,
    Pairs,
    Row,
    Singles,
    Table,
    Triples,
    Whole,
    constant,
    floor,
    gather,
    maths,
    pointwise,
    put,
    put_pair,
    put_triple,
    record,
    varying,
)
from ..compute.scalars import clamp, mix
from ..waves.cascades import added_waves, wind_in
from .added import SHOWN_SPACING, Afloat, added_to, site_of
from .lattice import (
    Eye,
    Fineness,
    GridAxis,
    Lattice,
    Zone,
    along_axis,
    in_metres,
    slid,
    spacing_for_eye,
    spacing_in_zone,
)

PATCHES_A_ROW = constant(16)


@record
class ViewParams(NamedTuple):
    last_column: float  # of the grid
    last_row: float


@record
class PlacingArrays(NamedTuple):
    column: Column
    row: Row
    patches: Whole  # each one's first column and row, and its step
    numbers: Table  # an `Eye`, a `Fineness`, a `Lattice`, a `GridAxis` for x and for y, and then each `Zone`
    zones: int
    lookup: Whole  # the tables of the two axes
    x: Singles
    y: Singles
    grid_column: Singles
    grid_row: Singles
    finest: Singles
    step: Singles


@maths
def axis_in(t: Any, n: int) -> GridAxis:
    return GridAxis(t[n], t[n + 1], t[n + 2], t[n + 3], t[n + 4], t[n + 5])


@maths
def index_at(lookup: Field, line: float, axis: GridAxis, place: float) -> float:
    index, entry = along_axis(axis, place)
    below = floor(entry)
    return index + mix(gather(lookup, below, varying(line)), gather(lookup, below + 1.0, varying(line)), entry - below)


@pointwise
def place_vertices(f: PlacingArrays, p: ViewParams) -> None:
    t = f.numbers
    eye, fine = Eye(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]), Fineness(t[8], t[9], t[10], t[11], t[12])
    lattice = Lattice(t[13], t[14], t[15], t[16], t[17], t[18], t[19], t[20], t[21], t[22])
    side, zero = fine.quads + 1.0, varying(0.0)
    line = floor((f.column + 0.5) / side)
    patch = floor((line + 0.5) / side)
    number = patch + f.row * PATCHES_A_ROW
    step = gather(f.patches, zero + 2.0, number)
    column = gather(f.patches, zero, number) + (f.column - line * side) * step
    row = gather(f.patches, zero + 1.0, number) + (line - patch * side) * step

    x, y = in_metres(lattice, column, row)
    spacing, least = spacing_for_eye(eye, fine, lattice, x, y)
    for zone in range(f.zones):
        n = 35 + 5 * zone
        spacing = spacing_in_zone(Zone(t[n], t[n + 1], t[n + 2], t[n + 3], t[n + 4]), fine, x, y, spacing, least)
    x, y = slid(lattice, column, row, step, spacing)
    put(f.x, x)
    put(f.y, y)
    put(f.grid_column, index_at(f.lookup, 0.0, axis_in(t, 23), x))
    put(f.grid_row, index_at(f.lookup, 1.0, axis_in(t, 29), y))
    put(f.finest, SHOWN_SPACING * spacing_for_eye(eye, fine, lattice, x, y)[0])
    put(f.step, step * lattice.cell)


@maths
def between_vertices(values: Field, width: float, part: float, column: float, row: float, p: ViewParams) -> float:
    column, row = clamp(column, 0.0, p.last_column), clamp(row, 0.0, p.last_row)
    left, low = min(floor(column), p.last_column - 1.0), min(floor(row), p.last_row - 1.0)
    first, right = left * width + part, column - left
    below = mix(gather(values, first, low), gather(values, first + width, low), right)
    return mix(below, mix(gather(values, first, low + 1.0), gather(values, first + width, low + 1.0), right), row - low)


@record
class SamplingArrays(NamedTuple):
    """Each cell of the launch is one number of one vertex."""

    column: Column
    row: Row
    grid_column: Whole
    grid_row: Whole
    width: Table
    values: Whole
    sampled: Singles


@pointwise
def sample_attribute(f: SamplingArrays, p: ViewParams) -> None:
    width, row = f.width[0], varying(f.row)
    vertex = floor((f.column + 0.5) / width)
    column, row = gather(f.grid_column, vertex, row), gather(f.grid_row, vertex, row)
    put(f.sampled, between_vertices(f.values, width, f.column - vertex * width, column, row, p))


@record
class FinishingArrays(NamedTuple):
    column: Column
    row: Row
    x: Whole
    y: Whole
    grid_column: Whole
    grid_row: Whole
    finest: Whole
    grid_x: Whole  # each a single line
    grid_y: Whole
    grid_dx: Whole
    grid_dy: Whole
    ground: Whole
    grid_shelter: Whole
    tile: Whole
    cascades: Table
    shaping: int
    position: Whole  # as sampled
    normal: Whole
    velocity: Whole
    jacobian: Whole
    foam: Whole
    out_position: Triples
    out_normal: Triples
    out_velocity: Triples
    out_jacobian: Singles
    out_rest: Triples
    out_spacing: Pairs
    out_added_slope: Pairs
    out_depth: Singles
    out_shelter: Singles


@maths
def along_line(values: Field, index: float, last: float) -> float:
    below, zero = clamp(floor(index), 0.0, last - 1.0), varying(0.0)
    return mix(gather(values, below, zero), gather(values, below + 1.0, zero), clamp(index - below, 0.0, 1.0))


@maths
def triple(values: Field, column: float, row: float) -> tuple[float, float, float]:
    first = 3.0 * column
    return gather(values, first, row), gather(values, first + 1.0, row), gather(values, first + 2.0, row)


@pointwise
def finish_vertices(f: FinishingArrays, p: ViewParams) -> None:
    i, j = f.column, varying(f.row)
    x, y, column, row = gather(f.x, i, j), gather(f.y, i, j), gather(f.grid_column, i, j), gather(f.grid_row, i, j)
    dx, dy = along_line(f.grid_dx, column, p.last_column), along_line(f.grid_dy, row, p.last_row)
    east, north, level = triple(f.position, i, j)
    east, north = east - along_line(f.grid_x, column, p.last_column), north - along_line(f.grid_y, row, p.last_row)
    bed = between_vertices(f.ground, 1.0, 0.0, column + east / dx, row + north / dy, p)
    shelter = between_vertices(f.grid_shelter, 1.0, 0.0, column, row, p)

    afloat = Afloat(x, y, varying(0.0), dx, dy, level - bed, gather(f.foam, i, j), shelter)
    site = site_of(f.tile, wind_in(f.cascades), afloat, gather(f.finest, i, j))[0]
    sums, normal = added_waves(f.tile, f.cascades, f.shaping, site), triple(f.normal, i, j)
    added, (u, v, w) = added_to(sums, normal[0], normal[1], normal[2]), triple(f.velocity, i, j)
    put_triple(f.out_position, x + east + added.shift_x, y + north + added.shift_y, level + sums.height)
    put_triple(f.out_normal, added.normal_x, added.normal_y, added.normal_z)
    put_triple(f.out_velocity, u + sums.u, v + sums.v, w + sums.w)
    put(f.out_jacobian, gather(f.jacobian, i, j) * added.squeeze)
    put_triple(f.out_rest, x, y, bed)
    put_pair(f.out_spacing, dx, dy)
    put_pair(f.out_added_slope, added.slope_x, added.slope_y)
    put(f.out_depth, max(level + sums.height - bed, 0.0))
    put(f.out_shelter, shelter)
