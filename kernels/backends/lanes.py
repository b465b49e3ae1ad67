"""The kernel language for Numba on the CPU, where a number is a SIMD vector of cells.

Explicit vectors, unlike LLVM's loop vectoriser, cannot silently fall back to one cell at a time,
and they allow inner loops and skipping work that no lane needs.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from .. import language

LANES = 16 if binding.get_host_cpu_features().get("avx512f") else 8

FLOAT, INT, LONG = ir.FloatType(), ir.IntType(32), ir.IntType(64)
FLOATS, INTS = ir.VectorType(FLOAT, LANES), ir.VectorType(INT, LANES)
BITS = ir.VectorType(ir.IntType(1), LANES)
FLAGS = ("contract", "nsz")  # nothing that would assume away the NaNs of a blow-up


class Lanes(types.Type):
    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Float) else None


class Mask(types.Type):
    pass


lanes, mask = Lanes("lanes"), Mask("lane_mask")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))
register_model(Mask)(lambda manager, kind: models.PrimitiveModel(manager, kind, BITS))


def _all(kind: ir.VectorType, value: float) -> ir.Constant:
    return ir.Constant(kind, [value] * LANES)


def _splat(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    return builder.shuffle_vector(builder.insert_element(empty, value, INT(0)), empty, _all(INTS, 0))


def _call(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


@lower_cast(types.Float, Lanes)
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return _splat(builder, value)


def _operator(function: Any, kind: Any, scalar: Any, returns: Any, emit: Callable[..., Any]) -> None:
    """Extend a Python operator to vectors, alone or mixed with single-precision scalars."""

    @type_callable(function)
    def typing(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            return returns if kind in (left, right) and {left, right} <= {kind, scalar} else None

        return typer

    def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(_splat(builder, value) for value in values))

    for pair in ((kind, kind), (kind, scalar), (scalar, kind)):
        lower_builtin(function, *pair)(lowering)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, left, right: getattr(builder, name)(left, right, flags=FLAGS)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(sign, left, right)


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _operator(_function, lanes, types.float32, lanes, _arithmetic(_instruction))
for _name, _sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")):
    _operator(getattr(operator, _name), lanes, types.float32, mask, _comparison(_sign))
_operator(min, lanes, types.float32, lanes, _extreme("<"))
_operator(max, lanes, types.float32, lanes, _extreme(">"))
_operator(operator.and_, mask, types.boolean, mask, lambda builder, a, b: builder.and_(a, b))
_operator(operator.or_, mask, types.boolean, mask, lambda builder, a, b: builder.or_(a, b))


def _unary(function: Any, emit: Callable[..., Any]) -> None:
    type_callable(function)(lambda context: lambda value: lanes if value == lanes else None)
    lower_builtin(function, lanes)(lambda context, builder, signature, values: emit(builder, *values))


_unary(operator.neg, lambda builder, value: builder.fneg(value))
_unary(abs, lambda builder, value: _call(builder, f"llvm.fabs.v{LANES}f32", FLOATS, value))


def _primitive(function: Any, returns: Any) -> Callable[[Any], Any]:
    """Supply a primitive as `emit(builder, *values)`. `returns` None means its first argument's type."""

    def register(emit: Any) -> Any:
        class Template(AbstractTemplate):
            key = function

            def generic(self, arguments: Any, keywords: Any) -> Any:
                arguments = [types.unliteral(argument) for argument in arguments]
                if types.float64 in arguments:
                    return None
                return (returns or arguments[0])(*arguments)

        infer_global(function)(Template)

        @lower_builtin(function, types.VarArg(types.Any))
        def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = emit(builder, *values)
            return context.get_dummy_value() if returns == types.none else result

        return emit

    return register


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
    column, row = (builder.fptosi(_splat(builder, index), INTS) for index in (column, row))
    offsets = builder.add(builder.mul(row, _splat(builder, stride)), column)
    return [builder.gep(data, [builder.extract_element(offsets, INT(lane))]) for lane in range(LANES)]


@_primitive(language.at, lanes)
def _at(builder: Any, field: Any, axis: Any, cells: Any) -> Any:
    return _load(builder, _address(builder, field, axis, cells))


@_primitive(language.here, lanes)
def _here(builder: Any, field: Any) -> Any:
    return _load(builder, builder.extract_value(field, 0))


@_primitive(language.moved, None)
def _moved(builder: Any, field: Any, axis: Any, cells: Any) -> Any:
    return builder.insert_value(field, _address(builder, field, axis, cells), 0)


@_primitive(language.put, types.none)
def _put(builder: Any, field: Any, value: Any) -> None:
    _store(builder, field, _splat(builder, value))


@_primitive(language.put_pair, types.none)
def _put_pair(builder: Any, field: Any, first: Any, second: Any) -> None:
    order = [part * LANES + lane for lane in range(LANES) for part in range(2)]
    _store(builder, field, _shuffle(builder, _splat(builder, first), _splat(builder, second), order))


@_primitive(language.put_triple, types.none)
def _put_triple(builder: Any, field: Any, *parts: Any) -> None:
    first, second, third = (_splat(builder, part) for part in parts)
    joined = list(range(2 * LANES))
    halves = _shuffle(builder, first, second, joined), _shuffle(builder, third, third, joined)
    order = [part * LANES + lane for lane in range(LANES) for part in range(3)]
    _store(builder, field, _shuffle(builder, *halves, order))


