"""Makes node groups of functions in the kernel language, so that kernels and nodes share one copy of the maths."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, get_args, get_type_hints

from ...kernels.compute.interpreter import interpreter
from ...kernels.compute.language import Field
from ...kernels.curl.bending import Entry, bent, profile_at
from ...kernels.waves.cascades import TileWave
from .builder import Tree, Wire
from .shared import shared
from .tables import profile_lookup, tile_lookup


class Term:
    """A number that is still to be computed. Only the terms that a result depends on become nodes."""

    __array_ufunc__ = None  # so that NumPy's constants leave the arithmetic to it

    def __init__(self, make: Callable[..., Wire], *parts: Any, is_product: bool = False) -> None:
        self._make, self._parts, self._is_product = make, parts, is_product
        self._wire: Wire | None = None

    def wire(self, tree: Tree) -> Wire:
        self._wire = self._wire or self._make(tree, *(_value(tree, part) for part in self._parts))
        return self._wire

    def __add__(self, other: Any) -> Any:
        if _is(other, 0):
            return self
        for product, rest in ((self, other), (other, self)):
            if isinstance(product, Term) and product._is_product:
                return _math("MULTIPLY_ADD", *product._parts, rest)
        return _math("ADD", self, other)

    def __mul__(self, other: Any) -> Any:
        if _is(other, 0) or _is(other, 1):
            return self if other else 0.0
        return Term(lambda tree, *parts: tree.math("MULTIPLY", *parts), self, other, is_product=True)

    def __sub__(self, other: Any) -> Any:
        return _math("SUBTRACT", self, other) if isinstance(other, Term) else self + -other

    def __rsub__(self, other: Any) -> Any:
        return _math("SUBTRACT", other, self)

    def __truediv__(self, other: Any) -> Any:
        return _math("DIVIDE", self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return _math("DIVIDE", other, self)

    def __neg__(self) -> Any:
        return self * -1.0

    def __abs__(self) -> Any:
        return _math("ABSOLUTE", self)

    def __ge__(self, other: Any) -> Any:
        return 1.0 - _math("LESS_THAN", self, other)

    __radd__, __rmul__ = __add__, __mul__


def _is(value: Any, number: int) -> bool:
    return not isinstance(value, Term) and value == number


def _value(tree: Tree, part: Any) -> Any:
    return part.wire(tree) if isinstance(part, Term) else float(part)


def _math(operation: str, *parts: Any) -> Term:
    return Term(lambda tree, *values: tree.math(operation, *values), *parts)


def _texel(kind: Any, lookup: Callable[..., Wire], _: None, u: Any, v: Any) -> Any:
    texel = Term(lookup, u, v)
    colour, alpha = Term(lambda _, found: found.xyz()[0], texel), Term(lambda _, found: found["Alpha"], texel)
    return kind._make([*(Term(lambda _, parts, n=n: parts[n], colour) for n in range(3)), alpha])


def _nested(function: Any, name: str) -> Callable[..., Any]:
    """A call that becomes a group within the group. Blender takes far longer to build one large tree."""
    group = shared(name)(lambda name: _build(function, "GeometryNodeTree", name))

    def call(*arguments: Any) -> Any:
        node = Term(lambda tree, *values: tree.use(group(), *values), *_flat(arguments))
        return _filled(
            get_type_hints(function)["return"], "result", lambda label: Term(lambda _, found: found[label], node)
        )

    return call


# Blender has single nodes for most of these.
_on_terms = interpreter(
    {
        "min": partial(_math, "MINIMUM"),
        "max": partial(_math, "MAXIMUM"),
        "floor": partial(_math, "FLOOR"),
        "sqrt": partial(_math, "SQRT"),
        "varying": lambda value: value,
        "where": lambda condition, chosen, otherwise: Term(Tree.mix, otherwise, chosen, condition),
        "clamp": partial(Term, lambda tree, *values: tree.node("ShaderNodeClamp", *values)),
        "ramp": partial(Term, Tree.ramp),
        "cos_sin": lambda turns: (_math("COSINE", angle := turns * math.tau), _math("SINE", angle)),
        "tile_at": partial(_texel, TileWave, tile_lookup),
        "profile_at": _nested(profile_at, "Swashline Profile"),
        "bent": _nested(bent, "Swashline Bent Vertex"),
        "entry_at": partial(_texel, Entry, profile_lookup),
    }
)


def _members(kind: Any, name: str) -> dict[str, Any]:
    """Of a record or a tuple, each with a name for its socket."""
    if hasattr(kind, "_fields"):
        return {f"{name} {field}": float for field in kind._fields}
    return {f"{name} {number + 1}": member for number, member in enumerate(get_args(kind))}


def _filled(kind: Any, name: str, number_for: Callable[[str], Any]) -> Any:
    if kind in (float, Field):
        return number_for(name.replace("_", " ").title()) if kind is float else None
    members = [_filled(member, label, number_for) for label, member in _members(kind, name).items()]
    return kind(*members) if hasattr(kind, "_fields") else tuple(members)


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for member in value:
            yield from _flat(member)
    elif value is not None:
        yield value if isinstance(value, Wire | Term) else float(value)


def _build(function: Any, kind: str, name: str) -> Any:
    tree, hints = Tree.group(name, kind), get_type_hints(function)
    returned = hints.pop("return")

    def given(label: str) -> Term:
        wire = tree.input(label)
        return Term(lambda _: wire)

    def results(value: Any) -> list[Any]:
        return [one for member in value for one in results(member)] if isinstance(value, tuple) else [value]

    found = iter(results(_on_terms(function)(*(_filled(hint, label, given) for label, hint in hints.items()))))
    outputs: dict[str, Wire] = {}
    _filled(returned, "result", lambda label: outputs.update({label: next(found).wire(tree)}))
    return tree.finish(**outputs)


def traced(function: Any, name: str, kind: str) -> Callable[..., Any]:
    """The result is called as the function is, with a tree first, wires for numbers and None for each table."""
    group, returned = shared(name)(partial(_build, function, kind)), get_type_hints(function)["return"]

    def call(tree: Tree, *arguments: Any) -> Any:
        node = tree.use(group(), *_flat(arguments))
        return _filled(returned, "result", node.__getitem__)

    return call
