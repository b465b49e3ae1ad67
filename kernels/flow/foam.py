"""What the flow carries and leaves behind: foam and its pattern, the tracer, the rollers' weight, wet ground."""

from typing import NamedTuple

from ..compute.language import (
    Plane,
    X,
    XFaces,
    Y,
    YFaces,
    at,
    constant,
    here,
    maths,
    pointwise,
    put,
    record,
    sqrt,
    varying,
    where,
)
from ..compute.scalars import clamp, mix, ramp
from .operators import behind_mean, nearby, outflow
from .step import WALL

ROLLER_GAIN, ROLLER_LOSS = constant(0.15), constant(0.015)  # in units of sqrt(g / h)
MOST_STRAIN = constant(0.45)  # the most that the drift may differ from one cell to the next, in cells
FASTEST_SLIP, SLIP_SETTLES = constant(1.5), constant(1.0)  # in units of g over the surf's speed
COLLAR = constant(0.5)  # the foam round a rock or a pile in lively water


@record
class FoamArrays(NamedTuple):
    surface: Plane
    bed: Plane
    u: XFaces
    v: YFaces
    flux_x: XFaces
    flux_y: YFaces
    breaking: Plane
    foam: Plane
    tracer: Plane
    drift_x: Plane
    drift_y: Plane
    slip: Plane
    roller: Plane
    wet: Plane
    last_depth: Plane
    new_foam: Plane
    new_tracer: Plane
    new_drift_x: Plane
    new_drift_y: Plane
    new_slip: Plane
    new_roller: Plane


@record
class FoamParams(NamedTuple):
    dt: float
    dx: float
    gravity: float
    roller: float  # the most that white water weighs, over the water under it
    film: float
    scale: float
    surf_speed: float  # the flow speed of real surf here; much slower water makes no foam
    foam_rate: float  # 1 over the foam's life
    drying_rate: float
    settling_rate: float
    stirring: float  # how readily surf lifts sand into the tracer


@maths
def wall_height(f: FoamArrays, cells: int) -> float:
    """The highest ground so many cells away. The halo's wall is not there to be seen."""
    highest = max(max(at(f.bed, X, cells), at(f.bed, X, -cells)), max(at(f.bed, Y, cells), at(f.bed, Y, -cells)))
    return where(highest < 0.5 * WALL, highest, here(f.bed))


@maths
def foam_birth(f: FoamArrays, depth: float, speed: float, p: FoamParams) -> float:
    """1 at a breaking front; less where the flow piles up at a swash's tip, in a rapid or against a rock."""
    celerity = sqrt(p.gravity * max(depth, p.film))
    piling = -outflow(f.flux_x, f.flux_y) / (p.dx * celerity)
    rocky = max(abs(at(f.bed, X, 1) - at(f.bed, X, -1)), abs(at(f.bed, Y, 1) - at(f.bed, Y, -1))) / p.dx
    # The face of a wave that has yet to break rises as fast, and is clear.
    converging = 0.85 * ramp(piling, 0.2, 0.55) * max(ramp(speed / celerity, 0.5, 0.9), ramp(rocky, 0.6, 1.6))
    front = ramp(here(f.breaking), 0.55, 0.9)
    # A bore a few centimetres high makes only a thin froth.
    size = mix(0.55, 1.0, ramp(celerity, 0.3 * p.surf_speed, 1.3 * p.surf_speed))
    surf = size * max(front, converging) * ramp(speed, 0.05 * p.surf_speed, 0.45 * p.surf_speed)
    standing_out = ramp(rocky, 0.6, 1.6) * ramp(wall_height(f, 1) - here(f.surface), 0.0, 0.1 * p.dx)
    lively = ramp(speed + 2.0 * abs(piling) * celerity, 0.1 * p.surf_speed, 0.7 * p.surf_speed)
    return max(surf, COLLAR * standing_out * lively)


@maths
def unstrained(f: FoamArrays, drift_x: float, drift_y: float, p: FoamParams) -> float:
    """The share of a drift to keep, so that it is not too far beyond any neighbour's that is shorter."""
    length, excess = sqrt(drift_x * drift_x + drift_y * drift_y) + 1.0e-9, varying(0.0)
    for axis in range(2):
        for side in range(-1, 2, 2):
            other_x, other_y = at(f.drift_x, axis, side), at(f.drift_y, axis, side)
            apart = (drift_x - other_x) * (drift_x - other_x) + (drift_y - other_y) * (drift_y - other_y)
            excess = max(excess, where(other_x * other_x + other_y * other_y < length * length, apart, 0.0))
    return clamp(1.0 - (sqrt(excess) - MOST_STRAIN * p.dx) / length, 0.0, 1.0)


