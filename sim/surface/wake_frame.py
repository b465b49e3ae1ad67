"""A wake's patches at one frame, and adding them to vertices."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.surface.wakes import stir_vertices
from ..core.arrays import Array, resample
from ..core.compiled import compiled
from ..scene.wake import WakeGrid


class WakeFrame(NamedTuple):
    values: Floats  # [row, column, the channels of `kernels.host.wake_waves`]. They are zero at its rim
    first: tuple[float, float]  # the y and x of its first cell
    grid: WakeGrid

    @property
    def axes(self) -> tuple[Array, Array]:
        y, x = (first + self.grid.cell * np.arange(self.grid.size) for first in self.first)
        return y, x

    def copy(self) -> "WakeFrame":
        return self._replace(values=self.values.copy())

    def towards(self, other: "WakeFrame", share: float) -> "WakeFrame":
        """At the place of the nearer one."""
        if share > 0.5:
            return other.towards(self, 1 - share)
        theirs = np.dstack([resample(plane, other.axes, self.axes) for plane in np.moveaxis(other.values, -1, 0)])
        return self._replace(values=self.values + (theirs - self.values) * np.float32(share))


class Vertices(NamedTuple):
    """Lists, which are changed in place."""

    position: Floats
    normal: Floats
    velocity: Floats
    depth: Floats
    foam: Floats
    shelter: Floats
    spacing: Floats

    def stir(self, wakes: Iterable[WakeFrame]) -> None:
        for wake in wakes:
            place = np.array([*wake.first[::-1], wake.grid.cell])
            compiled(stir_vertices)(np.ascontiguousarray(wake.values, np.float32), place, *self)
