"""Hashes and Perlin noise in whole-numbered floats, so that every device gets the same values."""

from ..compute.language import floor, maths
from ..compute.scalars import mix


@maths
def wrap(value: float, period: float) -> float:
    """A whole number modulo `period`. The half keeps rounding away from the seams."""
    return value - period * floor((value + 0.5) * (1.0 / period))


@maths
def shuffle(value: float) -> float:
    """A permutation of the whole numbers modulo 289."""
    return wrap((34.0 * value + 10.0) * value, 289.0)


@maths
def lattice_slope(key: float, right: float, up: float) -> float:
    band = floor((key + 0.5) * (1.0 / 17.0))
    return (band - 8.0) * 0.125 * right + (key - 17.0 * band - 8.0) * 0.125 * up


@maths
def fade(share: float) -> float:
    return share * share * share * (share * (6.0 * share - 15.0) + 10.0)


@maths
def perlin(x: float, y: float) -> float:
    """Gradient noise with features about 1 apart, within -1 to 1."""
    column, row = floor(x), floor(y)
    right, up = x - column, y - row
    column, row = wrap(column, 289.0), wrap(row, 289.0)
    west, east = shuffle(column) + row, shuffle(column + 1.0) + row
    low = mix(lattice_slope(shuffle(west), right, up), lattice_slope(shuffle(east), right - 1.0, up), fade(right))
    high = mix(
        lattice_slope(shuffle(west + 1.0), right, up - 1.0),
        lattice_slope(shuffle(east + 1.0), right - 1.0, up - 1.0),
        fade(right),
    )
    return mix(low, high, fade(up))
