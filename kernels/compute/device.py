"""What the CPU and CUDA backends have in common: buffers, tiles and launches."""

import itertools
import math
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .language import BLOCK, Kernel

Floats = NDArray[np.float32]
# Floats along a row for each cell, for what moves with the cell.
WIDTHS = {"field": 1, "plane": 1, "singles": 1, "pairs": 2, "triples": 3, "quads": 2}
ARRAYS = (*WIDTHS, "whole", "table", "per_row", "row_table")


class DeviceError(RuntimeError):
    """A device cannot be used. The message names the cause and the remedy."""


class LibraryError(DeviceError):
    def __init__(self, name: str, error: BaseException) -> None:
        # On Windows, the loader's own message does not name what it lacks.
        also = " If that does not help, install Microsoft's Visual C++ Redistributable." * (sys.platform == "win32")
        while error.__context__:  # the wrappers' messages fill a page
            error = error.__context__
        super().__init__(f"{name} does not load ({error}). Install Swashline again.{also}")


class GpuFullError(DeviceError):
    """The GPU has no memory left."""


@dataclass(eq=False)
class Buffer:
    """Float32 memory on a device, freed with its last reference."""

    shape: tuple[int, ...]
    address: int
    memory: Any

    @property
    def nbytes(self) -> int:
        return 4 * math.prod(self.shape)


class Region(NamedTuple):
    """The cells that a launch computes: all of `shape`, or its blocks that `blocks` marks.

    Tiles may take in other blocks too, but never one that `allowed` leaves out.
    """

    shape: tuple[int, int]
    blocks: NDArray[np.bool_] | None = None
    block_rows: int = BLOCK
    allowed: NDArray[np.bool_] | None = None


def padded(columns: int) -> int:
    return -(-columns // BLOCK) * BLOCK


def _bands(region: Region, height: int) -> Iterator[tuple[int, int]]:
    """Spans of rows, within each of which the same columns are allowed."""
    rows, changes = region.shape[0], []
    if region.allowed is not None:
        changes = ((np.flatnonzero(np.diff(region.allowed, axis=0).any(axis=1)) + 1) * region.block_rows).tolist()
    for start, stop in itertools.pairwise([0, *changes, rows]):
        yield from ((top, min(top + height, stop)) for top in range(start, stop, height))


def _runs(region: Region, top: int, bottom: int) -> list[tuple[int, int]]:
    """The spans of columns that a band computes."""
    if region.blocks is None:
        return [(0, padded(region.shape[1]))]
    first = top // region.block_rows
    band = region.blocks[first : (bottom - 1) // region.block_rows + 1].any(axis=0)
    if region.allowed is not None:
        band &= region.allowed[first]
    return [(BLOCK * run.start(), BLOCK * run.end()) for run in re.finditer(b"\1+", band.tobytes())]


def cut_tiles(region: Region, width: int, height: int, step: int) -> NDArray[np.int32]:
    """Cover a region with boxes (x0, x1, y0, y1), whose widths are multiples of `step`."""
    spans = [(*run, *band) for band in _bands(region, height) for run in _runs(region, *band)]
    runs = np.array(spans, np.int64).reshape(-1, 4)
    counts = -(-(runs[:, 1] - runs[:, 0]) // width)
    start, end, top, bottom = runs.repeat(counts, axis=0).T
    number, count = np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts), counts.repeat(counts)
    cuts = (start + step * ((number + side) * ((end - start) // step) // count) for side in (0, 1))
    return np.stack([*cuts, top, bottom], axis=1).astype(np.int32)


class Device(ABC):
    """Runs kernels on arrays that it holds."""

    kind: str
    name: str
    note = ""  # why Auto chose it, if the user should know

    @abstractmethod
    def load(self, kernel: Kernel) -> None:
        """Make a kernel ready to run, compiling it if need be."""

    @abstractmethod
    def wait(self) -> None:
        """Block until all work is done."""

    @abstractmethod
    def free_memory(self) -> int:
        """Bytes that can still be allocated."""

    @abstractmethod
    def zeros(self, *shape: int) -> Buffer: ...

    @abstractmethod
    def mapped(self, *shape: int) -> Buffer:
        """Zeros in main memory that kernels write to directly, so that peeking copies nothing."""

    @abstractmethod
    def write(self, buffer: Buffer, values: ArrayLike, start: int = 0) -> None:
        """Copy values in, from the flat index `start` on."""

    @abstractmethod
    def read(self, buffer: Buffer) -> Floats:
        """A copy of the buffer."""

    @abstractmethod
    def peek(self, buffer: Buffer) -> Floats:
        """The buffer's contents by the fastest route, valid until it is next computed or peeked."""

    @abstractmethod
    def fetch(self, buffers: Iterable[Buffer], meanwhile: Callable[[], object]) -> list[Floats]:
        """Peek at several buffers. `meanwhile` may run kernels that leave them alone."""

    @abstractmethod
    def bind(self, kernel: Kernel, region: Region, words: Sequence[int]) -> Any:
        """A kernel with its tiles and the arguments from `argument_words`. The caller keeps the arrays alive."""

    @abstractmethod
    def record(self, launches: Sequence[Any]) -> Any:
        """A program that `run` can replay."""

    @abstractmethod
    def run(self, program: Any) -> None: ...

    def upload(self, values: ArrayLike) -> Buffer:
        buffer = self.zeros(*np.shape(values))
        self.write(buffer, values)
        return buffer
