"""Compiles kernels to PTX with Numba CUDA. This needs the `cuda` extra, but no GPU."""

import ctypes
import math
import re
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba_cuda_mlir import cuda, extending, tools, types
from numba_cuda_mlir.compiler import compile_ptx
from numba_cuda_mlir.cuda import libdevice

from .. import language
from ..language import Field, Kernel, X
from . import ptx, source

_ENTRY = """
def entry(boxes, {names}):
    box, thread = 4 * cuda.blockIdx.x, cuda.threadIdx.x
    x0, x1, y0, y1 = boxes[box], boxes[box + 1], boxes[box + 2], boxes[box + 3]
    p = {parameters}{shared}{sweeps}
"""
_SHARED = """
    memory = cuda.shared.array({floats}, types.float32)
    scratch = ctypes.cast(ctypes.pointer(memory), ctypes.POINTER(ctypes.c_float))"""
_SWEEP = """
    index = uint32(thread)
    while index < uint32({cells}):
        down = uint32(index // uint32({width}))
        across = uint32(index - down * uint32({width}))
        x, y = int32(x0 + int32(across) - {behind}), int32(y0 + int32(down) - {behind})
        if (x < int32(x1 + {ahead})) & (y < int32(y1 + {ahead})):
            stage_{index}({arrays}, p)
        index = uint32(index + uint32({threads}))"""


def _at(field: Any, axis: int, cells: int) -> Any:
    return field.data[cells if axis == X else cells * field.row]


def _here(field: Any) -> Any:
    return field.data[0]


def _moved(field: Any, axis: int, cells: int) -> Any:
    return Field(field.data + (cells if axis == X else cells * field.row), field.row)


def _put(field: Any, value: Any) -> None:
    field.data[0] = value


def _put_pair(field: Any, first: Any, second: Any) -> None:
    field.data[0] = first
    field.data[1] = second


def _put_triple(field: Any, first: Any, second: Any, third: Any) -> None:
    field.data[0] = first
    field.data[1] = second
    field.data[2] = third


def _gather(field: Any, column: Any, row: Any) -> Any:
    return field.data[np.int32(row) * field.row + np.int32(column)]


def _scatter(field: Any, column: Any, row: Any, chosen: Any) -> None:
    if chosen:
        field.data[np.int32(row) * field.row + np.int32(column)] = np.float32(1)


def _where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return chosen if condition else otherwise


def _anywhere(condition: Any) -> Any:
    return condition


def _varying(value: Any) -> Any:
    return value


def _sqrt(value: Any) -> Any:
    return math.sqrt(value)


def _floor(value: Any) -> Any:
    return libdevice.floorf(value)


def _inverse_cube_root(value: Any) -> Any:
    return libdevice.fast_powf(value, np.float32(-1 / 3))


def _pointer(address: Any, offset: Any) -> Any:
    return address + offset


def _build_record(builder: Any, target: Any, values: Any, keywords: Any) -> None:
    builder.store_var(target, tuple(builder.load_vars(values)))


def _capability(as_type: type = str) -> Any:
    return ptx.OLDEST_CHIP if as_type is tuple else "sm_{}{}".format(*ptx.OLDEST_CHIP)


@cache
def _on_device(value: Any) -> Any:
    """A device function for a function of the language, calling device functions in its turn.

    `register_jitable` would do, but this compiler builds such a function afresh at every call
    site, which takes minutes.
    """
    if value in language.PRIMITIVES:
        return _on_device(globals()[f"_{value.__name__}"])
    used = {name: value.__globals__[name] for name in value.__code__.co_names if name in value.__globals__}
    names = {"__name__": value.__module__} | _device_names(used)
    return cuda.jit(device=True)(FunctionType(value.__code__, names))


def _device_names(names: dict[str, Any]) -> dict[str, Any]:
    return {name: _on_device(value) if isinstance(value, FunctionType) else value for name, value in names.items()}


@cache
def _teach_compiler() -> None:
    from .. import catalog  # noqa: F401  Registers every record.

    tools.get_gpu_compute_capability = _capability  # it would otherwise ask a GPU
    for record in language.RECORDS:
        extending.lower_builtin(record, types.VarArg(types.Any))(_build_record)
    extending.refresh_registries()


def _entry_source(kernel: Kernel) -> str:
    tile, (behind, ahead) = ptx.tile_for(kernel), kernel.margin
    row, rows = tile.width + behind + ahead, tile.height + behind + ahead
    sweeps = []
    for index, stage in enumerate(kernel.stages):
        width, height = (side + stage.behind + stage.ahead for side in (tile.width, tile.height))
        first = (behind - stage.behind) * (row + 1)

        def scratch(number: int, first: int = first) -> str:
            return f"Field(scratch + (down * {row} + across + {first + number * row * rows}), {row})"

        sweeps.append(
            _SWEEP.format(
                index=index,
                cells=width * height,
                width=width,
                behind=stage.behind,
                ahead=stage.ahead,
                threads=tile.threads,
                arrays=source.arrays_record(kernel, scratch),
            )
        )
    floats = source.scratch_count(kernel) * row * rows
    return _ENTRY.format(
        names=", ".join(name for name, _ in source.arguments(kernel)),
        parameters=source.parameters_record(kernel),
        shared=_SHARED.format(floats=floats) if floats else "",
        sweeps="\n    cuda.syncthreads()".join(sweeps),
    )


def compile_kernel(kernel: Kernel) -> str:
    _teach_compiler()
    names = _device_names(source.namespace(kernel) | {"pointer": _pointer})
    names |= {"cuda": cuda, "ctypes": ctypes, "types": types}
    names |= {kind: getattr(np, kind) for kind in ("float32", "int32", "int64", "uint32")}
    names |= {"columns": np.float32, "__name__": __name__}
    exec(_entry_source(kernel), names)
    floats = types.CPointer(types.float32)
    kinds = [floats if is_address else types.int32 for _, is_address in source.arguments(kernel)]
    signature = types.void(types.CPointer(types.int32), *kinds)
    threads = ptx.tile_for(kernel).threads
    text, _ = compile_ptx(names["entry"], signature, cc=ptx.OLDEST_CHIP, launch_bounds=threads)
    return _tidy(text)


def _tidy(text: str) -> str:
    """Give the entry a fixed name, drop the inlined helpers, and use the hardware's division."""
    text = re.sub(r"_Z5entry\w+?(?=\(|_param_)", ptx.ENTRY, text)
    if not re.search(r"^\s*call", text, re.MULTILINE):
        text = re.sub(r"^\.visible \.func.*?^}\n", "", text, flags=re.MULTILINE | re.DOTALL)
    text = re.sub(r"^\s*//.*\n", "", text, flags=re.MULTILINE)
    # These are within two units in the last place; the exact forms cost ten times as much.
    return re.sub(r"\b(div|sqrt|rcp)\.rn\.f32", r"\1.approx.ftz.f32", text)
