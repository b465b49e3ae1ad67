"""The band of cells beyond each open side, which brings the sea in and lets reflections out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels.backends.device import Floats, padded
from ..kernels.edges import Relaxing, relax_edges
from ..kernels.language import BLOCK
from .arrays import Array
from .controls import Controls
from .edges import Driver, TimeSeries
from .grid import Grid
from .ocean import Ocean
from .seabed import APRON, SIDES, edge_of
from .solver import MOST_STEPS

WAVELENGTHS = 0.9  # the band's width
ABSORPTION = 4.5  # the relaxation rate over the wave speed, summed across the band
NARROWEST, WIDEST = 2 * APRON, 1280  # cells. A band that is cut short changes the waves that it makes
WIDEST_IN_CALM = 320
HELD = 4  # the outermost cells are simply set, or the wall behind them would weaken the incoming sea
DRIVEN = ("level", "flux", "impulse", "pressure")
MEANS = ("mean_level", "mean_flux_x", "mean_flux_y")


@dataclass(frozen=True, eq=False)
class Axis:
    """One axis of the solver's grid: band, domain, band."""

    low: int
    count: int
    high: int
    cell: float

    @property
    def domain(self) -> slice:
        return slice(self.low, self.low + self.count)

    @property
    def index(self) -> Array:
        """Cells from the domain's first."""
        return np.arange(-self.low, self.count + self.high, dtype=float)

    @property
    def centres(self) -> Array:
        return (self.index - (self.count - 1) / 2) * self.cell

    def pull(self, offset: float) -> Array:
        """The relaxation for each metre that a wave travels, rising as the square of the distance."""
        pull = np.zeros(len(self.index))
        for width, beyond in (
            (self.low, -0.5 - self.index - offset),
            (self.high, self.index + offset + 0.5 - self.count),
        ):
            if width := max(width - HELD, 0):
                pull += 3 * ABSORPTION / (width * self.cell) * (np.maximum(beyond, 0) / width) ** 2
                pull[beyond > width] = 1e3 / self.cell
        return pull

    def tables(self) -> dict[str, Array]:
        rim = np.clip(self.index, 0, self.count - 1) + self.low
        quiet = dict.fromkeys(DRIVEN, np.zeros(len(rim)))
        return {"": self.centres, "pull": self.pull(0), "face_pull": self.pull(0.5), "rim": rim} | quiet


def make_drivers(sides: dict[str, str | TimeSeries], ocean: Ocean, controls: Controls) -> dict[str, Driver]:
    layout, drivers = ocean.seabed.layout, {}
    for side, kind in sides.items():
        if isinstance(kind, TimeSeries):
            depth = max(-float(edge_of(ocean.seabed.heights[layout.domain], side).min()), controls.min_depth)
            drivers[side] = Driver(kind, min(depth, ocean.deepest), layout.cell, controls.gravity, controls.dispersion)
    return drivers


def make_axes(ocean: Ocean, drivers: dict[str, Driver]) -> tuple[Axis, Axis]:
    """The y and x axes, with bands wide enough for the waves that they must swallow."""
    layout = ocean.seabed.layout
    lengths = [min(driver.length, 20 * driver.depth) for driver in drivers.values()]
    swell, inner = ocean.swell, ocean.seabed.heights[layout.domain]
    depth = np.clip(max(-edge_of(inner, side).min() for side in SIDES), 0.1 * swell.depth, swell.depth)
    lengths.append(2 * np.pi / swell.wavenumber(swell.omega, depth) if ocean.long_waves else 8 * swell.depth)
    widest = WIDEST if ocean.long_waves or drivers else WIDEST_IN_CALM
    width = int(np.clip(WAVELENGTHS * max(lengths) / layout.cell + HELD, NARROWEST, widest))
    west, east, south, north = (0 if side in layout.walls else width for side in SIDES)
    return Axis(south, layout.shape[0], north, layout.cell), Axis(west, layout.shape[1], east, layout.cell)


class Strip:
    """A rectangle of the solver's grid, with what relaxing it needs."""

    def __init__(self, main: Grid, ocean: Ocean, axes: tuple[Axis, Axis], part: tuple[slice, slice]) -> None:
        self.main, self.part, self.long_waves = main, part, ocean.long_waves
        y, x = (axis.centres[span] for axis, span in zip(axes, part, strict=True))
        self.grid = Grid(main.device, (len(y), len(x)))
        self.grid.add(*MEANS)
        for index, axis in enumerate(axes):
            for name, values in axis.tables().items():
                self.set_table(name, index, values)
        fields: dict[str, Any] = dict.fromkeys(("delay", "delay_x", "delay_y", "gain", "limit"), 0.0)
        if ocean.long_waves:
            cell = ocean.cell
            wide: dict[str, Any] = ocean.chart.on(
                *(np.concatenate([[axis[0] - cell], axis, [axis[-1] + cell]]) for axis in (y, x))
            )
            wide["delay_y"], wide["delay_x"] = np.gradient(wide["delay"], cell)
            fields = {name: values[1:-1, 1:-1] for name, values in wide.items()}
        for name, values in fields.items():
            self.grid.set(name, values)

    def set_table(self, name: str, axis: int, values: Array) -> None:
        label, values = f"{name}_{'yx'[axis]}".lstrip("_"), values[self.part[axis]]
        if axis:
            self.grid.set(label, values)
        else:
            self.grid.set_rows(label, values)

    def launch(self) -> Any:
        main = self.main
        arrays = main.views(relax_edges, self.part[0].start, self.part[1].start) | self.grid.views(relax_edges)
        arrays |= {f"all_{name}": main.view(name) for name in ("surface", "bed", "flux_x", "flux_y")}
        return main.launch(relax_edges, self.grid.region, long_waves=self.long_waves, **arrays)