def _half_bits(builder: Any, value: Any) -> Any:
    """Scaling lines the exponent up with a half float's. Not every CPU has an instruction for this."""
    bits = builder.bitcast(builder.fmul(_splat(builder, value), _all(FLOATS, 2.0**-112)), INTS)
    sign = builder.and_(builder.lshr(bits, _all(INTS, 16)), _all(INTS, 0x8000))
    size = builder.lshr(builder.add(bits, _all(INTS, 0x1000)), _all(INTS, 13))
    return builder.or_(sign, builder.and_(size, _all(INTS, 0x7FFF)))


@_primitive(language.put_halves, types.none)
def _put_halves(builder: Any, field: Any, values: Any) -> None:
    halves = [_half_bits(builder, builder.extract_value(values, index)) for index in range(4)]
    words = (builder.or_(low, builder.shl(high, _all(INTS, 16))) for low, high in (halves[:2], halves[2:]))
    _put_pair(builder, field, *(builder.bitcast(word, FLOATS) for word in words))


@_primitive(language.gather, lanes)
def _gather(builder: Any, field: Any, column: Any, row: Any) -> Any:
    result = _all(FLOATS, 0.0)
    for lane, address in enumerate(_lane_addresses(builder, field, column, row)):
        result = builder.insert_element(result, builder.load(address), INT(lane))
    return result


@_primitive(language.scatter, types.none)
def _scatter(builder: Any, field: Any, column: Any, row: Any, chosen: Any) -> None:
    for lane, address in enumerate(_lane_addresses(builder, field, column, row)):
        with builder.if_then(builder.extract_element(chosen, INT(lane))):
            builder.store(FLOAT(1.0), address)


@_primitive(language.where, lanes)
def _where(builder: Any, *values: Any) -> Any:
    return builder.select(*(_splat(builder, value) for value in values))


@_primitive(language.anywhere, types.boolean)
def _anywhere(builder: Any, condition: Any) -> Any:
    packed = ir.IntType(LANES)
    return builder.icmp_unsigned("!=", builder.bitcast(_splat(builder, condition), packed), packed(0))


@_primitive(language.varying, lanes)
def _varying(builder: Any, value: Any) -> Any:
    return _splat(builder, value)


@_primitive(language.sqrt, lanes)
def _sqrt(builder: Any, value: Any) -> Any:
    return _call(builder, f"llvm.sqrt.v{LANES}f32", FLOATS, _splat(builder, value))


@_primitive(language.floor, lanes)
def _floor(builder: Any, value: Any) -> Any:
    return _call(builder, f"llvm.floor.v{LANES}f32", FLOATS, _splat(builder, value))


@_primitive(language.inverse_cube_root, lanes)
def _inverse_cube_root(builder: Any, value: Any) -> Any:
    """A first guess from the float's exponent, then two Newton steps: good to 1e-5."""
    multiply, subtract = _arithmetic("fmul"), _arithmetic("fsub")
    third = _all(FLOATS, 1 / 3)
    bits = builder.sitofp(builder.bitcast(value, INTS), FLOATS)
    guess = subtract(builder, _all(FLOATS, float(0x54A21D2A)), multiply(builder, bits, third))
    root, scaled = builder.bitcast(builder.fptosi(guess, INTS), FLOATS), multiply(builder, value, third)
    for _ in range(2):
        error = multiply(builder, multiply(builder, scaled, root), multiply(builder, root, root))
        root = multiply(builder, root, subtract(builder, _all(FLOATS, 4 / 3), error))
    return root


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


FLUSH_DENORMALS = 0x9FC0  # decaying ripples and foam end as denormals, which Intel cores trap on


@_primitive(columns, lanes)
def _columns(builder: Any, first: Any) -> Any:
    steps = ir.Constant(FLOATS, [float(lane) for lane in range(LANES)])
    return builder.fadd(_splat(builder, builder.sitofp(first, FLOAT)), steps)


@_primitive(pointer, types.CPointer(types.float32))
def _pointer(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(builder.inttoptr(address, FLOAT.as_pointer()), [offset])


@_primitive(prefetch, types.none)
def _prefetch(builder: Any, place: Any) -> None:
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), builder.bitcast(place, cgutils.voidptr_t), INT(0), INT(2), INT(1))


@_primitive(word, types.int64)
def _word(builder: Any, address: Any, index: Any) -> Any:
    return builder.load(builder.gep(builder.inttoptr(address, LONG.as_pointer()), [index]))


@_primitive(swap_float_mode, types.int64)
def _swap_float_mode(builder: Any, mode: Any) -> Any:
    if not binding.get_process_triple().startswith("x86_64"):
        return mode
    slot = cgutils.alloca_once(builder, INT)
    _call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))
    old = builder.zext(builder.load(slot), LONG)
    builder.store(builder.trunc(mode, INT), slot)
    _call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))
    return old


def take_ticket(address: int) -> int:
    """Atomically count up the int64 at `address`, and return what it was."""
    raise NotImplementedError


def call_tile(function: int, arguments: int, box: int, scratch: int) -> None:
    """Call a compiled kernel by its address."""
    raise NotImplementedError


@_primitive(take_ticket, types.int64)
def _take_ticket(builder: Any, address: Any) -> Any:
    return builder.atomic_rmw("add", builder.inttoptr(address, LONG.as_pointer()), LONG(1), "monotonic")


@_primitive(call_tile, types.none)
def _call_tile(builder: Any, function: Any, *values: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [LONG] * len(values))
    builder.call(builder.inttoptr(function, kind.as_pointer()), values)
