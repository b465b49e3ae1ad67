"""Packs frames side by side into a few images, whose pixels are the vertices of a mesh."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from ..core.errors import InputError
from ..terrain.mesh_layout import MeshLayout

FASTEST, DEEPEST = 8.0, 32.0  # m/s and metres at full scale: the ends of what a byte holds
FEWEST_LINES = 16


class Sample(NamedTuple):
    """The drawn surface on the whole grid, by the names of its attributes."""

    position: Array
    custom_normal: Array
    velocity: Array
    foam: Array
    depth: Array


class Plan(NamedTuple):
    frames: int
    across: int  # frames in a row of an image
    stride: int
    rows: NDArray[np.int64]  # the grid's lines that are kept
    columns: NDArray[np.int64]

    @property
    def down(self) -> int:
        return -(-self.frames // self.across)

    def thinned(self, values: Array) -> Array:
        return values[np.ix_(self.rows, self.columns)]


def plan_for(layout: MeshLayout, to_horizon: bool, frames: int, largest: int) -> Plan:
    """The finest mesh whose frames all fit in an image of `largest` pixels a side."""
    parts = [slice(0, count) for count in layout.mesh_shape] if to_horizon else layout.domain
    for stride in range(1, max(layout.mesh_shape)):
        rows, columns = (np.union1d(np.arange(part.start, part.stop, stride), [part.stop - 1]) for part in parts)
        if stride > 1 and max(len(rows), len(columns)) < FEWEST_LINES:
            break
        if (largest // len(rows)) * (largest // len(columns)) >= frames:
            return Plan(frames, min(largest // len(columns), frames), stride, rows, columns)
    raise InputError(f"{frames} frames do not fit in {largest} pixels a side. Raise Frame Step or Image Size.")


def _bytes(*channels: Array) -> NDArray[np.uint8]:
    return np.rint(np.dstack(channels).clip(0, 1) * 255).astype(np.uint8)


def _y_up(vectors: Array) -> Array:
    """From Blender's axes to glTF's."""
    return vectors[..., [0, 2, 1]] * (1, 1, -1)


class Sheets:
    """Images have north at the top, and frames in reading order."""

    def __init__(self, plan: Plan, layout: MeshLayout, scale: float) -> None:
        self.plan, self.layout = plan, layout
        self.fastest, self.deepest = FASTEST * math.sqrt(scale), DEEPEST * scale
        shape = plan.down, len(plan.rows), plan.across, len(plan.columns), 3
        self._offset, self._shading, self._flow = (np.zeros(shape, kind) for kind in (np.float16, np.uint8, np.uint8))
        self._sums = np.zeros((*layout.shape, 4))
        self.first: Array = np.zeros(0)  # offsets are from the first frame, so that they stay small

    def _flow_channels(self, velocity: Array) -> Array:
        return _y_up(velocity)[..., ::2] / (2 * self.fastest) + 0.5

    def add(self, index: int, sample: Sample) -> None:
        """In order, from 0."""
        position, normal, velocity, foam, depth = map(self.plan.thinned, sample)
        if index == 0:
            self.first = position
        tile = np.s_[index // self.plan.across, ::-1, index % self.plan.across]
        self._offset[tile] = _y_up(position - self.first)
        self._shading[tile] = _bytes(_y_up(normal)[..., ::2] / 2 + 0.5, np.sqrt(depth / self.deepest))
        self._flow[tile] = _bytes(self._flow_channels(velocity), foam)
        self._sums += np.dstack([sample.velocity[self.layout.domain], sample.foam[self.layout.domain].clip(0, 1)])

    def images(self) -> dict[str, NDArray[Any]]:
        mean, plan = self._sums[::-1] / self.plan.frames, self.plan
        moving = {"offset.exr": self._offset, "shading.png": self._shading, "flow.png": self._flow}
        return {name: pixels.reshape(plan.down * len(plan.rows), -1, 3) for name, pixels in moving.items()} | {
            "flow_map.png": _bytes(self._flow_channels(mean[..., :3]), np.zeros(mean.shape[:2])),
            "foam_map.png": _bytes(mean[..., 3]),
        }
