"""A mesh that acts on the water."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from ..core.tracks import Track, Tracks, changed_frames, record_at, settled, track_at
from ..terrain.footprint import Mesh

ROLES = ("OBSTACLE", "FLOAT", "SOURCE", "VOLUME", "HERO", "GROUND")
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
    arms: float = 1.0  # factors on the parts of its wake
    transverse: float = 1.0
    bow_wave: float = 1.0
    splash: float = 1.0
    trail: float = 1.0
    slick: float = 1.0


class Shapes(NamedTuple):
    """A mesh that changes from frame to frame. Frames share the points and the triangles that do not."""

    points: NDArray[np.float32]
    triangles: NDArray[np.int32]
    spans: Track  # where each frame's points start and stop, and then its triangles

    def at(self, index: int) -> Mesh:
        first, last, first_face, last_face = track_at(self.spans, index)
        return self.points[first:last], self.triangles[first_face:last_face]

    def cut(self, frames: int | None) -> "Shapes":
        spans = settled(self.spans, frames)
        return Shapes(self.points[: spans[:, 1].max()], self.triangles[: spans[:, 3].max()], spans)


def placed(points: Array, matrix: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


@dataclass(eq=False)
class Body:
    role: str
    points: Array
    triangles: NDArray[np.int32]
    matrices: Track  # from its own space to the water's
    settings: Tracks = field(default_factory=dict)  # by their names in `BodySettings`
    name: str = ""
    key: str = ""  # by which its object is found again, whatever that is then called
    shapes: Shapes | None = None  # in its own space, if it deforms

    @property
    def first_change(self) -> float:
        """The index of the first frame that differs from the one before. Infinite if none does."""
        tracks = (self.matrices, *self.settings.values(), *([self.shapes.spans] if self.shapes else ()))
        return min(next(iter(changed_frames(track)), math.inf) for track in tracks)

    def settings_at(self, index: int) -> BodySettings:
        return record_at(BodySettings, self.settings, index)

    def matrix_at(self, index: int) -> Array:
        return track_at(self.matrices, index)

    def placed(self, index: int) -> Array:
        """Its first shape's points."""
        return placed(self.points, self.matrix_at(index))

    def shape_at(self, index: int) -> Mesh:
        return self.shapes.at(index) if self.shapes else (self.points, self.triangles)

    def mesh_at(self, index: int) -> Mesh:
        points, triangles = self.shape_at(index)
        return placed(points, self.matrix_at(index)), triangles

    def is_there(self, index: int) -> bool:
        return bool(self.settings_at(index).present and len(self.shape_at(index)[1]))


def moves_between(before: Array, after: Array) -> Array:
    """Of each point. A mesh that has been made anew moves as a whole."""
    if before.shape == after.shape:
        return after - before
    return np.zeros_like(after) + (after.mean(axis=0) - before.mean(axis=0) if len(before) else 0)
