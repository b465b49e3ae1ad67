"""A wake's patches at one frame, and adding them to vertices."""

import itertools
import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.surface.wakes import stir_vertices
from ..core.arrays import Array, resample
from ..core.compiled import MOST_THREADS, compiled, side_by_side
from ..scene.wake import WakeGrid

WORTH_A_THREAD = 20_000  # vertices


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

    def stir(self, wakes: Sequence[WakeFrame]) -> None:
        stir, count = compiled(stir_vertices), len(self.position)
        patches = [
            (np.ascontiguousarray(wake.values, np.float32), np.array([*wake.first[::-1], wake.grid.cell]))
            for wake in wakes
        ]

        def stir_part(part: slice) -> None:
            for values, place in patches:
                stir(values, place, *(member[part] for member in self))

        threads = np.clip(math.ceil(count / WORTH_A_THREAD), 1, MOST_THREADS)
        ends = np.linspace(0, count, threads + 1, dtype=int)
        side_by_side([partial(stir_part, slice(*span)) for span in itertools.pairwise(ends)])
