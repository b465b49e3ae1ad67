"""The kernel language's primitives for the CPU, in LLVM's vector instructions."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import overload

from .. import language
from .simd import (
    FLOAT,
    FLOATS,
    INT,
    INTS,
    LANES,
    LONG,
    arithmetic,
    call_llvm,
    in_all_lanes,
    lanes,
    splat,
    supplies,
)


def _address(builder: Any, field: Any, axis: Any, cells: Any) -> Any:
    data, row = builder.extract_value(field, 0), builder.extract_value(field, 1)
    stride = builder.select(builder.icmp_signed("==", axis, LONG(language.X)), LONG(1), row)
    return builder.gep(data, [builder.mul(stride, cells)])


def _load(builder: Any, address: Any) -> Any:
    return builder.load(builder.bitcast(address, FLOATS.as_pointer()), align=4)


def _store(builder: Any, field: Any, vector: Any) -> None:
    address = builder.bitcast(builder.extract_value(field, 0), vector.type.as_pointer())
    builder.store(vector, address, align=4)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(INT, len(order)), order))


def _lane_addresses(builder: Any, field: Any, column: Any, row: Any) -> list[Any]:
    data, stride = builder.extract_value(field, 0), builder.trunc(builder.extract_value(field, 1), INT)
    column, row = (builder.fptosi(splat(builder, index), INTS) for index in (column, row))
    offsets = builder.add(builder.mul(row, splat(builder, stride)), column)
    return [builder.gep(data, [builder.extract_element(offsets, INT(lane))]) for lane in range(LANES)]


@supplies(language.at, lanes)
def _at(builder: Any, field: Any, axis: Any, cells: Any) -> Any:
    return _load(builder, _address(builder, field, axis, cells))


@supplies(language.here, lanes)
def _here(builder: Any, field: Any) -> Any:
    return _load(builder, builder.extract_value(field, 0))


@supplies(language.moved, None)
def _moved(builder: Any, field: Any, axis: Any, cells: Any) -> Any:
    return builder.insert_value(field, _address(builder, field, axis, cells), 0)


@supplies(language.put, types.none)
def _put(builder: Any, field: Any, value: Any) -> None:
    _store(builder, field, splat(builder, value))


@supplies(language.put_pair, types.none)
def _put_pair(builder: Any, field: Any, first: Any, second: Any) -> None:
    order = [part * LANES + lane for lane in range(LANES) for part in range(2)]
    _store(builder, field, _shuffle(builder, splat(builder, first), splat(builder, second), order))


@supplies(language.put_triple, types.none)
def _put_triple(builder: Any, field: Any, *parts: Any) -> None:
    first, second, third = (splat(builder, part) for part in parts)
    joined = list(range(2 * LANES))
    halves = _shuffle(builder, first, second, joined), _shuffle(builder, third, third, joined)
    order = [part * LANES + lane for lane in range(LANES) for part in range(3)]
    _store(builder, field, _shuffle(builder, *halves, order))


def _quad_rows(builder: Any, field: Any) -> tuple[Any, Any]:
    """The field's row length is that of two finer rows."""
    data, row = builder.extract_value(field, 0), builder.extract_value(field, 1)
    return field, builder.insert_value(field, builder.gep(data, [builder.ashr(row, LONG(1))]), 0)


@supplies(language.quad_here, types.UniTuple(lanes, 4))
def _quad_here(builder: Any, field: Any) -> Any:
    parts = []
    for row in _quad_rows(builder, field):
        first, second = (_at(builder, row, LONG(language.X), LONG(cells)) for cells in (0, LANES))
        parts += [_shuffle(builder, first, second, list(range(side, 2 * LANES, 2))) for side in range(2)]
    return cgutils.pack_array(builder, parts)


@supplies(language.put_quad, types.none)
def _put_quad(builder: Any, field: Any, values: Any) -> None:
    for first, row in zip((0, 2), _quad_rows(builder, field), strict=True):
        _put_pair(builder, row, *(builder.extract_value(values, first + side) for side in range(2)))


def _half_bits(builder: Any, value: Any) -> Any:
    """Scaling lines the exponent up with a half float's. Not every CPU has an instruction for this."""
    bits = builder.bitcast(builder.fmul(splat(builder, value), in_all_lanes(FLOATS, 2.0**-112)), INTS)
    sign = builder.and_(builder.lshr(bits, in_all_lanes(INTS, 16)), in_all_lanes(INTS, 0x8000))
    size = builder.lshr(builder.add(bits, in_all_lanes(INTS, 0x1000)), in_all_lanes(INTS, 13))
    return builder.or_(sign, builder.and_(size, in_all_lanes(INTS, 0x7FFF)))


