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
from ..curl.bending import LANDS_AT
from ..curl.tracking import OLDEST
from ..flow.operators import behind_mean, outflow
from ..waves.noise import perlin

# Each source of spray starts at the first value, and is at full strength from the second.
CREST_BROKEN = constant(0.7), constant(0.95)
CREST_RISING = constant(0.6), constant(2.0)  # surf speeds
BURST_SLOPE = constant(0.35), constant(0.9)  # of the rock or hull
BURST_BLOW = constant(0.5), constant(1.5)  # surf speeds
CREST_STRENGTH = constant(0.08)  # a burst's is 1
# A drop's first speed, over the water's.
CREST_LIFT, CREST_FORWARD = constant(0.8), constant(1.8)
BURST_LIFT, BURST_FORWARD, BURST_REBOUND = constant(2.8), constant(0.3), constant(0.05)
FASTEST_THROW = constant(7.5)  # surf speeds
SPLASH_FOAM, MOST_SPLASH_FOAM = constant(0.06), constant(0.75)  # where a drop lands
SPLASH_WETNESS = constant(0.3)
BOUNCE, CLIMB = constant(0.15), constant(0.35)  # of the speed at which a drop hits a wall
SMALLEST_DROP, MIST = constant(0.3), constant(1 / 64)  # sizes. Mist hangs in the air
MOST_TRIES = 12
MIST_SHARE, MISTY_THROW = constant(0.05), (constant(1.2), constant(5.0))  # the last is twice the height, in metres
FALL_MIST, FALL_LIFT = constant(0.06), constant(1.9)  # how much rises where a fall lands, and how fast
MIST_WEIGHT = constant(0.1)  # eddies bear the rest
MIST_LIFE = constant(3.0)  # seconds at life size, as all ages are


@record
class SprayParams(NamedTuple):
    dt: float
    cell: float
    gravity: float
    surf_speed: float  # the flow speed of real surf here
    scale: float
    film: float
    amount: float  # the chance that a try at a cell in full spray starts a drop, for each m/s of its throw
    tries: float
    thinness: float  # a wall is one cell wide, so finer cells throw more
    ageing: float  # in this step
    plume: float  # 1 over the width of one
    churn: float  # how far their pattern has moved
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
    wet: Plane
    boil: Field  # 1 where a fall lands
    front: Field
    front_age: Field  # times `front`
    splash: Plane
    emission: Plane
    throw_x: Plane
    throw_y: Plane
    throw_z: Plane  # negative for mist alone


@maths
def barrier(f: EmissionArrays, axis: int) -> float:
    """How steeply rock or a hull rises along an axis."""
    ahead, behind = at(f.bed, axis, 1) + at(f.head, axis, 1), at(f.bed, axis, -1) + at(f.head, axis, -1)
    return clamp(0.5 * (ahead - behind), -100.0, 100.0)


@maths
def onset(value: float, span: tuple[float, float], unit: float) -> float:
    return ramp(value, span[0] * unit, span[1] * unit)


