"""The grid of nodes on which a water's breaking fronts are described."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from .setup import Setup

HEIGHTS_APART = 1.25
TALLEST = 1.5  # the wave that a grid still suits, over its size
FEWEST_NODES = 8
# An analytic front ages by the way that it has come, and is slower for its height than a real one. So its lip falls
# as if under this much gravity.
INSTANT_GRAVITY = 0.52


class FrontGrid(NamedTuple):
    rows: int
    columns: int
    spacing: float
    first_y: float
    first_x: float
    size: float  # the height of the waves that it suits
    gravity: float  # at which its lips fall

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def axes(self) -> tuple[Array, Array]:
        return self.first_y + self.spacing * np.arange(self.rows), self.first_x + self.spacing * np.arange(self.columns)


def front_grid(setup: Setup) -> FrontGrid | None:
    """None where no wave can break."""
    layout, heroes = setup.seabed.layout, [body.settings_at(0).height for body in setup.with_role("HERO")]
    size = setup.sea.size and max([setup.sea.size, *(height / TALLEST for height in heroes)])
    too_deep = not heroes and setup.seabed.heights[layout.domain].max() < -6 * size
    stride = max(round(HEIGHTS_APART * size / layout.cell), 1)
    rows, columns = (-(-count // stride) for count in layout.shape)
    if not (size and setup.seabed.open_depth) or min(rows, columns) < FEWEST_NODES or too_deep:
        return None
    y, x = ((stride - count) * layout.cell / 2 for count in layout.shape)
    gravity = setup.controls_at(0).gravity * (INSTANT_GRAVITY if setup.mode == "INSTANT" else 1)
    return FrontGrid(rows, columns, stride * layout.cell, y, x, size, gravity)
