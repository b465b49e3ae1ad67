"""The cells beyond each open side, which bring the sea in and let reflections out."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...kernels.compute.binding import View
from ...kernels.compute.device import Device, Floats, padded
from ...kernels.compute.fields import DeviceTable, GridField, MapField, RowField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.compute.language import BLOCK
from ...kernels.flow.relaxation import RelaxationParams, relax_zone
from ..core.controls import Controls
from ..core.parts import Part, Tick
from ..core.sides import Side
from ..waves.ocean import Ocean
from .edges import Driven, Driver
from .flow_fields import FlowFields
from .grid_axes import Axis
from .solver import MOST_STEPS

SLAB_ROWS = 512


class _AxisFields:
    """What a strip's cells know from their column alone, or from their row."""

    def __init__(self, grid: Grid, kind: type[MapField] | type[RowField], axis: Axis, span: slice) -> None:
        self.centres, self.rim = kind(grid, axis.centres[span]), kind(grid, axis.rim[span])
        self.pull, self.face_pull = kind(grid, axis.pull(0)[span]), kind(grid, axis.pull(0.5)[span])
        self.driven = Driven(*(kind(grid, np.zeros(span.stop - span.start)) for _ in Driven._fields))


class Strip(Part):
    """A rectangle of the solver's grid, with what relaxing it needs."""

    def __init__(self, device: Device, ocean: Ocean, axes: tuple[Axis, Axis], part: tuple[slice, slice]) -> None:
        y, x = (axis.centres[span] for axis, span in zip(axes, part, strict=True))
        self.part, self.grid = part, Grid(device, (len(y), len(x)))
        self.mean_level, self.mean_flux_x, self.mean_flux_y = self.means = [GridField(self.grid) for _ in range(3)]
        self.along = (
            _AxisFields(self.grid, RowField, axes[0], part[0]),
            _AxisFields(self.grid, MapField, axes[1], part[1]),
        )
        maps: list[Any] = [0.0] * 5
        if ocean.long_waves:
            cell = ocean.cell
            wide = ocean.refraction.on(
                *(np.concatenate([[axis[0] - cell], axis, [axis[-1] + cell]]) for axis in (y, x))
            )
            maps = [part[1:-1, 1:-1] for part in (wide.delay, *np.gradient(wide.delay, cell), wide.gain, wide.limit)]
        self.delay, self.delay_y, self.delay_x, self.gain, self.limit = (MapField(self.grid, part) for part in maps)

    def state(self) -> dict[str, Any]:
        return {"mean_level": self.mean_level, "mean_flux_x": self.mean_flux_x, "mean_flux_y": self.mean_flux_y}


