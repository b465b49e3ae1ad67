"""Chooses where the kernels run."""

from ...kernels.catalog import KERNELS
from ...kernels.compute.device import Device, DeviceError
from .errors import InputError, require_choice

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


def _cpu() -> Device:
    try:
        from ...kernels.compute.cpu.backend import Cpu
    except (ImportError, OSError) as error:
        raise DeviceError(f"Numba does not load ({error}). Install Swashline again.") from error
    return Cpu()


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
    if choice == "cuda" or (choice == "auto" and not why_no_gpu()):
        return _gpu()
    return _cpu()


def require_memory(place: str, free: int, needed: int, shape: tuple[int, int]) -> None:
    if needed > free:
        raise InputError(
            f"A grid of {shape[1]} by {shape[0]} cells needs {needed / 1e9:.1f} GB of memory, and "
            f"{place} has {free / 1e9:.1f} GB free. Raise the cell size or shrink the domain."
        )
