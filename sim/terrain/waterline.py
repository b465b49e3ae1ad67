"""Recognises terrain that has no seabed: its sea is flat at zero, or it stops at the waterline."""

import numpy as np

from ..core.arrays import Array
from ..core.regions import Mask, border, connected, grown

FLAT = 0.002  # metres from zero, at full scale


def flat_sea(heights: Array, within: float) -> Mask:
    """Most elevation models give the sea as zero. Nothing is marked unless there is land beside it, and no seabed."""
    missing = ~np.isfinite(heights)
    sea = connected(abs(heights) <= within, border(heights.shape) | grown(missing))
    under = (heights < -within) & ~missing
    return sea & bool(sea.mean() > 0.02 and under.sum() < 0.25 * sea.sum() and (heights > within).any())


def stops_at_zero(points: Array, top: Array, y: Array, x: Array, wave_height: float) -> bool:
    """Whether a good part of the terrain's edge lies at sea level. `top` is its height on an even grid."""
    inside, low = np.isfinite(top), points[abs(points[:, 2]) < 0.3 * wave_height]
    rim, touched = inside & (grown(~inside) | border(top.shape)), np.zeros(top.shape, bool)
    row, column = (np.interp(low[:, n], axis, np.arange(len(axis))).round().astype(int) for n, axis in ((1, y), (0, x)))
    touched[row, column] = True
    return bool((grown(touched) | (abs(top) < 0.3 * wave_height))[rim].mean() > 0.1)
