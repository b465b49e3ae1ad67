"""A setup's water, frame by frame. Live playback and bakes both come through here."""

from typing import Any, NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

from ..kernels.backends.device import Device
from .arrays import Array
from .controls import Controls
from .devices import open_device, require_memory
from .errors import BlowUpError, InputError
from .floats import Fleet
from .footprint import footprint
from .obstacles import Obstacles
from .ocean import Ocean
from .seabed import Layout
from .setup import MOST_FRAMES, Body, Setup
from .simulation import BYTES_A_CELL, Simulation
from .spray import Drops, Spray
from .surface import BYTES_A_VERTEX, Frame, Surface
from .warm_up import warm_up

State = dict[str, NDArray[Any]]


class Moment(NamedTuple):
    """Everything that is drawn at one frame."""

    frame: Frame
    drops: Drops | None
    poses: Array  # of the floats

    def copy(self) -> "Moment":
        return Moment(Frame(*map(np.copy, self.frame)), self.drops and Drops(*map(np.copy, self.drops)), self.poses)


def memory_needed(layout: Layout, mode: str) -> int:
    vertices = layout.mesh_shape[0] * layout.mesh_shape[1]
    return vertices * (BYTES_A_VERTEX + (mode == "SIMULATED") * BYTES_A_CELL)


def require_room(layout: Layout, mode: str) -> None:
    """Before any work: whatever the device, a scene's arrays also pass through main memory."""
    require_memory("main memory", psutil.virtual_memory().available, memory_needed(layout, mode), layout.shape)


