"""A scene's water as plain data: all that live playback and a bake need, with no Blender."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..core.controls import NAMES, Controls
from ..core.errors import InputError, require_choice, require_number, require_positive
from ..core.tracks import Tracks, record_at
from ..core.versions import MODEL
from ..terrain.seabed import Seabed
from ..waves.sea import SeaState
from .body import ROLES, Body
from .detail import Detail
from .wake import Wake, WakeGrid

MODES = ("SIMULATED", "INSTANT")
FALL_CHOICES = ("AUTO", "ON", "OFF")
MOST_FRAMES = 100_000
MOST_DROPS = 16_000_000


@dataclass(eq=False)
class Setup:
    """Lengths are metres from the domain's centre at sea level. Tracks start at `first_frame`."""

    seabed: Seabed
    sea: SeaState
    mode: str = "SIMULATED"
    fps: float = 24.0
    first_frame: int = 1
    warm_up: float = 0.0  # seconds
    loop_frames: int = 0
    drops: int = 0  # the budget of spray particles
    spray_amount: float = 1.0
    falls: str = "AUTO"  # which is on if a source, a volume or rain brings water
    coarsen: bool = True  # deep water, and the zones beyond the open sides
    model: int = MODEL
    controls: Tracks = field(default_factory=dict)  # by their names in `Controls`
    maps: dict[str, NDArray[np.float32]] = field(default_factory=dict)  # "friction", "wave_height"
    bodies: list[Body] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)  # coarsest first
    wakes: tuple[Wake, ...] = ()
    splashes: int = 0  # the wakes' budget of spray particles, in whole rows

    def __post_init__(self) -> None:
        require_choice("The mode", self.mode, MODES)
        require_choice("Waterfalls", self.falls, FALL_CHOICES)
        require_positive("The frame rate", self.fps)
        require_number("The warm-up", self.warm_up, 0, 3600)
        require_number("The number of spray particles", self.drops, 0, MOST_DROPS)
        for body in self.bodies:
            require_choice("An object's role", body.role, ROLES)
        for name in self.controls:
            require_choice("A control", name, NAMES)

    @property
    def particles(self) -> int:
        return self.drops * (self.mode == "SIMULATED") + self.splashes

    @property
    def wake_grids(self) -> list[WakeGrid]:
        return [grid for wake in self.wakes for grid in wake.grids]

    def has_wake(self, body: Body) -> bool:
        return any(self.bodies[number] is body for wake in self.wakes for number in wake.members)

    def with_role(self, role: str) -> list[Body]:
        return [body for body in self.bodies if body.role == role]

    def controls_at(self, index: int) -> Controls:
        return record_at(Controls, self.controls, index)

    def clock_at(self, index: float) -> float:
        """The waves' own time at a frame, with no need to step there."""
        scale, gravity = (self.controls.get(name, np.ones(1)) for name in ("time_scale", "gravity"))
        frames = np.arange(max(len(scale), len(gravity)))
        rates = scale.take(frames, mode="clip") * np.sqrt(gravity.take(frames, mode="clip") / gravity[0])
        known = min(max(int(index), 0), len(rates) - 1)
        return (
            float(rates[1 : known + 1].sum() + (index - known) * rates.take(known + (index > 0), mode="clip"))
            / self.fps
        )

    def looped_sea(self) -> SeaState:
        return replace(self.sea, loop=self.clock_at(self.loop_frames)) if self.loop_frames else self.sea


def require_frames(count: int) -> None:
    if not 0 < count <= MOST_FRAMES:
        raise InputError(f"The bake would have {count} frames. Choose a range of 1 to {MOST_FRAMES}.")
