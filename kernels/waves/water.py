"""The state of the drawn surface at one vertex, whichever model it comes from."""

from typing import NamedTuple

from ..compute.language import maths, record, varying
from ..compute.scalars import mix
from .gerstner import WaveSums


@record
class Water(NamedTuple):
    level: float
    slope_x: float
    slope_y: float
    shift_x: float
    shift_y: float
    xx: float  # the gradient of the shift
    xy: float
    yy: float
    u: float
    v: float
    w: float
    foam: float
    tracer: float
    wet: float
    drift_x: float  # how far the flow has carried the foam's pattern
    drift_y: float
    slip: float  # the rate at which that is let go


@maths
def still(level: float) -> Water:
    o = varying(0.0)
    return Water(varying(level), o, o, o, o, o, o, o, o, o, o, o, o, o, o, o, o)


@maths
def blend(a: Water, b: Water, share: float, least_foam: float) -> Water:
    return Water(
        mix(a.level, b.level, share),
        mix(a.slope_x, b.slope_x, share),
        mix(a.slope_y, b.slope_y, share),
        mix(a.shift_x, b.shift_x, share),
        mix(a.shift_y, b.shift_y, share),
        mix(a.xx, b.xx, share),
        mix(a.xy, b.xy, share),
        mix(a.yy, b.yy, share),
        mix(a.u, b.u, share),
        mix(a.v, b.v, share),
        mix(a.w, b.w, share),
        max(mix(a.foam, b.foam, share), least_foam),
        mix(a.tracer, b.tracer, share),
        mix(a.wet, b.wet, share),
        mix(a.drift_x, b.drift_x, share),
        mix(a.drift_y, b.drift_y, share),
        mix(a.slip, b.slip, share),
    )


@maths
def with_chop(water: Water, chop: WaveSums, strength: float, sway: float, foam: float) -> Water:
    return Water(
        water.level + strength * chop.height,
        water.slope_x + strength * chop.slope_x,
        water.slope_y + strength * chop.slope_y,
        water.shift_x + sway * chop.shift_x,
        water.shift_y + sway * chop.shift_y,
        water.xx + sway * chop.xx,
        water.xy + sway * chop.xy,
        water.yy + sway * chop.yy,
        water.u + strength * chop.u,
        water.v + strength * chop.v,
        water.w + strength * chop.w,
        max(water.foam, foam),
        water.tracer,
        water.wet,
        water.drift_x,
        water.drift_y,
        water.slip,
    )
