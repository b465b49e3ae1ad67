"""Where a level overlaps one of cells twice as wide. Its rim follows the coarser water, which follows it further in.

Launches are over the coarser cells. A finer cell's inset is its distance in cells from the nearest that is not stepped.
"""

from typing import NamedTuple

from ..compute.language import (
    Field,
    Plane,
    Quad,
    Quads,
    X,
    XFaces,
    Y,
    YFaces,
    anywhere,
    at,
    constant,
    here,
    maths,
    moved,
    pointwise,
    put,
    put_quad,
    quad_here,
    record,
    where,
)
from ..compute.scalars import ramp
from .operators import half_slope
from .relaxation import taken
from .step import WALL

# These are insets. In a tick, what lies beyond a level's held cells is felt no further in than they reach.
HELD, FREE = constant(6.0), constant(16.0)  # the finer water
COARSER_HELD, COARSER_FREE = constant(22.0), constant(48.0)  # it is free up to `FREE` too
ABSORPTION = constant(2.5)  # the relaxation rate over the wave speed, summed across the rim


@record
class OverlapParams(NamedTuple):
    held: float  # the inset up to which finer cells are simply set
    travel: float  # of the fastest wave since the last relaxation, in finer cells
    tide: float
    min_depth: float


@maths
def rim_shares(inset: Field, p: OverlapParams) -> Quad:
    """The four have one inset, except for any in the halo."""
    a, b, c, d = quad_here(inset)
    depth_in_rim = max(FREE - a, 0.0) * (1.0 / (FREE - HELD))
    rate = (3.0 * ABSORPTION / (FREE - HELD)) * p.travel * depth_in_rim * depth_in_rim
    share = where(a <= p.held, 1.0, taken(rate, 0.0))
    return share, where(b < FREE, share, 0.0), where(c < FREE, share, 0.0), where(d < FREE, share, 0.0)


@maths
def towards(start: float, end: float, share: float) -> float:
    """Unlike `mix`, it leaves no trace of `start` at a share of 1."""
    return start * (1.0 - share) + end * share


@maths
def relax_quad(field: Field, spare: Field, target: Quad, shares: Quad) -> None:
    """Both buffers are written, since the solver reads cells beside those that it steps."""
    old = quad_here(field)
    new = (
        towards(old[0], target[0], shares[0]),
        towards(old[1], target[1], shares[1]),
        towards(old[2], target[2], shares[2]),
        towards(old[3], target[3], shares[3]),
    )
    put_quad(field, new)
    put_quad(spare, new)


@maths
def quarter_slope(field: Field, axis: int) -> float:
    return 0.5 * half_slope(here(field) - at(field, axis, -1), at(field, axis, 1) - here(field))


@maths
def tilted(middle: float, east: float, north: float) -> Quad:
    return middle - east - north, middle + east - north, middle - east + north, middle + east + north


@maths
def split_cell(field: Field) -> Quad:
    return tilted(here(field), quarter_slope(field, X), quarter_slope(field, Y))


@maths
def split_faces(field: Field, axis: int) -> Quad:
    """Two of the finer faces cut the coarser cell in half, and two lie on its face."""
    halfway = 0.5625 * (here(field) + at(field, axis, -1)) - 0.0625 * (at(field, axis, 1) + at(field, axis, -2))
    across = quarter_slope(field, 1 - axis)
    between = 0.5 * (across + quarter_slope(moved(field, axis, -1), 1 - axis))
    if axis == X:
        return halfway - between, here(field) - across, halfway + between, here(field) + across
    return halfway - between, halfway + between, here(field) - across, here(field) + across


@record
class FlowArrays(NamedTuple):
    inset: Quads
    finer_bed: Quads
    finer_hollow: Quads
    bed: Plane
    surface: Plane
    u: XFaces
    v: YFaces
    flux_x: XFaces
    flux_y: YFaces
    finer_surface: Quads
    finer_u: Quads
    finer_v: Quads
    finer_flux_x: Quads
    finer_flux_y: Quads
    spare_surface: Quads
    spare_u: Quads
    spare_v: Quads


