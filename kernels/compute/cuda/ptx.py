"""Finds a kernel's PTX: shipped with the extension, or compiled on first use."""

from pathlib import Path

import numpy as np

from ..code_cache import KERNELS_FOLDER, cache_folder, source_hash, store
from ..device import DeviceError
from ..language import Kernel

SHIPPED = KERNELS_FOLDER / "ptx"


def file_in(folder: Path, kernel: Kernel) -> Path:
    return folder / f"{kernel.name}-{source_hash()}.ptx"


def build(kernel: Kernel, folder: Path) -> Path:
    try:
        from numba_cuda_mlir.numba_cuda import types

        # The compiler needs these names, which it lacks under Blender 4.5's NumPy 1.
        for module in (np, types):
            vars(module).setdefault("bool", module.bool_)
        from .compiler import compile_kernel
    except ImportError as error:
        raise DeviceError(
            "This copy of Swashline has no compiled GPU kernels. Install a built zip, or "
            "install the package with its `cuda` extra."
        ) from error
    store(file_in(folder, kernel), compile_kernel(kernel))
    return file_in(folder, kernel)


def text_for(kernel: Kernel) -> str:
    found = [path for folder in (SHIPPED, cache_folder()) if (path := file_in(folder, kernel)).exists()]
    return (found[0] if found else build(kernel, cache_folder())).read_text(encoding="utf-8")
