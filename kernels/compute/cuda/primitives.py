"""The kernel language's primitives for the GPU, under the same names."""

from math import sqrt as square_root
from typing import Any

import numpy as np
from numba_cuda_mlir.cuda import libdevice

from ..language import Field, X


def at(field: Any, axis: int, cells: int) -> Any:
    return field.data[cells if axis == X else cells * field.row]


def here(field: Any) -> Any:
    return field.data[0]


def moved(field: Any, axis: int, cells: int) -> Any:
    return Field(field.data + (cells if axis == X else cells * field.row), field.row)


def put(field: Any, value: Any) -> None:
    field.data[0] = value


def put_pair(field: Any, first: Any, second: Any) -> None:
    field.data[0] = first
    field.data[1] = second


def put_triple(field: Any, first: Any, second: Any, third: Any) -> None:
    field.data[0] = first
    field.data[1] = second
    field.data[2] = third


def quad_here(field: Any) -> Any:
    up = field.row >> 1
    return field.data[0], field.data[1], field.data[up], field.data[up + 1]


def put_quad(field: Any, values: Any) -> None:
    up = field.row >> 1
    field.data[0] = values[0]
    field.data[1] = values[1]
    field.data[up] = values[2]
    field.data[up + 1] = values[3]


def _half_bits(value: Any) -> Any:
    bits = np.int64(libdevice.float_as_int(value * np.float32(2.0**-112)))
    return ((bits >> 16) & 0x8000) | (((bits + 0x1000) >> 13) & 0x7FFF)


def put_halves(field: Any, values: Any) -> None:
    field.data[0] = libdevice.int_as_float(np.int32(_half_bits(values[0]) | (_half_bits(values[1]) << 16)))
    field.data[1] = libdevice.int_as_float(np.int32(_half_bits(values[2]) | (_half_bits(values[3]) << 16)))


def gather(field: Any, column: Any, row: Any) -> Any:
    return field.data[np.int32(row) * field.row + np.int32(column)]


def gather_two(field: Any, column: Any, row: Any) -> Any:
    first = np.int32(row) * field.row + np.int32(column)
    return field.data[first], field.data[first + 1]


def _byte(bits: Any, shift: int) -> Any:
    return np.float32(np.int32((bits >> shift) & 255))


def gather_bytes(field: Any, column: Any, row: Any) -> Any:
    bits = np.int64(libdevice.float_as_int(gather(field, column, row)))
    return _byte(bits, 0), _byte(bits, 8), _byte(bits, 16), _byte(bits, 24)


def gather_four(field: Any, column: Any, row: Any) -> Any:
    first = np.int32(row) * field.row + np.int32(column)
    return field.data[first], field.data[first + 1], field.data[first + 2], field.data[first + 3]


def scatter(field: Any, column: Any, row: Any, chosen: Any) -> None:
    if chosen:
        field.data[np.int32(row) * field.row + np.int32(column)] = np.float32(1)


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    return chosen if condition else otherwise


def anywhere(condition: Any) -> Any:
    return condition


def varying(value: Any) -> Any:
    return value


def sqrt(value: Any) -> Any:
    return square_root(value)


def floor(value: Any) -> Any:
    return libdevice.floorf(value)


def inverse_cube_root(value: Any) -> Any:
    return libdevice.fast_powf(value, np.float32(-1 / 3))


def pointer(address: Any, offset: Any) -> Any:
    return address + offset