@record
class CentredArrays(NamedTuple):
    """Any four fields of the cells' centres."""

    inset: Quads
    field_0: Plane
    field_1: Plane
    field_2: Plane
    field_3: Plane
    finer_0: Quads
    finer_1: Quads
    finer_2: Quads
    finer_3: Quads
    spare_0: Quads
    spare_1: Quads
    spare_2: Quads
    spare_3: Quads


@maths
def wet_rise(f: FlowArrays, axis: int, side: int, p: OverlapParams) -> tuple[float, float]:
    """1 for a wet neighbour, and then how much higher its water is."""
    level = at(f.surface, axis, side)
    wet = where(level - at(f.bed, axis, side) > p.min_depth, 1.0, 0.0)
    return wet, wet * (level - here(f.surface))


@maths
def on_finer_bed(level: float, depth: float, bed: float, hollow: float, p: OverlapParams) -> float:
    """On land the two beds differ by more than a swash is deep, so there the depth sets a limit."""
    return max(min(level, where(hollow > 0.5, bed + 3.0 * depth, max(bed + 3.0 * depth, p.tide))), bed)


@maths
def near_land(f: FlowArrays, p: OverlapParams) -> Quad:
    west, east = wet_rise(f, X, -1, p), wet_rise(f, X, 1, p)
    south, north = wet_rise(f, Y, -1, p), wet_rise(f, Y, 1, p)
    is_wet, wet_sides = here(f.surface) > here(f.bed), west[0] + east[0] + south[0] + north[0]
    # The sea is in gaps that the coarser shore lacks.
    pooled = where(here(f.bed) >= p.tide, p.tide - here(f.bed), -WALL)
    beside = where(wet_sides > 0.0, (west[1] + east[1] + south[1] + north[1]) / max(wet_sides, 1.0), pooled)
    return tilted(
        here(f.surface) + where(is_wet, 0.0, beside),
        where(is_wet, 0.5 * half_slope(-west[1], east[1]), 0.0),
        where(is_wet, 0.5 * half_slope(-south[1], north[1]), 0.0),
    )


@maths
def difference(field: Field, axis: int, cells: int) -> float:
    return at(field, axis, cells) - at(field, axis, -cells)


@maths
def in_open_water(surface: Field) -> Quad:
    """Limited slopes would show as hatching in the sun's glitter."""
    east = (22.0 * difference(surface, X, 1) - 3.0 * difference(surface, X, 2)) * (1.0 / 128.0)
    north = (22.0 * difference(surface, Y, 1) - 3.0 * difference(surface, Y, 2)) * (1.0 / 128.0)
    twist = (difference(moved(surface, Y, 1), X, 1) - difference(moved(surface, Y, -1), X, 1)) * (1.0 / 64.0)
    a, b, c, d = tilted(here(surface), east, north)
    return a + twist, b - twist, c - twist, d + twist


@maths
def least_depth(f: FlowArrays) -> float:
    """Of the cells that `in_open_water` reads."""
    least = here(f.surface) - here(f.bed)
    for side in range(-1, 2, 2):
        surface, bed = moved(f.surface, Y, side), moved(f.bed, Y, side)
        for right in range(-1, 2):
            least = min(least, at(surface, X, right) - at(bed, X, right))
        least = min(least, at(surface, Y, side) - at(bed, Y, side))
        for cells in range(1, 3):
            least = min(least, at(f.surface, X, side * cells) - at(f.bed, X, side * cells))
    return least


@maths
def split_surface(f: FlowArrays, p: OverlapParams) -> Quad:
    depth, (a, b, c, d) = here(f.surface) - here(f.bed), in_open_water(f.surface)
    is_shore = least_depth(f) <= 0.25 * depth
    if anywhere(is_shore):
        limited = near_land(f, p)
        a, b = where(is_shore, limited[0], a), where(is_shore, limited[1], b)
        c, d = where(is_shore, limited[2], c), where(is_shore, limited[3], d)
    beds, hollows = quad_here(f.finer_bed), quad_here(f.finer_hollow)
    return (
        on_finer_bed(a, depth, beds[0], hollows[0], p),
        on_finer_bed(b, depth, beds[1], hollows[1], p),
        on_finer_bed(c, depth, beds[2], hollows[2], p),
        on_finer_bed(d, depth, beds[3], hollows[3], p),
    )


@maths
def above(values: Quad, least: Quad) -> Quad:
    return max(values[0], least[0]), max(values[1], least[1]), max(values[2], least[2]), max(values[3], least[3])


