"""The small language that kernels are written in.

A kernel is plain Python about one cell. On the GPU a `float` is one thread's number. On the CPU
it is a SIMD vector of neighbouring cells, so values are chosen with `where`, and an `if` may only
test a parameter or `anywhere(...)`. Each backend supplies the functions marked `@primitive`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=type)

X, Y = 0, 1
CENTRES, X_FACES, Y_FACES = "cell centres", "x faces", "y faces"
BLOCK = 16  # rows are laid out, and dry land is skipped, in blocks this wide

FUNCTIONS: list[Callable[..., Any]] = []
PRIMITIVES: list[Callable[..., Any]] = []
RECORDS: list[type] = []


def _single(constant: Any) -> Any:
    if isinstance(constant, tuple):
        return tuple(_single(item) for item in constant)
    return np.float32(constant) if type(constant) is float else constant


def maths(function: Function) -> Function:
    """Make a function callable from kernels, with its float literals in single precision."""
    function.__code__ = function.__code__.replace(co_consts=_single(function.__code__.co_consts))
    FUNCTIONS.append(function)
    return function


def helper(function: Function) -> Function:
    """Make a function callable from the ordinary Numba code that runs only on the CPU."""
    FUNCTIONS.append(function)
    return function


def record(cls: Record) -> Record:
    """Make a NamedTuple usable in kernels."""
    RECORDS.append(cls)
    return cls


def primitive(function: Function) -> Function:
    PRIMITIVES.append(function)
    return function


def constant(value: float) -> float:
    """A module-level number that does not drag a kernel into double precision."""
    return np.float32(value)  # type: ignore[return-value]


@record
class Field(NamedTuple):
    """A 2-D array, seen from the cell being computed."""

    data: Any
    row: int


# What else a kernel's arguments can be. The tag tells the backend how to find the cell's part.
Plane = Annotated[Field, "plane"]  # a kernel's planes share one row length, which saves arithmetic
XFaces = Annotated[Field, "plane", X_FACES]  # a plane of values between each cell and the next along x
YFaces = Annotated[Field, "plane", Y_FACES]
Singles = Annotated[Field, "singles"]  # an output of one number a cell, with no halo
Pairs = Annotated[Field, "pairs"]  # two interleaved numbers a cell
Triples = Annotated[Field, "triples"]
Quads = Annotated[Field, "quads"]  # a grid of cells half as wide, four of which lie in each cell of the launch
Scratch = Annotated[Field, "scratch"]  # passed between a kernel's stages, never stored
Whole = Annotated[Field, "whole"]  # seen from cell (0, 0), for `gather` and `scatter`
Table = Annotated[Any, "table"]  # numbers that are the same for every cell
PerRow = Annotated[float, "per_row"]
RowTable = Annotated[Any, "row_table"]  # several numbers for each row
Column = Annotated[float, "column"]  # the cell's own indices
Row = Annotated[float, "row"]
Inside = Annotated[bool, "inside"]  # false in the margin, where a stage must store only scratch
Quad = tuple[float, float, float, float]  # south-west, south-east, north-west, north-east


@primitive
def at(field: Field, axis: int, cells: int) -> float:
    """The value some cells away along an axis."""
    raise NotImplementedError


@primitive
def here(field: Field) -> float:
    raise NotImplementedError


@primitive
def moved(field: Field, axis: int, cells: int) -> Field:
    """The same array, seen from another cell."""
    raise NotImplementedError


@primitive
def put(field: Field, value: float) -> None:
    raise NotImplementedError


@primitive
def put_pair(field: Field, first: float, second: float) -> None:
    raise NotImplementedError


@primitive
def put_triple(field: Field, first: float, second: float, third: float) -> None:
    raise NotImplementedError


@primitive
def quad_here(field: Field) -> Quad:
    raise NotImplementedError


@primitive
def put_quad(field: Field, values: Quad) -> None:
    raise NotImplementedError


@primitive
def put_halves(field: Field, values: tuple[float, float, float, float]) -> None:
    """Store four half floats in the room of a pair. Numbers under 6e-5 may become zero."""
    raise NotImplementedError


@primitive
def gather(field: Field, column: float, row: float) -> float:
    """The value at whole-numbered indices, which must lie within the array."""
    raise NotImplementedError


@primitive
def gather_two(field: Field, column: float, row: float) -> tuple[float, float]:
    """That value and the next in its row, for the price of one."""
    raise NotImplementedError


@primitive
def gather_bytes(field: Field, column: float, row: float) -> tuple[float, float, float, float]:
    """The four bytes that are stored in that value's room, each from 0 to 255."""
    raise NotImplementedError


@primitive
def gather_four(field: Field, column: float, row: float) -> tuple[float, float, float, float]:
    """That value and the next three in its row, for little more than the price of one."""
    raise NotImplementedError


@primitive
def scatter(field: Field, column: float, row: float, chosen: bool) -> None:
    """Store 1 at those indices. Every writer stores the same, so their order does not matter."""
    raise NotImplementedError


@primitive
def where(condition: bool, chosen: float, otherwise: float) -> float:
    raise NotImplementedError


@primitive
def anywhere(condition: bool) -> bool:
    """Whether it holds here or in a cell computed alongside. Use it only to skip idle work."""
    raise NotImplementedError


@primitive
def varying(value: float) -> float:
    """A number as the first value of a variable that will differ from cell to cell."""
    raise NotImplementedError


@primitive
def sqrt(value: float) -> float:
    return np.sqrt(value)


@primitive
def floor(value: float) -> float:
    raise NotImplementedError


@primitive
def inverse_cube_root(value: float) -> float:
    raise NotImplementedError


class Stage(NamedTuple):
    """One sweep of a kernel, and how far beyond a tile later stages need its results."""

    function: Callable[[Any, Any], None]
    behind: int = 0
    ahead: int = 0


@dataclass(frozen=True, eq=False)
class Kernel:
    """Stages that run fused over one tile at a time. Each takes (arrays, parameters)."""

    name: str
    stages: tuple[Stage, ...]

    @cached_property
    def records(self) -> tuple[Any, Any]:
        hints = get_type_hints(self.stages[0].function)
        arrays, parameters, _ = hints.values()
        return arrays, parameters

    @cached_property
    def kinds(self) -> dict[str, str]:
        """How each member of the arrays record is found: "field", "int" or one of the tags."""
        hints = get_type_hints(self.records[0], include_extras=True)
        plain = {Field: "field", int: "int"}
        return {name: plain.get(hint) or hint.__metadata__[0] for name, hint in hints.items()}

    @cached_property
    def locations(self) -> dict[str, str]:
        """Where on the staggered grid each plane's values lie."""
        hints = get_type_hints(self.records[0], include_extras=True)
        return {name: (*hints[name].__metadata__, CENTRES)[1] for name, kind in self.kinds.items() if kind == "plane"}

    @property
    def margin(self) -> tuple[int, int]:
        return max(s.behind for s in self.stages), max(s.ahead for s in self.stages)


def pointwise(function: Callable[[Any, Any], None]) -> Kernel:
    return Kernel(function.__name__, (Stage(maths(function)),))