@pointwise
def find_spray(f: EmissionArrays, p: SprayParams) -> None:
    depth, u, v = here(f.surface) - here(f.bed), behind_mean(f.u, X), behind_mean(f.v, Y)
    rising = -outflow(f.flux_x, f.flux_y) / p.cell
    slope_x, slope_y = barrier(f, X), barrier(f, Y)
    steep = sqrt(slope_x * slope_x + slope_y * slope_y)
    per_steep = 1.0 / max(steep, 1.0e-9)
    into = (u * slope_x + v * slope_y) * per_steep

    crest = CREST_STRENGTH * onset(here(f.breaking), CREST_BROKEN, 1.0) * onset(rising, CREST_RISING, p.surf_speed)
    # A wave throws none until its lip has landed.
    crest *= ramp((here(f.front_age) + 1.0e-3 * OLDEST) / (here(f.front) + 1.0e-3), LANDS_AT, LANDS_AT + 0.8)
    blow = max(rising, 0.0) + max(into, 0.0)
    # A reef that is well under water throws none.
    exposed = 1.0 - ramp(depth, 2.0 * steep, 4.0 * steep + p.film)
    burst = exposed * onset(steep, BURST_SLOPE, p.cell) * onset(blow, BURST_BLOW, p.surf_speed)
    strength = max(crest, burst) * ramp(depth, p.film, 0.15 * p.surf_speed * p.surf_speed / p.gravity + p.film)
    bursting = burst / max(max(crest, burst), 1.0e-9)
    upward = min(mix(CREST_LIFT * max(rising, 0.0), BURST_LIFT * blow, bursting), FASTEST_THROW * p.surf_speed)
    forward = mix(CREST_FORWARD, BURST_FORWARD, bursting)
    boil = here(f.boil)
    put(
        f.emission,
        p.amount * where(boil > 0.5, FALL_MIST * boil * boil, strength * mix(1.0, p.thinness, bursting) * upward),
    )
    put(f.throw_x, forward * u - BURST_REBOUND * bursting * upward * slope_x * per_steep)
    put(f.throw_y, forward * v - BURST_REBOUND * bursting * upward * slope_y * per_steep)
    put(f.throw_z, where(boil > 0.5, -FALL_LIFT * sqrt(p.gravity * p.scale), upward))
    splash, wall = here(f.splash), 1.0 + 0.2 * upward * upward / (p.gravity * p.scale)
    afloat = ramp(depth, 0.0, p.film)
    put(f.foam, max(here(f.foam), splash * afloat * min(here(f.foam) + SPLASH_FOAM, MOST_SPLASH_FOAM)))
    put(f.wet, max(here(f.wet), max(splash * min(here(f.wet) + SPLASH_WETNESS, 1.0), strength * bursting * wall)))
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
    age: Plane
    surface: Whole
    bed: Whole
    splash: Whole
    emission: Whole
    throw_x: Whole
    throw_y: Whole
    throw_z: Whole
    out_position: Triples
    out_velocity: Triples
    out_size: Singles
    out_age: Singles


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
    tried = 0.0
    for _ in range(MOST_TRIES):
        if tried < p.tries:
            across, along = fraction(across + 0.38196601), fraction(along + 0.27639320)
            i, j = p.left + across * p.columns, p.bottom + along * p.rows
            margin = gather(f.emission, floor(i), floor(j)) - scramble(across + 3.0 * along)
            column, row = where(margin > best, i, column), where(margin > best, j, row)
            best = max(best, margin)
        tried += 1.0
    return column, row, best > 0.0


@record
class Drop(NamedTuple):
    x: float
    y: float
    z: float
    u: float
    v: float
    w: float
    size: float
    age: float


@maths
def cell_under(x: float, y: float, p: SprayParams) -> tuple[float, float]:
    column = clamp(floor((x - p.first_x) / p.cell + 0.5), p.left, p.left + p.columns - 1.0)
    return column, clamp(floor((y - p.first_y) / p.cell + 0.5), p.bottom, p.bottom + p.rows - 1.0)


@maths
def flown(f: DropArrays, p: SprayParams, d: Drop) -> Drop:
    keep = 1.0 / (1.0 + p.dt * p.drag / max(d.size, MIST))
    weight = where(d.size < SMALLEST_DROP, MIST_WEIGHT * p.gravity, p.gravity)
    u, v, w = mix(p.wind_x, d.u, keep), mix(p.wind_y, d.v, keep), keep * (d.w - weight * p.dt)
    i, j = cell_under(d.x + p.dt * u, d.y + p.dt * v, p)
    last_i, last_j = cell_under(d.x, d.y, p)
    # It meets a wall if it is lower than the ground ahead, and that is higher than the ground it comes from.
    hits = gather(f.bed, i, j) > max(max(d.z, d.z + p.dt * w), gather(f.bed, last_i, last_j))
    scatter(f.splash, i, j, hits & (d.size >= SMALLEST_DROP))
    w = where(hits & (w > 0.0), sqrt(w * w + CLIMB * (u * u + v * v)), w)
    u, v = where(hits & (abs(i - last_i) > 0.0), -BOUNCE * u, u), where(hits & (abs(j - last_j) > 0.0), -BOUNCE * v, v)
    x, y, z, age = d.x + p.dt * u, d.y + p.dt * v, d.z + p.dt * w, d.age + p.ageing
    i, j = cell_under(x, y, p)
    down = (w < 0.0) & (z < gather(f.surface, i, j))
    scatter(f.splash, i, j, down & (d.size >= SMALLEST_DROP))
    gone = where(d.size < SMALLEST_DROP, where(age > MIST_LIFE, 1.0, 0.0), where(down, 1.0, 0.0))
    return Drop(x, y, z, u, v, w, d.size * (1.0 - gone), age)


