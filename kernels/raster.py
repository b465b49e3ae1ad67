"""Turns triangles into heights on a grid of any spacing."""

import numpy as np
from numpy.typing import NDArray

from .language import helper

Array = NDArray[np.float64]


def rasterise(points: Array, triangles: NDArray[np.int32], x: Array, y: Array, top: Array, bottom: Array) -> None:
    """Raise `top` and lower `bottom` to every triangle over each grid point, whichever way it faces."""
    for corners in triangles:
        ax, ay, az = points[corners[0], 0], points[corners[0], 1], points[corners[0], 2]
        bx, by, bz = points[corners[1], 0] - ax, points[corners[1], 1] - ay, points[corners[1], 2] - az
        cx, cy, cz = points[corners[2], 0] - ax, points[corners[2], 1] - ay, points[corners[2], 2] - az
        area = bx * cy - by * cx
        if area == 0:
            continue
        slack = 1.0e-6 * (abs(bx) + abs(by) + abs(cx) + abs(cy))
        left, right = count_below(x, ax + min(0.0, bx, cx) - slack), count_below(x, ax + max(0.0, bx, cx) + slack)
        low, high = count_below(y, ay + min(0.0, by, cy) - slack), count_below(y, ay + max(0.0, by, cy) + slack)
        for j in range(low, high):
            for i in range(left, right):
                px, py = x[i] - ax, y[j] - ay
                b, c = (px * cy - py * cx) / area, (bx * py - by * px) / area
                if min(b, c, 1 - b - c) >= -1.0e-6:
                    height = az + b * bz + c * cz
                    top[j, i], bottom[j, i] = max(top[j, i], height), min(bottom[j, i], height)


@helper
def count_below(axis: Array, value: float) -> int:
    low, high = 0, len(axis)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if axis[middle] < value else (low, middle)
    return low
