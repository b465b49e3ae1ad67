"""Water on a bed, stepped through time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..kernels.backends.device import Device, Floats
from ..kernels.forcing import apply_forcing
from ..kernels.step import WALL
from .arrays import Array, resample
from .band import MEANS, Band, make_axes, make_drivers
from .controls import Controls
from .devices import open_device, require_memory
from .edges import Edges, sides_of
from .errors import BlowUpError, InputError, require_number
from .foam import STATE as FOAM_STATE
from .foam import Foam
from .forcing import Forces, Source
from .grid import Grid
from .hollows import Hollows
from .ocean import Ocean
from .sea import SeaState
from .seabed import Layout, Seabed, checked_array, continued
from .solver import STATE, Solver

BYTES_A_CELL = 126


def _spread(layout: Layout, domain: tuple[slice, slice], centres: tuple[Array, Array], on_mesh: NDArray[Any]) -> Floats:
    """An array of the mesh's vertices, on the solver's cells."""
    if on_mesh.shape == layout.shape:
        on_mesh = layout.extrude(on_mesh)
    values = resample(on_mesh, (layout.y, layout.x), centres)
    values[domain] = on_mesh[layout.domain]
    return values


class Simulation:
    """Arrays are [y, x] at cell centres, in metres. docs/python.md describes every argument."""

    def __init__(
        self,
        bed: ArrayLike | Seabed,
        cell_size: float,
        sea: SeaState | Ocean | None = None,
        *,
        sea_level: float = 0.0,
        surface: ArrayLike | None = None,
        velocity: tuple[ArrayLike, ArrayLike] | None = None,
        edges: Edges = "open",
        dispersion: bool | None = None,
        friction: ArrayLike | None = None,
        device: str | Device = "auto",
        controls: Controls | None = None,
    ) -> None:
        require_number("The sea level", sea_level)
        sides = sides_of(edges)
        if isinstance(bed, Seabed):  # its mesh already ends at its walls
            sides |= dict.fromkeys(bed.layout.walls, "wall")
        walls = tuple(side for side, kind in sides.items() if kind == "wall")
        layout = bed.layout if isinstance(bed, Seabed) else Layout(np.shape(bed), cell_size, walls)
        self.device = open_device(device)
        require_memory(
            self.device.name, self.device.free_memory(), BYTES_A_CELL * math.prod(layout.shape), layout.shape
        )
        if not isinstance(bed, Seabed):
            bed = continued(checked_array("The bed", bed, layout.shape) - sea_level, layout)
        self.seabed, self.sea_level, self.cell_size = bed, sea_level, layout.cell
        self.controls = replace(controls) if controls else Controls(min_depth=min(1e-3, layout.cell / 100))
        if dispersion is not None:
            self.controls.dispersion = dispersion
        self.controls.check()
        self.time, self.steps = 0.0, 0
        self.clock = 0.0  # the waves' own time
        self.fading_in = True
        self.also_saved: list[str] = []  # arrays of the grid that other parts add to the state

        self.ocean = (
            sea if isinstance(sea, Ocean) else Ocean(sea or SeaState(height=0.0), bed, self.controls, solved=True)
        )
        drivers = make_drivers(sides, self.ocean, self.controls)
        y, x = axes = make_axes(self.ocean, drivers)
        cells = len(y.centres), len(x.centres)
        require_memory(self.device.name, self.device.free_memory(), BYTES_A_CELL * math.prod(cells), cells)
        self.domain, self.centres = (y.domain, x.domain), (y.centres, x.centres)
        # Not a method: a part that kept one would keep the whole simulation, and its device's memory, alive.
        self.spread = partial(_spread, layout, self.domain, self.centres)
        ground = np.maximum(self.spread(bed.heights), np.float32(-self.ocean.deepest))
        self.grid = grid = Grid(self.device, ground.shape)
        self.solver = Solver(grid, ground, layout.cell)
        self.band = Band(grid, self.ocean, axes, drivers)
        self.forces = Forces(grid, self.domain, layout.cell, float(ground.max()))
        self.forces.tide = self.controls.tide
        self._lowest = -self.solver.greatest_in_blocks(-ground)
        self._foam = Foam(grid, self.ocean)
        self.hollows = Hollows(grid, bed, self.spread)
        grid.set("height_map", 1.0)
        grid.planes["waves"] = self.device.upload(self.ocean.table(0.0, self.controls))
        if friction is not None:
            self._set_friction(friction)
        self._start(ground, surface, velocity)

    def _cells(self, name: str, values: ArrayLike) -> Array:
        layout = self.seabed.layout
        return checked_array(name, values, layout.mesh_shape if np.shape(values) == layout.mesh_shape else layout.shape)

    def _set_friction(self, friction: ArrayLike) -> None:
        manning = self._cells("The friction", friction)
        require_number("The friction", float(manning.min()), 0)
        self.controls.friction = float(manning.max())
        if np.ndim(friction) and self.controls.friction:
            self.paint(friction=manning / self.controls.friction)

    def _start(self, ground: Floats, surface: ArrayLike | None, velocity: tuple[ArrayLike, ArrayLike] | None) -> None:
        controls, flow = self.controls, None
        self.hollows.follow(controls.tide)
        level = np.where(self.hollows.cells, ground, np.float32(controls.tide))
        if surface is not None:
            given = (self._cells("The surface", surface) - self.sea_level).astype(np.float32)
            # Ground that is dry at the domain's side stays so in the band.
            level = self.spread(np.where(given > ground[self.domain], given, np.float32(-WALL)))
        if velocity is None and (controls.current_x or controls.current_y):
            velocity = controls.current_x, controls.current_y
        if velocity is not None:
            if len(velocity) != 2:
                raise InputError("The velocity must be a pair of arrays, (u, v).")
            flow = self.spread(self._cells("u", velocity[0])), self.spread(self._cells("v", velocity[1]))
        self.solver.start(ground, level, flow)
        self.solver.measure()

    def paint(self, friction: ArrayLike | None = None, wave_height: ArrayLike | None = None) -> None:
        """Vary the bed's friction, or calm and raise the sea, by a factor for each cell."""
        if friction is not None:
            self.grid.set("friction_map", self.spread(self._cells("The friction map", friction)) ** 2)
        if wave_height is not None:
            self.grid.set("height_map", self.spread(self._cells("The height map", wave_height)))

    def add_source(
        self, cells: ArrayLike, rate: float, velocity: tuple[float, float] | None = None, dye: float = 0.0
    ) -> Source:
        """Spread `rate` m^3/s over the cells marked True. A negative rate is a drain."""
        source = Source(self._cells("A source's cells", cells) != 0, rate, velocity, dye)
        if not source.cells.any():
            raise InputError("A source covers no cell. Mark at least one.")
        self.forces.sources.append(source)
        return source

    def fill(self, cells: ArrayLike, level: ArrayLike) -> None:
        """Raise the water to `level` in the cells marked True, wherever it is lower."""
        surface, chosen = self.grid.get("surface"), self._cells("The cells to fill", cells) != 0
        inner = surface[self.domain]
        inner[chosen] = np.maximum(inner, self._cells("The level", level) - self.sea_level)[chosen]
        self.grid.set("surface", surface, WALL)
        self.solver.flood(self.solver.greatest_in_blocks(surface > self.grid.get("bed")))
        self.solver.measure()

    def warm_up(self, seconds: float) -> None:
        """Start with the sea already running, and let the surf develop. `time` does not move."""
        require_number("The warm-up", seconds, 0)
        self.catch_up(seconds, fill=bool(self.ocean.long_waves))

    def catch_up(self, seconds: float, fill: bool = False) -> None:
        """Step to the present from `seconds` ago. `fill` first puts the sea of that moment on the grid."""
        time, self.fading_in = self.time, False
        self.clock -= seconds * self.ocean.clock_rate(self.controls)
        if fill:
            self._prepare(0.0, 1e-9)
            self.band.prepare(self.time, 0.0, 0.0, self.controls, everywhere=True)
            self.band.fill()
            self.solver.measure()
        self.time -= seconds
        self._run(seconds)
        self.time = time

    def advance(self, seconds: float) -> None:
        """Step on, and land exactly `seconds` times the time scale later."""
        require_number("The time to advance", seconds, 0)
        self.controls.check()
        self._run(seconds * self.controls.time_scale)

    def _run(self, seconds: float) -> None:
        end = self.time + seconds
        longest = self.ocean.period / 32 if self.ocean.long_waves else math.inf
        while seconds > 0:
            steps, dt = self.solver.plan(seconds, longest, self.controls)
            if self.steps < steps:  # a start from rest gathers speed too fast for a whole tick
                steps = max(self.steps, 1)
            seconds = seconds - steps * dt if seconds > (steps + 0.5) * dt else 0.0
            self.time = end - seconds
            self._tick(steps, dt)

    def _prepare(self, tick: float, dt: float) -> None:
        controls, ocean, grid = self.controls, self.ocean, self.grid
        height = ocean.height * controls.wave_scale
        if (cells := self.forces.place_sources()) is not None:
            self.solver.flood(self.solver.greatest_in_blocks(cells))
        reach = controls.tide + height + max((driver.highest for driver in self.band.drivers.values()), default=0)
        self.solver.flood(self._lowest < (np.inf if controls.rain else reach))
        self.clock += tick * ocean.clock_rate(controls)
        if ocean.long_waves:
            self.device.write(grid.planes["waves"], self.wave_table())
        self.hollows.follow(controls.tide)
        self.solver.prepare(dt, controls)
        self.forces.prepare(tick, height, controls)
        self._foam.prepare(tick, controls)

    def wave_table(self) -> Array:
        """From still water, the sea builds up over one period."""
        share = min(self.clock / self.ocean.period, 1) if self.fading_in else 1
        return self.ocean.table(self.clock, self.controls, share * share * (3 - 2 * share))

    def _tick(self, steps: int, dt: float) -> None:
        """Some solver steps, then all that changes slowly enough to be applied once for them."""
        self._prepare(steps * dt, dt)
        grid = self.grid
        forced, relaxing = self.forces.active, self.band.due(steps, dt)
        if relaxing:
            self.band.prepare(self.time, relaxing, dt, self.controls)

        def launches() -> Iterator[Any]:
            yield from self.solver.step_launches(steps)
            if forced:
                yield grid.launch(apply_forcing)
            if relaxing:
                yield from self.band.launches()
            yield from self._foam.launches()
            yield from self.solver.tally_launches()

        grid.run((steps, forced, relaxing > 0), launches)
        self.steps += steps
        self.solver.read_tally()
        if cell := self.solver.blown_cell():
            y, x = self.centres[0][cell[0]], self.centres[1][cell[1]]
            raise BlowUpError(
                f"The water blew up at {self.time:.2f} s, near x = {x:.1f} m, y = {y:.1f} m from the "
                "domain's centre. Smooth the terrain there, or lower the waves and flows."
            )

    def _field(self, name: str) -> Array:
        return self.grid.get(name)[self.domain].astype(float)

    @property
    def surface(self) -> Array:
        return self._field("surface") + self.sea_level

    @property
    def depth(self) -> Array:
        unseen = np.maximum(-self.ocean.deepest - self.seabed.heights[self.seabed.layout.domain], 0)
        return self._field("surface") - self._field("bed") + unseen

    @property
    def foam(self) -> Array:
        return self._field("foam")

    @property
    def tracer(self) -> Array:
        return self._field("tracer")

    @property
    def velocity(self) -> tuple[Array, Array]:
        """The depth-mean flow, (u, v), at cell centres."""
        u, v = (part.astype(float) for part in self.solver.centred_velocity())
        wet = self.depth > self.controls.min_depth
        return u[self.domain] * wet, v[self.domain] * wet

    @property
    def clamped(self) -> bool:
        """Whether a speed clamp has ever held the water back."""
        return bool(self.device.read(self.grid.planes["clamped"]).any())

    def _stateful(self) -> dict[str, Any]:
        kept = (*STATE, *FOAM_STATE, *self.also_saved)
        buffers = {name: self.grid.planes[name] for name in kept}
        for index, strip in enumerate(self.band.strips):
            buffers |= {f"{name}_{index}": strip.grid.planes[name] for name in MEANS}
        return buffers

    def save(self) -> dict[str, NDArray[Any]]:
        """All that stepping has changed, as arrays. `restore` then continues bit for bit."""
        counters = [self.time, self.clock, self.steps, self.fading_in, self.forces.tide, *self.band.waiting]
        state = {name: self.device.read(buffer) for name, buffer in self._stateful().items()}
        return state | {"counters": np.array(counters), "owed": self.forces.owed.copy(), "flooded": self.solver.flooded}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        for name, buffer in self._stateful().items():
            self.device.write(buffer, state[name])
            if twin := self.grid.planes.get(f"new_{name}"):  # dry land is never written again
                self.device.write(twin, state[name])
        self.time, self.clock, steps, fading_in, self.forces.tide, *waiting = state["counters"].tolist()
        self.band.waiting = waiting[0], waiting[1]
        self.steps, self.fading_in = int(steps), bool(fading_in)
        self.forces.owed[:] = state["owed"]
        self.solver.cover(state["flooded"])
        self.forces.forget_places()
        self.solver.measure()
