"""The phases of a list's short waves on a grid, as one factor for each column and one for each row."""

from typing import Any

import numpy as np

from ...kernels.compute.device import Device, padded
from ...kernels.compute.fields import DeviceTable
from ...kernels.compute.language import BLOCK
from ...kernels.waves.gerstner import PHASE
from ..core.arrays import Array, spacing_of
from .ocean import Ocean, shown_share


def _factors(turns_a_metre: Array, axis: Array, cell: float) -> Any:
    """[place, wave], faded where the grid is too coarse."""
    spacing = spacing_of(axis, cell)
    factors = np.exp(2j * np.pi * np.outer(axis, turns_a_metre)) * shown_share(turns_a_metre, spacing[:, None])
    return factors.astype(np.complex64)


class Chop:
    """The tables that `kernels.waves.chop` reads."""

    def __init__(self, ocean: Ocean, device: Device, y: Array, x: Array) -> None:
        self.short = slice(ocean.long_waves, ocean.long_waves + ocean.listed_short_waves)
        kx, ky = (part[self.short] for part in ocean.turns_a_metre)
        self.line = padded(len(x)) | BLOCK  # an odd number of cache lines, so that the waves do not share a set
        columns = np.zeros((max(2 * len(kx), 1), self.line), np.float32)
        columns[: 2 * len(kx), : len(x)] = _factors(kx, x, ocean.cell).view(np.float32).T
        self._at_rest = _factors(ky, y, ocean.cell)
        self.columns = DeviceTable(device, columns)
        self.rows = DeviceTable(device, np.zeros((len(y), max(2 * len(ky), 1))))

    def turn_to(self, table: Array) -> None:
        """Take the phases of a table of waves."""
        if self._at_rest.size:
            phases = np.exp(2j * np.pi * table[self.short, PHASE]).astype(np.complex64)
            self.rows.set((self._at_rest * phases).view(np.float32))
