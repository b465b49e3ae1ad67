"""Compiles kernels to PTX with Numba CUDA. This needs the `cuda` extra, but no GPU."""

import ctypes
import math
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba_cuda_mlir import cuda, extending, tools, types
from numba_cuda_mlir.compiler import compile_ptx

from .. import codegen, language
from ..language import Kernel
from . import primitives, rewrites, target

_taught: set[type] = set()
_ENTRY = """
def entry(boxes, {names}):
    box, thread = 4 * cuda.blockIdx.x, cuda.threadIdx.x
    x0, x1, y0, y1 = boxes[box], boxes[box + 1], boxes[box + 2], boxes[box + 3]
    p = {parameters}{shared}{sweeps}
"""
_SHARED = """
    memory = cuda.shared.array({floats}, types.float32)
    scratch = ctypes.cast(ctypes.pointer(memory), ctypes.POINTER(ctypes.c_float))"""
# A column's last run overlaps the one before it, so that no run needs a test for its end.
_SWEEP = """
    index, height = uint32(thread), int32(y1 - y0 + {behind} + {ahead})
    while index < uint32({runs}):
        step = uint32(index // uint32({width}))
        across, top = int32(index - step * uint32({width})), int32(step * uint32({run}))
        x = int32(x0 + across - {behind})
        if (x < int32(x1 + {ahead})) & (top < height):
            top = min(top, int32(height - {run}))
            first = int32(y0 + top - {behind}){cells}
        index = uint32(index + uint32({threads}))"""
_CELL = """
            y = first + {down}
            stage_{index}({arrays}, p)"""


def _build_record(builder: Any, target: Any, values: Any, keywords: Any) -> None:
    builder.store_var(target, tuple(builder.load_vars(values)))


def _capability(as_type: type = str) -> Any:
    return target.COMPILED_FOR if as_type is tuple else "sm_{}{}".format(*target.COMPILED_FOR)


@cache
def _on_device(value: Any) -> Any:
    """A device function for a function of the language, calling device functions in its turn.

    `register_jitable` would do, but this compiler builds such a function afresh at every call
    site, which takes minutes.
    """
    if value in language.PRIMITIVES:
        return _on_device(getattr(primitives, value.__name__))
    used = {name: value.__globals__[name] for name in value.__code__.co_names if name in value.__globals__}
    names = {"__name__": value.__module__} | _device_names(used)
    return cuda.jit(device=True)(FunctionType(value.__code__, names))


def _device_names(names: dict[str, Any]) -> dict[str, Any]:
    return {name: _on_device(value) if isinstance(value, FunctionType) else value for name, value in names.items()}


def _teach_compiler() -> None:
    tools.get_gpu_compute_capability = _capability  # it would otherwise ask a GPU
    for record in language.RECORDS:
        if record not in _taught:
            extending.lower_builtin(record, types.VarArg(types.Any))(_build_record)
            _taught.add(record)
    extending.refresh_registries()


def _scratch_shape(kernel: Kernel) -> tuple[int, int]:
    tile = target.tile_for(kernel)
    return tile.height + sum(kernel.margin), tile.width + sum(kernel.margin)


def _cell_source(kernel: Kernel, index: int, down: int) -> str:
    """One stage at one cell of a run. Its addresses are the first cell's plus a constant."""
    rows, row = _scratch_shape(kernel)
    corner = (kernel.margin[0] - kernel.stages[index].behind) * (row + 1) + down * row

    def scratch(number: int) -> str:
        return f"Field(scratch + int32(top * {row} + across) + {corner + number * row * rows}, {row})"

    # The compiler would widen a bare int32 as if it had no sign.
    cell = "pointer({address}, int64(int32(first * {row} + x * {width})))" + " + {row}" * down
    return _CELL.format(down=down, index=index, arrays=codegen.arrays_record(kernel, scratch, cell))


def _entry_source(kernel: Kernel) -> str:
    tile, sweeps = target.tile_for(kernel), []
    for index, (_, behind, ahead) in enumerate(kernel.stages):
        width, height = tile.width + behind + ahead, tile.height + behind + ahead
        cells = "".join(_cell_source(kernel, index, down) for down in range(tile.run))
        shape = {"runs": width * -(-height // tile.run), "run": tile.run, "width": width, "threads": tile.threads}
        sweeps.append(_SWEEP.format(cells=cells, behind=behind, ahead=ahead, **shape))
    floats = codegen.scratch_count(kernel) * math.prod(_scratch_shape(kernel))
    return _ENTRY.format(
        names=", ".join(name for name, _ in codegen.arguments(kernel)),
        parameters=codegen.parameters_record(kernel),
        shared=_SHARED.format(floats=floats) if floats else "",
        sweeps="\n    cuda.syncthreads()".join(sweeps),
    )


def compile_kernel(kernel: Kernel) -> str:
    _teach_compiler()
    names = _device_names(codegen.namespace(kernel) | {"pointer": primitives.pointer})
    names |= {"cuda": cuda, "ctypes": ctypes, "types": types}
    names |= {kind: getattr(np, kind) for kind in ("float32", "int32", "int64", "uint32")}
    names |= {"columns": np.float32, "__name__": __name__}
    exec(_entry_source(kernel), names)
    floats = types.CPointer(types.float32)
    kinds = [floats if is_address else types.int32 for _, is_address in codegen.arguments(kernel)]
    signature = types.void(types.CPointer(types.int32), *kinds)
    threads = target.tile_for(kernel).threads
    text, _ = compile_ptx(names["entry"], signature, cc=target.COMPILED_FOR, launch_bounds=threads)
    return rewrites.finished(text, staged=bool(kernel.stages[1:]))
