"""Rounds attributes of a drawn frame into one image of half floats. `sim.bake.formats` says which go where."""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Field,
    Pairs,
    PerRow,
    Row,
    Table,
    Whole,
    anywhere,
    floor,
    gather,
    here,
    maths,
    pointwise,
    put_halves,
    record,
    varying,
    where,
)


class ChannelRow(NamedTuple):
    """A channel's row of the table: red, green, blue, then alpha or its four tiles."""

    width: float = 0.0  # the numbers that each vertex has in the channel's source
    step: float = 1.0  # it is rounded to a multiple of this: fewer significant bits make far smaller files
    from_x: float = 0.0  # 1 to store the value less the vertex's x at rest
    from_y: float = 0.0
    exact_to: float = 3.0e38  # half floats keep the step up to this size


CHANNEL_COLUMNS = len(ChannelRow._fields)
WIDTH, STEP, FROM_X, FROM_Y, EXACT_TO = range(CHANNEL_COLUMNS)


@record
class PackingArrays(NamedTuple):
    column: Column
    row: Row
    x: Field
    y: PerRow
    red: Whole
    green: Whole
    blue: Whole
    alpha: Whole  # or, if `tiled`, the bottom left tile
    bottom_right: Whole
    top_left: Whole
    top_right: Whole
    tiled: int
    channels: Table
    image: Pairs
    inexact: Table


@record
class PackingParams(NamedTuple):
    tile_columns: float
    tile_rows: float


@maths
def channel(f: PackingArrays, source: Field, number: int, column: float, row: float) -> float:
    first = number * CHANNEL_COLUMNS
    value = gather(source, f.channels[first + WIDTH] * column, row)
    value -= f.channels[first + FROM_X] * here(f.x) + f.channels[first + FROM_Y] * f.y
    step = f.channels[first + STEP]
    value = floor(value * (1.0 / step) + 0.5) * step
    if anywhere(abs(value) > f.channels[first + EXACT_TO]):
        f.inexact[0] = 1.0
    return value


@maths
def half_size_tiles(f: PackingArrays, p: PackingParams) -> float:
    """Every second vertex of four sources, side by side."""
    row = varying(f.row)
    right, top = where(f.column < p.tile_columns, 0.0, 1.0), where(row < p.tile_rows, 0.0, 1.0)
    across, up = f.column - right * p.tile_columns, row - top * p.tile_rows
    used = (across < p.tile_columns) & (up < p.tile_rows)
    across, up = where(used, 2.0 * across, 0.0), where(used, 2.0 * up, 0.0)
    value = varying(0.0)
    if anywhere(right + top < 1.0):
        value = channel(f, f.alpha, 3, across, up)
    if anywhere(right > top):
        value = where(right > top, channel(f, f.bottom_right, 4, across, up), value)
    if anywhere(top > right):
        value = where(top > right, channel(f, f.top_left, 5, across, up), value)
    if anywhere(right + top > 1.0):
        value = where(right + top > 1.0, channel(f, f.top_right, 6, across, up), value)
    return where(used, value, 0.0)


@pointwise
def pack_layer(f: PackingArrays, p: PackingParams) -> None:
    column, row = f.column, varying(f.row)
    red, green = channel(f, f.red, 0, column, row), channel(f, f.green, 1, column, row)
    alpha = half_size_tiles(f, p) if f.tiled > 0 else channel(f, f.alpha, 3, column, row)
    put_halves(f.image, (red, green, channel(f, f.blue, 2, column, row), alpha))
