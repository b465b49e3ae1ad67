"""Constants and parameters shared by the two kernels of a solver step."""

from typing import NamedTuple

from ..compute.language import Field, at, constant, here, maths, record
from ..compute.scalars import ramp

STIFFNESS = constant(3.24)  # A
GAMMA = constant(1.6667)
BETA = constant(0.1173)
FASTEST_WAVE = 1 + STIFFNESS * (1 + 2 * BETA)  # the pressure wave's squared speed over g h
PRESSURE_LEAD = constant(0.1)  # damps the pressure wave
SOFT_LOSS = constant(0.2)  # of the pressure in a step, where it has no stiffness left
WALL = constant(1.0e5)  # the height of the dry cells round the grid


@record
class StepParams(NamedTuple):
    dt: float
    dx: float
    ratio: float  # dt / dx
    gravity: float
    min_depth: float
    dispersive_depth: float  # shallower water is hydrostatic; infinite with dispersion off
    drag: float  # dt g n^2, before the painted factor
    max_kick: float  # the acceleration clamp times dt; 0 for none
    max_speed: float
    memory: float  # the share of the impulse that outlasts a step
    onset: float  # a front breaks when it rises faster than this times sqrt(g h)
    persistence: float  # the rest are `sim.flow.solver.Breaking`
    grip: float
    growth: float
    recovery: float
    travel: float
    pressure_loss: float
    w_loss: float
    mixing: float


@maths
def opening(surface: Field, bed: Field, axis: int) -> float:
    """How deep the water stands over the higher bed of the face ahead."""
    return max(here(surface), at(surface, axis, 1)) - max(here(bed), at(bed, axis, 1))


@maths
def shown(depth: float, perch: float, film: float) -> float:
    """How far a cell counts as water. A film left high on a rock does not, or it would drape it."""
    needed = film + 0.1 * max(perch, 0.0)
    return ramp(depth, 0.3 * needed, needed)


@maths
def face_depth(surface: Field, bed: Field, axis: int) -> float:
    return 0.5 * ((here(surface) - here(bed)) + (at(surface, axis, 1) - at(bed, axis, 1)))
