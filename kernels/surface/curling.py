"""Curls the vertices of the mesh that follows the camera."""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Field,
    Pairs,
    Row,
    Singles,
    Table,
    Triples,
    Whole,
    anywhere,
    gather,
    here,
    maths,
    pointwise,
    put,
    put_pair,
    put_triple,
    record,
    varying,
    where,
)
from ..compute.sampling import Spot, spot_at
from ..curl.bending import APART, Front, Plain, Style, curled
from .view import ViewParams, triple_at


@record
class CurlingArrays(NamedTuple):
    column: Column
    row: Row
    numbers: Table  # a `Style`; then the nodes' first x and y, their spacing, and their last column and row
    when: Whole
    way: Whole
    size: Whole
    profiles: Whole
    tile: Whole
    wanted: Singles
    all_positions: Whole  # a vertex reads only its own
    all_normals: Whole
    all_velocities: Whole
    all_rests: Whole
    all_slopes: Whole
    position: Triples
    normal: Triples
    velocity: Triples
    rest: Triples
    added_slope: Pairs
    foam: Singles
    depth: Singles
    curl: Triples


@maths
def own(values: Field, width: float, part: float, f: CurlingArrays) -> float:
    return gather(values, width * f.column + part, varying(f.row))


@maths
def own_three(values: Field, f: CurlingArrays) -> tuple[float, float, float]:
    return own(values, 3.0, 0.0, f), own(values, 3.0, 1.0, f), own(values, 3.0, 2.0, f)


@maths
def front_at(f: CurlingArrays, spot: Spot) -> Front:
    when, way, size = triple_at(f.when, spot), triple_at(f.way, spot), triple_at(f.size, spot)
    return Front(when[0], when[1], when[2], way[0], way[1], way[2], size[0], size[1], size[2])


@pointwise
def curl_vertices(f: CurlingArrays, p: ViewParams) -> None:
    t, (x, y, bed) = f.numbers, own_three(f.all_rests, f)
    column, row, zero = (x - t[4]) / t[6], (y - t[5]) / t[6], varying(0.0)
    spot = spot_at(column, row, t[7], t[8])
    bends = triple_at(f.when, spot)[2] * t[0] > 0.0
    put_triple(f.curl, zero, zero, zero)
    if not anywhere(bends):
        return
    to_east, to_north = (
        front_at(f, spot_at(column + APART, row, t[7], t[8])),
        front_at(f, spot_at(column, row + APART, t[7], t[8])),
    )
    at, n, v = own_three(f.all_positions, f), own_three(f.all_normals, f), own_three(f.all_velocities, f)
    plain = Plain(
        x, y, bed, at[0] - x, at[1] - y, at[2], n[0], n[1], n[2], v[0], v[1], v[2], here(f.foam), here(f.wanted)
    )
    c = curled(
        f.profiles, f.tile, front_at(f, spot), to_east, to_north, APART * t[6], Style(t[0], t[1], t[2], t[3]), plain
    )
    put_triple(f.position, c.x, c.y, c.level)
    put_triple(f.normal, c.normal_x, c.normal_y, c.normal_z)
    put_triple(f.velocity, c.u, c.v, c.w)
    put_triple(f.rest, c.rest_x, c.rest_y, c.bed)
    put_pair(
        f.added_slope,
        own(f.all_slopes, 2.0, 0.0, f) * (1.0 - c.share),
        own(f.all_slopes, 2.0, 1.0, f) * (1.0 - c.share),
    )
    put(f.foam, c.foam)
    put(f.depth, max(c.level - c.bed, 0.0))
    put_triple(f.curl, where(bends, c.start_x, 0.0), where(bends, c.start_y, 0.0), c.share)
