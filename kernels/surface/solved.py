"""The solver's state as a surface to draw: a clean waterline, leaning crests, raised white water."""

from typing import NamedTuple

from ..compute.language import Field, X, Y, anywhere, at, here, maths, moved, record, sqrt, varying
from ..compute.scalars import mix, ramp
from ..flow.operators import behind_mean, outflow
from ..flow.step import shown
from ..waves.gerstner import SeaParams
from ..waves.noise import perlin
from ..waves.water import Water


@record
class SolverFields(NamedTuple):
    surface: Field
    bed: Field
    head: Field
    roller: Field
    u: Field
    v: Field
    flux_x: Field
    flux_y: Field
    foam: Field
    tracer: Field
    wet: Field
    drift_x: Field
    drift_y: Field
    slip: Field


@maths
def neighbour(surface: Field, bed: Field, right: int, up: int, film: float) -> tuple[float, float]:
    """How far a neighbour counts as water, and its height above this cell's surface."""
    level, ground = at(moved(surface, Y, up), X, right), at(moved(bed, Y, up), X, right)
    return shown(level - ground, ground - here(surface), film), level - here(surface)


@maths
def wet_slope(surface: Field, bed: Field, right: int, up: int, p: SeaParams) -> float:
    ahead, rise = neighbour(surface, bed, right, up, p.film)
    behind, fall = neighbour(surface, bed, -right, -up, p.film)
    return (ahead * rise - behind * fall) / (max(ahead + behind, 1.0) * p.cell)


@maths
def hidden_level(surface: Field, bed: Field, p: SeaParams) -> float:
    """A dry vertex carries the water beside it flat into the ground, which then cuts the waterline."""
    weight = total = varying(0.0)
    for up in range(-1, 2):
        for right in range(-1, 2):
            if right != 0 or up != 0:
                share, rise = neighbour(surface, bed, right, up, p.film)
                weight += share
                total += share * rise
    beside = here(surface) + total / max(weight, 1.0e-9)
    return min(mix(p.tide, beside, min(4.0 * weight, 1.0)), here(bed) - p.film)


@maths
def crest_shift(f: SolverFields, axis: int, cells: int, p: SeaParams) -> tuple[float, float]:
    """A crest outruns its base, the more so the higher and faster it is."""
    level, bed = at(f.surface, axis, cells), at(f.bed, axis, cells)
    u, v = behind_mean(moved(f.u, axis, cells), X), behind_mean(moved(f.v, axis, cells), Y)
    raised = min(max(level - p.tide, 0.0), max(p.tide - bed, 0.0))
    push = 2.0 * raised / sqrt(p.gravity * max(level - bed, p.film))
    push *= p.lean / sqrt(push * push * (u * u + v * v) + p.lean * p.lean + 1.0e-20)
    return push * u, push * v


@maths
def weight(f: SolverFields, axis: int, cells: int) -> float:
    return at(f.head, axis, cells) + at(f.roller, axis, cells)


@maths
def solved_water(f: SolverFields, x: float, y: float, p: SeaParams) -> Water:
    surface, bed = f.surface, f.bed
    depth = here(surface) - here(bed)
    lowest = min(min(at(surface, X, -1), at(surface, X, 1)), min(at(surface, Y, -1), at(surface, Y, 1)))
    share, level = shown(depth, here(bed) - lowest, p.film), here(surface)
    if anywhere(share < 1.0):
        level = mix(hidden_level(surface, bed, p), level, share)
    slope_x, slope_y = share * wet_slope(surface, bed, 1, 0, p), share * wet_slope(surface, bed, 0, 1, p)
    # Hulls and white water press the water down, but it is drawn at the level that it would have.
    level += share * weight(f, X, 0)
    slope_x += share * (weight(f, X, 1) - weight(f, X, -1)) * (0.5 / p.cell)
    slope_y += share * (weight(f, Y, 1) - weight(f, Y, -1)) * (0.5 / p.cell)

    froth = ramp(here(f.foam), 0.6, 1.0) * min(p.froth, 0.25 * depth)
    if anywhere(froth > 0.0):
        level += share * froth * (0.7 + perlin(p.froth_scale * x + p.churn, p.froth_scale * y - 0.7 * p.churn))

    shift_x, shift_y = crest_shift(f, X, 0, p)
    west, east = crest_shift(f, X, -1, p), crest_shift(f, X, 1, p)
    south, north = crest_shift(f, Y, -1, p), crest_shift(f, Y, 1, p)
    per_span = 0.5 / p.cell
    u, v = share * behind_mean(f.u, X), share * behind_mean(f.v, Y)
    w = u * slope_x + v * slope_y - share * outflow(f.flux_x, f.flux_y) / p.cell
    return Water(
        level,
        slope_x,
        slope_y,
        shift_x,
        shift_y,
        per_span * (east[0] - west[0]),
        0.5 * per_span * (north[0] - south[0] + east[1] - west[1]),
        per_span * (north[1] - south[1]),
        u,
        v,
        w,
        here(f.foam),
        here(f.tracer),
        here(f.wet),
        here(f.drift_x),
        here(f.drift_y),
        here(f.slip),
    )
