"""Everything that is drawn at one frame."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..surface.frame import DetailFrame, Frame, FrontFrame
from ..whitewater.spray import Drops


class Snapshot(NamedTuple):
    frame: Frame
    drops: Drops | None = None
    poses: Array = np.empty((0, 4, 4))  # each float's matrix in the water's space
    details: tuple[DetailFrame, ...] = ()
    fronts: FrontFrame | None = None

    def copy(self) -> "Snapshot":
        frame, drops = Frame(*map(np.copy, self.frame)), self.drops and Drops(*map(np.copy, self.drops))
        return Snapshot(frame, drops, self.poses, tuple(detail.copy() for detail in self.details), self.fronts)


def between(first: Snapshot, second: Snapshot, share: float, seconds: float) -> Snapshot:
    """A subframe. Drops are born and land between frames, so they coast from the nearer one."""
    drops, lag = (first.drops, share) if share < 0.5 else (second.drops, share - 1)
    if drops:
        drops = Drops(drops.position + drops.velocity * np.float32(lag * seconds), *drops[1:])
    details = tuple(one.towards(other, share) for one, other in zip(first.details, second.details, strict=True))
    poses = first.poses + share * (second.poses - first.poses)
    fronts = first.fronts and second.fronts and first.fronts.towards(second.fronts, share)
    return Snapshot(first.frame.towards(second.frame, share), drops, poses, details, fronts)
