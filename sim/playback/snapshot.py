"""Everything that is drawn at one frame."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..surface.frame import Frame
from ..whitewater.spray import Drops


class Snapshot(NamedTuple):
    frame: Frame
    drops: Drops | None = None
    poses: Array = np.empty((0, 4, 4))  # each float's matrix in the water's space

    def copy(self) -> "Snapshot":
        return Snapshot(Frame(*map(np.copy, self.frame)), self.drops and Drops(*map(np.copy, self.drops)), self.poses)


def between(first: Snapshot, second: Snapshot, share: float, seconds: float) -> Snapshot:
    """A subframe. Drops are born and land between frames, so they coast from the nearer one."""
    drops, lag = (first.drops, share) if share < 0.5 else (second.drops, share - 1)
    if drops:
        drops = Drops(drops.position + drops.velocity * np.float32(lag * seconds), *drops[1:])
    return Snapshot(first.frame.towards(second.frame, share), drops, first.poses + share * (second.poses - first.poses))
