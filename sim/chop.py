"""The short waves' phases on a grid, as one factor for each column and one for each row."""

from typing import Any

import numpy as np

from ..kernels.backends.device import Device, View, padded
from ..kernels.language import BLOCK
from ..kernels.waves import PHASE
from .arrays import Array, spacing_of
from .ocean import Ocean, shown_share


def _factors(turns_a_metre: Array, axis: Array, cell: float) -> Any:
    """[place, wave], faded where the grid is too coarse."""
    spacing = spacing_of(axis, cell)
    factors = np.exp(2j * np.pi * np.outer(axis, turns_a_metre)) * shown_share(turns_a_metre, spacing[:, None])
    return factors.astype(np.complex64)


class Chop:
    """Short waves are not refracted, so a product of two table entries replaces a sine for each cell."""

    def __init__(self, ocean: Ocean, device: Device, y: Array, x: Array) -> None:
        self.device, self._short = device, slice(ocean.long_waves, len(ocean.wavenumber))
        kx, ky = (part[self._short] for part in ocean.turns_a_metre)
        line = padded(len(x)) | BLOCK  # an odd number of cache lines, so that the waves do not share a set
        columns = np.zeros((max(2 * len(kx), 1), line), np.float32)
        columns[: 2 * len(kx), : len(x)] = _factors(kx, x, ocean.cell).view(np.float32).T
        self._at_rest = _factors(ky, y, ocean.cell)
        self._columns, self._rows = device.upload(columns), device.zeros(len(y), max(2 * len(ky), 1))
        self.arrays: dict[str, Any] = {
            "chop_columns": View(self._columns.address, 0),
            "chop_line": line,
            "chop_rows": self._rows,
            "long_waves": self._short.start,
            "all_waves": self._short.stop,
        }

    def turn_to(self, table: Array) -> None:
        """Take the phases of a table of waves."""
        if self._at_rest.size:
            phases = np.exp(2j * np.pi * table[self._short, PHASE]).astype(np.complex64)
            self.device.write(self._rows, (self._at_rest * phases).view(np.float32))
