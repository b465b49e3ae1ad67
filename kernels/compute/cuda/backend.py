"""Runs kernels on an NVIDIA GPU through the driver alone, replaying each program as a graph."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from cuda.bindings import driver
from numpy.typing import ArrayLike

from .. import codegen
from ..device import Buffer, Device, Floats, Region, cut_tiles
from ..language import Kernel
from . import target
from .context import Owned, open_context


class Bound(NamedTuple):
    kernel: Kernel
    boxes: Buffer
    words: tuple[int, ...]


class Cuda(Device):
    kind = "cuda"

    def __init__(self) -> None:
        self._context = open_context()
        self.name = self._context.name
        self._stream, self._copies = (
            self._context.own(driver.cuStreamCreate, driver.cuStreamDestroy, 1) for _ in range(2)
        )
        untimed = driver.CUevent_flags.CU_EVENT_DISABLE_TIMING
        self._computed = self._context.own(driver.cuEventCreate, driver.cuEventDestroy, untimed)
        self._pinned: weakref.WeakKeyDictionary[Buffer, Floats] = weakref.WeakKeyDictionary()

    def load(self, kernel: Kernel) -> None:
        self._context.function(kernel)

    def free_memory(self) -> int:
        return int(self._context.call(driver.cuMemGetInfo)[0])

    def wait(self) -> None:
        self._context.call(driver.cuStreamSynchronize, self._stream.handle)

    def zeros(self, *shape: int) -> Buffer:
        count = max(int(np.prod(shape)), 1)
        memory = self._context.own(driver.cuMemAlloc, driver.cuMemFree, 4 * count)
        self._context.call(driver.cuMemsetD32Async, memory.handle, 0, count, self._stream.handle)
        return Buffer(shape, int(memory.handle), memory)

    def mapped(self, *shape: int) -> Buffer:
        memory = self._context.pinned_array(shape)
        memory[:] = 0
        buffer = Buffer(shape, memory.ctypes.data, memory)  # the GPU and the host share one address space
        self._pinned[buffer] = memory
        return buffer

    def write(self, buffer: Buffer, values: ArrayLike, start: int = 0) -> None:
        # The driver has copied pageable memory by the time it returns.
        flat = np.ascontiguousarray(values, np.float32)
        address = buffer.address + 4 * start
        if buffer.memory is self._pinned.get(buffer):
            self.peek(buffer).reshape(-1)[start : start + flat.size] = flat.ravel()
        else:
            self._context.call(driver.cuMemcpyHtoDAsync, address, flat.ctypes.data, flat.nbytes, self._stream.handle)

    def _start_copy(self, buffer: Buffer, values: Floats, stream: Owned) -> Floats:
        if (address := values.ctypes.data) != buffer.address:
            self._context.call(driver.cuMemcpyDtoHAsync, address, buffer.address, values.nbytes, stream.handle)
        return values

    def _twin(self, buffer: Buffer) -> Floats:
        if buffer not in self._pinned:
            self._pinned[buffer] = self._context.pinned_array(buffer.shape)
        return self._pinned[buffer]

    def read(self, buffer: Buffer) -> Floats:
        values = self._start_copy(buffer, np.empty(buffer.shape, np.float32), self._stream)
        self.wait()
        return values

    def peek(self, buffer: Buffer) -> Floats:
        values = self._start_copy(buffer, self._twin(buffer), self._stream)
        self.wait()
        return values

    def fetch(self, buffers: Iterable[Buffer], meanwhile: Callable[[], object]) -> list[Floats]:
        self._context.call(driver.cuEventRecord, self._computed.handle, self._stream.handle)
        self._context.call(driver.cuStreamWaitEvent, self._copies.handle, self._computed.handle, 0)
        values = [self._start_copy(buffer, self._twin(buffer), self._copies) for buffer in buffers]
        try:
            meanwhile()
        finally:
            self._context.call(driver.cuStreamSynchronize, self._copies.handle)
        return values

    def bind(self, kernel: Kernel, region: Region, words: Sequence[int]) -> Bound:
        tile = target.tile_for(kernel)
        region = region._replace(shape=(-(-region.shape[0] // tile.run) * tile.run, region.shape[1]))
        boxes = self.upload(cut_tiles(region, tile.width, tile.height, 16).view(np.float32))
        return Bound(kernel, boxes, (boxes.address, *words))

    def record(self, launches: Sequence[Bound]) -> Owned:
        # Built node by node: stream capture would be broken by a buffer freed meanwhile.
        graph = self._context.own(driver.cuGraphCreate, driver.cuGraphDestroy, 0)
        before: list[Any] = []
        for kernel, boxes, words in launches:
            if not boxes.shape[0]:
                continue
            values = np.array(words, np.int64)  # little-endian, so a slot also serves as an int32
            slots = values.ctypes.data + 8 * np.arange(len(words), dtype=np.int64)
            node = driver.CUDA_KERNEL_NODE_PARAMS()
            # With its row lengths known, a stencil reaches each neighbour at a constant offset.
            names = enumerate(codegen.arguments(kernel), 1)
            rows = tuple((n, words[n]) for n, (name, _) in names if name.startswith("row_") and kernel.stages[1:])
            node.func, node.kernelParams = self._context.function(kernel, rows), slots.ctypes.data
            node.gridDimX, node.blockDimX = boxes.shape[0], target.tile_for(kernel).threads
            node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1
            before = [self._context.call(driver.cuGraphAddKernelNode, graph.handle, before, len(before), node)]
        program = self._context.call(driver.cuGraphInstantiate, graph.handle, 0)
        return Owned(self._context, program, driver.cuGraphExecDestroy, tuple(launches))

    def run(self, program: Owned) -> None:
        self._context.call(driver.cuGraphLaunch, program.handle, self._stream.handle)
