"""Runs the serial routines of the kernels. Numba is imported only when one is first needed."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

MOST_THREADS = 4  # side by side, with the caller's
_helpers = ThreadPoolExecutor(MOST_THREADS - 1, "swashline")


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    from ...kernels.compute.cpu.compiler import serial

    return serial(function)


def side_by_side(tasks: Sequence[Callable[[], object]]) -> None:
    """Compiled routines and NumPy let go of the interpreter's lock. The first task runs on this thread."""
    others = [_helpers.submit(task) for task in tasks[1:]]
    try:
        tasks[0]()
    finally:
        for other in others:
            other.result()