@maths
def thrown(f: DropArrays, p: SprayParams, column: float, row: float) -> Drop:
    """Neighbours leave at related speeds and headings, so they make a sheet. The fastest are its fingers."""
    i, j, luck = floor(column), floor(row), scramble(fraction(column) + 1.7 * fraction(row) + p.salt_y)
    x, y = p.first_x + (column - 0.5) * p.cell, p.first_y + (row - 0.5) * p.cell
    other, third, across, along = scramble(luck), scramble(luck + 0.31), p.plume * x, p.plume * y
    broad, fine = perlin(0.3 * across + p.churn, 0.3 * along), perlin(across, along + 2.0 * p.churn)
    ridge = max(1.0 - 3.0 * abs(fine), 0.0)
    throw = gather(f.throw_z, i, j)
    lift = abs(throw) * (0.7 + 0.5 * broad + 0.4 * ridge * ridge) * (0.3 + 0.7 * sqrt(luck))
    u = gather(f.throw_x, i, j) + lift * (0.45 * perlin(0.5 * along - p.churn, 0.5 * across) + 0.08 * (other - 0.5))
    v = gather(f.throw_y, i, j) + lift * (
        0.45 * perlin(0.5 * across + 7.3, 0.5 * along - p.churn) + 0.08 * (third - 0.5)
    )
    early, big = scramble(third) * p.dt, scramble(other + third)
    # Mist is torn off higher up, since the air stops it at once.
    misty = (throw < 0.0) | (scramble(big + 0.53) < MIST_SHARE * onset(lift * lift, MISTY_THROW, p.gravity * p.scale))
    z = gather(f.surface, i, j) + lift * where(misty, 0.45 * other * lift / p.gravity, early)
    size = where(misty, MIST + MIST * other, mix(SMALLEST_DROP, 1.0, big * big * (1.0 - 0.5 * luck)))
    return Drop(x, y, z, u, v, lift, size, varying(0.0))


@maths
def either(first: bool, a: Drop, b: Drop) -> Drop:
    return Drop(
        where(first, a.x, b.x), where(first, a.y, b.y), where(first, a.z, b.z), where(first, a.u, b.u),
        where(first, a.v, b.v), where(first, a.w, b.w), where(first, a.size, b.size), where(first, a.age, b.age),
    )  # fmt: skip


@pointwise
def fly_drops(f: DropArrays, p: SprayParams) -> None:
    d = Drop(here(f.x), here(f.y), here(f.z), here(f.u), here(f.v), here(f.w), here(f.size), here(f.age))
    spent = d.size <= 0.0
    if anywhere(d.size > 0.0):
        d = either(spent, d, flown(f, p, d))
    if anywhere(spent):
        column, row, found = try_birth(f, p)
        if anywhere(spent & found):
            d = either(spent & found, thrown(f, p, column, row), d)
    put(f.x, d.x)
    put(f.y, d.y)
    put(f.z, d.z)
    put(f.u, d.u)
    put(f.v, d.v)
    put(f.w, d.w)
    put(f.size, d.size)
    put(f.age, d.age)
    shown = where(d.size > 0.0, 1.0, 0.0)  # zeros compress well
    put_triple(f.out_position, shown * d.x, shown * d.y, shown * d.z)
    put_triple(f.out_velocity, shown * d.u, shown * d.v, shown * d.w)
    put(f.out_size, d.size)
    put(f.out_age, shown * d.age)