@maths
def next_wetness(f: FoamArrays, depth: float, covered: float, p: FoamParams) -> float:
    """Beside a wall, what it has over 1 is how far above the water the wall is still wet, in units of the scale."""
    beside = ramp(max(wall_height(f, 1), wall_height(f, 2)) - here(f.bed), 0.8 * p.dx, 1.4 * p.dx)
    falling = (here(f.last_depth) - depth) / p.scale
    return max((here(f.wet) + beside * covered * falling) / (1.0 + p.dt * p.drying_rate), covered)


@maths
def roller_weight(weight: float, breaking: float, depth: float, p: FoamParams) -> float:
    """White water weighs on the surf and holds its set-up back. It comes and goes slowly, or it would make waves."""
    pace, heaviest = p.dt * sqrt(p.gravity / max(depth, p.film)), p.roller * depth
    gain = ROLLER_GAIN * pace * breaking
    return min((weight + gain * heaviest) / (1.0 + gain + ROLLER_LOSS * pace), heaviest)


@pointwise
def carry_foam(f: FoamArrays, p: FoamParams) -> None:
    depth = here(f.surface) - here(f.bed)
    covered = ramp(depth, 0.3 * p.film, p.film)
    # Trace back with a midpoint step. A tick is short enough that this stays within a cell.
    cells = -p.dt / p.dx * covered
    right = clamp(0.5 * cells * behind_mean(f.u, X), -0.5, 0.5)
    up = clamp(0.5 * cells * behind_mean(f.v, Y), -0.5, 0.5)
    u, v = nearby(f.u, right - 0.5, up), nearby(f.v, right, up - 0.5)
    right, up = clamp(cells * u, -1.0, 1.0), clamp(cells * v, -1.0, 1.0)
    speed = covered * sqrt(u * u + v * v)

    # Thick foam collapses quickly into lace, which lingers. Stranded bubbles soon burst.
    born = covered * foam_birth(f, depth, speed, p)
    foam = nearby(f.foam, right, up)
    gathering = clamp(0.5 * cells * outflow(f.u, f.v), -0.05, 0.05)
    bursting = p.dt * p.foam_rate * (mix(3.0, 1.0, covered) + 7.0 * foam * foam)
    foam = min(foam * (1.0 + gathering * (1.0 - foam)) / (1.0 + bursting), 1.0)
    # It takes as long to form as the front takes to cross a cell, or its edge would jump from cell to cell.
    foam = max(foam, min(foam + 2.8 * p.dt * p.surf_speed / p.dx, born))

    # The pattern is let go where thick foam hides it, or where there is none to show it.
    hidden = 30.0 * born * born + 2.0 * (1.0 - ramp(foam, 0.0, 0.08)) + 0.25
    drift_x, drift_y = nearby(f.drift_x, right, up) - right * p.dx, nearby(f.drift_y, right, up) - up * p.dx
    # And where the flow would draw it out. The shader makes up for the motion that it loses.
    keep = min(1.0 / (1.0 + p.dt * p.foam_rate * hidden), unstrained(f, drift_x, drift_y, p))
    pace = p.gravity / p.surf_speed
    slipping = min((1.0 / max(keep, 0.1) - 1.0) / max(p.dt, 1.0e-9), FASTEST_SLIP * pace)
    around = 0.25 * (at(f.slip, X, 1) + at(f.slip, X, -1) + at(f.slip, Y, 1) + at(f.slip, Y, -1))
    slip = mix(mix(here(f.slip), around, min(4.0 * p.dt * pace, 0.8)), slipping, min(SLIP_SETTLES * p.dt * pace, 1.0))

    tracer = nearby(f.tracer, right, up) / (1.0 + p.dt * p.settling_rate)
    stirred = p.dt * p.stirring * (born + 0.1 * ramp(speed, 0.6 * p.surf_speed, 1.5 * p.surf_speed))
    put(f.new_roller, roller_weight(nearby(f.roller, right, up), here(f.breaking), depth, p))
    put(f.new_foam, foam)
    put(f.new_tracer, tracer + min(stirred, 1.0) * max(1.0 - tracer, 0.0))
    put(f.new_drift_x, keep * drift_x)
    put(f.new_drift_y, keep * drift_y)
    put(f.new_slip, covered * slip)  # so that none seeps into the halo, which no checkpoint holds
    put(f.wet, next_wetness(f, depth, covered, p))
    put(f.last_depth, depth)
