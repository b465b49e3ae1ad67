"""The part of some bodies that is under water, and their waterline."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.host import waterline
from ..core.arrays import Array
from ..core.compiled import compiled
from ..terrain.footprint import heights_over, keep_walls

MOST_STRETCHES = 4096
MOST_COLUMNS = 400  # a side


class Moving(NamedTuple):
    """A body whose heights and velocities are measured from the water's."""

    points: Array
    speeds: Array
    triangles: NDArray[np.int32]
    holds_air: bool  # so that it displaces all that lies over its bottom
    is_thin: bool  # in parts that a grid could miss


class Immersion(NamedTuple):
    top: Array  # of each column. It is no higher than the water, and under the bottom where there is nothing
    bottom: Array
    place: Array  # the x and y of the first column, and their spacing
    stretches: NDArray[Any]

    def shifted(self, offset: Array) -> "Immersion":
        stretches = self.stretches.copy()
        stretches["place"] += offset
        return self._replace(place=self.place + np.append(offset, 0), stretches=stretches)


def immersion(bodies: Sequence[Moving], anchor: Array, step: float, depth: float) -> Immersion:
    """Its columns move with `anchor`, so that a hull does not flicker as it crosses them."""
    wet = [body for body in bodies if body.points[:, 2].min() < 0 < depth]
    if not wet:
        return Immersion(np.zeros((0, 0)), np.zeros((0, 0)), np.append(anchor, step), np.zeros(0, waterline.STRETCH))
    ends = (np.array([end(body.points[:, :2], axis=0) for body in wet for end in (np.min, np.max)]) - anchor) / step
    ends = np.clip(ends, -MOST_COLUMNS / 2, MOST_COLUMNS / 2)
    x, y = (anchor[n] + step * np.arange(int(ends[:, n].min()) - 2, int(ends[:, n].max()) + 3) for n in (0, 1))
    top, bottom = np.full((len(y), len(x)), -np.inf), np.full((len(y), len(x)), np.inf)
    for body in wet:
        high, low = heights_over(body.points, body.triangles, y, x)
        if body.is_thin:
            keep_walls([(body.points, body.triangles)], y, x, high, low)
        if body.holds_air and high.max() > 0:
            high = np.where(np.isfinite(high), 0, high)
        under = low < 0
        top, bottom = np.where(under, np.maximum(top, high), top), np.where(under, np.minimum(bottom, low), bottom)
    top, bottom, place = np.minimum(top, 0), np.maximum(bottom, -depth), np.array([x[0], y[0], step])
    stretches, count = np.empty(MOST_STRETCHES, waterline.STRETCH), 0
    for body in wet:
        count += compiled(waterline.trace)(*body[:3], top, bottom, place, stretches[count:])
    return Immersion(top, bottom, place, stretches[:count])
