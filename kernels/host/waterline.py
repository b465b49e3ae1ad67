"""Where a body cuts the surface, how hard it pushes the water there, and the foam that this leaves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper
from ..compute.scalars import clamp, ramp

Array = NDArray[np.float64]
Floats = NDArray[np.float32]

# A short stretch of it. Its velocity is through the water, and `push` is the part of that which is outwards.
STRETCH = np.dtype(
    [("place", float, 2), ("outward", float, 2), ("velocity", float, 2), ("push", float), ("length", float)]
)
WHITENING = np.dtype([(name, float) for name in ("dt", "cell", "x", "y", "gravity", "brisk", "bow", "trail", "slick")])
FLIGHT = 6  # the places along a bow wave's flight where it leaves foam


@helper
def _is_covered(top: Array, bottom: Array, place: Array, x: float, y: float) -> bool:
    row, column = int((y - place[1]) / place[2] + 0.5), int((x - place[0]) / place[2] + 0.5)
    return 0 <= row < top.shape[0] and 0 <= column < top.shape[1] and top[row, column] == 0 > bottom[row, column]


@helper
def _crossing(values: Array, part: int, heights: Array, first: int, second: int) -> float:
    share = heights[first, 2] / (heights[first, 2] - heights[second, 2])
    return values[first, part] + share * (values[second, part] - values[first, part])


def trace(
    points: Array, speeds: Array, triangles: NDArray[np.int32], top: Array, bottom: Array, place: Array, out: Any
) -> int:
    """The water's surface is at 0. The body's map tells its outside from its inside, however its faces are turned."""
    count = 0
    for corners in triangles:
        under = (points[corners[0], 2] < 0, points[corners[1], 2] < 0, points[corners[2], 2] < 0)
        if under[0] == under[1] == under[2]:
            continue
        lone = 0 if under[1] == under[2] else 1 if under[0] == under[2] else 2
        a, b, c = corners[lone], corners[(lone + 1) % 3], corners[(lone + 2) % 3]
        x, y = _crossing(points, 0, points, a, b), _crossing(points, 1, points, a, b)
        east, north = _crossing(points, 0, points, a, c) - x, _crossing(points, 1, points, a, c) - y
        length = np.sqrt(east * east + north * north)
        if length < 1e-3 * place[2]:
            continue
        nx, ny, pieces = north / length, -east / length, int(length / (2 * place[2])) + 1
        run = (points[b, 0] - points[a, 0]) * nx + (points[b, 1] - points[a, 1]) * ny
        flare = min(abs(run / (points[b, 2] - points[a, 2])), 1.0)
        for piece in range(min(pieces, len(out) - count)):
            share, found = (piece + 0.5) / pieces, out[count]
            px, py, step = x + share * east, y + share * north, 1.6 * place[2]
            ahead = _is_covered(top, bottom, place, px + nx * step, py + ny * step)
            behind = _is_covered(top, bottom, place, px - nx * step, py - ny * step)
            if ahead and behind:
                continue
            u = (1 - share) * _crossing(speeds, 0, points, a, b) + share * _crossing(speeds, 0, points, a, c)
            v = (1 - share) * _crossing(speeds, 1, points, a, b) + share * _crossing(speeds, 1, points, a, c)
            side = -1.0 if ahead or (not behind and u * nx + v * ny < 0) else 1.0  # a blade faces the way it goes
            sinking = max(-_crossing(speeds, 2, points, a, b), 0.0)
            found.place[0], found.place[1], found.outward[0], found.outward[1] = px, py, side * nx, side * ny
            found.velocity[0], found.velocity[1], found.length = u, v, length / pieces
            found.push = side * (u * nx + v * ny) + sinking * (0.45 + 0.4 * flare)
            count += 1
    return count


@helper
def throw_of(push: Any, speed: Any) -> tuple[Any, Any, float]:
    """How fast the water that a bow pushes aside goes outwards and upwards, and the share of the bow's own velocity."""
    return 0.9 * push, np.minimum(2.0 * push, 0.8 * np.maximum(speed, 1.5 * push)), 0.3


@helper
def _mark(marks: Floats, part: int, s: Any, x: float, y: float, area: float, amount: float) -> None:
    """A cell nears `amount` as it is swept over, so that foam is alike in cells of any size."""
    x, y = (x - s.x) / s.cell, (y - s.y) / s.cell
    if min(x, y) >= 1 and max(x, y) < marks.shape[1] - 2:
        for row in range(int(y), int(y) + 2):
            for column in range(int(x), int(x) + 2):
                cover = area / (s.cell * s.cell) * (1 - abs(y - row)) * (1 - abs(x - column))
                marks[part, row, column] += max(amount - marks[part, row, column], 0.0) * -np.expm1(-cover)


def whiten(stretches: Any, p: Any, marks: Floats) -> None:
    """`marks` holds a patch's foam, and then its slick. `brisk` is the speed at which water starts to take in air."""
    s = p[0]
    for one in stretches:
        (x, y), (nx, ny), (u, v) = one.place, one.outward, one.velocity
        speed = np.sqrt(u * u + v * v)
        churn = ramp(speed, 0.6 * s.brisk, 5.0 * s.brisk) ** 0.6
        steps = int(min(speed * s.dt / s.cell, 8.0)) + 1
        for step in range(steps):
            back, swept = s.dt * step / steps, one.length * s.dt / steps
            px, py, opened = x - u * back, y - v * back, swept * (3.0 * max(-one.push, 0.0) + 0.04 * speed)
            _mark(marks, 0, s, px, py, opened, clamp(churn * s.trail * (0.9 if one.push < 0 else 0.6), 0.0, 1.0))
            _mark(marks, 1, s, px, py, opened, ramp(speed, 0.3 * s.brisk, 2.5 * s.brisk) * s.slick)
            if one.push > 0.4 * s.brisk:
                outward, up, along = throw_of(one.push, speed)
                amount = clamp(ramp(one.push, 0.4 * s.brisk, 2.2 * s.brisk) ** 0.5 * s.bow, 0.0, 1.0)
                for stage in range(FLIGHT):
                    flight = (stage + 0.5) / FLIGHT * 2 * up / s.gravity * min(s.bow, 2.0)
                    # As the bow will see it then, so that no foam lies ahead of it.
                    east, north = (nx * outward + u * (along - 1)) * flight, (ny * outward + v * (along - 1)) * flight
                    _mark(marks, 0, s, px + east, py + north, swept * one.push * 7.0 / FLIGHT, amount)
