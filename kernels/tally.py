"""The deepest water and fastest flow in each block of cells. A blow-up shows as a depth of 1e30."""

from typing import NamedTuple

from .language import BLOCK, Column, Field, Plane, Row, Whole, X, at, gather, pointwise, put, record, varying, where


@record
class Limits(NamedTuple):
    last_block: float  # along a row


@record
class Strips(NamedTuple):
    """Seen with a row as long as a whole block's rows."""

    surface: Plane
    bed: Plane
    u: Plane
    v: Plane
    rise: Plane
    line: int  # the true row length
    deepest: Field
    fastest: Field


@pointwise
def tally_strips(f: Strips, p: Limits) -> None:
    deepest = fastest = varying(0.0)
    for row in range(BLOCK):
        cell = row * f.line
        depth = at(f.surface, X, cell) - at(f.bed, X, cell)
        speed = abs(at(f.u, X, cell)) + abs(at(f.v, X, cell))
        sound = abs(depth) + speed + abs(at(f.rise, X, cell)) < 1.0e30
        deepest = max(deepest, where(sound, depth, 1.0e30))
        fastest = max(fastest, max(abs(at(f.u, X, cell)), abs(at(f.v, X, cell))))
    put(f.deepest, deepest)
    put(f.fastest, fastest)


@record
class Blocks(NamedTuple):
    column: Column
    row: Row
    strips: Whole
    greatest: Field


@pointwise
def tally_blocks(f: Blocks, p: Limits) -> None:
    greatest = varying(0.0)
    column = min(f.column, p.last_block) * 16.0
    for _ in range(BLOCK):
        greatest = max(greatest, gather(f.strips, column, varying(f.row)))
        column += 1.0
    put(f.greatest, greatest)
