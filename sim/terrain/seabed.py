"""The ground under the whole drawn sea."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array, smoothstep
from ..core.errors import InputError
from .mesh_layout import APRON, MeshLayout

HIGHEST = 2.0e4


@dataclass(frozen=True, eq=False)
class Seabed:
    layout: MeshLayout
    heights: NDArray[np.float32]  # above sea level, at every vertex

    def __post_init__(self) -> None:
        if not abs(self.heights).max() < HIGHEST:
            raise InputError(
                f"The bed lies more than {HIGHEST / 1000:g} km from sea level. Replace no-data values, "
                "and check the sea level and the units."
            )

    @cached_property
    def digest(self) -> str:
        """Tells it from other ground, and from the same in other cells."""
        return f"{self.layout.cell:.9g} {zlib.crc32(np.ascontiguousarray(self.heights).data):08x}"

    @property
    def open_depth(self) -> float:
        """The depth of the open sea, where the sea state holds as given. A tank or a lake gives its deepest."""
        depths = [-float(side.edge(self.heights).min()) for side in self.layout.open_sides]
        return max([*depths, 0.0]) or max(-float(self.heights.min()), 0.0)


def continued(bed: Array, layout: MeshLayout) -> Seabed:
    """A bed with nothing known beyond it. Coasts run straight on; seaward sides level off."""
    heights = layout.extrude(bed)
    edges = {side: -side.edge(bed) for side in layout.open_sides}
    deepest = max((float(depths.max()) for depths in edges.values()), default=0.0)
    typical = {side: float(np.mean(depths)) for side, depths in edges.items()}
    for side, depths in edges.items():
        if deepest > 0 and typical[side] >= 0.8 * max(typical.values()) and np.mean(depths > 0) > 0.9:
            beyond, lines = -layout.inset(side), np.moveaxis(heights, side.axis, 0)
            share = smoothstep(beyond[beyond > 0], 0, max(12 * deepest, 2 * APRON * layout.cell))
            lines[beyond > 0] += share[:, None] * (-deepest - lines[beyond > 0])
    return Seabed(layout, heights)
