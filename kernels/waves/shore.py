"""Long waves on their way in, with no simulation: they shoal, peak, lean, break and wash up.

Each wave is the offshore one, delayed by its travel time. Their sum has an envelope and a phase at
every point, and the shape of surf is a function of those two and the depth.
"""

from typing import NamedTuple

from ..compute.language import constant, floor, maths, record, sqrt, where
from ..compute.scalars import ramp
from .gerstner import TURN, SamplePoint, SeaParams, WaveSums, resolved
from .water import Water

BREAKER_AMPLITUDE = constant(0.39)  # over the depth: a wave breaks at 0.78 of it
SWASH_SHARE = constant(0.22)  # of the amplitude that the wave would have had unbroken
# Amplitudes over the depth: the crest peaks between the first two, and leans from the third until it breaks.
PEAKING_FROM, PEAKED_AT, LEANING_FROM = constant(0.08), constant(0.35), constant(0.25)
PEAK_HARMONIC, LEAN_HARMONIC = constant(0.25), constant(0.22)  # the second harmonic's two parts, over the amplitude
SET_UP, FULL_SET_UP_AT = constant(0.5), constant(1.2)  # over the amplitude; amplitude over depth
USUAL_OVER_SWASH = constant(2.95)  # the usual offshore amplitude, over the swash's height
FRONT_PHASE = constant(0.22)  # the turns by which a front leads its crest
LACE, FRONT_FOAM, FOAM_DECAY = constant(0.13), constant(0.95), constant(9.0)  # the last is per period


@record
class Approach(NamedTuple):
    """What the seabed between here and the open sea does to a wave."""

    depth: float
    gain: float  # shoaling, refraction and shelter
    limit: float  # the largest offshore amplitude that gets here unbroken


@maths
def approach(ground: float, tide: float, gain: float, limit: float) -> Approach:
    """`limit` was found at sea level; a higher tide lets larger waves through."""
    return Approach(tide - ground, gain, max(limit + 0.25 * tide, 0.0))


@maths
def surviving(offshore: float, way: Approach) -> tuple[float, float]:
    """The amplitude that is left here of an offshore one, and how hard it is breaking."""
    arriving = min(offshore, way.limit) * way.gain
    room = BREAKER_AMPLITUDE * max(way.depth, 1.0e-9)
    return max(min(arriving, room), SWASH_SHARE * offshore * way.gain), ramp(arriving / room, 0.85, 1.03)


@maths
def since_front(cosine: float, sine: float) -> float:
    """The share of a period since the wave's front passed."""
    corner = cosine / max(abs(cosine) + abs(sine), 1.0e-9)
    age = FRONT_PHASE - 0.25 * where(sine >= 0.0, 1.0 - corner, 3.0 + corner)
    return age - floor(age)


@maths
def shore_water(waves: WaveSums, point: SamplePoint, way: Approach, p: SeaParams) -> Water:
    envelope = max(sqrt(waves.height * waves.height + waves.lead * waves.lead), 1.0e-12)
    cosine, sine = waves.height / envelope, waves.lead / envelope
    amplitude, breaking = surviving(envelope, way)
    amplitude *= 1.0 - ramp(-way.depth, 0.7 * p.reach, p.reach)
    scale = amplitude / envelope

    # The shore-bound share of the wave grows as the water shallows.
    steepness = amplitude / max(way.depth, 1.0e-9)
    shore = ramp(steepness, PEAKING_FROM, PEAKED_AT)
    kx = p.peak_kx + p.peak_frequency * point.delay_x
    ky = p.peak_ky + p.peak_frequency * point.delay_y
    sharp = amplitude * resolved(2.0 * kx, point.dx) * resolved(2.0 * ky, point.dy)
    peak, lean = PEAK_HARMONIC * sharp * shore, LEAN_HARMONIC * sharp * ramp(steepness, LEANING_FROM, BREAKER_AMPLITUDE)
    double_cosine, double_sine = cosine * cosine - sine * sine, 2.0 * cosine * sine
    harmonic_slope = 2.0 * TURN * (lean * double_cosine - peak * double_sine)
    set_up = SET_UP * amplitude * ramp(steepness, BREAKER_AMPLITUDE, FULL_SET_UP_AT)
    level = scale * waves.height + peak * double_cosine + lean * double_sine + set_up

    # Sideways motion is the deep sea's. It shrinks as the waves shorten, so they cannot fold.
    shortening = sqrt((p.peak_kx * p.peak_kx + p.peak_ky * p.peak_ky) / max(kx * kx + ky * ky, 1.0e-20))
    # It goes by the usual amplitude: a factor that followed the envelope would itself fold the surface.
    usual = USUAL_OVER_SWASH * p.swash * way.gain / max(way.depth, 1.0e-9)
    squeeze = min(way.gain, 1.0) * (1.0 - ramp(usual, PEAKING_FROM, PEAKED_AT))
    sway = squeeze * min(shortening, 1.0)

    age = since_front(cosine, sine)
    # Thick at the front, and collapsing into lace as simulated foam does.
    white = ramp(age, 0.0, 0.04) * (1.0 - age) * min(1.35 / (1.0 + FOAM_DECAY * age), 1.0)
    surf = breaking * ramp(amplitude, 0.0, 0.3 * p.swash)
    foam = surf * (LACE + FRONT_FOAM * white) * (1.0 - ramp(-way.depth - level, 0.0, 0.2 * p.swash))
    covered = ramp(way.depth + level, -0.4 * p.swash, 0.0)
    wet = max(covered, 0.7 * ramp(way.depth + 1.6 * p.swash * way.gain, 0.0, 0.5 * p.swash))
    pace = scale * min(1.0, 2.5 * shortening)  # a swash is no faster than the bore that fed it
    orbit = -shore * pace * waves.lead * p.gravity / (TURN * p.peak_frequency * p.peak_frequency)
    return Water(
        p.tide + level,
        scale * waves.slope_x + harmonic_slope * kx,
        scale * waves.slope_y + harmonic_slope * ky,
        sway * waves.shift_x,
        sway * waves.shift_y,
        squeeze * waves.xx,
        squeeze * waves.xy,
        squeeze * waves.yy,
        pace * waves.u,
        pace * waves.v,
        scale * waves.w,
        foam,
        0.5 * surf,
        wet,
        orbit * kx,
        orbit * ky,
        0.0 * foam,
    )
