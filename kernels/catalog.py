"""Finds every kernel, for building PTX and for compiling ahead of use."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from .compute.language import Kernel


def _find_kernels() -> Iterator[Kernel]:
    root = Path(__file__).parent
    for path in sorted(root.glob("*/[!_]*.py")):
        if path.parent.name != "compute":
            module = importlib.import_module(f".{path.parent.name}.{path.stem}", __package__)
            yield from (value for value in vars(module).values() if isinstance(value, Kernel))


KERNELS = tuple(dict.fromkeys(_find_kernels()))
