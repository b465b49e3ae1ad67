"""A stage that reads further than its kernel declares gets stale numbers at the edges of tiles, with no error.

Each stage is run here as plain Python, with primitives that note which cells it touches.
"""

import itertools
from collections import defaultdict
from functools import cache
from types import FunctionType

import numpy as np
import pytest
from swashline.kernels.catalog import KERNELS
from swashline.kernels.compute import language
from swashline.kernels.compute.fields import HALO_ROWS, SteppedField, swap
from swashline.kernels.compute.language import Field, Kernel
from swashline.kernels.flow.mass import MASS
from trial_kernels import BLUR, trial_grid


def _shifted(field, axis, cells):
    name, x, y = field.data
    return Field((name, x + cells * (axis == language.X), y + cells * (axis == language.Y)), 0)


class Ones(dict):
    def __missing__(self, key):
        return np.float32(1)


def touches(kernel, stage):
    """The offsets that a stage reads in each array, and the arrays that it writes."""
    reads, writes, one = defaultdict(set), set(), np.float32(1)

    def at(field, axis, cells):
        name, *offset = _shifted(field, axis, cells).data
        reads[name].add(tuple(offset))
        return one

    def put(field, *values):
        assert field.data[1:] == (0, 0)
        writes.add(field.data[0])

    supplied = dict.fromkeys(("put", "put_pair", "put_triple", "put_quad", "put_halves"), put)
    supplied |= dict.fromkeys(
        ("gather", "scatter", "where", "varying", "sqrt", "floor", "inverse_cube_root"), lambda *_: one
    )
    supplied |= dict.fromkeys(("gather_four", "gather_bytes"), lambda *_: (one,) * 4)
    supplied |= {"gather_two": lambda *_: (one, one), "quad_here": lambda field: (at(field, 0, 0),) * 4}
    supplied |= {"at": at, "here": lambda field: at(field, 0, 0), "moved": _shifted, "anywhere": lambda _: True}

    @cache
    def traced(function):
        if function in language.PRIMITIVES:
            return supplied[function.__name__]
        used = {name: function.__globals__[name] for name in function.__code__.co_names if name in function.__globals__}
        names = {name: traced(value) if isinstance(value, FunctionType) else value for name, value in used.items()}
        return FunctionType(function.__code__, names)

    def argument(name, kind):
        plain = {"table": Ones(), "row_table": Ones(), "per_row": one, "column": one, "row": one, "inside": True}
        # A stride is given as an integer, and is taken as zero: only true neighbours are of interest.
        return (plain | {"int": int(not name.endswith("line"))}).get(kind, Field((name, 0, 0), 0))

    arrays, parameters = kernel.records
    with np.errstate(all="ignore"):
        given = arrays(*itertools.starmap(argument, kernel.kinds.items())), parameters(*[one] * len(parameters._fields))
        traced(stage.function)(*given)
    return reads, writes


def faults(kernel):
    found, writers, everything = [], {}, [touches(kernel, stage) for stage in kernel.stages]
    stored = {name for _, writes in everything for name in writes if kernel.kinds[name] != "scratch"}
    for stage, (reads, writes) in zip(kernel.stages, everything, strict=True):
        for name, offsets in reads.items():
            behind, ahead = stage.behind - np.min(list(offsets)), stage.ahead + np.max(list(offsets))
            if kernel.kinds[name] == "scratch":
                if name not in writers or behind > writers[name].behind or ahead > writers[name].ahead:
                    found.append(f"{stage.function.__name__} reads {name} where it is not computed")
            elif max(behind, ahead) > HALO_ROWS:
                found.append(f"{stage.function.__name__} reads {name} beyond the grid's halo")
            elif name in stored and (offsets != {(0, 0)} or kernel.stages[1:]):
                found.append(f"{stage.function.__name__} reads {name}, which its kernel writes")
        writers |= dict.fromkeys(writes, stage)
    return found


@pytest.mark.parametrize("kernel", [*KERNELS, BLUR], ids=lambda kernel: kernel.name)
def test_each_stage_reads_only_what_is_there(kernel):
    assert faults(kernel) == []


@pytest.mark.parametrize("side", ["behind", "ahead"])
def test_a_halo_one_cell_short_is_found(side):
    for number, stage in enumerate(MASS.stages[:-1]):
        stages = list(MASS.stages)
        stages[number] = stage._replace(**{side: getattr(stage, side) - 1})
        assert "where it is not computed" in faults(Kernel("short", tuple(stages)))[0]


@pytest.mark.parametrize("shape", [(3, 3), (33, 65), (150, 1400)])
def test_stages_hand_over_across_the_edges_of_tiles(device, shape):
    grid, values = trial_grid(device, shape, 0.5), np.random.default_rng(0).integers(-99, 99, shape)
    field = SteppedField(grid, outside=7.0)
    field.set(values)
    grid.run_once([grid.launch(BLUR, values=field, new_values=field.next)])
    swap(field)
    wide = np.pad(values, 4, constant_values=7)
    across = np.roll(wide, 1, 1) + np.roll(wide, -2, 1)
    blurred = sum(np.roll(across, cells, axis) for cells in (2, -1) for axis in (0, 1)) / 2
    assert np.array_equal(field.get(), blurred[4:-4, 4:-4])
