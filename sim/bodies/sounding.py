"""Finds the water and the ground at the points of a body."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array, between
from ..surface.frame import Frame
from ..surface.query import add_wakes, probed
from ..surface.surface import Surface
from ..surface.wake_frame import WakeFrame

ROUNDS = 2  # a hull averages out what more would mend


def sounded(surface: Surface, frame: Frame, points: Array, wakes: Sequence[tuple[Any, WakeFrame]] = ()) -> NDArray[Any]:
    """A `PROBED` record for each point. Each of `wakes` comes with the points that feel it."""
    seabed, layout = surface.ocean.seabed, surface.layout
    water = probed(frame, layout, points, surface.unheld(layout.cell)._replace(rounds=ROUNDS), surface.fetch_details())
    for chosen, patch in wakes:
        if len(found := water[chosen]):
            add_wakes(found, points[chosen], seabed, [patch], 0.0)
            water[chosen] = found
    steps = 0.5 * layout.cell * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
    x, y = (points[:, None, :2] + steps).reshape(-1, 2).T
    column, row = (np.interp(at, axis, np.arange(len(axis))) for at, axis in ((x, layout.x), (y, layout.y)))
    ground = between(seabed.heights, column, row).reshape(-1, len(steps))
    water["ground"] += ground[:, 0]
    water["ground_slope"] = (ground[:, 1::2] - ground[:, 2::2]) / layout.cell
    return water
