"""Values that change from frame to frame. A track's last value holds for ever."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Track = NDArray[Any]
Tracks = dict[str, Track]
Record = TypeVar("Record")


def track_at(track: Track, index: int) -> Any:
    return track[min(max(index, 0), len(track) - 1)]


def record_at(kind: Callable[..., Record], tracks: Tracks, index: int) -> Record:
    """A dataclass at one frame. Fields with no track keep their defaults."""
    return kind(**{name: track_at(track, index).item() for name, track in tracks.items()})


def changed_frames(track: Track) -> NDArray[np.int64]:
    """The frames whose value differs from the one before."""
    return np.flatnonzero((track[1:] != track[:-1]).any(axis=tuple(range(1, track.ndim)))) + 1


def settled(track: Track, frames: int | None = None) -> Track:
    """The first `frames` of a track, less the repeats at its end."""
    track = track[:frames]
    return track[: changed_frames(track).max(initial=0) + 1]
