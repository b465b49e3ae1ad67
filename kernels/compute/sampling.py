"""Reading a whole array between its entries."""

from typing import NamedTuple

from .language import Field, floor, gather_two, maths, record
from .scalars import clamp, mix


@record
class Spot(NamedTuple):
    """The first column and row of the four entries round a place, and how far across and up it lies."""

    left: float
    low: float
    right: float
    up: float


@maths
def spot_at(column: float, row: float, last_column: float, last_row: float) -> Spot:
    column, row = clamp(column, 0.0, last_column), clamp(row, 0.0, last_row)
    left, low = min(floor(column), last_column - 1.0), min(floor(row), last_row - 1.0)
    return Spot(left, low, column - left, row - low)


@maths
def value_at(values: Field, spot: Spot) -> float:
    left, low, right, up = spot
    below, above = gather_two(values, left, low), gather_two(values, left, low + 1.0)
    return mix(mix(below[0], below[1], right), mix(above[0], above[1], right), up)
