"""One grid of water with its own cells and its own time step, and the parts that step it."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Device, Floats
from ...kernels.compute.grid import Grid
from ...kernels.flow.step import WALL
from ..core.arrays import Array, resample
from ..core.controls import Controls
from ..core.devices import require_memory
from ..core.errors import BlowUpError
from ..core.parts import Part, Tick
from ..core.regions import Mask
from ..core.sides import Side
from ..terrain.mesh_layout import MeshLayout
from ..waves.ocean import Ocean
from .dry_hollows import DryHollows
from .edges import TimeSeries
from .flow_fields import FlowFields
from .foam import Foam
from .forcing import Forcing
from .grid_axes import Axis, make_drivers, with_margins, with_zones
from .overlap import Overlap
from .relaxation_zone import RelaxationZone
from .solver import Solver
from .wet_blocks import WetBlocks, greatest_in_blocks

BYTES_A_CELL = 138
FEWEST_CELLS = 24  # to a wavelength, on a level that is coarser than was asked for


def _spread(layout: MeshLayout, axes: tuple[Axis, Axis], on_mesh: NDArray[Any]) -> Floats:
    """An array of the domain's cells or of the mesh's vertices, on the solver's cells."""
    if on_mesh.shape == layout.shape:
        on_mesh = layout.extrude(on_mesh)
    values = resample(on_mesh, layout.axes, (axes[0].centres, axes[1].centres))
    if axes[0].cell == layout.cell:
        values[axes[0].domain, axes[1].domain] = on_mesh[layout.domain]
    return values


def _least_depth(ocean: Ocean, cell: float) -> float:
    """In which the peak wave is long enough for cells of this size. It is infinite if there is none."""
    depths = np.linspace(0.01, 1, 100) * ocean.swell.depth
    lengths = 2 * np.pi / ocean.swell.wavenumber(ocean.swell.omega, depths)
    return float(depths[lengths >= FEWEST_CELLS * cell].min(initial=np.inf))


def require_cells(device: Device, shape: tuple[int, int]) -> None:
    require_memory(device.name, device.free_memory(), BYTES_A_CELL * math.prod(shape), shape)


