"""The same maps for Instant mode, where each front's place and age follow from the sea's formulas."""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Row,
    Table,
    Triples,
    Whole,
    anywhere,
    constant,
    floor,
    maths,
    pointwise,
    record,
    sqrt,
    varying,
    where,
)
from ..compute.sampling import spot_at, value_at
from ..compute.scalars import clamp, ramp
from ..waves.gerstner import SamplePoint, SeaParams, WaveSums, cos_sin, sum_long_waves
from ..waves.shore import FRONT_PHASE, Approach, approach, shore_water, since_front
from .bending import TRAVEL, Front
from .maps import MapParams, inset, no_front, put_front, unit_vector
from .tracking import Ray, along, approach_slope

FACE_PHASE = constant(0.07)  # the turns by which the steepest part of a face leads its crest
PITCHES_AT = constant(0.9)  # of the largest amplitude that arrives unbroken


@record
class AnalyticArrays(NamedTuple):
    column: Column
    row: Row
    ground: Whole
    delay: Whole
    delay_x: Whole
    delay_y: Whole
    gain: Whole
    limit: Whole
    waves: Table
    long_waves: int
    numbers: Table  # a `MapParams`
    out_when: Triples
    out_way: Triples
    out_size: Triples


@record
class Face(NamedTuple):
    ray: Ray  # from where it is thought to be
    point: SamplePoint
    turns: float  # a metre
    amplitude: float  # offshore
    behind: float  # the metres by which it lies behind the ray's start


@maths
def face_from(f: AnalyticArrays, column: float, row: float, m: MapParams, p: SeaParams) -> Face:
    spot, cell = spot_at(column, row, m.last_column, m.last_row), varying(m.cell)
    x, y = m.first_x + m.spacing * column, m.first_y + m.spacing * row
    point = SamplePoint(x, y, cell, cell, value_at(f.delay, spot), value_at(f.delay_x, spot), value_at(f.delay_y, spot))
    kx, ky = p.peak_kx + p.peak_frequency * point.delay_x, p.peak_ky + p.peak_frequency * point.delay_y
    east, north, turns = unit_vector(kx, ky)
    waves = sum_long_waves(f.waves, f.long_waves, point)
    lag = since_front(waves.height, waves.lead) + (FACE_PHASE - FRONT_PHASE)
    ray = Ray(column, row, east / m.spacing, north / m.spacing, m.last_column, m.last_row)
    amplitude = sqrt(waves.height * waves.height + waves.lead * waves.lead)
    return Face(ray, point, turns, amplitude, (floor(lag + 0.5) - lag) / turns)


@maths
def level_ahead(face: Face, way: Approach, turns: float, p: SeaParams) -> float:
    """Of the crest."""
    (cosine, sine), o = cos_sin(varying(turns)), varying(0.0)
    waves = WaveSums(face.amplitude * cosine, face.amplitude * sine, o, o, o, o, o, o, o, o, o, o, o, o, o)
    return shore_water(waves, face.point, way, p).level


@maths
def age_of(f: AnalyticArrays, face: Face, step: float, p: SeaParams) -> tuple[float, float]:
    """How many steps ago it grew too tall, and how far that was from being marginal."""
    age, reach = varying(-3.0), 3.0 * step
    first = last = face.amplitude - PITCHES_AT * approach(0.0, p.tide, 1.0, along(f.limit, face.ray, reach)).limit
    for _ in range(10):
        reach -= step
        excess = face.amplitude - PITCHES_AT * approach(0.0, p.tide, 1.0, along(f.limit, face.ray, reach)).limit
        age += (max(excess, 0.0) + max(last, 0.0)) / (abs(excess) + abs(last) + 1.0e-9)
        last = excess
    return age, (first - last) / (face.amplitude + 1.0e-9)


@pointwise
def analytic_fronts(f: AnalyticArrays, p: SeaParams) -> None:
    t, column, row = f.numbers, f.column, varying(f.row)
    m = MapParams(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8], t[9], t[10], t[11], t[12], t[13], t[14])
    depth = p.tide - value_at(f.ground, spot_at(column, row, m.last_column, m.last_row))
    if not anywhere((depth < 6.0 * m.size) & (depth > -2.0 * m.size)):
        no_front(f.out_when, f.out_way, f.out_size)
        return
    face = face_from(f, column, row, m, p)
    own = 1.0 - ramp(abs(face.behind) * face.turns, 0.2, 0.35)  # in the trough, the next wave takes over
    for _ in range(2):
        ray, behind = face.ray, face.behind
        face = face_from(f, ray.column - behind * ray.east, ray.row - behind * ray.north, m, p)
    ray = face.ray
    east, north = ray.east * m.spacing, ray.north * m.spacing
    way = approach(along(f.ground, ray, 0.0), p.tide, along(f.gain, ray, 0.0), along(f.limit, ray, 0.0))
    crest = level_ahead(face, way, 0.03, p)
    whole = crest - level_ahead(face, way, 0.4, p)
    # The analytic wave is far rounder than one that is about to break, so its crest is drawn up.
    trough = level_ahead(face, way, min(FACE_PHASE + 2.5 * whole * face.turns, 0.4), p) - 0.15 * whole
    height = max(crest + 0.33 * whole - trough, 0.05 * m.size)
    age, decided = age_of(f, face, TRAVEL * height, p)
    slope = approach_slope(f.ground, ray, -TRAVEL * height * max(age, 0.0), height)
    distance = m.spacing * ((column - ray.column) * east + (row - ray.row) * north) + face.behind
    weight = (
        own * ramp(decided, 0.05, 0.2) * ramp(height, 0.1 * m.size, 0.3 * m.size) * ramp(way.depth, 0.0, 0.4 * height)
    )
    weight *= ramp(inset(ray.column, ray.row, m), 1.0, 5.0) * (1.0 - ramp(depth, 4.0 * m.size, 5.0 * m.size))
    weight = where((age > -3.0) & (depth < 6.0 * m.size) & (depth > -2.0 * m.size), weight, -1.0)
    front = Front(distance, clamp(age, -3.0, 7.0), weight, east, north, slope, height, trough, slope)
    put_front(f.out_when, f.out_way, f.out_size, front, inset(column, row, m), m)
