"""Constants and parameters shared by the two kernels of a solver step."""

from typing import NamedTuple

from .language import Field, at, constant, here, maths, record

STIFFNESS = constant(4.0)  # A: the pressure wave's squared speed over g h
GAMMA = constant(1.35)
BETA = constant(0.19)
PRESSURE_LEAD = constant(0.1)  # damps the pressure wave
WALL = constant(1.0e5)  # the height of the dry cells round the grid


@record
class Step(NamedTuple):
    dt: float
    dx: float
    ratio: float  # dt / dx
    gravity: float
    min_depth: float
    dispersive_depth: float  # shallower water is hydrostatic; infinite with dispersion off
    drag: float  # dt g n^2, before the painted factor
    max_kick: float  # the acceleration clamp times dt; 0 for none
    max_speed: float
    onset: float  # a front breaks when it rises faster than this times sqrt(g h)
    persistence: float  # the share of `onset` that keeps a front breaking
    recovery: float  # 1 over how long a broken patch stays hydrostatic, in units of sqrt(h / g)
    roller: float  # the turbulent pressure in broken water, over g h
    mixing: float  # eddy viscosity of broken water over h sqrt(g h)


@maths
def opening(surface: Field, bed: Field, axis: int) -> float:
    """How deep the water stands over the higher bed of the face ahead."""
    return max(here(surface), at(surface, axis, 1)) - max(here(bed), at(bed, axis, 1))


@maths
def face_depth(surface: Field, bed: Field, axis: int) -> float:
    return 0.5 * ((here(surface) - here(bed)) + (at(surface, axis, 1) - at(bed, axis, 1)))