class Level(Part):
    """Heights are above sea level. `extra` parts are passed to each call, since they hold the level themselves."""

    def __init__(
        self,
        ocean: Ocean,
        controls: Controls,
        device: Device,
        series: Mapping[Side, TimeSeries] | None = None,
        most_levels: int = 1,
    ) -> None:
        """It makes the coarser levels round it, as many as the waves' length allows."""
        self.ocean, self.controls, self.cell = ocean, controls, ocean.cell
        self.time, self.steps = 0.0, 0
        self.clock = 0.0  # the waves' own time
        self.fading_in = True
        self.after_tick: Callable[[float], object] | None = None  # hears the clock

        drivers = make_drivers(series or {}, ocean, controls)
        can_coarsen = most_levels > 1 and ocean.long_waves and ocean.seabed.layout.open_sides and not series
        least_depth = _least_depth(ocean, 2 * self.cell) if can_coarsen else math.inf
        y, x = self.axes = axes = with_margins(ocean) if least_depth < math.inf else with_zones(ocean, drivers)
        self.domain, self.centres = (y.domain, x.domain), (y.centres, x.centres)
        self.grid = grid = Grid(device, (len(y.centres), len(x.centres)))
        require_cells(device, grid.shape)
        # Not a method: a part that kept one would keep the whole level, and its device's memory, alive.
        self.spread = partial(_spread, ocean.seabed.layout, axes)
        ground = np.maximum(self.spread(ocean.seabed.heights), np.float32(-ocean.deepest))
        self._lowest = -greatest_in_blocks(-ground)
        self._highest_driven = max((driver.highest for driver in drivers.values()), default=0)

        self.flow = flow = FlowFields(grid, ground)
        self.blocks = WetBlocks(grid, flow)
        self.hollows = DryHollows(flow, ocean.seabed, self.spread)
        self.solver = Solver(grid, flow, self.blocks, self.cell)
        self.forcing = Forcing(grid, flow, self.blocks, ocean, self.domain, float(ground.max()))
        self.forcing.tide = controls.tide
        self.zone = RelaxationZone(grid, flow, ocean, axes, drivers)
        self._in_order: list[Part] = [self.hollows, self.solver, self.forcing, self.zone, Foam(grid, flow, ocean)]
        self.coarser: Level | None = None
        self.overlap: Overlap | None = None
        self.is_obstructed = False  # by something that the coarser levels do not hold
        self._kept_fine: list[Mask] = []
        if not x.is_relaxed:
            wider = ocean.over(ocean.seabed, 2 * round(self.cell / ocean.seabed.layout.cell))
            self.coarser = Level(wider, controls, device, most_levels=most_levels - 1)
            self.overlap = Overlap(self, self.coarser, least_depth)
            self.overlap.follow(controls)
            self._in_order.append(self.overlap)

    @property
    def levels(self) -> list["Level"]:
        """This one, and the coarser ones round it."""
        return [self, *(self.coarser.levels if self.coarser else ())]

    def keep_fine(self, cells: Mask) -> None:
        """Never leave these cells, the domain's or the grid's, to a coarser level."""
        if self.overlap and cells.any():
            if cells.shape != self.grid.shape:
                cells = np.pad(cells, [(axis.low, axis.high) for axis in self.axes])
            self.overlap.keep_fine(greatest_in_blocks(cells))

    def start(self, surface: Floats | None = None, velocity: Sequence[NDArray[Any]] | None = None) -> None:
        """By default, still water on the controls' current."""
        if self.coarser:
            self.coarser.start(surface, velocity)
        controls, ground = self.controls, self.flow.bed.get()
        self.hollows.follow(controls.tide)
        level = np.where(self.hollows.cells, ground, np.float32(controls.tide))
        if surface is not None:  # ground that is dry at the domain's side stays so beyond it
            seabed = self.ocean.seabed
            wet = surface > np.maximum(seabed.heights[seabed.layout.domain], np.float32(-self.ocean.deepest))
            level = self.spread(np.where(wet, surface, np.float32(-WALL)))
        if velocity is None and (controls.current_x or controls.current_y):
            velocity = [
                np.full(self.ocean.seabed.layout.shape, part) for part in (controls.current_x, controls.current_y)
            ]
        self.solver.start(
            ground, level, None if velocity is None else (self.spread(velocity[0]), self.spread(velocity[1]))
        )
        self.blocks.measure()

    def fill(self, cells: NDArray[np.bool_], level: Array) -> None:
        self.keep_fine(cells)
        surface = self.flow.surface.get()
        inner = surface[self.domain]
        inner[cells] = np.maximum(inner, level)[cells]
        self.flow.surface.set(surface)
        self.blocks.flood_cells(surface > self.flow.bed.get())
        self.blocks.measure()

    def catch_up(self, seconds: float, fill: bool, extra: Sequence[Part] = ()) -> None:
        """Step to the present from `seconds` ago. `fill` first puts the sea of that moment on the grid."""
        time, self.fading_in = self.time, False
        self.clock -= seconds * self.ocean.clock_rate(self.controls)
        if fill and self.ocean.long_waves:
            for level in self.levels:
                level.controls, level.time, level.clock, level.fading_in = self.controls, time, self.clock, False
                level._fill_with_sea()
        self.time -= seconds
        self.run(seconds, extra)
        self.time = time

    def _fill_with_sea(self) -> None:
        tick = self._begin_tick(0, 0.0)
        self.hollows.prepare(tick)
        self.forcing.prepare(tick)
        self.zone.fill(tick)
        self.blocks.measure()

    def run(self, seconds: float, extra: Sequence[Part] = ()) -> None:
        if self.overlap:
            self.overlap.follow(self.controls)
            kept = [self.hollows.cells, *(source.cells for source in self.forcing.sources)]
            for cells in kept:
                if not any(cells is known for known in self._kept_fine):
                    self.keep_fine(cells)
            self._kept_fine = kept
        self._step(seconds, extra)
        if self.overlap:
            self.overlap.show()

    def keep_up(self, tick: Tick) -> None:
        """Run through a finer level's tick."""
        self.controls, self.time, self.fading_in = tick.controls, tick.time - tick.seconds, tick.fade < 1
        self.clock = tick.clock - tick.seconds * self.ocean.clock_rate(tick.controls)
        self._step(tick.seconds)

    def _step(self, seconds: float, extra: Sequence[Part] = ()) -> None:
        end, parts = self.time + seconds, (*self._in_order, *extra, self.blocks)
        longest = self.ocean.period / 32 if self.ocean.long_waves else math.inf
        while seconds > 0:
            steps, dt = self.solver.plan(seconds, longest, self.controls)
            if self.steps < steps:  # a start from rest gathers speed too fast for a whole tick
                steps = max(self.steps, 1)
            seconds = seconds - steps * dt if seconds > (steps + 0.5) * dt else 0.0
            self.time = end - seconds
            self._run_tick(self._begin_tick(steps, dt), parts)

    def _begin_tick(self, steps: int, dt: float) -> Tick:
        controls, ocean = self.controls, self.ocean
        reach = controls.tide + ocean.height * controls.wave_scale + self._highest_driven
        self.blocks.flood(self._lowest < (np.inf if controls.rain else reach))
        self.clock += steps * dt * ocean.clock_rate(controls)
        share = min(self.clock / ocean.period, 1) if self.fading_in else 1  # the sea builds up over one period
        return Tick(steps, dt, self.time, self.clock, share * share * (3 - 2 * share), controls)

    def _run_tick(self, tick: Tick, parts: Sequence[Part]) -> None:
        active = tuple([(part, variant) for part in parts if (variant := part.prepare(tick))])
        key = tuple([(id(part), variant) for part, variant in active])
        self.grid.run(key, lambda: (launch for part, _ in active for launch in part.launches()))
        self.steps += tick.steps
        self.blocks.read()
        if self.after_tick:
            self.after_tick(self.clock)
        if cell := self.blocks.blown_cell():
            y, x = self.centres[0][cell[0]], self.centres[1][cell[1]]
            raise BlowUpError(
                f"The water blew up at {self.time:.2f} s, near x = {x:.1f} m, y = {y:.1f} m from the "
                "domain's centre. Smooth the terrain there, or lower the waves and flows."
            )
        for part in parts:
            part.ticked(tick)

    @property
    def parts(self) -> tuple[Part, ...]:
        """All that a checkpoint must hold."""
        coarser = self.coarser.parts if self.coarser else ()
        return self, self.flow, *self._in_order, *self.zone.strips, self.blocks, *coarser

    def state(self) -> dict[str, Any]:
        return {"time": self.time, "clock": self.clock, "steps": self.steps, "fading_in": self.fading_in}

    def restored(self) -> None:
        self._kept_fine = []
