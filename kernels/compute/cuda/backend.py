"""Runs kernels on an NVIDIA GPU through the driver alone, replaying each program as a graph."""

import ctypes
import math
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from cuda.bindings import driver
from numpy.typing import ArrayLike

from .. import codegen
from ..device import Buffer, Device, DeviceError, Floats, Region, cut_tiles
from ..language import Kernel
from . import ptx, target
from .rewrites import with_constants

OLDEST_DRIVER = 12090  # CUDA 12.9, the version of the PTX

_REMEDIES = {
    "CUDA_ERROR_OUT_OF_MEMORY": "The GPU is out of memory. Raise the cell size, or use the CPU.",
    "CUDA_ERROR_NO_DEVICE": "No NVIDIA GPU was found. Use the CPU.",
}


def _check(result: tuple[Any, ...]) -> Any:
    status, *values = result
    if status != driver.CUresult.CUDA_SUCCESS:
        fallback = f"The GPU failed ({status.name}). Update the NVIDIA driver and restart, or use the CPU."
        raise DeviceError(_REMEDIES.get(status.name, fallback))
    return values[0] if len(values) == 1 else values


@cache
def _open_gpu() -> tuple[Any, str]:
    try:
        _check(driver.cuInit(0))
    except (RuntimeError, OSError) as error:
        if isinstance(error, DeviceError):
            raise
        raise DeviceError("No NVIDIA driver was found. Install one, or use the CPU.") from error
    if _check(driver.cuDriverGetVersion()) < OLDEST_DRIVER:
        raise DeviceError("The NVIDIA driver is too old. Install version 575 or newer, or use the CPU.")
    gpu = _check(driver.cuDeviceGet(0))
    name = _check(driver.cuDeviceGetName(128, gpu)).split(b"\0")[0].decode()
    attribute = driver.CUdevice_attribute
    parts = (
        attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
        attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
    )
    if tuple(_check(driver.cuDeviceGetAttribute(part, gpu)) for part in parts) < target.OLDEST_CHIP:
        raise DeviceError(f"The {name} is older than the GeForce 16 and 20 series. Use the CPU.")
    return _check(driver.cuDevicePrimaryCtxRetain(gpu)), name


def _call(function: Callable[..., Any], *values: Any) -> Any:
    """Blender calls from its render thread too, and a context is current on one thread at a time."""
    driver.cuCtxSetCurrent(_open_gpu()[0])
    return _check(function(*values))


class _Owned:
    """A driver handle, released with its last reference."""

    def __init__(self, handle: Any, release: Callable[..., Any], *needs: Any) -> None:
        self.handle, self.needs = handle, needs
        weakref.finalize(self, _call, release, handle).atexit = False


def _pinned_array(shape: tuple[int, ...]) -> Floats:
    size = 4 * math.prod(shape)
    memory = _Owned(_call(driver.cuMemAllocHost, size), driver.cuMemFreeHost)
    raw: Any = (ctypes.c_char * size).from_address(int(memory.handle))
    raw.owner = memory  # the pinned pages last as long as any view of them
    return np.frombuffer(raw, np.float32).reshape(shape)


@cache
def _function(kernel: Kernel, rows: tuple[tuple[int, int], ...] = ()) -> Any:
    module = _call(driver.cuModuleLoadData, with_constants(ptx.text_for(kernel), dict(rows)).encode() + b"\0")
    return _call(driver.cuModuleGetFunction, module, target.ENTRY.encode())


class Bound(NamedTuple):
    kernel: Kernel
    boxes: Buffer
    words: tuple[int, ...]


class Cuda(Device):
    kind = "cuda"

    def __init__(self) -> None:
        self.name = _open_gpu()[1]
        self._stream, self._copies = (_Owned(_call(driver.cuStreamCreate, 1), driver.cuStreamDestroy) for _ in range(2))
        untimed = driver.CUevent_flags.CU_EVENT_DISABLE_TIMING
        self._computed = _Owned(_call(driver.cuEventCreate, untimed), driver.cuEventDestroy)
        self._pinned: weakref.WeakKeyDictionary[Buffer, Floats] = weakref.WeakKeyDictionary()

    def load(self, kernel: Kernel) -> None:
        _function(kernel)

    def free_memory(self) -> int:
        return int(_call(driver.cuMemGetInfo)[0])

    def wait(self) -> None:
        _call(driver.cuStreamSynchronize, self._stream.handle)

    def zeros(self, *shape: int) -> Buffer:
        count = max(int(np.prod(shape)), 1)
        memory = _Owned(_call(driver.cuMemAlloc, 4 * count), driver.cuMemFree)
        _call(driver.cuMemsetD32Async, memory.handle, 0, count, self._stream.handle)
        return Buffer(shape, int(memory.handle), memory)

    def mapped(self, *shape: int) -> Buffer:
        memory = _pinned_array(shape)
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
            _call(driver.cuMemcpyHtoDAsync, address, flat.ctypes.data, flat.nbytes, self._stream.handle)

    def _start_copy(self, buffer: Buffer, values: Floats, stream: _Owned) -> Floats:
        if (address := values.ctypes.data) != buffer.address:
            _call(driver.cuMemcpyDtoHAsync, address, buffer.address, values.nbytes, stream.handle)
        return values

    def _twin(self, buffer: Buffer) -> Floats:
        if buffer not in self._pinned:
            self._pinned[buffer] = _pinned_array(buffer.shape)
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
        _call(driver.cuEventRecord, self._computed.handle, self._stream.handle)
        _call(driver.cuStreamWaitEvent, self._copies.handle, self._computed.handle, 0)
        values = [self._start_copy(buffer, self._twin(buffer), self._copies) for buffer in buffers]
        try:
            meanwhile()
        finally:
            _call(driver.cuStreamSynchronize, self._copies.handle)
        return values

    def bind(self, kernel: Kernel, region: Region, words: Sequence[int]) -> Bound:
        tile = target.tile_for(kernel)
        region = region._replace(shape=(-(-region.shape[0] // tile.run) * tile.run, region.shape[1]))
        boxes = self.upload(cut_tiles(region, tile.width, tile.height, 16).view(np.float32))
        return Bound(kernel, boxes, (boxes.address, *words))

    def record(self, launches: Sequence[Bound]) -> _Owned:
        # Built node by node: stream capture would be broken by a buffer freed meanwhile.
        graph = _Owned(_call(driver.cuGraphCreate, 0), driver.cuGraphDestroy)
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
            node.func, node.kernelParams = _function(kernel, rows), slots.ctypes.data
            node.gridDimX, node.blockDimX = boxes.shape[0], target.tile_for(kernel).threads
            node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1
            before = [_call(driver.cuGraphAddKernelNode, graph.handle, before, len(before), node)]
        program = _call(driver.cuGraphInstantiate, graph.handle, 0)
        return _Owned(program, driver.cuGraphExecDestroy, tuple(launches))

    def run(self, program: _Owned) -> None:
        _call(driver.cuGraphLaunch, program.handle, self._stream.handle)