class Band:
    def __init__(self, grid: Grid, ocean: Ocean, axes: tuple[Axis, Axis], drivers: dict[str, Driver]) -> None:
        self.grid, self.ocean, self.axes, self.drivers = grid, ocean, axes, drivers
        (rows, columns), (y, x) = grid.shape, axes
        self.waiting = 0.0, 0.0  # the seconds and steps since the last relaxation
        # Dispersion strengthens the effect of relaxing the level, so less of it matches the band.
        swell = ocean.swell
        slowing = swell.length / ocean.period / swell.group_speed(swell.depth) if ocean.long_waves else 1
        self.matching = 0.6 / (2 * slowing - 1)
        # Strips meet at block boundaries, so that no cell is relaxed twice. A side's first face
        # belongs to the last cell of the domain.
        left = min(padded(x.low), columns)
        right = max((x.domain.stop - 1) // BLOCK * BLOCK, left) if x.high else columns
        top = y.domain.stop - 1 if y.high else rows
        parts = [np.s_[0:rows, 0:left], np.s_[0:rows, right:columns]]
        parts += np.s_[0 : y.low, left:right], np.s_[top:rows, left:right]
        self.strips = [Strip(grid, ocean, axes, part) for part in parts if all(s.stop > s.start for s in part)]
        for side, driver in drivers.items():
            axis, sign = axes[side in SIDES[:2]], 1 if side in SIDES[::2] else -1
            inward = axis.index + 0.5 if sign > 0 else axis.count - 0.5 - axis.index
            driver.aim(inward[self._beside(side)] * axis.cell, sign)

    def _beside(self, side: str) -> slice:
        axis = self.axes[side in SIDES[:2]]
        return slice(0, axis.low) if side in SIDES[::2] else slice(axis.domain.stop, None)

    def _drive(self, time: float, lag: float) -> None:
        for index in {int(side in SIDES[:2]) for side in self.drivers}:
            tables = np.zeros((len(DRIVEN), self.grid.shape[index]))
            for side, driver in self.drivers.items():
                if (side in SIDES[:2]) == index:
                    tables[:, self._beside(side)] = driver.at(time, lag)
            for strip in self.strips:
                for name, values in zip(DRIVEN, tables, strict=True):
                    strip.set_table(name, index, values)

    def due(self, steps: int, dt: float) -> float:
        """The seconds to relax for after this tick. Summing a whole sea is dear, so short ticks share one sum."""
        seconds, count = self.waiting = self.waiting[0] + steps * dt, self.waiting[1] + steps
        if self.ocean.long_waves > 8 and count + steps <= MOST_STEPS and seconds < self.ocean.period / 64:
            return 0.0
        self.waiting = 0.0, 0.0
        return seconds if self.strips else 0.0

    def prepare(self, time: float, tick: float, dt: float, controls: Controls, everywhere: bool = False) -> None:
        ocean = self.ocean
        self._drive(time, dt / 2)
        rate = ocean.clock_rate(controls)
        celerity = math.sqrt(controls.gravity * ocean.swell.depth)
        self.grid.send(
            Relaxing(
                dt=tick,
                lag=dt / 2,
                dx=ocean.cell,
                gravity=controls.gravity,
                pace=rate,
                min_depth=controls.min_depth,
                dispersion=controls.dispersion,
                tide=controls.tide,
                current_x=controls.current_x,
                current_y=controls.current_y,
                celerity=rate * ocean.swell.length / ocean.period if ocean.long_waves else celerity,
                matching=self.matching,
                surf_depth=min(max(2.5 * ocean.height * controls.wave_scale, 1e-6), 0.8 * ocean.swell.depth),
                memory=min(tick / (3 * ocean.period), 1) if ocean.long_waves else 0,
                everywhere=everywhere,
            )
        )

    def launches(self) -> Iterator[Any]:
        return (strip.launch() for strip in self.strips)

    def mean(self, name: str) -> Floats:
        """One of the MEANS over the whole grid. It is zero inside the strips' frame."""
        whole = np.zeros(self.grid.shape, np.float32)
        for strip in self.strips:
            whole[strip.part] = strip.grid.get(name)
        return whole

    def set_mean(self, name: str, whole: Floats) -> None:
        for strip in self.strips:
            strip.grid.set(name, whole[strip.part])

    def fill(self) -> None:
        """Put the incoming sea on the whole grid, a slab at a time to spare memory."""
        (rows, columns), device = self.grid.shape, self.grid.device
        for top in range(0, rows, 512):
            slab = Strip(self.grid, self.ocean, self.axes, np.s_[top : min(top + 512, rows), 0:columns])
            program = device.record([slab.launch()])
            device.run(program)
            device.wait()
