"""Moves the bed under the water, and stirs foam round hulls."""

from typing import NamedTuple

from ..compute.language import Plane, here, pointwise, put, record, where


@record
class MovingBedArrays(NamedTuple):
    surface: Plane
    new_surface: Plane
    bed: Plane
    next_bed: Plane
    wash: Plane
    foam: Plane


@record
class MovingBedParams(NamedTuple):
    lifting: float  # 1 to lift the water with the bed, which keeps its volume; 0 to replace it


@pointwise
def move_bed(f: MovingBedArrays, p: MovingBedParams) -> None:
    bed, next_bed = here(f.bed), here(f.next_bed)
    depth = here(f.surface) - bed
    surface = where(depth > 0.0, max(here(f.surface) + p.lifting * (next_bed - bed), next_bed), next_bed)
    put(f.surface, surface)
    put(f.new_surface, surface)
    put(f.bed, next_bed)
    put(f.foam, max(here(f.foam), where(depth > 0.0, here(f.wash), 0.0)))
