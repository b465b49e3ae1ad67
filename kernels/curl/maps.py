"""Spreads what is known along each front over the band round it, on a grid of nodes about a wave's height apart.

Blurring the fronts, and their moments, gives each node the way to the nearest. It is smooth in space and in time.
"""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Field,
    Row,
    Table,
    Triples,
    Whole,
    X,
    Y,
    anywhere,
    at,
    constant,
    floor,
    gather,
    here,
    maths,
    pointwise,
    put,
    put_triple,
    record,
    sqrt,
    varying,
    where,
)
from ..compute.sampling import spot_at, value_at
from ..compute.scalars import clamp, ramp
from .bending import ENDS_AT, Front
from .tracking import OLDEST, YOUNGEST, Ray, along

BLUR, BLUR_REACH = constant(1.7), 6  # in nodes
LEAST_PSI, MOST_PSI = constant(0.034), constant(0.1)
FULL_WIND = constant(12.0)  # m/s at life size


@record
class MapParams(NamedTuple):
    spacing: float
    first_x: float
    first_y: float
    last_column: float
    last_row: float
    size: float  # the sea's height
    cell: float
    first_cell_column: float  # of the solver, under the first node
    first_cell_row: float
    last_cell_column: float
    last_cell_row: float
    iribarren: float  # each is a factor on the bed's slope
    psi: float
    wind_x: float  # over `FULL_WIND`
    wind_y: float


@record
class PoolingArrays(NamedTuple):
    column: Column
    row: Row
    stride: int  # cells from node to node
    front: Whole
    age: Whole
    slope: Whole
    east: Whole
    north: Whole
    crest: Whole
    trough: Whole
    sum_front: Field
    sum_age: Field
    sum_slope: Field
    sum_east: Field
    sum_north: Field
    sum_crest: Field
    sum_trough: Field
    sum_x: Field  # the fronts' moments about the node
    sum_y: Field


@pointwise
def pool_fronts(f: PoolingArrays, p: MapParams) -> None:
    total = age = slope = east = north = crest = trough = moment_x = moment_y = varying(0.0)
    part, cells = p.cell / p.spacing, p.spacing / p.cell
    left, low = (
        p.first_cell_column + floor(f.column * cells + 0.5),
        p.first_cell_row + floor(varying(f.row) * cells + 0.5),
    )
    inside, up = (f.column <= p.last_column) & (varying(f.row) <= p.last_row), 0.0
    for _ in range(f.stride):
        row, right = min(low + up, p.last_cell_row), 0.0
        for _ in range(f.stride):
            column = min(left + right, p.last_cell_column)
            front = where(inside, gather(f.front, column, row), 0.0)
            if anywhere(front > 0.0):
                total += front
                age += where(inside, gather(f.age, column, row), 0.0)
                slope += where(inside, gather(f.slope, column, row), 0.0)
                east += front * gather(f.east, column, row)
                north += front * gather(f.north, column, row)
                crest += front * gather(f.crest, column, row)
                trough += front * gather(f.trough, column, row)
                moment_x += front * ((right + 0.5) * part - 0.5)
                moment_y += front * ((up + 0.5) * part - 0.5)
            right += 1.0
        up += 1.0
    put(f.sum_front, total)
    put(f.sum_age, age)
    put(f.sum_slope, slope)
    put(f.sum_east, east)
    put(f.sum_north, north)
    put(f.sum_crest, crest)
    put(f.sum_trough, trough)
    put(f.sum_x, moment_x)
    put(f.sum_y, moment_y)


@record
class BlurArrays(NamedTuple):
    source: Field
    front: Field
    target: Field
    line: int  # from one node to the next along the blur
    is_moment: int  # along that same axis
    taps: Table  # each one's weight, and then that times its offset


@pointwise
def blur_fronts(f: BlurArrays, p: MapParams) -> None:
    total = varying(0.0)
    for tap in range(2 * BLUR_REACH + 1):
        total += f.taps[2 * tap] * at(f.source, X, (tap - BLUR_REACH) * f.line)
        if f.is_moment > 0:
            total += f.taps[2 * tap + 1] * at(f.front, X, (tap - BLUR_REACH) * f.line)
    put(f.target, total)


@record
class LocatingArrays(NamedTuple):
    sum_front: Field
    sum_east: Field
    sum_north: Field
    sum_x: Field
    sum_y: Field
    ahead: Field  # roughly how many nodes ahead of its front each lies


@maths
def unit_vector(east: float, north: float) -> tuple[float, float, float]:
    """With the length that it had."""
    length = sqrt(east * east + north * north + 1.0e-30)
    return east / length, north / length, length


@pointwise
def locate_fronts(f: LocatingArrays, p: MapParams) -> None:
    east, north, _ = unit_vector(here(f.sum_east), here(f.sum_north))
    put(f.ahead, -(here(f.sum_x) * east + here(f.sum_y) * north) / (here(f.sum_front) + 1.0e-12))


