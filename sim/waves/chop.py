"""The phases of a list's short waves on a grid, as one factor for each column and one for each row."""

from typing import Any

import numpy as np

from ...kernels.compute.device import Device, padded
from ...kernels.compute.fields import DeviceTable
from ...kernels.compute.language import BLOCK
from ...kernels.waves.gerstner import PHASE
from ..core.arrays import Array, spacing_of
from .ocean import Ocean, shown_share


def _factors(turns_a_metre: Array, axis: Array, spacing: Array) -> Any:
    """[place, wave], faded where the grid is too coarse."""
    factors = np.exp(2j * np.pi * np.outer(axis, turns_a_metre)) * shown_share(turns_a_metre, spacing[:, None])
    return factors.astype(np.complex64)


class Chop:
    """The tables that `kernels.waves.chop` reads. With a `spacing`, they hold only what cells that large could."""

    def __init__(self, ocean: Ocean, device: Device, y: Array, x: Array, spacing: float = 0.0) -> None:
        self.short = slice(ocean.long_waves, ocean.long_waves + ocean.listed_short_waves)
        self._kx, self._ky = (part[self.short] for part in ocean.turns_a_metre)
        self._first_row = ocean.driving_waves
        self._dy, self._dx = (np.maximum(spacing_of(axis, ocean.cell), spacing) for axis in (y, x))
        self.line = padded(len(x)) | BLOCK  # an odd number of cache lines, so that the waves do not share a set
        lines = max(2 * len(self._kx), 1)
        self.columns, self.rows = (DeviceTable(device, np.zeros(n)) for n in ((lines, self.line), (len(y), lines)))
        self.inputs = dict(chop_columns=self.columns.view.as_profile(), chop_line=self.line, chop_rows=self.rows)
        self.move_to(y, x)

    def move_to(self, y: Array, x: Array) -> None:
        columns = np.zeros(self.columns.shape, np.float32)
        columns[: 2 * len(self._kx), : len(x)] = _factors(self._kx, x, self._dx).view(np.float32).T
        self.columns.set(columns)
        self._at_rest = _factors(self._ky, y, self._dy)

    def turn_to(self, table: Array) -> None:
        """Take the phases of a table of waves."""
        if self._at_rest.size:
            phases = np.exp(2j * np.pi * table[self._first_row :, PHASE]).astype(np.complex64)
            self.rows.set((self._at_rest * phases).view(np.float32))
