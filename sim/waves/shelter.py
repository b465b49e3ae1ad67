"""How much of the wind sea the land keeps off each vertex."""

from typing import Any

import numpy as np

from ..core.arrays import blurred, resample, spaced_nodes
from ..core.controls import Controls
from ..terrain.seabed import Seabed
from .sea import WaveSystem

NODES = 96  # across the domain
FETCH = 30  # wavelengths of open water, over which the waves grow back
BEARINGS = (-0.5, -0.25, 0.0, 0.25, 0.5)  # from the wind's, in radians
STEPS = 24
MOST = 0.9  # some waves bend round any land


def lee(seabed: Seabed, wind: WaveSystem | None, controls: Controls) -> Any:
    """A single 0 if there is no land, or no wind."""
    layout, land = seabed.layout, seabed.heights > controls.tide
    if not (wind and wind.height and land.any()):
        return 0.0
    spacing = layout.cell * -(-max(layout.shape) // NODES)
    rows, columns = spaced_nodes(layout.y, spacing), spaced_nodes(layout.x, spacing)
    y, x, land = layout.y[rows], layout.x[columns], land[np.ix_(rows, columns)].astype(np.float32)
    fetch, total = FETCH * controls.gravity * wind.period**2 / (2 * np.pi), np.zeros(land.shape)
    for angle in wind.direction + np.array(BEARINGS):
        nearest = np.zeros(land.shape, np.float32)
        # A wave's height grows as the root of its fetch.
        for root in np.arange(1, STEPS) / STEPS:
            upwind = y - fetch * root**2 * np.sin(angle), x - fetch * root**2 * np.cos(angle)
            np.maximum(nearest, resample(land, (y, x), upwind) * (1 - root), out=nearest)
        total += nearest
    water = 1.001 - land  # or the land would shelter its own windward shore
    return resample(MOST * blurred(total * water / len(BEARINGS), 1) / blurred(water, 1), (y, x), layout.axes)
