"""Runs kernels on the CPU: vectorised rows, with tiles shared out among Numba's threads."""

import itertools
import math
import os
import platform
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numba
import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

from .. import codegen
from ..device import Buffer, Device, Floats, Region, cut_tiles, padded
from ..language import BLOCK, Kernel
from . import compiler

# GNU OpenMP spins for milliseconds between launches, which starves Blender or a second bake.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")

TALLEST_TILE = 128
CELLS_A_THREAD = 4096  # fewer are not worth waking a thread for
_running = threading.Lock()  # Numba's workqueue layer aborts the process on concurrent calls
_stagger = itertools.count()


class Bound(NamedTuple):
    arguments: tuple[int, ...]
    owned: tuple[NDArray[np.int64], ...]


def _aligned_zeros(count: int) -> Floats:
    """Each array starts on its own cache line of a page, or they would all fight for one set."""
    memory = np.zeros(count + 1024, np.float32)
    start = (next(_stagger) * 5 * 64 - memory.ctypes.data) % 4096 // 4
    return memory[start : start + count]


def _tile_size(kernel: Kernel, shape: tuple[int, int], threads: int) -> tuple[int, int]:
    """Several tiles a thread even out the load. Stages repeat least in tiles six times as wide as tall."""
    (rows, columns), staged = shape, bool(kernel.stages[1:])
    tiles, across = (5 if staged else 8) * threads, math.ceil(columns / compiler.TILE_WIDTH)
    if staged:
        across = max(across, round(math.sqrt(tiles * columns / (6.4 * rows))))
    bands = max(math.ceil(tiles / across), math.ceil(rows / TALLEST_TILE))
    return padded(math.ceil(padded(columns) / across)), max(math.ceil(rows / bands), BLOCK if staged else 1)


class Cpu(Device):
    kind = "cpu"

    def __init__(self) -> None:
        self.threads = numba.get_num_threads()
        self.name = f"CPU, {self.threads} threads ({platform.machine()})"
        self._scratch: dict[Kernel, Buffer] = {}
        self._ticket = np.zeros(1, np.int64)

    def load(self, kernel: Kernel) -> None:
        compiler.tile_function(kernel)

    def wait(self) -> None:
        """`run` returns only when it is done."""

    def free_memory(self) -> int:
        return int(psutil.virtual_memory().available)

    def zeros(self, *shape: int) -> Buffer:
        memory = _aligned_zeros(int(np.prod(shape))).reshape(shape)
        return Buffer(shape, memory.ctypes.data, memory)

    def mapped(self, *shape: int) -> Buffer:
        return self.zeros(*shape)

    def write(self, buffer: Buffer, values: ArrayLike, start: int = 0) -> None:
        flat = np.ravel(values)
        buffer.memory.reshape(-1)[start : start + flat.size] = flat

    def read(self, buffer: Buffer) -> Floats:
        return buffer.memory.copy()

    def peek(self, buffer: Buffer) -> Floats:
        return buffer.memory

    def fetch(self, buffers: Iterable[Buffer], meanwhile: Callable[[], object]) -> list[Floats]:
        meanwhile()
        return [buffer.memory for buffer in buffers]

    def bind(self, kernel: Kernel, region: Region, words: Sequence[int]) -> Bound:
        threads = max(min(self.threads, region.shape[0] * region.shape[1] // CELLS_A_THREAD), 1)
        boxes = cut_tiles(region, *_tile_size(kernel, region.shape, threads), BLOCK).astype(np.int64)
        packed = np.array(words, np.int64)
        if kernel not in self._scratch:
            rows = TALLEST_TILE + (codegen.scratch_count(kernel) + 2) * compiler.scratch_rows(kernel)
            self._scratch[kernel] = self.zeros(self.threads, rows * compiler.SCRATCH_ROW)
        scratch = self._scratch[kernel]
        function = compiler.tile_function(kernel).address
        arguments = function, packed.ctypes.data, boxes.ctypes.data, len(boxes), scratch.address
        return Bound((*arguments, 4 * scratch.shape[1], self._ticket.ctypes.data, threads), (packed, boxes))

    def record(self, launches: Sequence[Bound]) -> tuple[Bound, ...]:
        return tuple(launches)

    def run(self, program: tuple[Bound, ...]) -> None:
        runner = compiler.threaded_runner()
        with _running:
            for launch in program:
                self._ticket[0] = 0
                runner(*launch.arguments)
