"""The second half of a solver step: the flow moves water, and the pressure answers."""

from typing import NamedTuple

from ..compute.language import (
    Field,
    Inside,
    Kernel,
    Plane,
    Scratch,
    Stage,
    X,
    XFaces,
    Y,
    YFaces,
    at,
    here,
    maths,
    moved,
    put,
    record,
    sqrt,
    where,
)
from .breaking import next_breaking
from .operators import advection, ahead_mean, behind_mean, outflow, upwind
from .step import BETA, GAMMA, PRESSURE_LEAD, SOFT_LOSS, STIFFNESS, StepParams, face_depth, opening


@record
class MassArrays(NamedTuple):
    surface: Plane
    bed: Plane
    u: XFaces
    v: YFaces
    w: Plane
    impulse: Plane  # the pressure, summed over time
    pressure: Plane
    breaking: Plane
    new_surface: Plane
    new_flux_x: XFaces
    new_flux_y: YFaces
    new_pressure: Plane
    new_predicted_pressure: Plane
    new_breaking: Plane
    inside: Inside
    mid_surface: Scratch
    wanted_x: Scratch  # fluxes before overdrawn cells scale them down
    wanted_y: Scratch
    share: Scratch
    mid_pressure: Scratch


@maths
def predict_surface(f: MassArrays, p: StepParams) -> None:
    depth = here(f.surface) - here(f.bed)
    put(f.mid_surface, here(f.surface) - 0.5 * p.ratio * depth * outflow(f.u, f.v))


@maths
def wanted_flux(surface: Field, bed: Field, mid: Field, speed: float, axis: int, ratio: float) -> float:
    donor = where(speed > 0.0, here(surface) - here(bed), at(surface, axis, 1) - at(bed, axis, 1))
    depth = min(upwind(mid, axis, speed, ratio * speed) - ahead_mean(bed, axis), 2.0 * donor)
    return speed * max(depth, 0.0)


@maths
def want_fluxes(f: MassArrays, p: StepParams) -> None:
    along_x = wanted_flux(f.surface, f.bed, f.mid_surface, here(f.u), X, p.ratio)
    along_y = wanted_flux(f.surface, f.bed, f.mid_surface, here(f.v), Y, p.ratio)
    put(f.wanted_x, along_x)
    put(f.wanted_y, along_y)


@maths
def limit_outflow(f: MassArrays, p: StepParams) -> None:
    """A cell that would overdraw has its outflows scaled down to what it holds."""
    leaving = max(here(f.wanted_x), 0.0) - min(at(f.wanted_x, X, -1), 0.0)
    leaving += max(here(f.wanted_y), 0.0) - min(at(f.wanted_y, Y, -1), 0.0)
    put(f.share, min((here(f.surface) - here(f.bed)) / max(p.ratio * leaving, 1.0e-20), 1.0))


@maths
def granted(wanted: Field, share: Field, axis: int) -> tuple[float, float]:
    """The fluxes through the faces behind and ahead of a cell."""
    behind, ahead = at(wanted, axis, -1), here(wanted)
    return (
        behind * where(behind > 0.0, at(share, axis, -1), here(share)),
        ahead * where(ahead > 0.0, here(share), at(share, axis, 1)),
    )


@maths
def crossing(surface: Field, bed: Field, axis: int, flux: float, min_depth: float) -> tuple[float, float]:
    """The velocity of the water that really crossed a face, and the step in the bed that it crossed.

    Any other velocity makes energy on ledges.
    """
    wet = opening(surface, bed, axis) > min_depth
    return flux / where(wet, face_depth(surface, bed, axis), 1.0), where(wet, at(bed, axis, 1) - here(bed), 0.0)


@maths
def strain(
    surface: Field, bed: Field, axis: int, fluxes: tuple[float, float], min_depth: float
) -> tuple[float, float, float]:
    """One axis's part of the flow's divergence, its climb up the bed, and the bed's squared steps."""
    behind, last_step = crossing(moved(surface, axis, -1), moved(bed, axis, -1), axis, fluxes[0], min_depth)
    ahead, step = crossing(surface, bed, axis, fluxes[1], min_depth)
    return ahead - behind, 0.5 * (behind * last_step + ahead * step), last_step * last_step + step * step


