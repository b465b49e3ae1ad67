"""Water that leaves the height field as particles, after Chentanez and Mueller 2010."""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Field,
    Plane,
    Row,
    Singles,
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
    scatter,
    sqrt,
    varying,
    where,
)
from ..compute.scalars import clamp, mix, ramp
from ..flow.operators import behind_mean, outflow

# Each source of spray starts at the first value, and is at full strength from the second.
CREST_BROKEN = constant(0.7), constant(0.95)
CREST_RISING = constant(0.6), constant(2.0)  # surf speeds
BURST_SLOPE = constant(0.35), constant(0.9)  # of the rock or hull
BURST_BLOW = constant(0.7), constant(1.9)  # surf speeds
LEDGE_DROP = constant(0.7), constant(1.5)  # cells
CREST_STRENGTH, LEDGE_STRENGTH = constant(0.25), constant(0.6)  # a burst's is 1
# A drop's first speed, over the water's.
CREST_LIFT, CREST_FORWARD = constant(0.8), constant(1.8)
BURST_LIFT, BURST_FORWARD, BURST_REBOUND = constant(1.7), constant(0.5), constant(0.15)
FASTEST_THROW = constant(5.0)  # surf speeds
SPLASH_FOAM, MOST_SPLASH_FOAM = constant(0.06), constant(0.75)  # where a drop lands
BIRTH_TRIES = 12


@record
class SprayParams(NamedTuple):
    dt: float
    cell: float
    gravity: float
    surf_speed: float  # the flow speed of real surf here
    scale: float
    film: float
    amount: float
    wind_x: float
    wind_y: float
    drag: float  # the rate at which the largest drop takes the wind's speed
    first_x: float  # the centre of the solver's first cell
    first_y: float
    left: float  # the domain, in cells of the solver
    bottom: float
    columns: float
    rows: float
    salt_x: float  # fresh random numbers each frame
    salt_y: float


@record
class EmissionArrays(NamedTuple):
    surface: Plane
    bed: Plane
    head: Field
    u: XFaces
    v: YFaces
    flux_x: XFaces
    flux_y: YFaces
    breaking: Plane
    foam: Plane
    splash: Plane
    emission: Plane
    throw_x: Plane
    throw_y: Plane
    throw_z: Plane


@maths
def barrier(f: EmissionArrays, axis: int) -> tuple[float, float]:
    """How steeply rock or a hull rises along an axis, and how far the water drops off a ledge."""
    ahead, behind = at(f.bed, axis, 1) + at(f.head, axis, 1), at(f.bed, axis, -1) + at(f.head, axis, -1)
    lowest = min(at(f.surface, axis, 1), at(f.surface, axis, -1))
    return clamp(0.5 * (ahead - behind), -100.0, 100.0), here(f.bed) - lowest


@maths
def onset(value: float, span: tuple[float, float], unit: float) -> float:
    return ramp(value, span[0] * unit, span[1] * unit)


@pointwise
def find_spray(f: EmissionArrays, p: SprayParams) -> None:
    depth, u, v = here(f.surface) - here(f.bed), behind_mean(f.u, X), behind_mean(f.v, Y)
    speed, rising = sqrt(u * u + v * v), -outflow(f.flux_x, f.flux_y) / p.cell
    slope_x, drop_x = barrier(f, X)
    slope_y, drop_y = barrier(f, Y)
    steep = sqrt(slope_x * slope_x + slope_y * slope_y)
    per_steep = 1.0 / max(steep, 1.0e-9)
    into = (u * slope_x + v * slope_y) * per_steep

    crest = CREST_STRENGTH * onset(here(f.breaking), CREST_BROKEN, 1.0) * onset(rising, CREST_RISING, p.surf_speed)
    blow = max(rising, 0.0) + max(into, 0.0)
    burst = onset(steep, BURST_SLOPE, p.cell) * onset(blow, BURST_BLOW, p.surf_speed)
    fall = onset(max(drop_x, drop_y), LEDGE_DROP, p.cell) * ramp(speed * depth, 0.0, 0.05 * p.surf_speed * p.scale)
    strength = max(max(crest, burst), LEDGE_STRENGTH * fall)
    bursting = burst / max(strength, 1.0e-9)
    upward = mix(CREST_LIFT * max(rising, 0.0), BURST_LIFT * blow, bursting) * (1.0 - fall)
    forward = mix(CREST_FORWARD, BURST_FORWARD, max(bursting, 0.5 * fall))
    put(f.emission, p.amount * strength * ramp(depth, p.film, 4.0 * p.film))
    put(f.throw_x, forward * u - BURST_REBOUND * bursting * upward * slope_x * per_steep)
    put(f.throw_y, forward * v - BURST_REBOUND * bursting * upward * slope_y * per_steep)
    put(f.throw_z, min(upward, FASTEST_THROW * p.surf_speed))
    put(f.foam, max(here(f.foam), here(f.splash) * min(here(f.foam) + SPLASH_FOAM, MOST_SPLASH_FOAM)))
    put(f.splash, 0.0)


