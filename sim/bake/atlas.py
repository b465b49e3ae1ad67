"""A frame's fronts, or one of its detail regions, as an image that nodes read in the same way live and from a bake.

From the bottom, each has a row for the mark and then its panels. A region's has a last row that holds its corner.
"""

from typing import Any

import numpy as np

from ...kernels.compute.device import Floats
from ..scene.detail import DetailGrid
from ..scene.front_grid import FrontGrid
from ..surface.frame import DetailFrame, FrontFrame
from .frame_format import DETAIL_PANELS, FRONT_CHANNELS, MARK_BASE, frame_from


def atlas_shape(grid: DetailGrid) -> tuple[int, int]:
    return len(DETAIL_PANELS) * grid.rows + 2, grid.columns


def corner_from(pixel: Any) -> tuple[Any, Any]:
    """Its digits are exact in half floats. A blank image has a first digit of 0."""
    return (pixel[0] - MARK_BASE) * MARK_BASE + pixel[1], (pixel[2] - MARK_BASE) * MARK_BASE + pixel[3]


def to_atlas(shown: DetailFrame, rounded: bool = True) -> Floats:
    """Bottom row first."""
    grid, (y, x) = shown.grid, shown.grid.axes(shown.corner)
    image = np.zeros((*atlas_shape(grid), 4), np.float32)
    values, rest = shown.frame._asdict() | {"relief": shown.relief}, (x, y[:, None], 0)
    for panel, layer in zip(np.split(image[1:-1], len(DETAIL_PANELS)), DETAIL_PANELS, strict=True):
        for number, channel in enumerate(layer.channels):
            plane = np.atleast_3d(values[channel.attribute])[..., channel.component]
            if channel.attribute == "position":
                plane = plane - np.asarray(rest[channel.component], np.float32)
            step = channel.step_for(grid.cell)
            panel[..., number] = np.rint(plane * (1 / step)) * step + 0.0 if rounded else plane
    image[-1] = [digit for part in shown.corner for digit in (part // MARK_BASE + MARK_BASE, part % MARK_BASE)]
    return image


def from_atlas(pixels: Floats, grid: DetailGrid) -> DetailFrame:
    """Without the mark's row."""
    row, column = map(int, corner_from(pixels[-1, 0].astype(float)))
    planes = {
        channel: panel[..., number]
        for panel, layer in zip(np.split(pixels[:-1], len(DETAIL_PANELS)), DETAIL_PANELS, strict=True)
        for number, channel in enumerate(layer.channels)
    }
    relief = next(plane for channel, plane in planes.items() if channel.attribute == "relief")
    return DetailFrame(frame_from(planes, *grid.axes((row, column))), relief, (row, column), grid)


def fronts_shape(grid: FrontGrid) -> tuple[int, int]:
    return 3 * grid.rows + 1, grid.columns


def fronts_to_image(shown: FrontFrame, cell: float = 0.0) -> Floats:
    """Bottom row first. With the water's cell size, it is rounded."""
    values, image = shown.values, np.zeros((*fronts_shape(shown.grid), 4), np.float32)
    if cell:
        steps = np.array([channel.step_for(cell) for channel in FRONT_CHANNELS], np.float32)
        values = np.rint(values / steps) * steps + 0.0
    image[1:, :, :3] = np.vstack(np.dsplit(values, 3))
    return image


def fronts_from_image(pixels: Floats, grid: FrontGrid) -> FrontFrame:
    """Without the mark's row."""
    return FrontFrame(np.dstack(np.vsplit(pixels[..., :3], 3)), grid)