@pointwise
def refine_flow(f: FlowArrays, p: OverlapParams) -> None:
    shares = rim_shares(f.inset, p)
    if anywhere(shares[0] > 0.0):
        relax_quad(f.finer_surface, f.finer_surface, split_surface(f, p), shares)
        surface = above(quad_here(f.finer_surface), quad_here(f.finer_bed))  # against rounding
        put_quad(f.finer_surface, surface)
        put_quad(f.spare_surface, surface)
        relax_quad(f.finer_u, f.spare_u, split_faces(f.u, X), shares)
        relax_quad(f.finer_v, f.spare_v, split_faces(f.v, Y), shares)
        relax_quad(f.finer_flux_x, f.finer_flux_x, split_faces(f.flux_x, X), shares)
        relax_quad(f.finer_flux_y, f.finer_flux_y, split_faces(f.flux_y, Y), shares)


@pointwise
def refine_centred(f: CentredArrays, p: OverlapParams) -> None:
    shares = rim_shares(f.inset, p)
    if anywhere(shares[0] > 0.0):
        relax_quad(f.finer_0, f.spare_0, split_cell(f.field_0), shares)
        relax_quad(f.finer_1, f.spare_1, split_cell(f.field_1), shares)
        relax_quad(f.finer_2, f.spare_2, split_cell(f.field_2), shares)
        relax_quad(f.finer_3, f.spare_3, split_cell(f.field_3), shares)


@maths
def coarser_share(inset: Field) -> float:
    cells = quad_here(inset)[0]
    return where(cells < COARSER_FREE, ramp(cells, FREE, COARSER_HELD), 0.0)


@maths
def follow(field: Field, target: float, share: float) -> None:
    put(field, towards(here(field), target, share))


@maths
def mean_of(values: Quad) -> float:
    return 0.25 * ((values[0] + values[1]) + (values[2] + values[3]))


@maths
def on_face(field: Field, axis: int) -> float:
    values = quad_here(field)
    return 0.5 * (values[3] + (values[1] if axis == X else values[2]))


@maths
def wet_level(level: float, bed: float, p: OverlapParams) -> tuple[float, float]:
    weight = min((level - bed) * (0.01 / p.min_depth), 1.0)
    return weight, weight * level


@maths
def joined_surface(f: FlowArrays, p: OverlapParams) -> float:
    levels, beds, bed = quad_here(f.finer_surface), quad_here(f.finer_bed), here(f.bed)
    a, b = wet_level(levels[0], beds[0], p), wet_level(levels[1], beds[1], p)
    c, d = wet_level(levels[2], beds[2], p), wet_level(levels[3], beds[3], p)
    weights, depth = a[0] + b[0] + c[0] + d[0], max(mean_of(levels) - mean_of(beds), 0.0)
    level = min((a[1] + b[1] + c[1] + d[1]) / max(weights, 1.0e-20), max(bed + 3.0 * depth, p.tide))
    # Where only the finer level has an obstacle, its top is no water level.
    raised = min(min(beds[0], beds[1]), min(beds[2], beds[3])) > bed + p.min_depth
    return where(raised & (weights < 3.5), here(f.surface), where(weights > 0.0, level, bed))


@pointwise
def coarsen_flow(f: FlowArrays, p: OverlapParams) -> None:
    share = coarser_share(f.inset)
    if anywhere(share > 0.0):
        put(f.surface, max(towards(here(f.surface), joined_surface(f, p), share), here(f.bed)))
        follow(f.u, on_face(f.finer_u, X), share)
        follow(f.v, on_face(f.finer_v, Y), share)
        follow(f.flux_x, on_face(f.finer_flux_x, X), share)
        follow(f.flux_y, on_face(f.finer_flux_y, Y), share)


@pointwise
def coarsen_centred(f: CentredArrays, p: OverlapParams) -> None:
    share = coarser_share(f.inset)
    if anywhere(share > 0.0):
        follow(f.field_0, mean_of(quad_here(f.finer_0)), share)
        follow(f.field_1, mean_of(quad_here(f.finer_1)), share)
        follow(f.field_2, mean_of(quad_here(f.finer_2)), share)
        follow(f.field_3, mean_of(quad_here(f.finer_3)), share)
