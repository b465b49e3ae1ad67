"""Swashline's CUDA context, which lasts only while something uses it.

It is not the GPU's primary context. Cycles uses that one, and sets its flags only if it is the first to open it.
"""

import ctypes
import math
import weakref
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from cuda.bindings import driver

from ..device import DeviceError, Floats, GpuFullError
from ..language import Kernel
from . import ptx, target
from .rewrites import with_constants


def _check(result: tuple[Any, ...]) -> Any:
    status, *values = result
    if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise GpuFullError("The GPU is out of memory. Raise the cell size, or use the CPU.")
    if status == driver.CUresult.CUDA_ERROR_NO_DEVICE:
        raise DeviceError("No NVIDIA GPU was found. Use the CPU.")
    if status != driver.CUresult.CUDA_SUCCESS:
        raise DeviceError(f"The GPU failed ({status.name}). Update the NVIDIA driver and restart, or use the CPU.")
    return values[0] if len(values) == 1 else values


def _find_gpu() -> tuple[Any, str]:
    try:
        started = driver.cuInit(0)
    except (RuntimeError, OSError) as error:
        raise DeviceError("No NVIDIA driver was found. Install one, or use the CPU.") from error
    _check(started)
    if _check(driver.cuDriverGetVersion()) < target.OLDEST_DRIVER:
        raise DeviceError(
            "The NVIDIA driver is too old. Install version 525 or newer (529 on Windows), or use the CPU."
        )
    gpu = _check(driver.cuDeviceGet(0))
    name = _check(driver.cuDeviceGetName(128, gpu)).split(b"\0")[0].decode()
    attribute = driver.CUdevice_attribute
    parts = (
        attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
        attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
    )
    if tuple(_check(driver.cuDeviceGetAttribute(part, gpu)) for part in parts) < target.OLDEST_CHIP:
        raise DeviceError(f"The {name} is older than the GeForce 10 series. Use the CPU.")
    return gpu, name


class Owned:
    """A driver handle, released with its last reference. It keeps its context open until then."""

    def __init__(self, context: "Context", handle: Any, release: Callable[..., Any], *needs: Any) -> None:
        self.handle, self.needs = handle, needs
        weakref.finalize(self, context.call, release, handle).atexit = False


class Context:
    def __init__(self) -> None:
        gpu, self.name = _find_gpu()
        self.handle = _check(driver.cuCtxCreate(0, gpu))
        driver.cuCtxPopCurrent()
        weakref.finalize(self, driver.cuCtxDestroy, self.handle).atexit = False
        self._functions: dict[Hashable, Any] = {}

    def call(self, function: Callable[..., Any], *values: Any) -> Any:
        """From any thread, leaving that thread's own context as it was."""
        driver.cuCtxPushCurrent(self.handle)
        try:
            return _check(function(*values))
        finally:
            driver.cuCtxPopCurrent()

    def own(self, make: Callable[..., Any], release: Callable[..., Any], *values: Any) -> Owned:
        return Owned(self, self.call(make, *values), release)

    def function(self, kernel: Kernel, rows: tuple[tuple[int, int], ...] = ()) -> Any:
        """`rows` fixes some of its arguments, by their places."""
        if (kernel, rows) not in self._functions:
            text = with_constants(ptx.text_for(kernel), dict(rows))
            module = self.call(driver.cuModuleLoadData, text.encode() + b"\0")
            self._functions[kernel, rows] = self.call(driver.cuModuleGetFunction, module, target.ENTRY.encode())
        return self._functions[kernel, rows]

    def pinned_array(self, shape: tuple[int, ...]) -> Floats:
        size = 4 * math.prod(shape)
        memory = self.own(driver.cuMemAllocHost, driver.cuMemFreeHost, size)
        raw: Any = (ctypes.c_char * size).from_address(int(memory.handle))
        raw.owner = memory  # the pinned pages last as long as any view of them
        return np.frombuffer(raw, np.float32).reshape(shape)


in_use: weakref.WeakSet[Context] = weakref.WeakSet()


def open_context() -> Context:
    context = next(iter(in_use), None) or Context()
    in_use.add(context)
    return context
