"""A frame's wakes as an image that nodes read in the same way live and from a bake.

Over the mark's row, each patch has its own rows, and then one whose first two pixels hold its y and its x.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...kernels.compute.device import Floats
from ..scene.wake import WakeGrid
from ..surface.wake_frame import WakeFrame
from .frame_format import MARK_BASE, WAKE_CHANNELS


def first_rows(grids: Sequence[WakeGrid]) -> list[int]:
    """Of each patch, and then the image's height."""
    return np.cumsum([1, *(grid.size + 1 for grid in grids)]).tolist()


def wakes_shape(grids: Sequence[WakeGrid]) -> tuple[int, int]:
    return first_rows(grids)[-1], max(grid.size for grid in grids)


def cells_from(pixel: Any) -> Any:
    """Its digits are exact in half floats."""
    return (pixel[0] - MARK_BASE) * MARK_BASE + pixel[1] + pixel[2]


def wakes_to_image(wakes: Sequence[WakeFrame], rounded: bool = True) -> Floats:
    """Bottom row first."""
    grids = [wake.grid for wake in wakes]
    image = np.zeros((*wakes_shape(grids), 4), np.float32)
    for (values, first, (cell, size)), row in zip(wakes, first_rows(grids), strict=False):
        steps = np.array([channel.step_for(cell) for channel in WAKE_CHANNELS], np.float32)
        image[row : row + size, :size] = np.rint(values / steps) * steps + 0.0 if rounded else values
        whole, part = np.divmod(np.round(np.array(first) / cell * MARK_BASE) / MARK_BASE, 1)
        image[row + size, :2, :3] = np.column_stack([whole // MARK_BASE + MARK_BASE, whole % MARK_BASE, part])
    return image


def wakes_from_image(pixels: Floats, grids: Sequence[WakeGrid]) -> tuple[WakeFrame, ...]:
    """Without the mark's row."""
    found = []
    for grid, row in zip(grids, first_rows(grids), strict=False):
        rows = pixels[row - 1 : row + grid.size]
        y, x = (cells_from(pixel.astype(float)) * grid.cell for pixel in rows[-1, :2])
        found.append(WakeFrame(rows[:-1, : grid.size], (y, x), grid))
    return tuple(found)