@supplies(language.put_halves, types.none)
def _put_halves(builder: Any, field: Any, values: Any) -> None:
    halves = [_half_bits(builder, builder.extract_value(values, index)) for index in range(4)]
    words = (builder.or_(low, builder.shl(high, in_all_lanes(INTS, 16))) for low, high in (halves[:2], halves[2:]))
    _put_pair(builder, field, *(builder.bitcast(word, FLOATS) for word in words))


@supplies(language.gather, lanes)
def _gather(builder: Any, field: Any, column: Any, row: Any) -> Any:
    result = in_all_lanes(FLOATS, 0.0)
    for lane, address in enumerate(_lane_addresses(builder, field, column, row)):
        result = builder.insert_element(result, builder.load(address), INT(lane))
    return result


def _gather_run(builder: Any, count: int, *place: Any) -> Any:
    kind = ir.VectorType(FLOAT, count).as_pointer()
    runs = [builder.load(builder.bitcast(at, kind), align=4) for at in _lane_addresses(builder, *place)]
    while len(runs) > 2:
        joined = list(range(2 * runs[0].type.count))
        runs = [_shuffle(builder, runs[first], runs[first + 1], joined) for first in range(0, len(runs), 2)]
    parts = [_shuffle(builder, runs[0], runs[1], list(range(part, count * LANES, count))) for part in range(count)]
    return cgutils.pack_array(builder, parts)


@supplies(language.gather_two, types.UniTuple(lanes, 2))
def _gather_two(builder: Any, *place: Any) -> Any:
    return _gather_run(builder, 2, *place)


@supplies(language.gather_four, types.UniTuple(lanes, 4))
def _gather_four(builder: Any, *place: Any) -> Any:
    return _gather_run(builder, 4, *place)


@supplies(language.gather_bytes, types.UniTuple(lanes, 4))
def _gather_bytes(builder: Any, *place: Any) -> Any:
    words = builder.bitcast(_gather(builder, *place), INTS)
    shifted = (builder.lshr(words, in_all_lanes(INTS, bits)) for bits in range(0, 32, 8))
    parts = [builder.sitofp(builder.and_(part, in_all_lanes(INTS, 255)), FLOATS) for part in shifted]
    return cgutils.pack_array(builder, parts)


@supplies(language.scatter, types.none)
def _scatter(builder: Any, field: Any, column: Any, row: Any, chosen: Any) -> None:
    for lane, address in enumerate(_lane_addresses(builder, field, column, row)):
        with builder.if_then(builder.extract_element(chosen, INT(lane))):
            builder.store(FLOAT(1.0), address)


@supplies(language.where, lanes)
def _where(builder: Any, *values: Any) -> Any:
    return builder.select(*(splat(builder, value) for value in values))


@supplies(language.anywhere, types.boolean)
def _anywhere(builder: Any, condition: Any) -> Any:
    packed = ir.IntType(LANES)
    return builder.icmp_unsigned("!=", builder.bitcast(splat(builder, condition), packed), packed(0))


@supplies(language.varying, lanes)
def _varying(builder: Any, value: Any) -> Any:
    return splat(builder, value)


@supplies(language.sqrt, lanes)
def _sqrt(builder: Any, value: Any) -> Any:
    return call_llvm(builder, f"llvm.sqrt.v{LANES}f32", FLOATS, splat(builder, value))


@overload(language.sqrt, strict=False)
def _serial_sqrt(value: Any) -> Any:
    """For the functions that serial code shares with kernels."""
    return (lambda value: math.sqrt(value)) if value == types.float64 else None


@supplies(language.floor, lanes)
def _floor(builder: Any, value: Any) -> Any:
    return call_llvm(builder, f"llvm.floor.v{LANES}f32", FLOATS, splat(builder, value))


@supplies(language.inverse_cube_root, lanes)
def _inverse_cube_root(builder: Any, value: Any) -> Any:
    """A first guess from the float's exponent, then two Newton steps: good to 1e-5."""
    multiply, subtract = arithmetic("fmul"), arithmetic("fsub")
    third = in_all_lanes(FLOATS, 1 / 3)
    bits = builder.sitofp(builder.bitcast(value, INTS), FLOATS)
    guess = subtract(builder, in_all_lanes(FLOATS, float(0x54A21D2A)), multiply(builder, bits, third))
    root, scaled = builder.bitcast(builder.fptosi(guess, INTS), FLOATS), multiply(builder, value, third)
    for _ in range(2):
        error = multiply(builder, multiply(builder, scaled, root), multiply(builder, root, root))
        root = multiply(builder, root, subtract(builder, in_all_lanes(FLOATS, 4 / 3), error))
    return root
