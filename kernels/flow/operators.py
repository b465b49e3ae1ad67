"""Stencil operators on the staggered grid. Face `i` lies between cells `i` and `i + 1`."""

from ..compute.language import Field, X, Y, at, here, maths, moved, where
from ..compute.scalars import mix


@maths
def ahead_mean(field: Field, axis: int) -> float:
    return 0.5 * (here(field) + at(field, axis, 1))


@maths
def behind_mean(field: Field, axis: int) -> float:
    return 0.5 * (here(field) + at(field, axis, -1))


@maths
def behind_diff(field: Field, axis: int) -> float:
    return here(field) - at(field, axis, -1)


@maths
def outflow(along_x: Field, along_y: Field) -> float:
    """The divergence of a pair of face fields, times the cell size."""
    return here(along_x) - at(along_x, X, -1) + here(along_y) - at(along_y, Y, -1)


@maths
def half_slope(behind: float, ahead: float) -> float:
    """Half the monotonised-central slope, from the differences on either side."""
    low, high = min(max(behind, ahead), 0.0), max(min(behind, ahead), 0.0)
    return min(max(0.25 * (behind + ahead), low), high)


@maths
def upwind(field: Field, axis: int, carrier: float, courant: float) -> float:
    """The value between `i` and `i + 1`, taken from the side that `carrier` comes from."""
    forward = carrier >= 0.0
    far = where(forward, at(field, axis, -1), at(field, axis, 2))
    near = where(forward, here(field), at(field, axis, 1))
    beyond = where(forward, at(field, axis, 1), here(field))
    return near + max(1.0 - abs(courant), 0.0) * half_slope(near - far, beyond - near)


@maths
def advection(field: Field, axis: int, courant: float) -> float:
    """What a flow along one axis takes from a cell-centred value in one step."""
    forward = courant >= 0.0
    near = where(forward, at(field, axis, -1), at(field, axis, 1))
    far = near - where(forward, at(field, axis, -2), at(field, axis, 2))
    beyond = where(forward, at(field, axis, 1), at(field, axis, -1)) - here(field)
    last = here(field) - near
    correction = half_slope(last, beyond) - half_slope(far, last)
    return abs(courant) * (last + max(1.0 - abs(courant), 0.0) * correction)


@maths
def between(field: Field, offset: float) -> float:
    """Linear interpolation along x, at most one cell away."""
    return mix(here(field), where(offset >= 0.0, at(field, X, 1), at(field, X, -1)), abs(offset))


@maths
def nearby(field: Field, right: float, up: float) -> float:
    """Bilinear interpolation at most one cell away, which needs no gather."""
    other = where(up >= 0.0, between(moved(field, Y, 1), right), between(moved(field, Y, -1), right))
    return mix(between(field, right), other, abs(up))
