"""Small kernels that try the language, and a way to run one."""

import zlib
from pathlib import Path
from typing import NamedTuple

from swashline.kernels.compute.fields import GridField, OutputField
from swashline.kernels.compute.grid import Grid
from swashline.kernels.compute.language import (
    Column,
    Field,
    Kernel,
    Pairs,
    PerRow,
    Plane,
    Quads,
    Row,
    RowTable,
    Scratch,
    Singles,
    Stage,
    Table,
    Triples,
    Whole,
    X,
    Y,
    anywhere,
    at,
    floor,
    gather,
    gather_bytes,
    gather_four,
    gather_two,
    here,
    inverse_cube_root,
    maths,
    moved,
    put,
    put_halves,
    put_pair,
    put_quad,
    put_triple,
    quad_here,
    record,
    scatter,
    sqrt,
    varying,
    where,
)
from swashline.kernels.flow.operators import nearby, upwind
from swashline.kernels.waves.gerstner import cos_sin
from swashline.kernels.waves.noise import perlin
from swashline.kernels.whitewater.spray import scramble
from swashline.sim.core.devices import open_device

# Compiled code is found by the kernel's name and the product's source, so the name must follow this file.
EDITION = f"{zlib.crc32(Path(__file__).read_text(encoding='utf-8').encode()):08x}"


def trial(*stages):
    return Kernel(f"{stages[-1].function.__name__}_{EDITION}", stages)


@record
class TrialParams(NamedTuple):
    factor: float


@record
class PrimitiveArrays(NamedTuple):
    column: Column
    row: Row
    values: Plane
    profile: Field
    per_row: PerRow
    row_table: RowTable
    table: Table
    whole: Whole
    runs: Whole
    fours: Pairs
    marks: Whole
    neighbours: Triples
    functions: Triples
    lookups: Triples
    choices: Pairs
    halves: Pairs
    indices: Singles


@maths
def primitives(f: PrimitiveArrays, p: TrialParams) -> None:
    value, row = here(f.values), varying(f.row)
    put_triple(f.neighbours, at(f.values, X, 2), at(f.values, Y, -1), at(moved(f.values, Y, 1), X, -1))
    put_triple(f.functions, sqrt(abs(value)), floor(-value * p.factor), inverse_cube_root(abs(value) + 0.001))
    tables = here(f.profile) + f.per_row * f.row_table[1] + f.table[2]
    run = gather_four(f.runs, min(f.column, 4.0), row)
    put_pair(f.fours, run[0] - run[1], run[2] * run[3])
    put_triple(f.lookups, gather(f.whole, row, min(f.column, 4.0)), tables, max(value, 0.0) - min(value, 1.0) / 4.0)
    rare = varying(0.0)
    if anywhere(value > 8.0):
        rare = where(value > 8.0, value, 0.0)
    put_pair(f.choices, where((value > -1.0) & ((value <= 2.0) | (value >= 5.0)), value, 7.0), rare)
    put_halves(f.halves, (value, -value, value * 512.0, varying(0.0)))
    put(f.indices, f.column + 1000.0 * row)
    scatter(f.marks, row, min(f.column, 4.0), (value > 0.0) & (f.column < 4.0))


@record
class BlurArrays(NamedTuple):
    values: Plane
    new_values: Plane
    across: Scratch


@maths
def blur_across(f: BlurArrays, p: TrialParams) -> None:
    put(f.across, at(f.values, X, -1) + at(f.values, X, 2))


@maths
def blur(f: BlurArrays, p: TrialParams) -> None:
    put(f.new_values, p.factor * (at(f.across, Y, -2) + at(f.across, Y, 1) + at(f.across, X, -2) + at(f.across, X, 1)))


@record
class FormulaArrays(NamedTuple):
    values: Plane
    courant: Plane
    waves: Triples
    flow: Pairs
    random: Singles


@maths
def formulas(f: FormulaArrays, p: TrialParams) -> None:
    value, courant = here(f.values), here(f.courant)
    cosine, sine = cos_sin(value)
    put_triple(f.waves, cosine, sine, perlin(value, courant * p.factor))
    put_pair(f.flow, upwind(f.values, X, courant, courant), nearby(f.values, courant, -0.5 * courant))
    put(f.random, scramble(value))


@record
class PackedArrays(NamedTuple):
    column: Column
    row: Row
    finer: Quads
    words: Whole
    runs: Whole
    turned: Quads
    unpacked: Quads
    twos: Pairs


@maths
def packed(f: PackedArrays, p: TrialParams) -> None:
    a, b, c, d = quad_here(f.finer)
    put_quad(f.turned, (b, d, a, c))
    put_quad(f.unpacked, gather_bytes(f.words, min(f.column, 4.0), varying(f.row)))
    two = gather_two(f.runs, min(f.column, 4.0), varying(f.row))
    put_pair(f.twos, two[0], two[1])


PRIMITIVES, FORMULAS, PACKED = trial(Stage(primitives)), trial(Stage(formulas)), trial(Stage(packed))
BLUR = trial(Stage(blur_across, behind=2, ahead=1), Stage(blur))


def trial_grid(device, shape, factor=1.0):
    grid = Grid(open_device(device), shape)
    grid.send(TrialParams(factor))
    return grid


def run_formulas(device, values, courant, factor=1.0):
    """The outputs of `formulas`, by name."""
    grid = trial_grid(device, values.shape, factor)
    out = {
        name: OutputField(grid.device, grid.shape, width) for name, width in (("waves", 3), ("flow", 2), ("random", 1))
    }
    inputs = {"values": GridField(grid, values, None), "courant": GridField(grid, courant)}
    grid.run_once([grid.launch(FORMULAS, **inputs, **out)])
    return {name: field.get() for name, field in out.items()}
