"""The primitives that read or write several numbers for each cell."""

import numpy as np
from swashline.kernels.compute.fields import DeviceTable, GridField, OutputField
from swashline.kernels.compute.grid import Grid
from trial_kernels import PACKED, trial_grid


def test_quads_bytes_and_twos_are_numpys(device):
    grid, luck = trial_grid(device, (9, 21)), np.random.default_rng(0)
    fine, values, runs = Grid(grid.device, (18, 42)), luck.integers(-99, 99, (18, 42)), luck.integers(-99, 99, (9, 6))
    stored = luck.integers(0, 256, (9, 5, 4), np.uint8)
    stored[0, 0] = 1, 0, 128, 127  # as a float, a signalling NaN
    quads = {"finer": GridField(fine, values), "turned": GridField(fine), "unpacked": GridField(fine)}
    tables = {
        "words": DeviceTable(grid.device, stored.view(np.float32)[..., 0]),
        "runs": DeviceTable(grid.device, runs),
    }
    twos, views = OutputField(grid.device, grid.shape, 2), {name: one.view.in_quads() for name, one in quads.items()}
    grid.run_once([grid.launch(PACKED, **views, **tables, twos=twos)])

    def corners(whole):
        return whole.reshape(9, 2, 21, 2).swapaxes(1, 2).reshape(9, 21, 4)

    columns = np.minimum(np.arange(21), 4)
    assert np.array_equal(corners(quads["turned"].get()), corners(values)[..., [1, 3, 0, 2]])
    assert np.array_equal(corners(quads["unpacked"].get()), stored[:, columns])
    assert np.array_equal(twos.get(), np.dstack([runs[:, columns], runs[:, columns + 1]]))
