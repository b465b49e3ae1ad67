"""Numba types for the CPU, where a kernel's number is a SIMD vector of cells.

Explicit vectors, unlike LLVM's loop vectoriser, cannot silently fall back to one cell at a time,
and they allow inner loops and skipping work that no lane needs.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

# The features that Numba compiles for, which NUMBA_CPU_FEATURES can set.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 16 if "+avx512f" in _FEATURES.split(",") else 8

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


def in_all_lanes(kind: ir.VectorType, value: float) -> ir.Constant:
    return ir.Constant(kind, [value] * LANES)


def splat(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined)
    return builder.shuffle_vector(builder.insert_element(empty, value, INT(0)), empty, in_all_lanes(INTS, 0))


def call_llvm(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


@lower_cast(types.Float, Lanes)
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return splat(builder, value)


def _operator(function: Any, kind: Any, scalar: Any, returns: Any, emit: Callable[..., Any]) -> None:
    """Extend a Python operator to vectors, alone or mixed with single-precision scalars."""

    @type_callable(function)
    def typing(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            return returns if kind in (left, right) and {left, right} <= {kind, scalar} else None

        return typer

    def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *(splat(builder, value) for value in values))

    for pair in ((kind, kind), (kind, scalar), (scalar, kind)):
        lower_builtin(function, *pair)(lowering)


def arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, left, right: getattr(builder, name)(left, right, flags=FLAGS)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.fcmp_ordered(sign, left, right)


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _operator(_function, lanes, types.float32, lanes, arithmetic(_instruction))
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
_unary(abs, lambda builder, value: call_llvm(builder, f"llvm.fabs.v{LANES}f32", FLOATS, value))


def supplies(function: Any, returns: Any) -> Callable[[Any], Any]:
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
