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
    anywhere,
    constant,
    floor,
    gather,
    gather_four,
    here,
    maths,
    pointwise,
    put,
    put_pair,
    put_triple,
    record,
    varying,
)
from ..compute.sampling import Spot, spot_at, value_at
from ..compute.scalars import mix
from ..flow.nesting import Window, share_in
from ..waves.cascades import added_waves, wind_in
from .added import SHOWN_SPACING, Afloat, added_to, site_of
from .lattice import (
    WHOLE_CELLS,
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
    """All that stays the same while the eye is still."""

    column: Column
    row: Row
    patches: Whole  # each one's first column and row, and its step
    numbers: Table  # an `Eye`, a `Fineness`, a `Lattice`, a `GridAxis` for x and for y, and then each `Zone`
    zones: int
    lookup: Whole  # the tables of the two axes
    columns: Whole  # the place and the spacing of each of the grid's
    rows: Whole
    grid_shelter: Whole
    x: Singles
    y: Singles
    grid_column: Singles
    grid_row: Singles
    error_x: Singles  # from the place that those two stand for, to the vertex
    error_y: Singles
    dx: Singles
    dy: Singles
    finest: Singles
    shelter: Singles
    wanted: Singles  # about the mesh's spacing, but with no steps
    spacing: Pairs
    mesh_step: Singles


@maths
def cell_at(column: float, row: float, p: ViewParams) -> Spot:
    return spot_at(column, row, p.last_column, p.last_row)


@maths
def pair_between(pairs: Field, left: float, row: float, right: float) -> tuple[float, float]:
    both = gather_four(pairs, 2.0 * left, row)
    return mix(both[0], both[2], right), mix(both[1], both[3], right)


@maths
def triple_between(triples: Field, left: float, row: float, right: float) -> tuple[float, float, float]:
    first, second = gather_four(triples, 3.0 * left, row), gather_four(triples, 3.0 * left + 2.0, row)
    return mix(first[0], second[1], right), mix(first[1], second[2], right), mix(first[2], second[3], right)


@maths
def axis_in(t: Any, n: int) -> GridAxis:
    return GridAxis(t[n], t[n + 1], t[n + 2], t[n + 3], t[n + 4], t[n + 5])


@maths
def index_at(lookup: Field, line: float, axis: GridAxis, place: float) -> float:
    index, entry = along_axis(axis, place)
    below = floor(entry)
    return index + mix(gather(lookup, below, varying(line)), gather(lookup, below + 1.0, varying(line)), entry - below)


@maths
def wanted_at(f: PlacingArrays, eye: Eye, fine: Fineness, lattice: Lattice, x: float, y: float) -> float:
    (spacing, least), t = spacing_for_eye(eye, fine, lattice, x, y), f.numbers
    for zone in range(f.zones):
        n = 35 + 6 * zone
        within = Zone(t[n], t[n + 1], t[n + 2], t[n + 3], t[n + 4], t[n + 5])
        spacing = spacing_in_zone(within, fine, x, y, spacing, least)
    return spacing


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
    x, y = slid(lattice, column, row, step, wanted_at(f, eye, fine, lattice, x, y))
    column, row = index_at(f.lookup, 0.0, axis_in(t, 23), x), index_at(f.lookup, 1.0, axis_in(t, 29), y)
    left, low, right, up = cell_at(column, row, p)
    along_x, along_y = pair_between(f.columns, left, zero, right), pair_between(f.rows, low, zero, up)
    put(f.x, x)
    put(f.y, y)
    put(f.grid_column, column)
    put(f.grid_row, row)
    put(f.error_x, x - along_x[0])
    put(f.error_y, y - along_y[0])
    put(f.dx, along_x[1])
    put(f.dy, along_y[1])
    put(f.finest, SHOWN_SPACING * spacing_for_eye(eye, fine, lattice, x, y)[0])
    put(f.wanted, wanted_at(f, eye, fine, lattice, x, y) / WHOLE_CELLS)
    put(f.shelter, value_at(f.grid_shelter, cell_at(column, row, p)))
    put_pair(f.spacing, along_x[1], along_y[1])
    put(f.mesh_step, step * lattice.cell)


@record
class SamplingArrays(NamedTuple):
    grid_column: Singles
    grid_row: Singles
    values: Whole
    width: int  # which says which of the outputs is real
    singles: Singles
    pairs: Pairs
    triples: Triples


@maths
def pair_at(pairs: Field, spot: Spot) -> tuple[float, float]:
    left, low, right, up = spot
    a, b = pair_between(pairs, left, low, right), pair_between(pairs, left, low + 1.0, right)
    return mix(a[0], b[0], up), mix(a[1], b[1], up)


@maths
def triple_at(triples: Field, spot: Spot) -> tuple[float, float, float]:
    left, low, right, up = spot
    a, b = triple_between(triples, left, low, right), triple_between(triples, left, low + 1.0, right)
    return mix(a[0], b[0], up), mix(a[1], b[1], up), mix(a[2], b[2], up)


@pointwise
def sample_attribute(f: SamplingArrays, p: ViewParams) -> None:
    spot = cell_at(here(f.grid_column), here(f.grid_row), p)
    if f.width == 1:
        put(f.singles, value_at(f.values, spot))
    elif f.width == 2:
        pair = pair_at(f.values, spot)
        put_pair(f.pairs, pair[0], pair[1])
    else:
        triple = triple_at(f.values, spot)
        put_triple(f.triples, triple[0], triple[1], triple[2])


@record
class BlendingArrays(NamedTuple):
    column: Column
    row: Row
    x: Singles
    y: Singles
    window: Table  # the detail region's `Window`
    values: Whole
    sampled: Whole  # the output as it is so far. A vertex reads only its own
    width: int
    singles: Singles
    pairs: Pairs
    triples: Triples


@maths
def blended(f: BlendingArrays, width: float, part: float, finer: float, share: float) -> float:
    return mix(gather(f.sampled, width * f.column + part, varying(f.row)), finer, share)


@pointwise
def blend_attribute(f: BlendingArrays, p: ViewParams) -> None:
    t = f.window
    share, column, row = share_in(Window(t[0], t[1], t[2], t[3], t[4], t[5]), here(f.x), here(f.y))
    if not anywhere(share > 0.0):
        return
    spot = spot_at(column, row, t[3], t[4])
    if f.width == 1:
        put(f.singles, blended(f, 1.0, 0.0, value_at(f.values, spot), share))
    elif f.width == 2:
        pair = pair_at(f.values, spot)
        put_pair(f.pairs, blended(f, 2.0, 0.0, pair[0], share), blended(f, 2.0, 1.0, pair[1], share))
    else:
        triple = triple_at(f.values, spot)
        east, north = blended(f, 3.0, 0.0, triple[0], share), blended(f, 3.0, 1.0, triple[1], share)
        put_triple(f.triples, east, north, blended(f, 3.0, 2.0, triple[2], share))


@record
class FinishingArrays(NamedTuple):
    column: Column
    row: Row
    x: Singles
    y: Singles
    grid_column: Singles
    grid_row: Singles
    error_x: Singles
    error_y: Singles
    dx: Singles
    dy: Singles
    finest: Singles
    shelter: Singles
    ground: Whole
    relief: Singles
    tile: Whole
    cascades: Table
    shaping: int
    all_positions: Whole  # a vertex reads only its own
    all_normals: Whole
    all_velocities: Whole
    foam: Singles  # these five are as sampled, and are changed in place
    position: Triples
    normal: Triples
    velocity: Triples
    jacobian: Singles
    rest: Triples
    added_slope: Pairs
    depth: Singles


@maths
def own_triple(values: Field, f: FinishingArrays) -> tuple[float, float, float]:
    first, row = 3.0 * f.column, varying(f.row)
    return gather(values, first, row), gather(values, first + 1.0, row), gather(values, first + 2.0, row)


@pointwise
def finish_vertices(f: FinishingArrays, p: ViewParams) -> None:
    x, y, dx, dy = here(f.x), here(f.y), here(f.dx), here(f.dy)
    east, north, level = own_triple(f.all_positions, f)
    east, north, slope_x, slope_y = east + here(f.error_x), north + here(f.error_y), varying(0.0), varying(0.0)
    under = cell_at(here(f.grid_column) + (east - x) / dx, here(f.grid_row) + (north - y) / dy, p)
    bed = value_at(f.ground, under) + here(f.relief)
    put(f.relief, varying(0.0))  # for the next frame's regions to be laid over
    if anywhere((here(f.finest) < max(dx, dy)) & (level > bed)):
        afloat = Afloat(x, y, varying(0.0), dx, dy, level - bed, here(f.foam), here(f.shelter))
        site = site_of(f.tile, wind_in(f.cascades), afloat, here(f.finest))[0]
        sums, normal = added_waves(f.tile, f.cascades, f.shaping, site), own_triple(f.all_normals, f)
        added, velocity = added_to(sums, normal[0], normal[1], normal[2]), own_triple(f.all_velocities, f)
        east, north, level = east + added.shift_x, north + added.shift_y, level + sums.height
        slope_x, slope_y = added.slope_x, added.slope_y
        put_triple(f.normal, added.normal_x, added.normal_y, added.normal_z)
        put_triple(f.velocity, velocity[0] + sums.u, velocity[1] + sums.v, velocity[2] + sums.w)
        put(f.jacobian, here(f.jacobian) * added.squeeze)
    put_triple(f.position, east, north, level)
    put_triple(f.rest, x, y, bed)
    put_pair(f.added_slope, slope_x, slope_y)
    put(f.depth, max(level - bed, 0.0))
