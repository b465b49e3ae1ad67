"""A finer grid within a coarser one. Its rim relaxes towards the coarser water, and it can slide through that."""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Field,
    Plane,
    Row,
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
from ..compute.sampling import Spot, spot_at, value_at
from ..compute.scalars import clamp, mix, ramp
from .relaxation import taken
from .step import WALL, shown

HELD = constant(8.0)  # the outermost cells are simply set. In a tick, the wall behind them is felt no further in
ABSORPTION = constant(2.5)  # the relaxation rate over the wave speed, summed across the rim
TETHER = constant(3.0)  # the rate at which the drift follows the coarser grid's, in units of sqrt(g / its cell)
Sums = tuple[float, float, float]  # a cell's weight, its weighted level, and its part of the depth


@record
class Window(NamedTuple):
    """Where a finer grid lies."""

    first_x: float
    first_y: float
    cell: float
    last_column: float
    last_row: float
    fade: float  # the cells between those that are held and those that are free


@maths
def share_in(window: Window, x: float, y: float) -> tuple[float, float, float]:
    """How much of the finer water is drawn at a place, and the column and row there."""
    column, row = (x - window.first_x) / window.cell, (y - window.first_y) / window.cell
    across = ramp(min(column, window.last_column - column), HELD, HELD + window.fade)
    return across * ramp(min(row, window.last_row - row), HELD, HELD + window.fade), column, row


@record
class NestParams(NamedTuple):
    last_column: float
    last_row: float
    fade: float
    dx: float
    ratio: float  # the finer cell over the coarser
    first_column: float  # of the coarser grid, at the first finer cell
    first_row: float
    last_outer_column: float
    last_outer_row: float
    gravity: float
    tide: float
    film: float
    min_depth: float
    dt: float  # since the last relaxation
    now: float  # how far the moment lies from the earlier sample to the later
    now_for_flow: float  # velocities are stored half a step before the surface, on each grid
    moved_columns: float  # since it last held water. Cells that this brings in are new
    moved_rows: float


@maths
def rim_depth(column: float, row: float, p: NestParams) -> float:
    """0 where the water is free, and from 1 on where it is held or new."""
    inset = min(min(column, p.last_column - column), min(row, p.last_row - row))
    old_column, old_row = column + p.moved_columns, row + p.moved_rows
    was_inside = min(min(old_column, p.last_column - old_column), min(old_row, p.last_row - old_row)) >= 0.0
    return where(was_inside, max((HELD + p.fade - inset) / p.fade, 0.0), 2.0)


@record
class OuterArrays(NamedTuple):
    column: Column
    row: Row
    own_bed: Plane
    own_head: Field
    all_surface: Whole  # these are of the coarser grid
    all_bed: Whole
    all_head: Whole
    all_u: Whole
    all_v: Whole
    all_w: Whole
    all_impulse: Whole
    all_pressure: Whole
    all_breaking: Whole
    all_foam: Whole
    all_tracer: Whole
    all_drift_x: Whole
    all_drift_y: Whole
    all_slip: Whole
    all_roller: Whole
    all_wet: Whole
    surface: Plane  # and these are its water on the finer
    u: XFaces
    v: YFaces
    w: Plane
    impulse: Plane
    pressure: Plane
    breaking: Plane
    foam: Plane
    tracer: Plane
    drift_x: Plane
    drift_y: Plane
    slip: Plane
    roller: Plane
    wet: Plane


@maths
def outer_cell(f: OuterArrays, spot: Spot, right: float, up: float, lowest: float, p: NestParams) -> Sums:
    column, row = spot.left + right, spot.low + up
    level, bed = gather(f.all_surface, column, row), gather(f.all_bed, column, row)
    near = (1.0 - abs(spot.right - right)) * (1.0 - abs(spot.up - up))
    weight = (near + 1.0e-6) * (shown(level - bed, bed - lowest, p.film) + where(level > bed, 1.0e-6, 0.0))
    return weight, weight * (level + gather(f.all_head, column, row)), near * (level - bed)


