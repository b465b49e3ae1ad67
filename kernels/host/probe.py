"""Finds the drawn surface over a point, undoing its sideways displacement. Runs on the CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper
from .raster import count_below

Array = NDArray[np.float64]
Floats = NDArray[np.float32]

PROBED = np.dtype(
    [
        ("level", float),
        ("normal", float, 3),
        ("velocity", float, 3),
        ("ground", float),
        ("ground_slope", float, 2),
        ("foam", float),
        ("index", float, 2),
    ]
)


@helper
def interpolate(values: Floats, part: int, column: float, row: float) -> tuple[float, float, float]:
    """A value and its rates along a row and a column, on the triangles that Blender draws."""
    i, j = min(int(column), values.shape[1] - 2), min(int(row), values.shape[0] - 2)
    right, up = column - i, row - j
    corner, opposite = values[j, i, part], values[j + 1, i + 1, part]
    if right >= up:
        along, across = values[j, i + 1, part] - corner, opposite - values[j, i + 1, part]
    else:
        along, across = opposite - values[j + 1, i, part], values[j + 1, i, part] - corner
    return corner + along * right + across * up, along, across


@helper
def locate(position: Floats, x: Array, y: Array, east: float, north: float) -> tuple[float, float]:
    """The fractional column and row of the mesh that have moved over a point, by Newton's method."""
    column = min(max(count_below(x, east) - 0.5, 0.0), len(x) - 1.0)
    row = min(max(count_below(y, north) - 0.5, 0.0), len(y) - 1.0)
    for attempt in range(24):
        px, xx, xy = interpolate(position, 0, column, row)
        py, yx, yy = interpolate(position, 1, column, row)
        area = max(xx * yy - xy * yx, 1e-12)
        right, up = (yy * (east - px) - xy * (north - py)) / area, (xx * (north - py) - yx * (east - px)) / area
        size = max(abs(right), abs(up))
        trust = min(1.0, 2.0 / (1 + attempt // 3) / max(size, 1e-12))  # shrinks, so that it cannot cycle
        column = min(max(column + trust * right, 0.0), len(x) - 1.0)
        row = min(max(row + trust * up, 0.0), len(y) - 1.0)
        if size < 1e-3:
            break
    return column, row


def probe(position: Floats, normal: Floats, velocity: Floats, x: Array, y: Array, points: Array, out: Any) -> None:
    """Fill each `PROBED` of `out` with the water over a point."""
    for index in range(len(points)):
        column, row = locate(position, x, y, points[index, 0], points[index, 1])
        out[index].index[0], out[index].index[1] = row, column
        out[index].level = interpolate(position, 2, column, row)[0]
        for part in range(3):
            out[index].normal[part] = interpolate(normal, part, column, row)[0]
            out[index].velocity[part] = interpolate(velocity, part, column, row)[0]
