"""Assembles a frame: the solver where there is one, the analytic sea beyond it, chop on both."""

from typing import NamedTuple

from ..compute.language import (
    Field,
    Pairs,
    PerRow,
    Plane,
    RowTable,
    Singles,
    Table,
    Triples,
    Whole,
    X,
    XFaces,
    Y,
    YFaces,
    anywhere,
    at,
    constant,
    here,
    maths,
    pointwise,
    put,
    put_pair,
    put_triple,
    record,
    sqrt,
    varying,
)
from ..compute.scalars import clamp, ramp
from ..waves.cascades import (
    Wind,
    cascade_in,
    easing,
    gusts_at,
    held_share,
    room_for_chop,
    since_spilling,
    spilt,
    wave_at,
    wind_in,
    with_cascade,
)
from ..waves.chop import ChopTables, sum_chop
from ..waves.gerstner import SamplePoint, SeaParams, jacobian, no_waves, sum_long_waves, whitecap
from ..waves.noise import perlin
from ..waves.shore import approach, shore_water
from ..waves.water import Water, blend, still, with_chop
from .solved import SolverFields, solved_water

SURF_OVERLAP = constant(4.0)  # aprons


@record
class SurfaceArrays(NamedTuple):
    x: Field
    dx: Field
    inset_x: Field  # how far inside the nearest open side a vertex lies, in aprons
    y: PerRow
    dy: PerRow
    inset_y: PerRow
    ground: Field
    hollow: Field  # 1 where the ground is low enough for the sea, which cannot get there
    delay: Field
    gain: Field
    limit: Field
    height_map: Field  # the painted factor on the sea's height
    waves: Table
    chop_columns: Field
    chop_line: int
    chop_rows: RowTable
    long_waves: int
    short_waves: int  # of a list
    shelter: Field  # how much of the chop is kept off, by land or by painting
    tile: Whole
    cascades: Table  # as they are at this moment
    chop_cascades: int
    breaker: int  # the cascade that makes whitecaps
    surface: Plane
    bed: Plane
    head: Field
    roller: Plane
    u: XFaces
    v: YFaces
    flux_x: XFaces
    flux_y: YFaces
    foam: Plane
    tracer: Plane
    wet: Plane
    drift_x: Plane
    drift_y: Plane
    slip: Plane
    # One for each attribute of `sim.surface.frame.Frame`.
    out_position: Triples
    out_normal: Triples
    out_velocity: Triples
    out_drift: Pairs
    out_slip: Singles
    out_jacobian: Singles
    out_foam: Singles
    out_tracer: Singles
    out_wet: Singles


@maths
def listed_chop(water: Water, f: SurfaceArrays, p: SeaParams, gain: float) -> Water:
    """The short waves of a list."""
    chop = sum_chop(ChopTables(f.waves, f.chop_columns, f.chop_line, f.chop_rows, f.long_waves, f.short_waves))
    # A trail is where whitecaps were just now. It needs no memory, so it is the same with the solver or without.
    trail = max(0.5 * whitecap(1.0 + chop.earlier, gain, p), 0.3 * whitecap(1.0 + chop.earliest, gain, p))
    foam = max(0.55 * whitecap(1.0 + chop.stretch, gain, p), 0.7 * trail)
    return with_chop(water, chop, gain, min(gain, 1.0), foam)  # more sway could fold the surface


@maths
def cascaded_chop(water: Water, f: SurfaceArrays, wind: Wind, gain: float) -> Water:
    """As much of each cascade as the grid can hold."""
    x, y, dx, dy, now = here(f.x), varying(f.y), here(f.dx), varying(f.dy), varying(0.0)
    sums, foam, gust = no_waves(), now, now
    for number in range(f.chop_cascades):
        cascade = cascade_in(f.cascades, number)
        share = held_share(cascade, dx, dy)
        if anywhere(share > 0.0):
            if number == 0:  # the longest, so no other is held where it is not
                gust = gusts_at(f.tile, wind, x, y, now)[0]
            wave = wave_at(f.tile, cascade, x, y, now)
            sums = with_cascade(sums, cascade, wave, share * gain * gust * wind.scale)
            if number == f.breaker:
                age = since_spilling(wave)
                foam = 0.7 * share * spilt(wave, wind, gain * gust, age) * (1.0 - age)
    return with_chop(water, sums, varying(1.0), easing(sums.stretch + min(water.xx + water.yy, 0.0)), foam)