@maths
def outer_level(f: OuterArrays, spot: Spot, p: NestParams) -> float:
    """That of the wet cells round the place, on the finer bed."""
    left, low, levels = spot.left, spot.low, f.all_surface
    lowest = min(gather(levels, left, low), gather(levels, left + 1.0, low))
    lowest = min(lowest, min(gather(levels, left, low + 1.0), gather(levels, left + 1.0, low + 1.0)))
    a, b = outer_cell(f, spot, 0.0, 0.0, lowest, p), outer_cell(f, spot, 1.0, 0.0, lowest, p)
    c, d = outer_cell(f, spot, 0.0, 1.0, lowest, p), outer_cell(f, spot, 1.0, 1.0, lowest, p)
    weights, total, depths = a[0] + b[0] + c[0] + d[0], a[1] + b[1] + c[1] + d[1], a[2] + b[2] + c[2] + d[2]
    bed = here(f.own_bed)
    pooled = where(lowest >= p.tide, p.tide, bed)  # the sea reaches into gaps that the coarser shore lacks
    level = where(weights > 0.0, total / max(weights, 1.0e-20) - here(f.own_head), pooled)
    # On land the two beds differ by more than a swash is deep, so there the depth sets a limit.
    return max(min(level, max(bed + 3.0 * depths, p.tide)), bed)


@pointwise
def sample_outer(f: OuterArrays, p: NestParams) -> None:
    column, row = p.first_column + p.ratio * f.column, varying(p.first_row + p.ratio * f.row)
    spot, to_face = spot_at(column, row, p.last_outer_column, p.last_outer_row), 0.5 * (p.ratio - 1.0)
    put(f.drift_x, value_at(f.all_drift_x, spot))
    put(f.drift_y, value_at(f.all_drift_y, spot))
    put(f.slip, value_at(f.all_slip, spot))
    if not anywhere(rim_depth(f.column, varying(f.row), p) > 0.0):
        return
    put(f.surface, outer_level(f, spot, p))
    put(f.u, value_at(f.all_u, spot_at(column + to_face, row, p.last_outer_column, p.last_outer_row)))
    put(f.v, value_at(f.all_v, spot_at(column, row + to_face, p.last_outer_column, p.last_outer_row)))
    put(f.w, value_at(f.all_w, spot))
    put(f.impulse, value_at(f.all_impulse, spot))
    put(f.pressure, value_at(f.all_pressure, spot))
    put(f.breaking, value_at(f.all_breaking, spot))
    put(f.foam, value_at(f.all_foam, spot))
    put(f.tracer, value_at(f.all_tracer, spot))
    put(f.roller, value_at(f.all_roller, spot))
    put(f.wet, value_at(f.all_wet, spot))


@record
class RimArrays(NamedTuple):
    column: Column
    row: Row
    bed: Plane
    earlier_surface: Plane
    earlier_u: XFaces
    earlier_v: YFaces
    earlier_w: Plane
    earlier_impulse: Plane
    earlier_pressure: Plane
    later_surface: Plane
    later_u: XFaces
    later_v: YFaces
    later_w: Plane
    later_impulse: Plane
    later_pressure: Plane
    later_breaking: Plane  # these change too slowly to need two samples
    later_foam: Plane
    later_tracer: Plane
    later_drift_x: Plane
    later_drift_y: Plane
    later_slip: Plane
    later_roller: Plane
    later_wet: Plane
    surface: Plane
    u: XFaces
    v: YFaces
    w: Plane
    impulse: Plane
    pressure: Plane
    predicted_pressure: Plane
    breaking: Plane
    foam: Plane
    tracer: Plane
    drift_x: Plane
    drift_y: Plane
    slip: Plane
    roller: Plane
    wet: Plane


@maths
def relax(field: Field, target: float, share: float) -> None:
    put(field, where(share > 0.0, mix(here(field), target, share), here(field)))


