"""Ground that lies below the sea's level, but out of its reach."""

import math
from collections.abc import Callable

import numpy as np

from ..kernels.backends.device import Floats
from .arrays import spacing_of
from .grid import Grid
from .regions import Mask, connected, labelled
from .seabed import SIDES, Seabed, edge_of

OPEN_SHARE = 0.1  # water on less of a side of the horizon than this is a ditch, not a sea


def _open_sea(seabed: Seabed, low: Mask) -> Mask:
    layout, sea = seabed.layout, np.zeros_like(low)
    for side in set(SIDES) - set(layout.walls):
        wet, widths = edge_of(low, side), spacing_of(layout.y if side in SIDES[:2] else layout.x, layout.cell)
        runs = labelled(wet[None])[0][wet]
        edge_of(sea, side)[wet] |= np.bincount(runs, widths[wet])[runs] > OPEN_SHARE * widths.sum()
    return sea


def coarse_level(level: float, cell: float) -> float:
    """Rounded up, so that a moving tide seldom needs a new search."""
    return math.ceil(level * 16 / cell) * cell / 16


def hollows(seabed: Seabed, level: float) -> Mask:
    """At each vertex. Where there is no open sea, as in a tank or a lake, none: the water is in the hollows."""
    low = seabed.heights < level
    sea = _open_sea(seabed, low)
    return low & ~connected(low, sea) if sea.any() else sea


class Hollows:
    """The cells of the solver's grid that the open sides and the tide must leave alone."""

    def __init__(self, grid: Grid, seabed: Seabed, spread: Callable[[Floats], Floats]) -> None:
        self.grid, self.seabed, self._spread = grid, seabed, spread
        self.cells = self._enclosed = np.zeros(grid.shape, bool)
        self._level: float | None = None

    def follow(self, tide: float) -> None:
        level = coarse_level(tide, self.seabed.layout.cell)
        if level != self._level:
            self._level, found = level, hollows(self.seabed, level)
            self.cells = self._enclosed | (self._spread(found.astype(np.float32)) > 0 if found.any() else False)
            self.grid.set("hollow", self.cells if self.cells.any() else 0.0)

    def enclose(self, tide: float) -> Mask:
        """Add the cells that obstacles on the grid's bed shut off from the open sides, and return them."""
        low, sea = (self.grid.get("bed") < tide) & ~self.cells, np.zeros(self.grid.shape, bool)
        for side in set(SIDES) - set(self.seabed.layout.walls):
            edge_of(sea, side)[:] = True
        if (sea & low).any():
            self._enclosed, self._level = low & ~connected(low, sea), None
            self.follow(tide)
        return self._enclosed
