"""Open sides: in a relaxation zone round the domain, the state relaxes towards the incoming sea."""

from typing import Any, NamedTuple

from ..compute.language import (
    Field,
    PerRow,
    Plane,
    Table,
    Whole,
    X,
    XFaces,
    Y,
    YFaces,
    anywhere,
    at,
    constant,
    gather,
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
from ..waves.gerstner import AMPLITUDE, COLUMNS, FREQUENCY, TURN, SamplePoint, cos_sin, local_wave
from ..waves.shore import approach, surviving
from .operators import ahead_mean
from .step import BETA, GAMMA, STIFFNESS, WALL

FOLLOWING = constant(0.75)  # nearer 1, zone and domain would feed each other and the sea would creep up


@record
class RelaxationArrays(NamedTuple):
    x: Field
    pull_x: Field  # rises from 0 at the domain to its most at the outer wall, in 1/m
    face_pull_x: Field
    rim_x: Field  # the nearest column of the domain
    level_x: Field  # what a driven edge asks for
    flux_x: Field
    impulse_x: Field
    pressure_x: Field
    y: PerRow
    pull_y: PerRow
    face_pull_y: PerRow
    rim_y: PerRow
    level_y: PerRow
    flux_y: PerRow
    impulse_y: PerRow
    pressure_y: PerRow
    delay: Field
    delay_x: Field
    delay_y: Field
    gain: Field
    limit: Field
    mean_level: Field
    mean_flux_x: Field
    mean_flux_y: Field
    all_surface: Whole
    all_bed: Whole
    all_flux_x: Whole
    all_flux_y: Whole
    surface: Plane
    bed: Plane
    hollow: Field  # 1 where the sea cannot get to
    u: XFaces
    v: YFaces
    w: Plane
    impulse: Plane
    pressure: Plane
    predicted_pressure: Plane
    breaking: Plane
    waves: Table
    long_waves: int


@record
class RelaxationParams(NamedTuple):
    dt: float  # since the last relaxation
    lag: float  # velocities are stored this long before the surface
    dx: float
    gravity: float
    pace: float  # of the waves' clock
    min_depth: float
    dispersion: float  # 1 or 0
    tide: float
    current_x: float
    current_y: float
    celerity: float  # of the peak wave offshore
    matching: float  # the level's rate of relaxation over the velocity's
    surf_depth: float  # in shallower water the zone follows the domain's own set-up and currents
    memory: float  # dt over the time that those are averaged for
    everywhere: float  # 1 to fill the whole grid with the incoming sea at once


@record
class Incoming(NamedTuple):
    level: float
    lead: float
    flux_x: float
    flux_y: float
    impulse: float
    pressure: float


@maths
def wavenumber_squared(omega_squared: float, depth: float, gravity: float) -> float:
    """The solver's own dispersion relation, which is a quadratic in k^2."""
    reduced = omega_squared * depth / gravity
    room = 2.0 * STIFFNESS * GAMMA - 0.5 - reduced
    spare = 0.5 + 0.5 * (room + abs(room))  # at least 0.5, in a form that NumPy runs too
    linear = spare - STIFFNESS * (1.0 + 2.0 * BETA) * reduced
    root = sqrt(linear * linear + 8.0 * STIFFNESS * BETA * reduced * spare)
    return 2.0 * reduced * spare / ((linear + root) * depth * depth)


@maths
def later(cosine: float, sine: float, angle: float) -> float:
    """cos(phase + angle), for a small angle."""
    return cosine * (1.0 - 0.5 * angle * angle) - sine * angle


@maths
def incoming_sea(table: Any, count: int, point: SamplePoint, depth: float, p: RelaxationParams) -> Incoming:
    level = lead = flux_x = flux_y = impulse = pressure = varying(0.0)
    for wave in range(count):
        row = wave * COLUMNS
        phase, kx, ky = local_wave(table, row, point)
        cosine, sine = cos_sin(phase)
        cosine, sine = table[row + AMPLITUDE] * cosine, table[row + AMPLITUDE] * sine
        omega = TURN * p.pace * table[row + FREQUENCY]
        k_squared = omega * omega / (p.gravity * depth)
        if p.dispersion > 0.0:
            k_squared = wavenumber_squared(omega * omega, depth, p.gravity)
        per_k_squared, lag = 1.0 / k_squared, omega * p.lag
        flow = omega * sqrt(per_k_squared / max(kx * kx + ky * ky, 1.0e-20))
        response = (omega * omega * per_k_squared - p.gravity * depth) * (1.0 / depth)
        level += cosine
        lead += sine
        flux_x += flow * kx * later(cosine, sine, lag + 0.5 * TURN * p.dx * kx)
        flux_y += flow * ky * later(cosine, sine, lag + 0.5 * TURN * p.dx * ky)
        impulse -= response * (1.0 / omega) * (sine + cosine * lag)
        pressure += response * cosine
    return Incoming(level, lead, flux_x, flux_y, p.dispersion * impulse, pressure)


@maths
def taken(rate: float, everywhere: float) -> float:
    """1 - exp(-rate): the share of the way to the target that one relaxation goes."""
    return max(1.0 - 1.0 / (1.0 + rate * (1.0 + 0.5 * rate)), everywhere)


@maths
def face_speed(bed: Field, axis: int, level: float, flux: float, p: RelaxationParams) -> float:
    """A wave's flux is divided by the depth under the wave, so that it carries no net water."""
    depth = max(level - ahead_mean(bed, axis), p.min_depth)
    fastest = sqrt(p.gravity * depth)
    is_open = level - max(here(bed), at(bed, axis, 1)) > p.min_depth
    return where(is_open, clamp(flux / depth, -fastest, fastest), 0.0)


@pointwise
def relax_zone(f: RelaxationArrays, p: RelaxationParams) -> None:
    bed, pull = here(f.bed), here(f.pull_x) + f.pull_y
    if not anywhere((bed < 0.5 * WALL) & (pull + here(f.face_pull_x) + f.face_pull_y + p.everywhere > 0.0)):
        return
    depth, cell = p.tide - bed, varying(p.dx)
    point = SamplePoint(here(f.x), varying(f.y), cell, cell, here(f.delay), here(f.delay_x), here(f.delay_y))
    reached = depth > p.surf_depth * (p.everywhere - 1.0)  # a fill wets no land, which may lie behind a wall
    count = f.long_waves if anywhere(reached) else 0
    sea = incoming_sea(f.waves, count, point, max(depth, 0.02 * p.surf_depth + p.min_depth), p)
    envelope = max(sqrt(sea.level * sea.level + sea.lead * sea.lead), 1.0e-12)
    scale = surviving(envelope, approach(bed, p.tide, here(f.gain), here(f.limit)))[0] / envelope
    scale = where(reached, scale, 0.0)

    # Surf piles water up and drives it along the shore. A zone that held the level and the current
    # at zero there would drain the one and dam the other, so it takes both from the domain's rim.
    column, row = here(f.rim_x), varying(f.rim_y)
    rim_level, rim_bed = gather(f.all_surface, column, row), gather(f.all_bed, column, row)
    set_up = where(rim_bed < p.tide, clamp(rim_level - p.tide, -p.surf_depth, p.surf_depth), 0.0)
    mean_level = mix(here(f.mean_level), set_up, p.memory)
    mean_x = mix(here(f.mean_flux_x), gather(f.all_flux_x, column, row), p.memory)
    mean_y = mix(here(f.mean_flux_y), gather(f.all_flux_y, column, row), p.memory)
    put(f.mean_level, mean_level)
    put(f.mean_flux_x, mean_x)
    put(f.mean_flux_y, mean_y)
    surf = FOLLOWING * (1.0 - ramp(max(depth, p.tide - rim_bed), 0.5 * p.surf_depth, p.surf_depth))

    level = p.tide + scale * sea.level + surf * min(mean_level, 0.07 * p.surf_depth) + here(f.level_x) + f.level_y
    steady = max(depth, 0.0)
    flux_x = scale * sea.flux_x + mix(steady * p.current_x, mean_x, surf) + here(f.flux_x)
    flux_y = scale * sea.flux_y + mix(steady * p.current_y, mean_y, surf) + f.flux_y
    impulse = scale * sea.impulse + here(f.impulse_x) + f.impulse_y
    pressure = scale * sea.pressure + here(f.pressure_x) + f.pressure_y

    # Relaxing only the velocity across the zone, and the level more gently, matches the zone to
    # waves that meet it at about 40 degrees. Square ones are easier, and reflect little anyway.
    travel = p.dt * clamp(sqrt(p.gravity * steady), 0.3 * p.celerity, p.celerity)
    reach = 1.0 - here(f.hollow)
    share = where(bed < 0.5 * WALL, reach * taken(p.matching * travel * pull, p.everywhere), 0.0)
    u, v = face_speed(f.bed, X, level, flux_x, p), face_speed(f.bed, Y, level, flux_y, p)
    put(f.u, mix(here(f.u), u, reach * taken(travel * here(f.face_pull_x), p.everywhere)))
    put(f.v, mix(here(f.v), v, reach * taken(travel * f.face_pull_y, p.everywhere)))
    put(f.surface, max(mix(here(f.surface), max(level, bed), share), bed))
    share = where(depth > 10.0 * p.min_depth, share, 0.0)
    put(f.w, mix(here(f.w), GAMMA * impulse / max(depth, p.min_depth), share))
    put(f.impulse, mix(here(f.impulse), impulse, share))
    put(f.breaking, mix(here(f.breaking), 0.0, share))
    put(f.pressure, mix(here(f.pressure), pressure, share))
    put(f.predicted_pressure, mix(here(f.predicted_pressure), pressure, share))
