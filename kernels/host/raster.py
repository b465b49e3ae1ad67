"""Turns triangles into heights on a grid of any spacing."""

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper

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


def find_walls(
    points: Array,
    triangles: NDArray[np.int32],
    along: int,
    x: Array,
    y: Array,
    high: NDArray[np.float32],
    low: NDArray[np.float32],
    leans_ahead: NDArray[np.bool_],
) -> None:
    """Note the highest and lowest of what stands between each two neighbours of a row.

    Rows run along `x`, which is the points' coordinate number `along`. A mesh's highest and lowest points on
    a row are where its edges cross it, so faces with no area from above count too.
    """
    next_rows = np.searchsorted(y, points[:, 1 - along])
    for face in range(len(triangles)):
        for edge in range(3):
            a, b = triangles[face, edge], triangles[face, (edge + 1) % 3]
            start, end, j = points[a, 1 - along], points[b, 1 - along], min(next_rows[a], next_rows[b])
            while j < len(y) and y[j] <= max(start, end) and start != end:
                share = (y[j] - start) / (end - start)
                place = points[a, along] + share * (points[b, along] - points[a, along])
                height = points[a, 2] + share * (points[b, 2] - points[a, 2])
                i = count_below(x, place) - 1
                if 0 <= i < len(x) - 1:
                    low[j, i] = min(low[j, i], height)
                    if height > high[j, i]:
                        high[j, i], leans_ahead[j, i] = height, place > 0.5 * (x[i] + x[i + 1])
                j += 1


def catch_walls(
    x: Array,
    high: NDArray[np.float32],
    low: NDArray[np.float32],
    leans_ahead: NDArray[np.bool_],
    top: Array,
    bottom: Array,
) -> None:
    """Whatever stands between two neighbours of a row, higher or lower than both, is moved to one of them."""
    for j in range(len(top)):
        for i in range(len(x) - 1):
            slack = 0.01 * (x[i + 1] - x[i])
            higher = high[j, i] > max(top[j, i], top[j, i + 1]) + slack
            if higher or low[j, i] < min(bottom[j, i], bottom[j, i + 1]) - slack:
                behind, ahead = top[j, i] > -np.inf, top[j, i + 1] > -np.inf
                to = i + (leans_ahead[j, i] if behind == ahead else ahead)  # a body does not grow
                bottom[j, to] = min(bottom[j, to], low[j, i])
                if higher:
                    top[j, to] = high[j, i]


@helper
def count_below(axis: Array, value: float) -> int:
    low, high = 0, len(axis)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if axis[middle] < value else (low, middle)
    return low