class RelaxationZone(Part):
    def __init__(
        self, grid: Grid, flow: FlowFields, ocean: Ocean, axes: tuple[Axis, Axis], drivers: dict[Side, Driver]
    ) -> None:
        self.grid, self.flow, self.ocean, self.axes, self.drivers = grid, flow, ocean, axes, drivers
        (rows, columns), (y, x) = grid.shape, axes
        self.waited_seconds, self.waited_steps = 0.0, 0  # since the last relaxation
        self._waves = DeviceTable(grid.device, ocean.table(0.0, Controls()))
        # Dispersion strengthens the effect of relaxing the level, so less of it matches the zone.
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
        parts = [part for part in parts if x.is_relaxed and all(span.stop > span.start for span in part)]
        self.strips = [Strip(grid.device, ocean, axes, part) for part in parts]
        for side, driver in drivers.items():
            driver.aim(axes[side.axis].inside(side)[axes[side.axis].beyond(side)], side.inward)

    def _drive(self, time: float, lag: float) -> None:
        for axis in {side.axis for side in self.drivers}:
            tables = np.zeros((len(Driven._fields), self.grid.shape[axis]))
            for side, driver in self.drivers.items():
                if side.axis == axis:
                    tables[:, self.axes[axis].beyond(side)] = driver.at(time, lag)
            for strip in self.strips:
                for target, values in zip(strip.along[axis].driven, tables, strict=True):
                    target.set(values[strip.part[axis]])

    def _send(self, tick: Tick, seconds: float, everywhere: bool) -> None:
        ocean, controls = self.ocean, tick.controls
        self._drive(tick.time, tick.dt / 2)
        if ocean.long_waves:
            self._waves.set(ocean.table(tick.clock, controls, tick.fade))
        rate = ocean.clock_rate(controls)
        celerity = math.sqrt(controls.gravity * ocean.swell.depth)
        self.grid.send(
            RelaxationParams(
                dt=seconds,
                lag=tick.dt / 2,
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
                memory=min(seconds / (3 * ocean.period), 1) if ocean.long_waves else 0,
                everywhere=everywhere,
            )
        )

    def prepare(self, tick: Tick) -> bool:
        """Summing a whole sea is dear, so a short tick waits and is relaxed with the next."""
        seconds, steps = self.waited_seconds + tick.seconds, self.waited_steps + tick.steps
        waits = self.ocean.long_waves > 8 and steps + tick.steps <= MOST_STEPS and seconds < self.ocean.period / 64
        self.waited_seconds, self.waited_steps = (seconds, steps) if waits else (0.0, 0)
        if due := bool(self.strips and seconds and not waits):
            self._send(tick, seconds, everywhere=False)
        return due

    def _launch(self, strip: Strip) -> Launch:
        f, (y, x) = self.flow, strip.along

        def there(field: GridField | MapField) -> View:
            return field.view.at(strip.part[0].start, strip.part[1].start)

        return self.grid.launch(
            relax_zone, strip.grid.region,
            x=x.centres, pull_x=x.pull, face_pull_x=x.face_pull, rim_x=x.rim,
            level_x=x.driven.level, flux_x=x.driven.flux, impulse_x=x.driven.impulse, pressure_x=x.driven.pressure,
            y=y.centres, pull_y=y.pull, face_pull_y=y.face_pull, rim_y=y.rim,
            level_y=y.driven.level, flux_y=y.driven.flux, impulse_y=y.driven.impulse, pressure_y=y.driven.pressure,
            delay=strip.delay, delay_x=strip.delay_x, delay_y=strip.delay_y, gain=strip.gain, limit=strip.limit,
            mean_level=strip.mean_level, mean_flux_x=strip.mean_flux_x, mean_flux_y=strip.mean_flux_y,
            all_surface=f.surface, all_bed=f.bed, all_flux_x=f.flux_x, all_flux_y=f.flux_y,
            surface=there(f.surface), bed=there(f.bed), hollow=there(f.hollow), u=there(f.u), v=there(f.v),
            w=there(f.w), impulse=there(f.impulse), pressure=there(f.pressure),
            predicted_pressure=there(f.predicted_pressure), breaking=there(f.breaking),
            waves=self._waves, long_waves=self.ocean.driving_waves,
        )  # fmt: skip

    def launches(self) -> Iterator[Launch]:
        return map(self._launch, self.strips)

    def means(self) -> Floats:
        """The strips' running means over the whole grid. They are zero where there is no strip."""
        whole = np.zeros((3, *self.grid.shape), np.float32)
        for strip in self.strips:
            whole[:, *strip.part] = [mean.get() for mean in strip.means]
        return whole

    def set_means(self, whole: Sequence[Floats]) -> None:
        for strip in self.strips:
            for mean, values in zip(strip.means, whole, strict=True):
                mean.set(values[strip.part])

    def fill(self, tick: Tick) -> None:
        """Put the incoming sea on the whole grid, a slab at a time to spare memory."""
        (rows, columns), device = self.grid.shape, self.grid.device
        self._send(tick, 0.0, everywhere=True)
        for top in range(0, rows, SLAB_ROWS):
            slab = Strip(device, self.ocean, self.axes, np.s_[top : min(top + SLAB_ROWS, rows), 0:columns])
            self.grid.run_once([self._launch(slab)])

    def state(self) -> dict[str, Any]:
        return {"waited_seconds": self.waited_seconds, "waited_steps": self.waited_steps}