@record
class DescribingArrays(NamedTuple):
    column: Column
    row: Row
    ahead: Field
    all_ahead: Whole
    sum_front: Whole
    sum_age: Whole
    sum_slope: Whole
    sum_east: Whole
    sum_north: Whole
    sum_crest: Whole
    sum_trough: Whole
    out_when: Triples
    out_way: Triples
    out_size: Triples


@maths
def ray_at(f: DescribingArrays, column: float, row: float, p: MapParams) -> Ray:
    """It is measured in nodes."""
    spot = spot_at(column, row, p.last_column, p.last_row)
    east, north, _ = unit_vector(value_at(f.sum_east, spot), value_at(f.sum_north, spot))
    return Ray(column, row, east, north, p.last_column, p.last_row)


@maths
def inset(column: float, row: float, p: MapParams) -> float:
    return min(min(column, p.last_column - column), min(row, p.last_row - row))


@maths
def put_front(when: Field, way: Field, size: Field, front: Front, node_inset: float, p: MapParams) -> None:
    """`front` has the bed's slope for its psi and its Iribarren number. Zeros elsewhere make small files."""
    onshore = clamp(p.wind_x * front.east + p.wind_y * front.north, -1.0, 2.0)
    psi = clamp(front.psi * p.psi, LEAST_PSI, MOST_PSI) * (1.0 - 0.28 * min(onshore, 1.0))
    nodes = abs(front.distance) / p.spacing
    weight = front.weight * ramp(front.age, YOUNGEST + 0.2, -0.5) * (1.0 - ramp(front.age, ENDS_AT - 1.4, ENDS_AT))
    weight *= (1.0 - ramp(nodes, 4.2, 5.2)) * ramp(node_inset, 0.0, 2.0) * (1.0 - ramp(onshore, 0.7, 1.7))
    kept = where((front.weight >= 0.0) & (front.age < OLDEST - 0.3) & (nodes < 6.5), 1.0, 0.0)
    put_triple(when, kept * front.distance, kept * front.age, kept * weight)
    put_triple(way, kept * front.east, kept * front.north, kept * psi)
    put_triple(size, kept * front.height, kept * front.trough, kept * min(front.iribarren * p.iribarren, 8.0))


@maths
def no_front(when: Field, way: Field, size: Field) -> None:
    zero = varying(0.0)
    put_triple(when, zero, zero, zero)
    put_triple(way, zero, zero, zero)
    put_triple(size, zero, zero, zero)


@pointwise
def describe_fronts(f: DescribingArrays, p: MapParams) -> None:
    column, row, ahead = f.column, varying(f.row), here(f.ahead)
    if not anywhere(abs(ahead) > 0.0):
        no_front(f.out_when, f.out_way, f.out_size)
        return
    ray = ray_at(f, column, row, p)
    # Between two fronts, the distance jumps from ahead of one to behind the other.
    rising = ray.east * (at(f.ahead, X, 1) - at(f.ahead, X, -1)) + ray.north * (at(f.ahead, Y, 1) - at(f.ahead, Y, -1))
    # One step of Newton's method finds the front itself, so that all of a band's width reads the same place.
    ray = ray_at(f, column - ahead * ray.east, row - ahead * ray.north, p)
    before, after = along(f.all_ahead, ray, 0.7), along(f.all_ahead, ray, -0.7)
    clarity = (before - after) * (1.0 / 1.4)
    further = clamp(-0.5 * (before + after) / max(clarity, 0.3), -2.0, 2.0)
    at_column, at_row = ray.column + further * ray.east, ray.row + further * ray.north
    spot = spot_at(at_column, at_row, p.last_column, p.last_row)
    total = value_at(f.sum_front, spot) + 1.0e-9
    east, north, agreeing = unit_vector(value_at(f.sum_east, spot), value_at(f.sum_north, spot))
    trough, slope = value_at(f.sum_trough, spot) / total, value_at(f.sum_slope, spot) / total
    age = value_at(f.sum_age, spot) / total
    # The solver's crest starts to sink at once, but a real one keeps its height until its lip has landed.
    height = (value_at(f.sum_crest, spot) / total - trough) * (1.0 + 0.2 * ramp(age, 0.0, 2.2))
    density = total * (2.5 * BLUR) * p.cell * p.cell / (p.spacing * max(1.2 * height, 1.5 * p.cell))
    weight = ramp(density, 0.12, 0.5) * ramp(agreeing / total, 0.72, 0.9) * ramp(clarity, 0.35, 0.6)
    weight *= ramp(rising, 0.2, 1.0) * ramp(inset(at_column, at_row, p), 1.0, 5.0)
    distance = p.spacing * ((column - at_column) * east + (row - at_row) * north)
    weight = where((density > 0.005) & (abs(ahead) > 0.0), weight, -1.0)
    front = Front(distance, age, weight, east, north, slope, height, trough, slope)
    put_front(f.out_when, f.out_way, f.out_size, front, inset(column, row, p), p)
