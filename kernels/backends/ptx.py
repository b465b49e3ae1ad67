"""Finds a kernel's PTX: shipped with the extension, or compiled on first use."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..language import Kernel
from . import source
from .device import DeviceError

ENTRY = "swashline_tile"
OLDEST_CHIP = (7, 5)
SHIPPED = source.KERNELS_FOLDER / "ptx"


class Tile(NamedTuple):
    width: int
    height: int
    threads: int
    run: int = 1  # the cells of a column that a thread computes together, sharing their loads and addresses


def tile_for(kernel: Kernel) -> Tile:
    """What one block computes. A staged kernel's scratch must fit 48 KB of shared memory."""
    return Tile(32, 32, 256, 2) if kernel.stages[1:] else Tile(64, 8, 256)


def with_constants(text: str, constants: dict[int, int]) -> str:
    """Fix some integer arguments, by their places, for the driver's compiler to fold."""

    def fixed(load: re.Match[str]) -> str:
        register, place = load[1], int(load[2])
        return (
            f"mov.b{64 if 'd' in register else 32} {register}, {constants[place]};" if place in constants else load[0]
        )

    return re.sub(rf"ld\.param\.[us]32\s+(%rd?\d+), \[{ENTRY}_param_(\d+)\];", fixed, text)


def file_in(folder: Path, kernel: Kernel) -> Path:
    return folder / f"{kernel.name}-{source.source_hash()}.ptx"


def build(kernel: Kernel, folder: Path) -> Path:
    try:
        from numba_cuda_mlir.numba_cuda import types

        # The compiler needs these names, which it lacks under Blender 4.5's NumPy 1.
        for module in (np, types):
            vars(module).setdefault("bool", module.bool_)
        from .ptx_compiler import compile_kernel
    except ImportError as error:
        raise DeviceError(
            "This copy of Swashline has no compiled GPU kernels. Install a built zip, or "
            "install the package with its `cuda` extra."
        ) from error
    source.write_atomically(file_in(folder, kernel), compile_kernel(kernel))
    return file_in(folder, kernel)


def text_for(kernel: Kernel) -> str:
    found = [path for folder in (SHIPPED, source.cache_folder()) if (path := file_in(folder, kernel)).exists()]
    return (found[0] if found else build(kernel, source.cache_folder())).read_text(encoding="utf-8")
