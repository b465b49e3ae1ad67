"""Finds the steep fronts in the solver's water, and times each from when its face stands upright.

A front's age is counted in units of sqrt(H / g). Before 0 it follows from the steepness, and after that it just runs.
"""

from typing import NamedTuple

from ..compute.language import (
    Column,
    Field,
    Plane,
    Row,
    Whole,
    X,
    XFaces,
    Y,
    YFaces,
    anywhere,
    at,
    constant,
    here,
    maths,
    pointwise,
    put,
    record,
    sqrt,
    varying,
    where,
)
from ..compute.sampling import spot_at, value_at
from ..compute.scalars import clamp, mix, ramp
from ..flow.breaking import sharpness_in
from ..flow.operators import outflow

YOUNGEST, OLDEST = constant(-2.4), constant(7.0)


@record
class TrackingParams(NamedTuple):
    dt: float
    dx: float
    gravity: float
    film: float
    onset: float
    size: float  # the sea's height
    last_column: float
    last_row: float


@record
class Ray(NamedTuple):
    """A place on a grid, and the way that a wave travels there."""

    column: float
    row: float
    east: float  # cells a metre
    north: float
    last_column: float
    last_row: float


@maths
def along(values: Field, ray: Ray, metres: float) -> float:
    column, row = ray.column + ray.east * metres, ray.row + ray.north * metres
    return value_at(values, spot_at(column, row, ray.last_column, ray.last_row))


@maths
def approach_slope(bed: Field, ray: Ray, start: float, height: float) -> float:
    """The steepest climb that a wave has just made. It may break only once it is over a reef's edge."""
    top, slope, behind = along(bed, ray, start), varying(0.0), 4.0 * height
    for _ in range(3):
        slope = max(slope, (top - along(bed, ray, start - behind)) / behind)
        behind *= 2.0
    return slope


@record
class SteepnessArrays(NamedTuple):
    surface: Plane
    bed: Plane
    flux_x: XFaces
    flux_y: YFaces
    steepness: Plane


@pointwise
def measure_steepness(f: SteepnessArrays, p: TrackingParams) -> None:
    """1 where the solver starts to break a front."""
    depth = max(here(f.surface) - here(f.bed), 0.15 * p.size)
    breaks_at = p.onset * p.dx * sqrt(p.gravity * depth) * sharpness_in(depth, p.dx)
    put(f.steepness, -outflow(f.flux_x, f.flux_y) / breaks_at)


@record
class TrackingArrays(NamedTuple):
    column: Column
    row: Row
    surface: Plane
    bed: Plane
    breaking: Plane
    steepness: Plane
    all_surface: Whole
    all_bed: Whole
    all_steepness: Whole
    old_front: Whole
    old_age: Whole
    old_slope: Whole
    front: Plane  # about 1 along the steepest part of a face
    age: Plane  # these two are multiplied by that
    slope: Plane
    east: Plane
    north: Plane
    crest: Plane
    trough: Plane


@maths
def wet_rise(f: TrackingArrays, axis: int, side: int, p: TrackingParams) -> float:
    level = at(f.surface, axis, side)
    return where(level - at(f.bed, axis, side) > p.film, level - here(f.surface), min(level - here(f.surface), 0.0))


@maths
def next_age(age: float, steepness: float, pace: float) -> float:
    standing = min(YOUNGEST + (steepness - 0.45) * (2.3 / 0.55), -0.1)
    running = age + pace * (2.0 * ramp(age, -0.35, -0.15) - 1.0)
    return clamp(max(running, min(standing, age + 2.5 * pace)), YOUNGEST, OLDEST)


@pointwise
def track_fronts(f: TrackingArrays, p: TrackingParams) -> None:
    steepness, front, age, slope = here(f.steepness), varying(0.0), varying(0.0), varying(0.0)
    if anywhere(steepness > 0.12):
        east, north = wet_rise(f, X, -1, p) - wet_rise(f, X, 1, p), wet_rise(f, Y, -1, p) - wet_rise(f, Y, 1, p)
        unit = 1.0 / sqrt(east * east + north * north + 1.0e-12)
        east, north, depth = east * unit, north * unit, here(f.surface) - here(f.bed)
        ray = Ray(f.column, varying(f.row), east / p.dx, north / p.dx, p.last_column, p.last_row)
        step = max(0.4 * depth, 0.8 * p.dx)
        peak, crest, trough, reach = steepness, here(f.surface), here(f.surface), step
        for _ in range(3):
            peak = max(peak, max(along(f.all_steepness, ray, reach), along(f.all_steepness, ray, -reach)))
            crest = max(crest, along(f.all_surface, ray, -1.2 * reach))
            trough = min(trough, along(f.all_surface, ray, 2.0 * reach))
            reach += step
        height = max(crest - trough, 0.05 * p.size)
        # Its middle must move smoothly, so a thin front is weighed in plain proportion. Tall and steep ones count most.
        front = max(steepness - 0.12, 0.0) / max(peak - 0.12, 1.0e-6)
        front *= mix(front, 1.0, ramp(peak, 0.7, 1.3)) * ramp(peak, 0.22, 0.45) * (1.0 + ramp(peak, 0.6, 1.6))
        front *= ramp(height, 0.1 * p.size, 0.3 * p.size) * (0.4 + min(height / p.size, 1.0))
        front *= ramp(depth, p.film, 0.1 * p.size + 2.0 * p.film)

        back = -p.dt * sqrt(p.gravity * (depth + 0.5 * height))
        known, slope = along(f.old_front, ray, back) + 1.0e-3, approach_slope(f.all_bed, ray, 0.0, height)
        unknown = mix(YOUNGEST, OLDEST, ramp(here(f.breaking), 0.2, 0.6))  # a front that appears broken is an old one
        age = (along(f.old_age, ray, back) + 1.0e-3 * unknown) / known
        slope = mix(slope, (along(f.old_slope, ray, back) + 1.0e-3 * slope) / known, ramp(age, -0.5, 0.3))
        age = next_age(age, peak, p.dt * sqrt(p.gravity / height))
        put(f.east, east)
        put(f.north, north)
        put(f.crest, crest)
        put(f.trough, trough)
    put(f.front, front)
    put(f.age, front * age)
    put(f.slope, front * slope)
