"""Typed arrays on a device. Each kind knows its own layout in memory, and which kernel arguments it can be."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .binding import View
from .device import Buffer, Device, Floats, padded
from .grid import Grid
from .language import BLOCK, CENTRES

HALO_ROWS, HALO_COLUMNS = 8, BLOCK  # kernels may read this far past each side of a grid


class DeviceArray:
    """It holds no reference to its grid, whose launches hold it: a cycle would keep the device's memory."""

    device: Device
    buffer: Buffer
    shape: tuple[int, ...]

    @property
    def view(self) -> View:
        raise NotImplementedError

    def get(self) -> Floats:
        """A copy of the values, without any padding."""
        raise NotImplementedError

    def set(self, values: ArrayLike) -> None:
        raise NotImplementedError


class _Haloed(DeviceArray):
    def __init__(self, grid: Grid, outside: float | None) -> None:
        self.device, self.shape, self._outside = grid.device, grid.shape, outside
        rows, columns = grid.shape
        self._stored_shape = padded(rows) + 2 * HALO_ROWS, padded(columns) + 2 * HALO_COLUMNS
        self._inner = np.s_[HALO_ROWS : HALO_ROWS + rows, HALO_COLUMNS : HALO_COLUMNS + columns]

    def _padded(self, values: NDArray[Any], outside: float | None) -> Floats:
        """Whole rows, or just one, with the halo round them."""
        inner, shape = self._inner[-values.ndim :], self._stored_shape[-values.ndim :]
        if outside is None:
            pads = [(part.start, size - part.stop) for part, size in zip(inner, shape, strict=True)]
            return np.pad(values.astype(np.float32), pads, mode="edge")
        stored = np.full(shape, outside, np.float32)
        stored[inner] = values
        return stored

    def _view(self, buffer: Buffer, location: str = CENTRES) -> View:
        row = self._stored_shape[1]
        return View(self, buffer, "grid", HALO_ROWS * row + HALO_COLUMNS, row, (self.shape[0], self.shape[1]), location)

    def get(self) -> Floats:
        return self.device.read(self.buffer)[self._inner]

    def set_rows(self, rows: slice, values: Floats) -> None:
        """Replace some rows with those of `values`, which has the grid's shape."""
        assert self._outside is not None
        assert self.buffer.shape == self._stored_shape
        stored = np.full((rows.stop - rows.start, self._stored_shape[1]), self._outside, np.float32)
        stored[:, self._inner[1]] = values[rows]
        self.device.write(self.buffer, stored, (HALO_ROWS + rows.start) * self._stored_shape[1])


class GridField(_Haloed):
    """A value for each cell or face. The halo holds `outside`, or for None repeats the edge."""

    def __init__(
        self, grid: Grid, values: ArrayLike | None = None, outside: float | None = 0.0, location: str = CENTRES
    ) -> None:
        super().__init__(grid, outside)
        self.location, self.buffer = location, self.device.zeros(*self._stored_shape)
        if values is not None:
            self.set(values)

    @property
    def view(self) -> View:
        return self._view(self.buffer, self.location)

    def peek(self) -> Floats:
        """The values by the fastest route, valid until they are next computed."""
        return self.device.peek(self.buffer)[self._inner]

    def set(self, values: ArrayLike) -> None:
        self.device.write(self.buffer, self._padded(np.broadcast_to(values, self.shape), self._outside))


class SteppedField(GridField):
    """A double-buffered field, for a kernel that reads its neighbours: write `next`, then `swap`."""

    def __init__(self, grid: Grid, outside: float = 0.0, location: str = CENTRES) -> None:
        super().__init__(grid, None, outside, location)
        self._buffers = self.buffer, self.device.zeros(*self._stored_shape)

    @property
    def next(self) -> View:
        return self._view(self._buffers[self.buffer is self._buffers[0]], self.location)

    def set(self, values: ArrayLike) -> None:
        """Both buffers, since no kernel writes to dry land."""
        stored = self._padded(np.broadcast_to(values, self.shape), self._outside)
        for buffer in self._buffers:
            self.device.write(buffer, stored)


