"""Runs a serial routine of the kernels. Numba is imported only when one is first needed."""

from collections.abc import Callable
from typing import Any


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    from ...kernels.compute.cpu.compiler import serial

    return serial(function)
