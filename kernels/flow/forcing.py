"""The slow forces and sources, applied once a tick: tide, rain, springs, soaking, wind, damping."""

from typing import NamedTuple

from ..compute.language import (
    Field,
    Plane,
    Whole,
    XFaces,
    YFaces,
    anywhere,
    constant,
    gather,
    here,
    pointwise,
    put,
    record,
    varying,
    where,
)
from ..compute.scalars import mix, ramp
from .step import WALL


class SourceRow(NamedTuple):
    """A source's row of the table. Row 0 is no source."""

    depth: float = 0.0  # to add
    aimed: float = 0.0  # 1 if it sets the velocity
    u: float = 0.0
    v: float = 0.0
    dye: float = 0.0


DEPTH, AIMED, U, V, DYE = map(constant, range(len(SourceRow._fields)))


@record
class ForcingArrays(NamedTuple):
    surface: Plane
    bed: Plane
    u: XFaces
    v: YFaces
    tracer: Plane
    hollow: Field
    height_map: Field
    source: Field  # the row of the source that covers each cell
    sources: Whole


@record
class ForcingParams(NamedTuple):
    tide: float
    lift: float  # how much the tide has just risen
    rain: float  # the depth to add
    soak: float  # the depth that the sand can take
    soak_top: float  # the beach ends this high above the tide
    film: float  # only water thinner than this soaks away
    wind_x: float  # stress over density, times dt
    wind_y: float
    wind_depth: float  # thinner water gets no more push than this would
    damping: float  # the share of the velocity to take
    calming: float  # and the share where the sea is painted flat
    current_x: float
    current_y: float


@pointwise
def apply_forcing(f: ForcingArrays, p: ForcingParams) -> None:
    bed, surface, u, v = here(f.bed), here(f.surface), here(f.u), here(f.v)
    depth = surface - bed
    gain = p.rain + where((bed < p.tide - p.lift) & (depth > 0.0) & (here(f.hollow) < 0.5), p.lift, 0.0)
    on_beach = (bed > p.tide) & (bed < p.tide + p.soak_top)
    gain -= where(on_beach, p.soak * (1.0 - ramp(depth, p.film, 2.0 * p.film)), 0.0)

    # Half of the push comes before the damping and half after, or their balance would depend on the tick.
    push = where(depth > 0.0, 0.5 / max(depth, p.wind_depth), 0.0)
    slowing = min(p.damping + p.calming * max(1.0 - here(f.height_map), 0.0), 1.0)
    u = mix(u + p.wind_x * push, where(depth > 0.0, p.current_x, 0.0), slowing) + p.wind_x * push
    v = mix(v + p.wind_y * push, where(depth > 0.0, p.current_y, 0.0), slowing) + p.wind_y * push

    source = here(f.source)
    if anywhere(source > 0.0):
        added = gather(f.sources, varying(DEPTH), source)
        aim = gather(f.sources, varying(AIMED), source)
        u = mix(u, gather(f.sources, varying(U), source), aim)
        v = mix(v, gather(f.sources, varying(V), source), aim)
        fresh = max(added, 0.0) / max(depth + max(added, 0.0), 1.0e-12)
        put(f.tracer, mix(here(f.tracer), gather(f.sources, varying(DYE), source), fresh))
        gain += added
    put(f.surface, max(surface + where(bed < 0.5 * WALL, gain, 0.0), bed))
    put(f.u, u)
    put(f.v, v)
