"""The first half of a solver step: forces, advection and friction give new velocities."""

from typing import NamedTuple

from ..compute.language import (
    Field,
    Kernel,
    Plane,
    Scratch,
    Stage,
    Table,
    X,
    XFaces,
    Y,
    YFaces,
    anywhere,
    at,
    here,
    inverse_cube_root,
    maths,
    moved,
    put,
    record,
    sqrt,
    where,
)
from ..compute.scalars import clamp
from .operators import ahead_mean, behind_diff, upwind
from .step import GAMMA, StepParams, face_depth, opening


@record
class MomentumArrays(NamedTuple):
    surface: Plane
    bed: Plane
    head: Field  # the weight of hulls, as a height of water
    roller: Plane  # and that of white water
    friction_map: Field  # the painted factor on Manning's n, squared
    u: XFaces
    v: YFaces
    flux_x: XFaces
    flux_y: YFaces
    w: Plane  # the depth-mean vertical velocity
    impulse: Plane
    predicted_pressure: Plane
    breaking: Plane
    new_u: XFaces
    new_v: YFaces
    new_w: Plane
    new_impulse: Plane
    clamped: Table
    mid_u: Scratch  # values half a step on: those are what is advected
    mid_v: Scratch
    mid_w: Scratch
    viscosity: Scratch  # times depth, over the cell size
    u_along: Scratch  # momentum fluxes
    u_across: Scratch
    v_along: Scratch
    v_across: Scratch


@record
class WaterColumn(NamedTuple):
    """The water that a face sees."""

    surface: Field
    bed: Field
    head: Field
    roller: Field


@maths
def loaded_level(column: WaterColumn, axis: int, cells: int) -> float:
    return at(column.surface, axis, cells) + (at(column.head, axis, cells) + at(column.roller, axis, cells))


@maths
def level_drop(column: WaterColumn, axis: int, p: StepParams) -> float:
    """The change of level across a face. Water leaving a ledge falls freely: no steeper push."""
    limit = opening(column.surface, column.bed, axis) + p.dx
    return clamp(loaded_level(column, axis, 1) - loaded_level(column, axis, 0), -limit, limit)


@maths
def kick(column: WaterColumn, pressure: Field, axis: int, p: StepParams) -> float:
    """The change of velocity from the surface slope and the non-hydrostatic pressure."""
    surface, bed = column.surface, column.bed
    depth, next_depth = here(surface) - here(bed), at(surface, axis, 1) - at(bed, axis, 1)
    push = next_depth * at(pressure, axis, 1) - depth * here(pressure)
    push += (here(pressure) + at(pressure, axis, 1)) * (at(bed, axis, 1) - here(bed))
    push /= max(0.5 * (depth + next_depth), 1.0e-20)
    change = -p.ratio * (p.gravity * level_drop(column, axis, p) + push)
    return where(opening(surface, bed, axis) > p.min_depth, change, 0.0)


@maths
def apply_forces(f: MomentumArrays, p: StepParams) -> None:
    column = WaterColumn(f.surface, f.bed, f.head, f.roller)
    kick_u, kick_v = kick(column, f.predicted_pressure, X, p), kick(column, f.predicted_pressure, Y, p)
    if p.max_kick > 0.0:
        scale = p.max_kick / max(sqrt(kick_u * kick_u + kick_v * kick_v), p.max_kick)
        kick_u, kick_v = kick_u * scale, kick_v * scale
    mid_u = where(opening(f.surface, f.bed, X) > p.min_depth, here(f.u) + 0.5 * kick_u, 0.0)
    mid_v = where(opening(f.surface, f.bed, Y) > p.min_depth, here(f.v) + 0.5 * kick_v, 0.0)

    depth = here(f.surface) - here(f.bed)
    churn = here(f.breaking) * sqrt(p.gravity * depth)
    # Friction on w is a viscosity too, and takes what the pressure's loss leaves of a front's ripples.
    lifted = depth * here(f.w) + 0.5 * p.dt * GAMMA * here(f.predicted_pressure)
    mid_w = lifted / max(depth + 0.5 * p.dt * p.w_loss * churn, p.min_depth)

    eddies = p.mixing / p.dx * depth * churn
    put(f.viscosity, depth * min(eddies, 0.1 / p.ratio))  # more would be unstable
    put(f.mid_u, mid_u)
    put(f.mid_v, mid_v)
    put(f.mid_w, mid_w)


@maths
def momentum_flux(mid: Field, axis: int, water: float, courant: float, viscosity: float) -> float:
    return water * upwind(mid, axis, water, courant) - viscosity * (at(mid, axis, 1) - here(mid))


