"""What the generated loop round a kernel needs of the CPU."""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from .simd import FLOAT, FLOATS, INT, LANES, LONG, call_llvm, lanes, splat, supplies

FLUSH_DENORMALS = 0x9FC0  # decaying ripples and foam end as denormals, which Intel cores trap on


def columns(first: int) -> float:
    """The column index of each lane."""
    raise NotImplementedError


def pointer(address: int, offset: int) -> Any:
    """The float32 at `offset` from a byte address."""
    raise NotImplementedError


def prefetch(place: Any) -> None:
    """Start fetching a cache line. The address need not be valid."""
    raise NotImplementedError


def word(address: int, index: int) -> int:
    """The int64 at `index` from a byte address."""
    raise NotImplementedError


def swap_float_mode(mode: int) -> int:
    """Set x86's floating-point control word and return the old one. Elsewhere, nothing."""
    raise NotImplementedError


def take_ticket(address: int) -> int:
    """Atomically count up the int64 at `address`, and return what it was."""
    raise NotImplementedError


def call_tile(function: int, arguments: int, box: int, scratch: int) -> None:
    """Call a compiled kernel by its address."""
    raise NotImplementedError


@supplies(columns, lanes)
def _columns(builder: Any, first: Any) -> Any:
    steps = ir.Constant(FLOATS, [float(lane) for lane in range(LANES)])
    return builder.fadd(splat(builder, builder.sitofp(first, FLOAT)), steps)


@supplies(pointer, types.CPointer(types.float32))
def _pointer(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(builder.inttoptr(address, FLOAT.as_pointer()), [offset])


@supplies(prefetch, types.none)
def _prefetch(builder: Any, place: Any) -> None:
    call_llvm(
        builder, "llvm.prefetch.p0", ir.VoidType(), builder.bitcast(place, cgutils.voidptr_t), INT(0), INT(2), INT(1)
    )


@supplies(word, types.int64)
def _word(builder: Any, address: Any, index: Any) -> Any:
    return builder.load(builder.gep(builder.inttoptr(address, LONG.as_pointer()), [index]))


@supplies(swap_float_mode, types.int64)
def _swap_float_mode(builder: Any, mode: Any) -> Any:
    if not binding.get_process_triple().startswith("x86_64"):
        return mode
    slot = cgutils.alloca_once(builder, INT)
    call_llvm(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))
    old = builder.zext(builder.load(slot), LONG)
    builder.store(builder.trunc(mode, INT), slot)
    call_llvm(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))
    return old


@supplies(take_ticket, types.int64)
def _take_ticket(builder: Any, address: Any) -> Any:
    return builder.atomic_rmw("add", builder.inttoptr(address, LONG.as_pointer()), LONG(1), "monotonic")


@supplies(call_tile, types.none)
def _call_tile(builder: Any, function: Any, *values: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [LONG] * len(values))
    builder.call(builder.inttoptr(function, kind.as_pointer()), values)
