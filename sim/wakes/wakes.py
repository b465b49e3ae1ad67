"""A scene's wakes, as a part of its timeline."""

from typing import Any, Self

from ..bodies.floats import FloatingBodies
from ..core.parts import Part
from ..surface.frame import Frame
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from ..whitewater.spray import Spray
from .maker import WakeMaker, earlier
from .patch import Forcing, slightness
from .splashes import Splashes

LEAD_IN = 24  # frames of spray before the first


class Wakes(ScenePart):
    reads_surface = True

    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        return cls(given) if given.setup.wakes else None

    def __init__(self, given: Ingredients) -> None:
        self.setup, self.surface = given.setup, given.surface
        floats = next((part for part in given.earlier if isinstance(part, FloatingBodies)), None)
        self.spray = next((part for part in given.earlier if isinstance(part, Spray)), None)
        self.makers = [WakeMaker(wake, given.setup, given.surface, floats) for wake in given.setup.wakes]
        self.splashes = Splashes(given.setup.splashes) if given.setup.splashes else None
        # Floats ride the wakes of what is driven. Those of what drifts would let two of them rock each other up.
        for maker in self.makers:
            if floats and maker.is_driven:
                others = floats.for_boxes([body not in maker.afloat for body in floats.bodies])
                floats.wakes_felt += [(others, patch.frame) for patch in maker.patches if patch.has_waves]

    def _splash(self, forcings: list[Forcing], index: int, seconds: float) -> None:
        if not self.splashes:
            return
        controls = forcings[0].controls
        self.splashes.fly(seconds, controls, self.surface.ocean.wind(controls))
        for number, (maker, forcing) in enumerate(zip(self.makers, forcings, strict=True)):
            stretches, amount = forcing.immersed.shifted(forcing.carried).stretches, forcing.settings.splash
            amount *= self.setup.spray_amount * min(slightness(maker.wake.extent, controls) ** 2, 4)
            seed = number, index + LEAD_IN
            self.splashes.throw(stretches, maker.plane, maker.flow, amount, seconds, controls, seed)

    def after_draw(self, step: FrameStep, frame: Frame) -> None:
        forcings = [maker.forcing(step, frame) for maker in self.makers]
        if not step.number:
            for maker, forcing in zip(self.makers, forcings, strict=True):
                maker.start(forcing)
            for index in range(1 - LEAD_IN, 1):
                self._splash([earlier(one, -index / LEAD_IN) for one in forcings], index, 1 / LEAD_IN)
        elif step.seconds:
            for maker, forcing in zip(self.makers, forcings, strict=True):
                maker.step(forcing, step.seconds)
            self._splash(forcings, step.number, step.seconds)

    @property
    def inner_parts(self) -> list[Part]:
        patches = (patch for maker in self.makers for patch in maker.patches)
        return [*self.makers, *patches, *filter(None, [self.splashes])]

    def outputs(self) -> dict[str, Any]:
        found: dict[str, Any] = {"wakes": tuple(patch.frame() for maker in self.makers for patch in maker.patches)}
        if self.splashes:
            found["drops"] = self.splashes.after(self.spray.outputs()["drops"] if self.spray else None)
        return found