@maths
def carry_momentum(f: MomentumArrays, p: StepParams) -> None:
    """MomentumArrays-conserving advection (Stelling and Duinmeijer 2003) and eddy viscosity."""
    u, v, qx, qy = f.mid_u, f.mid_v, f.flux_x, f.flux_y
    east, north = at(f.viscosity, X, 1), at(f.viscosity, Y, 1)
    corner = min(min(here(f.viscosity), at(moved(f.viscosity, Y, 1), X, 1)), min(east, north))
    u_along = momentum_flux(u, X, ahead_mean(qx, X), p.ratio * ahead_mean(u, X), east)
    v_along = momentum_flux(v, Y, ahead_mean(qy, Y), p.ratio * ahead_mean(v, Y), north)
    u_across = momentum_flux(u, Y, ahead_mean(qy, X), p.ratio * ahead_mean(v, X), corner)
    v_across = momentum_flux(v, X, ahead_mean(qx, Y), p.ratio * ahead_mean(u, Y), corner)
    put(f.u_along, u_along)
    put(f.v_along, v_along)
    put(f.u_across, u_across)
    put(f.v_across, v_across)


@record
class Face(NamedTuple):
    """One velocity component, and its neighbours along and across its own axis."""

    axis: int
    velocity: Field
    mid: Field
    other_mid: Field
    flux: Field
    other_flux: Field
    along: Field
    across: Field


@maths
def face_velocity(face: Face, column: WaterColumn, drag: float, p: StepParams) -> tuple[float, bool]:
    """The new velocity on a face, and whether the speed clamp held it back."""
    axis, side = face.axis, 1 - face.axis
    depth = max(face_depth(column.surface, column.bed, axis), 1.0e-12)
    carried = behind_diff(face.along, axis) + behind_diff(face.across, side)
    inflow = 0.5 * (at(face.flux, axis, 1) - at(face.flux, axis, -1))
    inflow += ahead_mean(face.other_flux, axis) - ahead_mean(moved(face.other_flux, side, -1), axis)
    old = here(face.velocity)
    thinness = inverse_cube_root(depth)
    new = 2.0 * here(face.mid) - old - p.ratio * (carried - old * inflow) / depth

    sideways = 0.5 * (ahead_mean(face.other_mid, axis) + ahead_mean(moved(face.other_mid, side, -1), axis))
    speed = sqrt(new * new + sideways * sideways)
    braking = 1.0 + drag * speed * (thinness * thinness) * (thinness * thinness)
    excess = speed * (1.0 / p.max_speed)
    wet = opening(column.surface, column.bed, axis) > p.min_depth
    return where(wet, new / max(braking, excess), 0.0), wet & (excess > braking)


@maths
def carried_off(value: Field, flux: Field, velocity: Field, axis: int, ratio: float) -> tuple[float, float]:
    """What the flow along one axis takes from depth times a value, and the depth of water that it moves.

    Weighing by the water matters beside a ledge, whose thin water would otherwise stir the deep as an equal.
    """
    behind, ahead = ratio * at(flux, axis, -1), ratio * here(flux)
    entering = upwind(moved(value, axis, -1), axis, behind, ratio * at(velocity, axis, -1)) - here(value)
    leaving = upwind(value, axis, ahead, ratio * here(velocity)) - here(value)
    return ahead * leaving - behind * entering, abs(behind) + abs(ahead)


@maths
def finish_velocities(f: MomentumArrays, p: StepParams) -> None:
    column, drag = WaterColumn(f.surface, f.bed, f.head, f.roller), p.drag * here(f.friction_map)
    east = Face(X, f.u, f.mid_u, f.mid_v, f.flux_x, f.flux_y, f.u_along, f.u_across)
    north = Face(Y, f.v, f.mid_v, f.mid_u, f.flux_y, f.flux_x, f.v_along, f.v_across)
    u, held_u = face_velocity(east, column, drag, p)
    v, held_v = face_velocity(north, column, drag, p)
    depth = here(f.surface) - here(f.bed)
    carried_x, passed_x = carried_off(f.mid_w, f.flux_x, f.mid_u, X, p.ratio)
    carried_y, passed_y = carried_off(f.mid_w, f.flux_y, f.mid_v, Y, p.ratio)
    w = 2.0 * here(f.mid_w) - here(f.w)
    w -= (carried_x + carried_y) / max(depth, passed_x + passed_y + p.min_depth)
    put(f.new_u, u)
    put(f.new_v, v)
    put(f.new_w, where(depth > p.dispersive_depth, w, 0.0))
    put(f.new_impulse, p.memory * here(f.impulse) + p.dt * here(f.predicted_pressure))
    if anywhere(held_u | held_v):
        f.clamped[0] = 1.0


MOMENTUM = Kernel("momentum", (Stage(apply_forces, 2, 2), Stage(carry_momentum, 1, 0), Stage(finish_velocities)))
