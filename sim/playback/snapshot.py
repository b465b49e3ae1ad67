"""Everything that is drawn at one frame."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..surface.frame import DetailFrame, Frame, FrontFrame
from ..surface.wake_frame import WakeFrame
from ..whitewater.sheet import Sheet
from ..whitewater.spray import Drops


class Snapshot(NamedTuple):
    frame: Frame
    drops: Drops | None = None
    poses: Array = np.empty((0, 4, 4))  # each float's matrix in the water's space
    details: tuple[DetailFrame, ...] = ()
    fronts: FrontFrame | None = None
    falls: Sheet | None = None
    wakes: tuple[WakeFrame, ...] = ()

    def copy(self) -> "Snapshot":
        frame, drops = Frame(*map(np.copy, self.frame)), self.drops and Drops(*map(np.copy, self.drops))
        details, wakes = tuple(one.copy() for one in self.details), tuple(one.copy() for one in self.wakes)
        return self._replace(frame=frame, drops=drops, details=details, wakes=wakes)


def between(first: Snapshot, second: Snapshot, share: float, seconds: float) -> Snapshot:
    """A subframe. Drops are born and land between frames, so they coast from the nearer one."""
    drops, lag = (first.drops, share) if share < 0.5 else (second.drops, share - 1)
    if drops:
        drops = Drops(drops.position + drops.velocity * np.float32(lag * seconds), *drops[1:])
    details = tuple(one.towards(other, share) for one, other in zip(first.details, second.details, strict=True))
    poses = first.poses + share * (second.poses - first.poses)
    fronts = first.fronts and second.fronts and first.fronts.towards(second.fronts, share)
    falls = first.falls if share < 0.5 else second.falls  # as the nodes take them from a bake
    wakes = tuple(one.towards(other, share) for one, other in zip(first.wakes, second.wakes, strict=True))
    return Snapshot(first.frame.towards(second.frame, share), drops, poses, details, fronts, falls, wakes)
