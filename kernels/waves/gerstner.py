"""The analytic sea: sums of Gerstner waves. Phases are in turns, wavenumbers in turns a metre."""

from typing import Any, NamedTuple

from ..compute.language import anywhere, constant, floor, maths, record, varying
from ..compute.scalars import clamp, ramp

TURN = constant(6.283185307179586)

FULLY_SHOWN, UNSHOWN = constant(1 / 6), constant(1 / 3)  # of a wavelength, from one vertex to the next

# A wave's columns in the table. Its phase is KX x + KY y + PHASE + FREQUENCY delay.
KX, KY, FREQUENCY, PHASE, RADIANS_X, RADIANS_Y, AMPLITUDE, PACE, LIFT, SWAY_X, SWAY_Y, XX, XY, YY, TRAIL = range(15)
COLUMNS = 19  # TRAIL is five: one for `WaveSums.stretch`, and a pair each for its two earlier values


@maths
def cos_sin(turns: float) -> tuple[float, float]:
    """Minimax polynomials, good to 2e-5."""
    part = turns - floor(turns + 0.5)
    s = part * part
    cosine = 0.99999944 + s * (
        -19.73903432 + s * (64.93061147 + s * (-85.29594601 + s * (58.91242234 - s * 21.28277633)))
    )
    sine = part * (6.28308849 + s * (-41.33324754 + s * (81.40008977 + s * (-74.67588387 + s * 33.16809461))))
    return cosine, sine


@record
class SamplePoint(NamedTuple):
    """Where the sea is sampled, how finely, and how late the waves get there."""

    x: float
    y: float
    dx: float
    dy: float
    delay: float
    delay_x: float
    delay_y: float


@record
class WaveSums(NamedTuple):
    height: float
    lead: float  # the height a quarter of a period later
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
    stretch: float  # xx + yy of the waves that make whitecaps: now, a moment ago, and before that
    earlier: float
    earliest: float


@maths
def local_wave(table: Any, row: int, point: SamplePoint) -> tuple[float, float, float]:
    """A wave's phase and wavenumber at a point. A delay turns and shortens it as Snell's law does."""
    kx, ky, frequency = table[row + KX], table[row + KY], table[row + FREQUENCY]
    phase = kx * point.x + (ky * point.y + table[row + PHASE]) + frequency * point.delay
    return phase, kx + frequency * point.delay_x, ky + frequency * point.delay_y


@maths
def resolved(turns_a_metre: float, spacing: float) -> float:
    """How much of a wave one axis of the mesh shows."""
    return clamp((UNSHOWN - abs(turns_a_metre) * spacing) * (1.0 / (UNSHOWN - FULLY_SHOWN)), 0.0, 1.0)


@maths
def no_waves() -> WaveSums:
    o = varying(0.0)
    return WaveSums(o, o, o, o, o, o, o, o, o, o, o, o, o, o, o)


@maths
def with_wave(s: WaveSums, table: Any, row: int, phase: tuple[float, float], k: tuple[float, float]) -> WaveSums:
    """`phase` is the wave's cosine and sine, and `k` its wavenumber in radians a metre."""
    cosine, sine = phase
    ahead, speed = table[row + AMPLITUDE] * sine, table[row + PACE] * cosine
    return WaveSums(
        s.height + table[row + AMPLITUDE] * cosine,
        s.lead + ahead,
        s.slope_x - k[0] * ahead,
        s.slope_y - k[1] * ahead,
        s.shift_x + table[row + SWAY_X] * sine,
        s.shift_y + table[row + SWAY_Y] * sine,
        s.xx + table[row + XX] * cosine,
        s.xy + table[row + XY] * cosine,
        s.yy + table[row + YY] * cosine,
        s.u + k[0] * speed,
        s.v + k[1] * speed,
        s.w + table[row + LIFT] * sine,
        s.stretch + table[row + TRAIL] * cosine,
        s.earlier + table[row + TRAIL + 1] * cosine + table[row + TRAIL + 2] * sine,
        s.earliest + table[row + TRAIL + 3] * cosine + table[row + TRAIL + 4] * sine,
    )


@maths
def sum_long_waves(table: Any, count: int, point: SamplePoint) -> WaveSums:
    sums = no_waves()
    for wave in range(count):
        row = wave * COLUMNS
        phase, kx, ky = local_wave(table, row, point)
        share = resolved(kx, point.dx) * resolved(ky, point.dy)
        if anywhere(share > 0.0):
            cosine, sine = cos_sin(phase)
            sums = with_wave(sums, table, row, (share * cosine, share * sine), (TURN * kx, TURN * ky))
    return sums


@record
class SeaParams(NamedTuple):
    """The parameters of every kernel that draws the sea."""

    cell: float
    gravity: float
    tide: float
    reach: float  # no wave of the analytic sea wets ground higher than this above the tide
    swash: float  # the usual height of its swash
    peak_kx: float
    peak_ky: float
    peak_frequency: float
    whitecap_start: float  # the Jacobian of a list's short waves under which they spill
    whitecap_width: float
    lean: float  # the furthest that a simulated crest is pushed forward
    froth: float  # how high white water is raised
    froth_scale: float  # its lumps in a metre
    churn: float  # the clock of its boiling
    film: float  # thinner water is not drawn


@maths
def jacobian(xx: float, xy: float, yy: float) -> float:
    return (1.0 + xx) * (1.0 + yy) - xy * xy


@maths
def whitecap(area: float, strength: float, p: SeaParams) -> float:
    """Foam where a crest squeezes the surface: `area` is the Jacobian, `strength` a factor on the waves."""
    return ramp(p.whitecap_start - 1.0 - (area - 1.0) * strength, 0.0, p.whitecap_width)
