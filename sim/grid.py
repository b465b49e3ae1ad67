"""Named arrays of one shape on a device, and kernel launches that find them by name."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..kernels.backends.device import ARRAYS, Buffer, Device, Floats, Region, View, padded
from ..kernels.language import BLOCK, Kernel

MARGIN_ROWS = 8  # kernels read this far past the edge, and a block past each end of a row


class Grid:
    def __init__(self, device: Device, shape: tuple[int, int]) -> None:
        self.device, self.shape = device, shape
        self.planes: dict[str, Buffer] = {}
        self.region = Region(shape)
        self._stored_shape = padded(shape[0]) + 2 * MARGIN_ROWS, padded(shape[1]) + 2 * BLOCK
        self._inner = np.s_[MARGIN_ROWS : MARGIN_ROWS + shape[0], BLOCK : BLOCK + shape[1]]
        self._parameters: dict[type, Buffer] = {}
        self._bound: dict[Hashable, Any] = {}

    def add(self, *names: str) -> None:
        for name in names:
            self.planes[name] = self.device.zeros(*self._stored_shape)

    def set(self, name: str, values: ArrayLike, outside: float | None = 0.0) -> None:
        """Fill an array. Its margin holds `outside`, or for None repeats the edge."""
        values = np.asarray(values)
        shape: tuple[int, ...]
        inner: tuple[slice, ...]
        if values.ndim < 2:  # the same in every row, so one row is stored
            shape, inner = self._stored_shape[1:], self._inner[1:]
        else:
            shape, inner = self._stored_shape, self._inner
        if outside is None or values.ndim == 0:
            values = np.broadcast_to(values.astype(np.float32), self.shape[-len(shape) :])
            pads = [(part.start, size - part.stop) for part, size in zip(inner, shape, strict=True)]
            stored = np.pad(values, pads, mode="edge")
        else:
            stored = np.full(shape, outside, np.float32)
            stored[inner] = values
        if name not in self.planes or self.planes[name].shape != shape:
            self.planes[name] = self.device.zeros(*shape)
            self._bound.clear()
        self.device.write(self.planes[name], stored)

    def update(self, name: str, values: Floats, rows: slice, outside: float = 0.0) -> None:
        """Replace some rows of a full array."""
        stride = self._stored_shape[1]
        stored = np.full((rows.stop - rows.start, stride), outside, np.float32)
        stored[:, self._inner[1]] = values[rows]
        self.device.write(self.planes[name], stored, (MARGIN_ROWS + rows.start) * stride)

    def peek(self, name: str) -> Floats:
        return self.device.peek(self.planes[name])[self._inner]

    def set_rows(self, name: str, values: ArrayLike) -> None:
        """Fill an array that kernels read as one number a row."""
        if name not in self.planes:
            self.planes[name] = self.device.zeros(self.shape[0], 1)
        self.device.write(self.planes[name], values)

    def get(self, name: str) -> Floats:
        return self.device.read(self.planes[name])[self._inner]

    def view(self, name: str, row: int = 0, column: int = 0) -> View:
        """An array as a launch sees it whose cell (0, 0) is this row and column."""
        plane = self.planes[name]
        if plane.shape == self._stored_shape[1:]:
            return View(plane.address + 4 * (BLOCK + column), 0)
        if plane.shape != self._stored_shape:
            return plane.view
        stride = self._stored_shape[1]
        return View(plane.address + 4 * ((MARGIN_ROWS + row) * stride + BLOCK + column), stride)

    def views(self, kernel: Kernel, row: int = 0, column: int = 0) -> dict[str, Any]:
        """This grid's share of a kernel's arrays."""
        wanted = (name for name, kind in kernel.kinds.items() if kind in ARRAYS and name in self.planes)
        return {name: self.view(name, row, column) for name in wanted}

    def swap(self, *names: str) -> None:
        """Make each array's `new_` twin the current one."""
        for name in names:
            twin = f"new_{name}"
            self.planes[name], self.planes[twin] = self.planes[twin], self.planes[name]

    def restrict(self, region: Region) -> None:
        self.region = region
        self._bound.clear()

    def parameters(self, kind: Any) -> Buffer:
        if kind not in self._parameters:
            self._parameters[kind] = self.device.zeros(len(kind._fields))
        return self._parameters[kind]

    def send(self, values: tuple[float, ...]) -> None:
        """Set the parameters of every kernel that takes this record."""
        self.device.write(self.parameters(type(values)), np.array(values, np.float32))

    def launch(self, kernel: Kernel, region: Region | None = None, /, **arrays: Any) -> Any:
        arrays = self.views(kernel) | arrays
        key = kernel, id(region), tuple(arrays.values())
        if key not in self._bound:
            parameters = self.parameters(kernel.records[1])
            self._bound[key] = self.device.bind(kernel, region or self.region, parameters, **arrays), region
        return self._bound[key][0]

    def run(self, key: Hashable, launches: Callable[[], Iterable[Any]]) -> None:
        """Run the launches, recording them the first time that `key` meets this order of twins.

        Swaps made while listing the launches are repeated on each replay.
        """
        key = key, tuple(self.planes.values())
        if key not in self._bound:
            self._bound[key] = self.device.record(list(launches())), dict(self.planes)
        program, after = self._bound[key]
        self.planes.update(after)
        self.device.run(program)