@maths
def through_face(bed: Field, axis: int, level: float, speed: float, p: NestParams) -> float:
    return where(level - max(here(bed), at(bed, axis, 1)) > p.min_depth, speed, 0.0)


@pointwise
def relax_rim(f: RimArrays, p: NestParams) -> None:
    bed = here(f.bed)
    depth_in_rim = where(bed < 0.5 * WALL, rim_depth(f.column, varying(f.row), p), 0.0)
    # Left to itself, the foam's pattern would catch on a stone and be drawn out for metres round it.
    tied = max(min(TETHER * p.dt * sqrt(p.gravity * p.ratio / p.dx), 1.0), ramp(depth_in_rim, 0.3, 1.0))
    relax(f.drift_x, here(f.later_drift_x), where(bed < 0.5 * WALL, tied, 0.0))
    relax(f.drift_y, here(f.later_drift_y), where(bed < 0.5 * WALL, tied, 0.0))
    put(f.slip, where(bed < 0.5 * WALL, here(f.later_slip), 0.0))
    if not anywhere(depth_in_rim > 0.0):
        return
    level = max(mix(here(f.earlier_surface), here(f.later_surface), p.now), bed)
    u = through_face(f.bed, X, level, mix(here(f.earlier_u), here(f.later_u), p.now_for_flow), p)
    v = through_face(f.bed, Y, level, mix(here(f.earlier_v), here(f.later_v), p.now_for_flow), p)
    speed = sqrt(p.gravity * (max(level, here(f.surface)) - bed + p.film)) + sqrt(u * u + v * v)
    rate = (3.0 * ABSORPTION * p.dt / (p.fade * p.dx)) * speed * depth_in_rim * depth_in_rim
    share = where(depth_in_rim > 0.0, taken(rate, where(depth_in_rim > 1.0, 1.0, 0.0)), 0.0)
    pressure = mix(here(f.earlier_pressure), here(f.later_pressure), p.now)
    put(f.surface, where(share > 0.0, max(mix(here(f.surface), level, share), bed), here(f.surface)))
    relax(f.u, u, share)
    relax(f.v, v, share)
    relax(f.w, mix(here(f.earlier_w), here(f.later_w), p.now_for_flow), share)
    relax(f.impulse, mix(here(f.earlier_impulse), here(f.later_impulse), p.now_for_flow), share)
    relax(f.pressure, pressure, share)
    relax(f.predicted_pressure, pressure, share)
    relax(f.breaking, here(f.later_breaking), share)
    relax(f.foam, here(f.later_foam), share)
    relax(f.tracer, here(f.later_tracer), share)
    relax(f.roller, here(f.later_roller), share)
    relax(f.wet, here(f.later_wet), share)


@record
class ReturnArrays(NamedTuple):
    column: Column
    row: Row
    finer: Whole
    coarser: Field


@pointwise
def return_carried(f: ReturnArrays, p: Window) -> None:
    """Foam that is made in the finer water drifts on outside it. The window is measured in coarser cells."""
    share, column, row = share_in(p, f.column, varying(f.row))
    if anywhere(share > 0.0):
        total, reach = varying(0.0), 0.25 / p.cell
        for up in (-reach, reach):
            for right in (-reach, reach):
                total += value_at(f.finer, spot_at(column + right, row + up, p.last_column, p.last_row))
        relax(f.coarser, 0.25 * total, share)


@record
class SlideArrays(NamedTuple):
    column: Column
    row: Row
    source: Whole
    target: Field
    slides: int  # 0 only copies


@pointwise
def slide_field(f: SlideArrays, p: NestParams) -> None:
    column, row = f.column, varying(f.row)
    inside = (column <= p.last_column) & (row <= p.last_row)
    if f.slides > 0:
        column, row = column + p.moved_columns, row + p.moved_rows
    value = gather(f.source, clamp(column, 0.0, p.last_column), clamp(row, 0.0, p.last_row))
    put(f.target, where(inside, value, here(f.target)))
