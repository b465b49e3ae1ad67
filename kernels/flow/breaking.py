"""How broken the water is: b, from 0 to 1. It grows on a steep front, rides with it, and fades behind it.

Every rate and speed here is the water's own, so that breaking is the same in cells of any size.
"""

from ..compute.language import Field, X, Y, anywhere, at, constant, here, maths, sqrt, where
from ..compute.scalars import clamp, mix
from .step import StepParams

# A front is about as wide as the water is deep. The grid widens it, and so slows its rise, by this many cells.
BLUR, LEAST_SHARPNESS = constant(1.3), constant(0.45)


@maths
def from_above(surface: Field, bed: Field, breaking: Field, axis: int, side: int, p: StepParams) -> tuple[float, float]:
    """The squared drop from a neighbour, and that drop times how much more broken the neighbour is."""
    level = at(surface, axis, side)
    depth = level - at(bed, axis, side)
    drop = where(depth > p.min_depth, max(level - here(surface), 0.0), 0.0)
    # What spills off a ledge is lost in the deep water beside it.
    share = min(depth * (1.0 / max(here(surface) - here(bed), p.min_depth)), 1.0)
    return drop * drop, drop * max(share * at(breaking, axis, side) - here(breaking), 0.0)


@maths
def carried_down(surface: Field, bed: Field, breaking: Field, celerity: float, p: StepParams) -> float:
    """A roller runs straight down its front. If it spread along the crest too, no wave would peel."""
    west, east = from_above(surface, bed, breaking, X, -1, p), from_above(surface, bed, breaking, X, 1, p)
    south, north = from_above(surface, bed, breaking, Y, -1, p), from_above(surface, bed, breaking, Y, 1, p)
    slope = sqrt(west[0] + east[0] + south[0] + north[0] + 1.0e-30)
    courant = min(p.travel * p.ratio * celerity, 0.7)
    return here(breaking) + courant * (west[1] + east[1] + south[1] + north[1]) / slope


@maths
def sharpness_in(depth: float, dx: float) -> float:
    """The share of a front's true rate of rise that cells of this size show."""
    return max(depth / sqrt(depth * depth + BLUR * BLUR * dx * dx), LEAST_SHARPNESS)


@maths
def next_breaking(
    surface: Field, bed: Field, breaking: Field, steepness: float, celerity: float, pace: float, p: StepParams
) -> float:
    """`steepness` is the surface's rate of rise over that of the onset, and `pace` is dt sqrt(g / h)."""
    new = here(breaking) - pace * p.recovery
    if anywhere(steepness > p.persistence):
        carried = carried_down(surface, bed, breaking, celerity, p)
        sharpness = sharpness_in(here(surface) - here(bed), p.dx)
        threshold = mix(sharpness, p.persistence, min(p.grip * carried, 1.0))
        carried += pace * where(steepness > threshold, p.growth, -p.recovery)
        new = where(steepness > p.persistence, carried, new)
    return clamp(new, 0.0, 1.0)
