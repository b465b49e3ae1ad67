"""Ground that lies below the sea's level, but out of its reach."""

import math

import numpy as np

from ..core.arrays import spacing_of
from ..core.regions import Mask, connected, labelled
from .seabed import Seabed

OPEN_SHARE = 0.1  # water on less of a side of the horizon than this is a ditch, not a sea


def _open_sea(seabed: Seabed, low: Mask) -> Mask:
    layout, sea = seabed.layout, np.zeros_like(low)
    for side in layout.open_sides:
        wet, widths = side.edge(low), spacing_of(layout.axes[1 - side.axis], layout.cell)
        runs = labelled(wet[None])[0][wet]
        side.edge(sea)[wet] |= np.bincount(runs, widths[wet])[runs] > OPEN_SHARE * widths.sum()
    return sea


def coarse_level(level: float, cell: float) -> float:
    """Rounded up, so that a moving tide seldom needs a new search."""
    return math.ceil(level * 16 / cell) * cell / 16


def hollows(seabed: Seabed, level: float) -> Mask:
    """At each vertex. Where there is no open sea, as in a tank or a lake, none: the water is in the hollows."""
    low = seabed.heights < level
    sea = _open_sea(seabed, low)
    return low & ~connected(low, sea) if sea.any() else sea
