"""Each primitive of the kernel language against NumPy, on each backend."""

import numpy as np
import pytest
from swashline.kernels.compute import language
from swashline.kernels.compute.fields import DeviceTable, GridField, MapField, OutputField, RowField
from trial_kernels import PACKED, PRIMITIVES, trial_grid


@pytest.mark.parametrize("shape", [(1, 5), (19, 37), (70, 130)])
def test_primitives_agree_with_numpy(device, shape):
    chance, grid = np.random.default_rng(0), trial_grid(device, shape, 3.0)
    values = (np.round(chance.uniform(-9, 9, shape) * 64) / 64).astype(np.float32)  # exact as half floats
    (rows, columns), (row, column) = shape, np.indices(shape)
    profile, per_row, by_row, whole = (chance.random(size) for size in (columns, rows, (rows, 3), (5, rows)))
    widths = {"neighbours": 3, "functions": 3, "lookups": 3, "choices": 2, "halves": 2, "indices": 1, "fours": 2}
    runs = chance.integers(-99, 99, (rows, 8))
    out = {name: OutputField(grid.device, shape, width) for name, width in widths.items()}
    tables = {"row_table": by_row, "table": [1, 2, 3], "whole": whole, "marks": 0 * whole, "runs": runs}
    inputs = {name: DeviceTable(grid.device, table) for name, table in tables.items()}
    inputs |= dict(
        values=GridField(grid, values, -20.0), profile=MapField(grid, profile), per_row=RowField(grid, per_row)
    )
    grid.run_once([grid.launch(PRIMITIVES, **inputs, **out)])
    found = {name: np.moveaxis(np.atleast_3d(field.get()), -1, 0) for name, field in out.items()}

    wide = np.pad(values, 2, constant_values=-20)
    assert np.array_equal(found["neighbours"], [wide[2:-2, 4:], wide[1:-3, 2:-2], wide[3:-1, 1:-3]])
    functions = [np.sqrt(abs(values)), np.floor(-3 * values), (abs(values) + 0.001) ** (-1 / 3)]
    assert found["functions"] == pytest.approx(np.array(functions), rel=2e-5)
    lookups = whole[np.minimum(column, 4), row], profile + (per_row * by_row[:, 1])[:, None] + 3
    assert found["lookups"] == pytest.approx(
        np.array([*lookups, np.maximum(values, 0) - np.minimum(values, 1) / 4]), rel=1e-6
    )
    run = [runs[row, np.minimum(column, 4) + part] for part in range(4)]
    assert np.array_equal(found["fours"], [run[0] - run[1], run[2] * run[3]])
    chosen = (values > -1) & ((values <= 2) | (values >= 5))
    assert np.array_equal(found["choices"], [np.where(chosen, values, 7), np.where(values > 8, values, 0)])
    halves = np.ascontiguousarray(out["halves"].get()).view(np.float16)
    assert np.array_equal(halves, np.dstack([values, -values, 512 * values, 0 * values]))
    assert np.array_equal(found["indices"][0], column + 1000 * row)
    assert np.array_equal(inputs["marks"].get(), np.pad(values[:, :4].T > 0, ((0, 1), (0, 0))))


def test_every_primitive_is_tried():
    tried = {name for kernel in (PRIMITIVES, PACKED) for name in kernel.stages[0].function.__code__.co_names}
    assert [function.__name__ for function in language.PRIMITIVES if function.__name__ not in tried] == []