class Timeline:
    """`index` counts frames from the setup's first."""

    def __init__(self, setup: Setup, device: str | Device = "auto") -> None:
        self.setup, self.device, self.index = setup, open_device(device), 0
        layout, controls, sea = setup.seabed.layout, setup.controls_at(0), setup.looped_sea()
        require_memory(self.device.name, self.device.free_memory(), memory_needed(layout, setup.mode), layout.shape)
        controls.check()
        floats = setup.with_role("FLOAT")
        self.fleet = Fleet(floats, setup.seabed, controls.gravity) if floats else None
        self.simulation: Simulation | None = None
        self.obstacles: Obstacles | None = None
        self.spray: Spray | None = None
        if setup.mode == "SIMULATED":
            self.simulation = Simulation(setup.seabed, layout.cell, sea, device=self.device, controls=controls)
            self._furnish(self.simulation)
        self.ocean = self.simulation.ocean if self.simulation else Ocean(sea, setup.seabed, controls, solved=False)
        self.surface = Surface(self.ocean, self.device, self.simulation, setup.maps.get("wave_height"))
        self._started = False
        self._frame: Frame | None = None

    @property
    def has_memory(self) -> bool:
        """Whether a frame depends on the ones before it."""
        return bool(self.simulation or self.fleet)

    def _furnish(self, simulation: Simulation) -> None:
        setup = self.setup
        simulation.paint(**setup.maps)
        if setup.with_role("OBSTACLE") or self.fleet:
            self.obstacles = Obstacles(simulation, setup.with_role("OBSTACLE"), self.fleet)
            self.obstacles.place(0, 1 / setup.fps)
        if setup.drops:
            self.spray = Spray(simulation, setup.drops, setup.spray_amount)
        self._sources = [
            (body, simulation.add_source(self._cells(body, 0)[0], 0)) for body in setup.with_role("SOURCE")
        ]

    def _cells(self, body: Body, index: int) -> tuple[NDArray[np.bool_], Array]:
        """The domain's cells under a body, at least one, and its top over them."""
        layout, points = self.setup.seabed.layout, body.placed(index)
        y, x = layout.y[layout.domain[0]], layout.x[layout.domain[1]]
        part, top, _ = footprint(points, body.triangles, y, x)
        tops = np.full(layout.shape, -np.inf)
        tops[part] = top
        if np.isinf(top).all():
            east, north, _ = points.mean(axis=0)
            if max(abs(x - east).min(), abs(y - north).min()) > layout.cell:
                frame = self.setup.first_frame + index
                raise InputError(f"'{body.name}' is outside the domain at frame {frame}. Move it inside.")
            tops[abs(y - north).argmin(), abs(x - east).argmin()] = points[:, 2].max()
        return np.isfinite(tops), np.nan_to_num(tops, neginf=0)

    def _direct(self, simulation: Simulation, index: int, moved: bool = False) -> None:
        simulation.controls = self.setup.controls_at(index)
        for body, source in self._sources:
            matrix = body.at("matrix", index)
            if moved or not np.array_equal(matrix, body.at("matrix", index - 1)):
                source.cells = self._cells(body, index)[0]
            speed = float(body.at("speed", index)) / max(np.hypot(*matrix[:2, 0]), 1e-12)
            source.rate, source.dye = (
                float(body.at("rate", index) * body.at("present", index)),
                float(body.at("dye", index)),
            )
            source.velocity = (speed * matrix[0, 0], speed * matrix[1, 0]) if speed else None

    def _start(self) -> None:
        setup, simulation = self.setup, self.simulation
        if simulation:
            self._direct(simulation, 0)
            # Spray is in the air on the first frame too.
            frame = self.ocean.period / 120
            early = min(int(setup.warm_up / frame), 24) if self.spray else 0
            simulation.clock = -early * frame
            warm_up(simulation, setup.warm_up - early * frame)
            simulation.controls.time_scale = 1.0
            for index in range(-early, 0):
                simulation.advance(frame)
                self._fly(frame, index)
            simulation.time = simulation.clock = 0.0
            for body in setup.with_role("VOLUME"):
                simulation.fill(*self._cells(body, 0))
        self._started = True
        if self.fleet:
            self.fleet.feel(self._draw())

    def _fly(self, seconds: float, index: int) -> None:
        if self.spray and seconds:
            self.spray.fly(seconds, index)

    def _now(self) -> tuple[float, Controls]:
        clock = self.simulation.clock if self.simulation else self.setup.clock_at(self.index)
        return clock, self.setup.controls_at(self.index)

    def _draw(self) -> Frame:
        if self._frame is None:
            self._frame = self.surface.draw(*self._now())
        return self._frame

    def _step(self) -> None:
        index, seconds = self.index + 1, 1 / self.setup.fps
        controls = self.setup.controls_at(index)
        if simulation := self.simulation:
            self._direct(simulation, index)
            if self.obstacles and self.obstacles.moving:
                self.obstacles.place(index, seconds)
            try:
                simulation.advance(seconds)
            except BlowUpError as error:
                raise BlowUpError(f"Frame {self.setup.first_frame + index}: {error}") from error
            self._fly(seconds * controls.time_scale, index)
        self.index, self._frame = index, None
        if self.fleet:
            self.fleet.ride(self._draw(), index, seconds * controls.time_scale, controls.gravity)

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
            self.index, self._frame = index, self._frame if index == self.index else None
            return
        assert index >= self.index, "restore an earlier state first"
        if not self._started:
            self._start()
        while self.index < index:
            self._step()

    def moment(self, index: int, step_on: bool = False) -> Moment:
        """Its arrays are overwritten by the next one. `step_on` goes on a frame while this one is read back."""
        self.seek(index)
        poses = self.fleet.poses if self.fleet else np.empty((0, 4, 4))
        drops = self.spray.drops() if self.spray else None
        return Moment(self.surface.draw(*self._now(), self._step_on) if step_on else self._draw(), drops, poses)

    def save(self) -> State:
        parts = (part.save() for part in (self.simulation, self.spray, self.fleet) if part)
        return {"index": np.array(self.index)} | {name: values for part in parts for name, values in part.items()}

    def restore(self, state: State) -> None:
        self.index, self._frame, self._started = int(state["index"]), None, True
        for part in (self.simulation, self.spray, self.fleet):
            if part:
                part.restore(state)
        if self.simulation:
            self._direct(self.simulation, self.index, moved=True)
        if self.obstacles:
            self.obstacles.forget()
