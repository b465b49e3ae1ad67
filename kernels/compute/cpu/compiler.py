"""Compiles kernels for the CPU with Numba, and keeps them on disk."""

import inspect
import threading
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from .. import codegen, language
from ..code_cache import cache_folder, store
from ..language import Kernel
from . import (
    intrinsics,
    primitives,  # noqa: F401  Importing it supplies them to Numba.
    simd,
)

TILE_WIDTH = 1280
SCRATCH_ROW = TILE_WIDTH + 4 * language.BLOCK
_compiling = threading.RLock()
_registered: set[Callable[..., Any]] = set()

_TILE = """
@cfunc("void(int64, int64, int64)", cache=True, error_model="numpy")
def entry(arguments, box, scratch):
    {names} = {words}
    x0, x1, y0, y1 = word(box, 0), word(box, 1), word(box, 2), word(box, 3)
    p = {parameters}
    mode = swap_float_mode(FLUSH_DENORMALS)
    for line in range(y0 - {lead}, y1):{sweeps}
    swap_float_mode(mode)
"""
# Each stage runs a few rows ahead of the next, so a tile is read once and its scratch stays hot.
_SWEEP = """
        y = line + {ahead}
        if y >= y0 - {behind}:
            for x in range(x0 - {overhang}, x1 + {overhang}, LANES):{fetches}
                stage_{index}({arrays}, p)"""
# A kernel reads more arrays at once than the hardware's own prefetcher follows.
_FETCH = """
                prefetch(pointer(a_{name}, (y + 2) * row_{first} + x))"""
_THREADS = """
@njit(forceinline=True)
def work(function, arguments, boxes, count, scratch, ticket):
    box = take_ticket(ticket)
    while box < count:
        call_tile(function, arguments, boxes + 32 * box, scratch)
        box = take_ticket(ticket)

@njit(parallel=True, nogil=True, cache=True)
def entry(function, arguments, boxes, count, scratch, scratch_bytes, ticket, threads):
    if threads == 1:
        work(function, arguments, boxes, count, scratch, ticket)
    else:
        for thread in prange(threads):
            work(function, arguments, boxes, count, scratch + scratch_bytes * int64(thread), ticket)
"""
_SERIAL = """
@njit(nogil=True, cache=True, error_model="numpy")
def entry({names}):
    return body({names})
"""


def _load(name: str, text: str, names: dict[str, Any]) -> Any:
    """Run generated source from a file, since Numba caches only functions that have one."""
    # Numba's cache holds module names, so each name that this package goes by has its own folder. It is a
    # short one, since Windows allows a path 260 characters.
    path = cache_folder() / f"{zlib.crc32(f'{__package__} {simd.LANES}'.encode()):08x}" / f"{name}.py"
    # Compiled code is linked by its function's name, which must therefore be unique.
    text = text.replace("def entry(", f"def {name}(")
    with _compiling:
        for function in set(language.FUNCTIONS) - _registered:
            register_jitable(forceinline=True, error_model="numpy", _nrt=False)(function)
            _registered.add(function)
        if not path.exists():
            store(path, text)
        shared = {key: getattr(numba, key) for key in ("cfunc", "njit", "prange")}
        kinds = {key: getattr(np, key) for key in ("float32", "int64")}
        public = {key: value for key, value in vars(intrinsics).items() if not key.startswith("_")}
        namespace = shared | kinds | public | names | {"__name__": __name__}
        exec(compile(text, path, "exec"), namespace)
    return namespace[name]


def scratch_rows(kernel: Kernel) -> int:
    """Rows between one scratch field and the next.

    All fields slide down one buffer together, each overwriting rows that the next has finished
    with: a ring buffer with no wrap-around.
    """
    return sum(kernel.margin) + 2


@cache
def tile_function(kernel: Kernel) -> Any:
    lead = sum(kernel.margin)

    def scratch(index: int) -> str:
        row = f"y - y0 + {lead + index * scratch_rows(kernel)}"
        offset = f"({row}) * {SCRATCH_ROW} + x - x0 + {2 * language.BLOCK}"
        return f"Field(pointer(scratch, {offset}), {SCRATCH_ROW})"

    planes = [name for name, kind in kernel.kinds.items() if kind == "plane"] if kernel.stages[1:] else []
    fetches = "".join(_FETCH.format(name=name, first=planes[0]) for name in planes)
    sweeps = "".join(
        _SWEEP.format(
            index=index,
            fetches="" if index else fetches,
            behind=stage.behind,
            ahead=stage.ahead,
            overhang=simd.LANES if stage.behind or stage.ahead else 0,
            arrays=codegen.arrays_record(kernel, scratch, "pointer({address}, y * {row} + x * {width})"),
        )
        for index, stage in enumerate(kernel.stages)
    )
    names = [name for name, _ in codegen.arguments(kernel)]
    text = _TILE.format(
        names=", ".join(names),
        words=", ".join(f"word(arguments, {index})" for index in range(len(names))),
        parameters=codegen.parameters_record(kernel),
        lead=lead,
        sweeps=sweeps,
    )
    return _load(kernel.name, text, codegen.namespace(kernel))


@cache
def threaded_runner() -> Any:
    return _load("run_tiles", _THREADS, {})


@cache
def serial(function: Callable[..., Any]) -> Any:
    """Compile ordinary Numba code that runs once a scene, such as a sweep over a whole array."""
    register_jitable(error_model="numpy")(function)
    names = ", ".join(inspect.signature(function).parameters)
    return _load(function.__name__, _SERIAL.format(names=names), {"body": function})