@record
class DropArrays(NamedTuple):
    column: Column
    row: Row
    x: Plane
    y: Plane
    z: Plane
    u: Plane
    v: Plane
    w: Plane
    size: Plane  # from 0 to 1; 0 for a drop that is not in the air
    surface: Whole
    splash: Whole
    emission: Whole
    throw_x: Whole
    throw_y: Whole
    throw_z: Whole
    out_position: Triples
    out_velocity: Triples
    out_size: Singles


@maths
def fraction(value: float) -> float:
    return value - floor(value)


@maths
def scramble(value: float) -> float:
    """From 0 to 1, unrelated to `value`."""
    part = fraction(value * 31.7031 + 0.137)
    part *= part + 33.33
    return fraction(2.0 * part * part + 7.3 * value)


@maths
def try_birth(f: DropArrays, p: SprayParams) -> tuple[float, float, bool]:
    """A spent drop looks at a few cells, and starts at one that is spraying. No counter is shared."""
    across = fraction(0.75487767 * f.column + fraction(0.41421356 * f.row) + p.salt_x)
    along = fraction(0.56984029 * f.column + fraction(0.31783725 * f.row) + p.salt_y)
    column, row, best = varying(p.left), varying(p.bottom), varying(0.0)
    for _ in range(BIRTH_TRIES):
        across, along = fraction(across + 0.38196601), fraction(along + 0.27639320)
        i, j = p.left + across * p.columns, p.bottom + along * p.rows
        margin = gather(f.emission, floor(i), floor(j)) - scramble(across + 3.0 * along)
        column, row = where(margin > best, i, column), where(margin > best, j, row)
        best = max(best, margin)
    return column, row, best > 0.0


@pointwise
def fly_drops(f: DropArrays, p: SprayParams) -> None:
    x, y, z, u, v, w, size = here(f.x), here(f.y), here(f.z), here(f.u), here(f.v), here(f.w), here(f.size)
    spent = size <= 0.0
    if anywhere(size > 0.0):
        keep = 1.0 / (1.0 + p.dt * p.drag / max(size, 0.1))
        u, v, w = mix(p.wind_x, u, keep), mix(p.wind_y, v, keep), keep * (w - p.gravity * p.dt)
        x, y, z = x + p.dt * u, y + p.dt * v, z + p.dt * w
        i = clamp(floor((x - p.first_x) / p.cell + 0.5), p.left, p.left + p.columns - 1.0)
        j = clamp(floor((y - p.first_y) / p.cell + 0.5), p.bottom, p.bottom + p.rows - 1.0)
        landed = (size > 0.0) & (w < 0.0) & (z < gather(f.surface, i, j))
        scatter(f.splash, i, j, landed)
        size = where(landed, 0.0, size)
    if anywhere(spent):
        column, row, found = try_birth(f, p)
        born = spent & found
        if anywhere(born):
            i, j, luck = floor(column), floor(row), scramble(fraction(column) + 1.7 * fraction(row) + p.salt_y)
            other, third = scramble(luck), scramble(luck + 0.31)
            lift = gather(f.throw_z, i, j)
            scatter_speed = 0.35 * lift + 0.2 * p.surf_speed
            x = where(born, p.first_x + (column - 0.5) * p.cell, x)
            y = where(born, p.first_y + (row - 0.5) * p.cell, y)
            w = where(born, lift * (0.25 + 0.9 * luck * luck), w)
            z = where(born, gather(f.surface, i, j) + scramble(third) * p.dt * w, z)
            u = where(born, gather(f.throw_x, i, j) + scatter_speed * (other - scramble(other)), u)
            v = where(born, gather(f.throw_y, i, j) + scatter_speed * (third - scramble(luck + 0.77)), v)
            big = scramble(other + third)
            size = where(born, 0.3 + 0.7 * big * big * big, size)
    put(f.x, x)
    put(f.y, y)
    put(f.z, z)
    put(f.u, u)
    put(f.v, v)
    put(f.w, w)
    put(f.size, size)
    shown = where(size > 0.0, 1.0, 0.0)  # zeros compress well
    put_triple(f.out_position, shown * x, shown * y, shown * z)
    put_triple(f.out_velocity, shown * u, shown * v, shown * w)
    put(f.out_size, size)
