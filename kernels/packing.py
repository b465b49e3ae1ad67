"""Turns a drawn frame into a bake's three images of half floats. docs/cache.md gives their layout."""

from typing import NamedTuple

from .language import (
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


@record
class Packed(NamedTuple):
    column: Column
    row: Row
    x: Field
    y: PerRow
    out_position: Whole
    out_normal: Whole
    out_velocity: Whole
    out_drift: Whole
    out_jacobian: Whole
    out_foam: Whole
    out_tracer: Whole
    out_wet: Whole
    surface: Pairs
    shading: Pairs
    motion: Pairs
    strayed: Table


@record
class Packing(NamedTuple):
    step: float  # for lengths
    speed_step: float
    exact_to: float  # half floats keep that step up to this length
    tile_columns: float
    tile_rows: float


@maths
def rounded(value: float, step: float) -> float:
    """Fewer significant bits make far smaller files."""
    return floor(value * (1.0 / step) + 0.5) * step


@maths
def triple(field: Field, column: float, row: float) -> tuple[float, float, float]:
    return (
        gather(field, 3.0 * column, row),
        gather(field, 3.0 * column + 1.0, row),
        gather(field, 3.0 * column + 2.0, row),
    )


@maths
def half_size_tiles(f: Packed, p: Packing) -> float:
    """Every second vertex's tracer at bottom left, x drift at bottom right and y drift at top left."""
    row = varying(f.row)
    right, top = where(f.column < p.tile_columns, 0.0, 1.0), where(row < p.tile_rows, 0.0, 1.0)
    across, up = f.column - right * p.tile_columns, row - top * p.tile_rows
    used = (right + top < 2.0) & (across < p.tile_columns) & (up < p.tile_rows)
    across, up = where(used, 2.0 * across, 0.0), where(used, 2.0 * up, 0.0)
    tracer = rounded(gather(f.out_tracer, across, up), 0.015625)
    drift = rounded(gather(f.out_drift, 2.0 * across + top, up), 8.0 * p.step)
    return where(used, where(right + top > 0.0, drift, tracer), 0.0)


@pointwise
def pack_frame(f: Packed, p: Packing) -> None:
    column, row = f.column, varying(f.row)
    x, y, z = triple(f.out_position, column, row)
    x, y, z = rounded(x - here(f.x), p.step), rounded(y - f.y, p.step), rounded(z, p.step)
    put_halves(f.surface, (x, y, z, rounded(gather(f.out_foam, column, row), 0.0078125)))
    if anywhere(max(max(abs(x), abs(y)), abs(z)) > p.exact_to):
        f.strayed[0] = 1.0

    east, north, _ = triple(f.out_normal, column, row)
    area, wet = gather(f.out_jacobian, column, row), gather(f.out_wet, column, row)
    east, north = rounded(east, 0.00390625), rounded(north, 0.00390625)
    put_halves(f.shading, (east, north, rounded(area, 0.03125), rounded(wet, 0.015625)))

    u, v, w = triple(f.out_velocity, column, row)
    u, v, w = rounded(u, p.speed_step), rounded(v, p.speed_step), rounded(w, p.speed_step)
    put_halves(f.motion, (u, v, w, half_size_tiles(f, p)))
