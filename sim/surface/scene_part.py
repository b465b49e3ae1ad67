"""A part that comes with a scene, and also takes part in each frame."""

from typing import Any, NamedTuple, Self

from ..core.controls import Controls
from ..core.parts import Part
from ..flow.simulation import Simulation
from ..scene.setup import Setup
from .frame import Frame
from .surface import Surface


class Ingredients(NamedTuple):
    """What a part is made from."""

    setup: Setup
    simulation: Simulation | None  # none in Instant mode
    surface: Surface
    earlier: list["ScenePart"]  # the parts before it in the list


class FrameStep(NamedTuple):
    number: int  # the index of the frame that it ends on; negative in the lead-in
    scene_seconds: float
    controls: Controls

    @property
    def seconds(self) -> float:
        """Simulated."""
        return self.scene_seconds * self.controls.time_scale


class ScenePart(Part):
    """The hooks are called in this order. Its `prepare` and `launches` run in every tick, after the foam's."""

    lead_in = 0  # the short frames that it needs before the first, to be under way by then
    reads_surface = False  # whether each frame must be drawn for `after_draw`

    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        """None if the scene has no use for it."""
        raise NotImplementedError

    @property
    def inner_parts(self) -> list[Part]:
        """Others that a checkpoint must hold for it."""
        return []

    def warmed_up(self) -> None: ...

    def before_frame(self, step: FrameStep) -> None: ...

    def after_frame(self, step: FrameStep) -> None: ...

    def after_draw(self, step: FrameStep, frame: Frame) -> None: ...

    def outputs(self) -> dict[str, Any]:
        """Its fields of the `Snapshot`."""
        return {}
