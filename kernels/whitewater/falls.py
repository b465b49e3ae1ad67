"""Takes the water that has gone over a lip out of the height field, and pours it back where it lands."""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Field,
    Plane,
    Row,
    Triples,
    Whole,
    X,
    XFaces,
    Y,
    YFaces,
    anywhere,
    at,
    constant,
    floor,
    gather,
    here,
    maths,
    pointwise,
    put,
    put_triple,
    record,
    varying,
    where,
)
from ..compute.sampling import spot_at, value_at
from ..compute.scalars import clamp

STEEP = constant(1.2)  # the slope from which water leaves the ground
STEP = constant(0.5)  # the least slope along one axis that is a way down such ground
BRINK, FOOT, FACE = constant(-1.0), constant(1.0), constant(2.0)  # of a cliff. Other cells have the role 0
BRINK_FOAM = constant(0.3)  # at most. The sheet carries on the river's foam


@record
class FallParams(NamedTuple):
    dt: float
    dx: float
    tide: float
    scale: float


@record
class ExchangeArrays(NamedTuple):
    surface: Plane
    bed: Plane
    u: XFaces
    v: YFaces
    flux_x: XFaces
    flux_y: YFaces
    foam: Plane
    breaking: Plane
    wet: Plane
    role: Plane
    poured: Plane  # a depth
    push_x: Plane  # that, times its velocity
    push_y: Plane
    boil: Plane
    soaked: Plane  # how far above the tide the rock behind a fall is wet
    new_surface: Plane
    caught: Plane  # a depth


@maths
def fallen_in(f: ExchangeArrays, axis: int, side: int, inflow: float, p: FallParams) -> float:
    """The depth that has dropped from a neighbour in this tick. A face began it empty, so gave half its last flux."""
    is_above = at(f.bed, axis, side) > here(f.surface) + STEP * p.dx
    share = where(at(f.role, axis, side) > FOOT, 0.5, 1.0)
    return where(is_above, max(inflow, 0.0) * share * p.dt / p.dx, 0.0)


@maths
def falling(f: ExchangeArrays, depth: float, p: FallParams) -> float:
    """All that is on a face, unless the pool has risen over it. At the foot, only what came from above."""
    lowest = min(min(at(f.surface, X, -1), at(f.surface, X, 1)), min(at(f.surface, Y, -1), at(f.surface, Y, 1)))
    fallen = fallen_in(f, X, -1, at(f.flux_x, X, -1), p) + fallen_in(f, X, 1, -here(f.flux_x), p)
    fallen += fallen_in(f, Y, -1, at(f.flux_y, Y, -1), p) + fallen_in(f, Y, 1, -here(f.flux_y), p)
    is_perched = (here(f.role) > FOOT) & (here(f.bed) > lowest)
    return where(is_perched, depth, min(fallen, depth) * clamp(here(f.role), 0.0, 1.0))


@pointwise
def exchange_falls(f: ExchangeArrays, p: FallParams) -> None:
    surface, bed, caught = here(f.surface), here(f.bed), varying(0.0)
    if anywhere(abs(here(f.role)) > 0.0):
        left = max(surface - falling(f, surface - bed, p), bed)
        surface, caught = left, surface - left
        is_bare = (here(f.role) < 0.0) | ((here(f.role) > FOOT) & (left <= bed))
        put(f.foam, where(is_bare, min(here(f.foam), BRINK_FOAM), here(f.foam)))
    poured, boil = here(f.poured), here(f.boil)
    if anywhere((boil > 0.0) | (poured > 0.0) | (here(f.soaked) > 0.0)):
        per_depth = where(poured > 0.0, 1.0 / max(surface - bed + poured, 1.0e-12), 0.0)
        put(f.u, here(f.u) + (here(f.push_x) - poured * here(f.u)) * per_depth)
        put(f.v, here(f.v) + (here(f.push_y) - poured * here(f.v)) * per_depth)
        put(f.foam, max(here(f.foam), boil))
        put(f.breaking, max(here(f.breaking), 0.5 * boil))  # or the pouring would ring through the pool
        # What it has over 1 is a height above the drawn water, which on a dry face lies at the tide.
        drawn = where((here(f.role) > FOOT) & (surface <= bed), varying(p.tide), surface)
        mark = 1.0 + max(here(f.soaked) + p.tide - drawn, 0.0) / p.scale
        put(f.wet, max(here(f.wet), where(here(f.soaked) > 0.0, mark, 0.0)))
    put(f.new_surface, surface + poured)
    put(f.caught, caught)


@record
class GaugeArrays(NamedTuple):
    columns: Field  # of the cells to read
    rows: Field
    surface: Whole
    bed: Whole
    u: Whole
    v: Whole
    caught: Whole
    foam: Whole
    out_water: Triples  # the level, the depth, and the depth that was caught
    out_flow: Triples  # the velocity along x and y, and the foam


@pointwise
def gauge_ledges(f: GaugeArrays, p: FallParams) -> None:
    """Lists the few cells that matter, so that a GPU need not hand over whole fields."""
    i, j = here(f.columns), here(f.rows)
    along_x = 0.5 * (gather(f.u, i, j) + gather(f.u, max(i - 1.0, 0.0), j))
    along_y = 0.5 * (gather(f.v, i, j) + gather(f.v, i, max(j - 1.0, 0.0)))
    level = gather(f.surface, i, j)
    put_triple(f.out_water, level, level - gather(f.bed, i, j), gather(f.caught, i, j))
    put_triple(f.out_flow, along_x, along_y, gather(f.foam, i, j))


@record
class InheritParams(NamedTuple):
    dx: float
    share: float  # of the outer tick
    ratio: float  # of the cells, to the outer ones
    first_column: float  # where the first cell lies among those
    first_row: float
    last_column: float  # of the outer grid
    last_row: float


@record
class InheritArrays(NamedTuple):
    column: Column
    row: Row
    bed: Plane
    role: Plane
    poured: Plane
    push_x: Plane
    push_y: Plane
    boil: Plane
    soaked: Plane
    outer_role: Whole
    outer_poured: Whole
    outer_push_x: Whole
    outer_push_y: Whole
    outer_boil: Whole
    outer_soaked: Whole


@pointwise
def inherit_falls(f: InheritArrays, p: InheritParams) -> None:
    """For a finer level. It has cliffs where the outer level does, but in the shape of its own bed."""
    column, row = p.first_column + p.ratio * f.column, p.first_row + p.ratio * varying(f.row)
    i, j = clamp(floor(column + 0.5), 0.0, p.last_column), clamp(floor(row + 0.5), 0.0, p.last_row)
    west, east, south, north = at(f.bed, X, -1), at(f.bed, X, 1), at(f.bed, Y, -1), at(f.bed, Y, 1)
    down, up = (
        here(f.bed) - min(min(west, east), min(south, north)),
        max(max(west, east), max(south, north)) - here(f.bed),
    )
    own = where(min(down, up) > 0.7 * STEEP * p.dx, varying(FACE), varying(FOOT))
    put(f.role, where(abs(gather(f.outer_role, i, j)) > 0.0, own, 0.0))
    spot = spot_at(column, row, p.last_column, p.last_row)
    put(f.poured, p.share * value_at(f.outer_poured, spot))
    put(f.push_x, p.share * value_at(f.outer_push_x, spot))
    put(f.push_y, p.share * value_at(f.outer_push_y, spot))
    put(f.boil, value_at(f.outer_boil, spot))
    put(f.soaked, gather(f.outer_soaked, i, j))