@maths
def add_chop(water: Water, f: SurfaceArrays, p: SeaParams) -> Water:
    wind = wind_in(f.cascades)
    gain = room_for_chop(wind, water.level - here(f.ground), water.foam) * (1.0 - here(f.shelter))
    if not anywhere(gain > 0.0):
        return water
    if f.short_waves > 0:
        return listed_chop(water, f, p, gain)
    return cascaded_chop(water, f, wind, gain)


@maths
def surf_handover(inset: float, x: float, y: float, p: SeaParams) -> float:
    """The analytic surf reaches into the domain in ragged tongues, or its foam would end on a straight line."""
    scale = 0.05 / p.cell
    return 1.0 - ramp(inset, -1.0, SURF_OVERLAP * clamp(0.65 + 0.7 * perlin(scale * x, scale * y), 0.3, 1.0))


@pointwise
def draw_surface(f: SurfaceArrays, p: SeaParams) -> None:
    x, y, dx, dy = here(f.x), varying(f.y), here(f.dx), varying(f.dy)
    solved, depth = ramp(here(f.inset_x), -1.0, 0.0) * ramp(varying(f.inset_y), -1.0, 0.0), p.tide - here(f.ground)
    inset = min(here(f.inset_x), f.inset_y)
    overlapping = (inset < SURF_OVERLAP) & (depth < 3.0 * p.reach)
    water = still(p.tide)
    if anywhere(((solved < 1.0) | overlapping) & (depth > -p.reach)):
        delay_x = (at(f.delay, X, 1) - at(f.delay, X, -1)) * 0.5 / dx
        delay_y = (at(f.delay, Y, 1) - at(f.delay, Y, -1)) * 0.5 / dy
        point = SamplePoint(x, y, dx, dy, here(f.delay), delay_x, delay_y)
        way = approach(here(f.ground), p.tide, here(f.gain) * here(f.height_map), here(f.limit))
        water = shore_water(sum_long_waves(f.waves, f.long_waves, point), point, way, p)
        if anywhere(here(f.hollow) > 0.0):
            water = blend(water, still(min(here(f.ground) - p.film, p.tide)), here(f.hollow), varying(0.0))
    if anywhere(solved > 0.0):
        state = SolverFields(
            f.surface,
            f.bed,
            f.head,
            f.roller,
            f.u,
            f.v,
            f.flux_x,
            f.flux_y,
            f.foam,
            f.tracer,
            f.wet,
            f.drift_x,
            f.drift_y,
            f.slip,
        )
        within = solved_water(state, x, y, p)
        outer = varying(0.0)
        if anywhere(overlapping & (water.foam > 0.0)):
            outer = water.foam * surf_handover(inset, x, y, p) * ramp(within.level - here(f.ground), 0.0, p.swash)
        water = blend(water, within, solved, outer * (1.0 - ramp(depth, 2.0 * p.reach, 3.0 * p.reach)))
    water = add_chop(water, f, p)

    area = jacobian(water.xx, water.xy, water.yy)
    normal_x = water.xy * water.slope_y - (1.0 + water.yy) * water.slope_x
    normal_y = water.xy * water.slope_x - (1.0 + water.xx) * water.slope_y
    normal_z = max(area, 0.02)
    unit = 1.0 / sqrt(normal_x * normal_x + normal_y * normal_y + normal_z * normal_z)
    pinched = 1.0 - ramp(area, 0.2, 0.45)
    put_triple(f.out_position, x + water.shift_x, y + water.shift_y, water.level)
    put_triple(f.out_normal, unit * normal_x, unit * normal_y, unit * normal_z)
    put_triple(f.out_velocity, water.u, water.v, water.w)
    put_pair(f.out_drift, water.drift_x, water.drift_y)
    put(f.out_slip, water.slip)
    put(f.out_jacobian, area)
    put(f.out_foam, clamp(max(water.foam, pinched), 0.0, 1.0))
    put(f.out_tracer, water.tracer)
    put(f.out_wet, water.wet)
