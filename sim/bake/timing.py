"""Which frame of a bake plays at a frame of the scene: one formula, for numbers, nodes and drivers."""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..core.arrays import Array


class Arithmetic(Protocol):
    """What the formula needs besides operators."""

    def wrap(self, value: Any, period: int) -> Any: ...

    def clamp(self, value: Any, low: int, high: int) -> Any: ...

    def nearest(self, value: Any) -> Any: ...


class _Numbers:
    def wrap(self, value: float, period: int) -> float:
        return value % period

    def clamp(self, value: float, low: int, high: int) -> float:
        return min(max(value, low), high)

    def nearest(self, value: float) -> float:
        return math.floor(value + 0.5)


class BakeTiming(NamedTuple):
    first_frame: int
    frames: int
    looped: bool
    offset: Any = 0.0
    speed: Any = 1.0

    def time(self, frame: Any, using: Arithmetic | None = None, whole: bool = False) -> Any:
        """Frames into the bake. Outside its range the nearest frame holds."""
        using, time = using or _Numbers(), (frame - self.first_frame - self.offset) * self.speed
        time = using.nearest(time) if whole else time
        return using.wrap(time, self.frames) if self.looped else using.clamp(time, 0, self.frames - 1)

    def scene_frames(self, count: int) -> Array:
        """Where the bake's first frames play."""
        return self.first_frame + self.offset + np.arange(count) / self.speed