def swap(*fields: SteppedField) -> None:
    """Make what was written to each field's `next` its current value."""
    for field in fields:
        field.buffer = field.next.buffer


class MapField(_Haloed):
    """An input that is often the same in every row. It then takes the memory and bandwidth of one row."""

    def __init__(self, grid: Grid, values: ArrayLike, outside: float | None = 0.0) -> None:
        super().__init__(grid, outside)
        self._buffers: dict[int, Buffer] = {}
        self.set(values)

    @property
    def varies(self) -> bool:
        """Whether it was given a value for each cell."""
        return self.buffer.shape == self._stored_shape

    @property
    def view(self) -> View:
        whole = self._view(self.buffer)
        return whole if self.varies else whole._replace(offset=HALO_COLUMNS).as_profile()

    def get(self) -> Floats:
        return (
            super().get() if self.varies else np.tile(self.device.read(self.buffer)[self._inner[1]], (self.shape[0], 1))
        )

    def set(self, values: ArrayLike) -> None:
        """A number, one row, or every cell. A number fills the halo too."""
        given = np.asarray(values)
        stored = self._padded(given, self._outside) if given.ndim else self._padded(np.full(self.shape[1], given), None)
        if stored.ndim not in self._buffers:
            self._buffers[stored.ndim] = self.device.zeros(*stored.shape)
        self.buffer = self._buffers[stored.ndim]
        self.device.write(self.buffer, stored)


class DeviceTable(DeviceArray):
    """Rows of numbers that belong to no grid. A `mapped` one is in main memory, for kernels to raise flags in."""

    def __init__(self, device: Device, values: ArrayLike, mapped: bool = False) -> None:
        self.device, self.shape = device, np.shape(values)
        self.buffer = (device.mapped if mapped else device.zeros)(*self.shape)
        self.set(values)

    @property
    def view(self) -> View:
        row = math.prod(self.shape[1:])
        return View(self, self.buffer, "table", 0, row, (self.shape[0], row))

    def get(self) -> Floats:
        return self.device.read(self.buffer)

    def set(self, values: ArrayLike) -> None:
        """From the first row on, as far as `values` goes."""
        assert np.size(values) <= math.prod(self.shape)
        self.device.write(self.buffer, values)


class RowField(DeviceTable):
    """One number for each row of a grid."""

    def __init__(self, grid: Grid, values: ArrayLike) -> None:
        super().__init__(grid.device, np.broadcast_to(values, grid.shape[:1]))

    @property
    def view(self) -> View:
        return super().view._replace(kind="per_row")


class OutputField(DeviceArray):
    """One to three numbers a cell, with no halo. A `mapped` one is in main memory, so reading it copies nothing."""

    def __init__(self, device: Device, shape: tuple[int, int], width: int = 1, mapped: bool = False) -> None:
        self.device, self.width = device, width
        self.shape = (*shape, width) if width > 1 else shape
        self.buffer = (device.mapped if mapped else device.zeros)(shape[0], padded(shape[1]), *self.shape[2:])

    @property
    def view(self) -> View:
        kind, row = ("singles", "pairs", "triples")[self.width - 1], math.prod(self.buffer.shape[1:])
        return View(self, self.buffer, kind, 0, row, (self.shape[0], self.shape[1]))

    def trimmed(self, stored: Floats) -> Floats:
        """The buffer's contents without the padding at the end of each row."""
        return stored[:, : self.shape[1]]

    def get(self) -> Floats:
        return self.trimmed(self.device.read(self.buffer))

    def peek(self) -> Floats:
        return self.trimmed(self.device.peek(self.buffer))

    def set(self, values: ArrayLike) -> None:
        pads = [(0, whole - size) for whole, size in zip(self.buffer.shape, self.shape, strict=True)]
        self.device.write(self.buffer, np.pad(np.broadcast_to(values, self.shape), pads, mode="edge"))
