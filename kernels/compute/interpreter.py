"""Runs a function of the kernel language as plain Python, on values other than a kernel's: arrays, or nodes."""

from collections.abc import Callable, Mapping
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np


def interpreter(supplied: Mapping[str, Any]) -> Callable[[Any], Callable[..., Any]]:
    """In a function and all that it calls, `supplied` replaces primitives, built-ins or other functions by name."""

    @cache
    def interpreted(function: Any) -> Any:
        used = {
            name: function.__globals__[name]
            for name in (function.__globals__.keys() & function.__code__.co_names) - supplied.keys()
        }
        names = {name: interpreted(value) if isinstance(value, FunctionType) else value for name, value in used.items()}
        return FunctionType(function.__code__, names | dict(supplied))

    return interpreted


def _gather(values: Any, column: Any, row: Any) -> Any:
    return values[np.intp(row), np.intp(column)].T


def _gather_bytes(values: Any, column: Any, row: Any) -> Any:
    words = values.view(np.uint32)[np.intp(row), np.intp(column)]
    return [((words >> bits) & 255).astype(np.float32) for bits in range(0, 32, 8)]


on_arrays = interpreter(
    {
        "min": np.minimum,
        "max": np.maximum,
        "floor": np.floor,
        "sqrt": np.sqrt,
        "where": np.where,
        "anywhere": np.any,
        "varying": lambda value: value,
        "gather": _gather,
        "gather_two": lambda values, column, row: [_gather(values, column + part, row) for part in range(2)],
        "gather_four": lambda values, column, row: [_gather(values, column + part, row) for part in range(4)],
        "gather_bytes": _gather_bytes,
    }
)
