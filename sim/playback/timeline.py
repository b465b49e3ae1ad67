"""A setup's water, frame by frame. Live playback and bakes both come through here."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...kernels.compute.device import Device
from ..core import checkpoints
from ..core.checkpoints import Checkpoint
from ..core.controls import Controls
from ..core.devices import build_on, require_memory
from ..core.errors import BlowUpError, InputError
from ..core.parts import Part
from ..core.progress import WARMING_UP, Watch
from ..flow.level import BYTES_A_CELL
from ..flow.simulation import Simulation
from ..flow.warm_up import warm_up
from ..hero.rehearsal import Staging, rehearse
from ..scene.setup import MOST_FRAMES, Setup
from ..surface.frame import Frame, FrontFrame
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from ..surface.surface import Surface
from ..waves.ocean import Ocean
from .memory import memory_needed
from .parts import PARTS
from .snapshot import Snapshot

LEAD_IN_RATE = 120  # frames a wave period
WARM_UP_MEMORY = 0.4  # that the coarse levels take, over the main one's


class Timeline(Part):
    """`index` counts frames from the setup's first."""

    def __init__(
        self,
        setup: Setup,
        device: str | Device = "auto",
        watch: Watch = lambda doing, share: None,
        staging: Staging | None = None,
    ) -> None:
        """Unless it is given a `staging`, it first rehearses any hero waves."""
        self.staging, self._watch = staging or Staging(setup.seabed), watch if staging is None else None
        self.setup, self.index, self._started = setup, 0, False
        self._frame: Frame | None = None
        self._is_drawn = False  # whether the surface holds this frame
        build_on(device, self._build)

    def _build(self, device: Device) -> None:
        self.device, setup = device, self.setup
        layout, controls, sea = setup.seabed.layout, setup.controls_at(0), setup.looped_sea()
        needed = memory_needed(layout, setup.mode, [detail.grid.shape for detail in setup.details])
        require_memory(device.name, device.free_memory(), needed, layout.shape)
        controls.check()
        if self._watch and setup.with_role("HERO"):
            self.staging = rehearse(setup, ocean_of(setup), self._rehearsal, self._watch)
        seabed, groups, _ = self.staging
        self.simulation: Simulation | None = None
        if setup.mode == "SIMULATED":
            levels = "auto" if setup.coarsen else 1
            self.simulation = Simulation(
                seabed, layout.cell, sea, device=self.device, controls=controls, levels=levels, _groups=groups
            )
            self.simulation.paint(**setup.maps)
        self.level = self.simulation.level if self.simulation else None
        self.ocean = self.level.ocean if self.level else Ocean(sea, seabed, controls, False, groups)
        self.surface = Surface(self.ocean, self.device, self.level, setup.maps.get("wave_height"))
        self._watch = None
        self.parts: list[ScenePart] = []
        for kind in PARTS:
            self.parts += filter(None, [kind.create(Ingredients(setup, self.simulation, self.surface, self.parts))])
        self.reads_surface = any(part.reads_surface for part in self.parts)
        # Whether a frame depends on the ones before it.
        self.has_memory = bool(self.level) or any(part.state() or part.inner_parts for part in self.parts)
        if self.level and setup.warm_up:
            needed = int(WARM_UP_MEMORY * BYTES_A_CELL * math.prod(self.level.grid.shape))
            require_memory(device.name, device.free_memory(), needed, layout.shape)

    def _rehearsal(self, staging: Staging) -> Callable[[int], FrontFrame]:
        """Without what does not move the water. One drop keeps the spray's lead-in."""
        trial = Timeline(replace(self.setup, details=[], drops=min(self.setup.drops, 1)), self.device, staging=staging)
        return trial.fronts_at

    def fronts_at(self, index: int) -> FrontFrame:
        """With no need to draw the frame."""
        self.seek(index)
        return self.surface.draw_fronts(*self._now()).fetch()

    def start(self, watch: Watch | None = None) -> None:
        """Warm up, unless that is done. If `watch` cancels it, the timeline is of no more use."""
        if self._started or not self.has_memory:
            return
        if level := self.level:
            span = self.setup.warm_up
            level.after_tick = watch and (lambda clock: watch(WARMING_UP, min(max(1 + clock / span, 0.0), 1.0)))
            seconds = self.ocean.period / LEAD_IN_RATE
            early = min(int(self.setup.warm_up / seconds), max((part.lead_in for part in self.parts), default=0))
            level.clock = -early * seconds
            warm_up(level, self.setup.warm_up - early * seconds, self.parts, early * seconds)
            for index in range(-early, 0):
                self._advance(FrameStep(index, seconds, replace(level.controls, time_scale=1.0)))
            level.time, level.clock, level.after_tick = 0.0, 0.0, None
        for part in self.parts:
            part.warmed_up()
        self._started = True
        self._after_draw(FrameStep(0, 0.0, self.setup.controls_at(0)))

    def _advance(self, step: FrameStep) -> None:
        if self.level:
            step.controls.check()
            self.level.controls = step.controls
        for part in self.parts:
            part.before_frame(step)
        if self.level:
            self.level.run(step.seconds, self.parts)
        for part in self.parts:
            part.after_frame(step)

    def _after_draw(self, step: FrameStep) -> None:
        for part in self.parts:
            if part.reads_surface:
                part.after_draw(step, self._fetch())

    def _now(self) -> tuple[float, Controls]:
        clock = self.level.clock if self.level else self.setup.clock_at(self.index)
        return clock, self.setup.controls_at(self.index)

    def _forget_frame(self) -> None:
        self._frame, self._is_drawn = None, False

    def _draw(self) -> None:
        if not self._is_drawn:
            self.surface.draw(*self._now())
            self._is_drawn = True

    def _fetch(self) -> Frame:
        if self._frame is None:
            self._draw()
            self._frame = self.surface.fetch()
        return self._frame

    def _step(self) -> None:
        step = FrameStep(self.index + 1, 1 / self.setup.fps, self.setup.controls_at(self.index + 1))
        try:
            self._advance(step)
        except BlowUpError as error:
            raise BlowUpError(f"Frame {self.setup.first_frame + step.number}: {error}") from error
        self.index = step.number
        self._forget_frame()
        self._after_draw(step)

    def _step_on(self) -> None:
        self._step()
        self.surface.prepare(*self._now())

    @staticmethod
    def require_reachable(index: int) -> None:
        if index >= MOST_FRAMES:
            raise InputError(f"A simulation can run {MOST_FRAMES} frames. Move its start frame, or use Instant mode.")

    def seek(self, index: int) -> None:
        """Go to a frame. With memory, only forwards; `restore` goes back."""
        if not self.has_memory:
            if index != self.index:
                self._forget_frame()
            self.index = index
            return
        assert index >= self.index, "restore an earlier state first"
        self.start()
        while self.index < index:
            self._step()

    def draw(self, index: int) -> dict[str, Any]:
        """Leave a frame on the surface's device. Returns the other members of its snapshot."""
        self.seek(index)
        self._draw()
        return {name: value for part in self.parts for name, value in part.outputs().items()}

    def snapshot(self, index: int, step_on: bool = False) -> Snapshot:
        """Its arrays are overwritten by the next one. `step_on` goes on a frame while this one is read back."""
        outputs: dict[str, Any] = self.draw(index) | {"details": self.surface.fetch_details()}
        outputs["fronts"] = self.surface.fronts and self.surface.fronts.fetch()
        return Snapshot(self.surface.fetch(self._step_on) if step_on else self._fetch(), **outputs)

    def hold(self, snapshot: Snapshot, index: float) -> None:
        """Put a subframe on the surface's device."""
        self.surface.prepare(self.setup.clock_at(index), self.setup.controls_at(max(int(index), 0)))
        self.surface.hold(snapshot.frame)
        for detail, shown in zip(self.surface.details, snapshot.details, strict=True):
            detail.hold_detail(shown)
        if self.surface.fronts and snapshot.fronts:
            self.surface.fronts.hold(snapshot.fronts)
        self._forget_frame()

    def state(self) -> dict[str, Any]:
        return {"index": self.index}

    def restored(self) -> None:
        self._started = True
        self._forget_frame()

    def _all_parts(self) -> list[Part]:
        inner = (one for part in self.parts for one in part.inner_parts)
        return [self, *self.parts, *inner, *(self.level.parts if self.level else ())]

    def save(self) -> Checkpoint:
        return checkpoints.save(self._all_parts(), self.staging.seabed.digest)

    def restore(self, state: Checkpoint) -> None:
        checkpoints.restore(self._all_parts(), self.staging.seabed.digest, state)


def ocean_of(setup: Setup) -> Ocean:
    """The waves that a timeline of this setup has."""
    return Ocean(setup.looped_sea(), setup.seabed, setup.controls_at(0), solved=setup.mode == "SIMULATED")
