"""The deepest water and fastest flow in each block of cells. A blow-up shows as a depth of 1e30."""

from typing import NamedTuple

from ..compute.language import (
    BLOCK,
    Column,
    Plane,
    Row,
    Singles,
    Whole,
    X,
    XFaces,
    YFaces,
    at,
    constant,
    gather,
    pointwise,
    put,
    record,
    varying,
    where,
)

BLOCK_WIDTH = constant(BLOCK)


@record
class MaximaParams(NamedTuple):
    last_block: float  # along a row


@record
class ColumnMaximaArrays(NamedTuple):
    """Each row of the launch is the first of a block's rows."""

    surface: Plane
    bed: Plane
    u: XFaces
    v: YFaces
    w: Plane
    line: int  # the true row length
    deepest: Singles
    fastest: Singles


@pointwise
def column_maxima(f: ColumnMaximaArrays, p: MaximaParams) -> None:
    deepest = fastest = varying(0.0)
    for row in range(BLOCK):
        cell = row * f.line
        depth = at(f.surface, X, cell) - at(f.bed, X, cell)
        speed = abs(at(f.u, X, cell)) + abs(at(f.v, X, cell))
        sound = abs(depth) + speed + abs(at(f.w, X, cell)) < 1.0e30
        deepest = max(deepest, where(sound, depth, 1.0e30))
        fastest = max(fastest, max(abs(at(f.u, X, cell)), abs(at(f.v, X, cell))))
    put(f.deepest, deepest)
    put(f.fastest, fastest)


@record
class BlockMaximaArrays(NamedTuple):
    column: Column
    row: Row
    of_columns: Whole
    of_blocks: Singles


@pointwise
def block_maxima(f: BlockMaximaArrays, p: MaximaParams) -> None:
    greatest = varying(0.0)
    column = min(f.column, p.last_block) * BLOCK_WIDTH
    for _ in range(BLOCK):
        greatest = max(greatest, gather(f.of_columns, column, varying(f.row)))
        column += 1.0
    put(f.of_blocks, greatest)