@maths
def impulse_flux(f: MassArrays, axis: int, side: int) -> float:
    """h times the change of impulse towards a neighbour. Any h but the shallower cell's is unstable at ledges."""
    depth = min(here(f.surface) - here(f.bed), at(f.surface, axis, side) - at(f.bed, axis, side))
    return depth * (at(f.impulse, axis, side) - here(f.impulse))


@maths
def move_water(f: MassArrays, p: StepParams) -> None:
    along_x, along_y = granted(f.wanted_x, f.share, X), granted(f.wanted_y, f.share, Y)
    per_cell = 1.0 / p.dx
    surface_rate = -((along_x[1] - along_x[0]) + (along_y[1] - along_y[0])) * per_cell
    depth = here(f.surface) - here(f.bed)
    celerity = sqrt(p.gravity * max(depth, p.min_depth))
    slowness = 1.0 / celerity
    pace, steepness = p.dt * p.gravity * slowness, surface_rate * slowness * (1.0 / p.onset)
    breaking = next_breaking(f.surface, f.bed, f.breaking, steepness, celerity, pace, p)

    spread_x, climb_x, steps_x = strain(f.surface, f.bed, X, along_x, p.min_depth)
    spread_y, climb_y, steps_y = strain(f.surface, f.bed, Y, along_y, p.min_depth)
    spread, climb = (spread_x + spread_y) * per_cell, (climb_x + climb_y) * per_cell
    mid_depth = max(here(f.mid_surface) - here(f.bed), p.min_depth)
    # In thin water, and more so on a cliff, the pressure would swing faster than a step can follow.
    swing = max(GAMMA, (steps_x + steps_y) * (2.0 * per_cell * per_cell))
    stiffness = min(STIFFNESS * p.gravity, mid_depth * (0.5 / (p.dt * p.dt)) / swing)
    curvature = (impulse_flux(f, X, -1) + impulse_flux(f, X, 1)) + (impulse_flux(f, Y, -1) + impulse_flux(f, Y, 1))
    w = here(f.w) - BETA * per_cell * per_cell * curvature
    pressure = here(f.pressure) - p.dt * stiffness * (mid_depth * spread + 2.0 * (w - climb))
    # Broken water loses its pressure. To a front that is a viscosity, but one that is stable in any cells.
    # Softened pressure must fade too, since it would hardly answer the flow that it drives.
    pressure /= (
        1.0 + p.pressure_loss * pace * breaking + SOFT_LOSS * (1.0 - stiffness * (1.0 / (STIFFNESS * p.gravity)))
    )
    surface = max(here(f.bed), here(f.surface) + p.dt * surface_rate)

    dispersive = depth > p.dispersive_depth
    put(f.mid_pressure, where(dispersive, 0.5 * (here(f.pressure) + pressure), 0.0))
    if f.inside:
        put(f.new_surface, surface)
        put(f.new_flux_x, along_x[1])
        put(f.new_flux_y, along_y[1])
        put(f.new_breaking, breaking)


@maths
def carry_pressure(f: MassArrays, p: StepParams) -> None:
    change = 2.0 * (here(f.mid_pressure) - here(f.pressure))
    pressure = here(f.pressure) + change
    pressure -= advection(f.mid_pressure, X, p.ratio * behind_mean(f.u, X))
    pressure -= advection(f.mid_pressure, Y, p.ratio * behind_mean(f.v, Y))
    dispersive = here(f.surface) - here(f.bed) > p.dispersive_depth
    put(f.new_pressure, where(dispersive, pressure, 0.0))
    put(f.new_predicted_pressure, where(dispersive, pressure + PRESSURE_LEAD * change, 0.0))


MASS = Kernel(
    "mass",
    (
        Stage(predict_surface, 5, 5),
        Stage(want_fluxes, 4, 3),
        Stage(limit_outflow, 3, 3),
        Stage(move_water, 2, 2),
        Stage(carry_pressure),
    ),
)
