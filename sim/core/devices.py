"""Chooses where the kernels run."""

import logging
from collections.abc import Callable

from ...kernels.catalog import KERNELS
from ...kernels.compute.device import Device, DeviceError, GpuFullError
from .errors import NoRoomError, require_choice

DEVICES = ("auto", "cpu", "cuda")


def _gpu() -> Device:
    try:
        from ...kernels.compute.cuda.backend import Cuda
    except ImportError as error:
        raise DeviceError(
            "CUDA support is not installed. On Linux or Windows with an NVIDIA GPU, install the "
            "`cuda` extra; otherwise use the CPU."
        ) from error
    gpu = Cuda()
    for kernel in KERNELS:
        gpu.load(kernel)
    return gpu


def _cpu(gpu_is_full: bool = False) -> Device:
    from ...kernels.compute.cpu.backend import Cpu

    cpu = Cpu()
    if gpu_is_full:
        cpu.note = "The GPU has too little memory free, so the water runs on the CPU."
        logging.getLogger("swashline").warning(cpu.note)
    return cpu


def why_no_gpu() -> str:
    """Empty if the GPU works."""
    try:
        _gpu()
    except DeviceError as error:
        return str(error)
    return ""


def open_device(choice: str | Device) -> Device:
    if isinstance(choice, Device):
        return choice
    require_choice("The device", choice, DEVICES)
    if choice != "auto":
        return _gpu() if choice == "cuda" else _cpu()
    try:
        return _gpu()
    except DeviceError as error:
        is_full = isinstance(error, GpuFullError)
    return _cpu(is_full)  # outside the handler, or the GPU's error would pass for the cause of the CPU's


def build_on(choice: str | Device, build: Callable[[Device], object]) -> None:
    """On Auto, what does not fit the GPU is built again on the CPU."""
    device = open_device(choice)
    try:
        build(device)
        return
    except (NoRoomError, GpuFullError):
        if choice != "auto" or device.kind == "cpu":
            raise
    build(_cpu(gpu_is_full=True))


def require_memory(place: str, free: int, needed: int, shape: tuple[int, int]) -> None:
    if needed > free:
        raise NoRoomError(
            f"A grid of {shape[1]} by {shape[0]} cells needs {needed / 1e9:.1f} GB of memory, and "
            f"{place} has {free / 1e9:.1f} GB free. Raise the cell size or shrink the domain."
        )
