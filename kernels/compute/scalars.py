"""Small functions of single values."""

from .language import maths


@maths
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@maths
def mix(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


@maths
def ramp(value: float, low: float, high: float) -> float:
    """Smoothstep: 0 up to `low`, 1 from `high`."""
    share = clamp((value - low) / (high - low), 0.0, 1.0)
    return share * share * (3.0 - 2.0 * share)
