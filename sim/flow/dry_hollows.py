"""Keeps the open sides and the tide out of the cells that the sea cannot reach."""

from collections.abc import Callable

import numpy as np

from ...kernels.compute.device import Floats
from ..core.parts import Part, Tick
from ..core.regions import Mask, connected
from ..terrain.hollows import coarse_level, hollows
from ..terrain.seabed import Seabed
from .flow_fields import FlowFields


class DryHollows(Part):
    def __init__(self, flow: FlowFields, seabed: Seabed, spread: Callable[[Floats], Floats]) -> None:
        self.flow, self.seabed, self._spread = flow, seabed, spread
        self.cells = self._enclosed = np.zeros(flow.bed.shape, bool)
        self._level: float | None = None

    def follow(self, tide: float) -> None:
        level = coarse_level(tide, self.seabed.layout.cell)
        if level != self._level:
            self._level, found = level, hollows(self.seabed, level)
            self.cells = self._enclosed | (self._spread(found.astype(np.float32)) > 0 if found.any() else False)
            self.flow.hollow.set(self.cells if self.cells.any() else 0.0)

    def prepare(self, tick: Tick) -> None:
        self.follow(tick.controls.tide)

    def adopt(self, cells: Mask) -> None:
        """For a grid with no open side of its own."""
        self.cells = self._enclosed = cells
        self.flow.hollow.set(cells if cells.any() else 0.0)

    def enclose(self, tide: float) -> Mask:
        """Add the cells that obstacles on the grid's bed shut off from the open sides, and return them."""
        low, sea = (self.flow.bed.get() < tide) & ~self.cells, np.zeros(self.cells.shape, bool)
        for side in self.seabed.layout.open_sides:
            side.edge(sea)[:] = True
        if (sea & low).any():
            self._enclosed, self._level = low & ~connected(low, sea), None
            self.follow(tide)
        return self._enclosed
