"""A rigid mesh that acts on the water."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from ..core.tracks import Track, Tracks, changed_frames, record_at, track_at

ROLES = ("OBSTACLE", "FLOAT", "SOURCE", "VOLUME", "HERO")
UNMOORED = 1e30


@dataclass(frozen=True, slots=True)
class BodySettings:
    """A body at one frame. Each role reads only its own."""

    present: bool = True
    rate: float = 2.0  # a source's, m^3/s
    speed: float = 0.0  # along the body's x axis
    dye: float = 0.0
    density: float = 0.4  # a float's, over the water's
    ballast: float = 0.3
    drag: float = 1.0
    damping: float = 0.4
    guided: bool = False  # its matrices give its place and heading throughout, and not only at the start
    line: float = UNMOORED
    cell_size: float = 0.0  # a detail region's; 0 leaves it to be chosen
    frame: float = 1  # on which a hero wave pitches
    height: float = 2.0


@dataclass(eq=False)
class Body:
    role: str
    points: Array
    triangles: NDArray[np.int32]
    matrices: Track  # from its own space to the water's
    settings: Tracks = field(default_factory=dict)  # by their names in `BodySettings`
    name: str = ""
    key: str = ""  # by which its object is found again, whatever that is then called

    @property
    def first_change(self) -> float:
        """The index of the first frame that differs from the one before. Infinite if none does."""
        tracks = (self.matrices, *self.settings.values())
        return min(next(iter(changed_frames(track)), math.inf) for track in tracks)

    def settings_at(self, index: int) -> BodySettings:
        return record_at(BodySettings, self.settings, index)

    def matrix_at(self, index: int) -> Array:
        return track_at(self.matrices, index)

    def placed(self, index: int) -> Array:
        matrix = self.matrix_at(index)
        return self.points @ matrix[:3, :3].T + matrix[:3, 3]
