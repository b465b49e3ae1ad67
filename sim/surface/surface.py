"""Draws frames: the mesh's vertices and attributes at one moment."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.binding import View
from ...kernels.compute.device import Device
from ...kernels.compute.fields import DeviceTable, GridField, MapField, OutputField, RowField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.surface.draw import draw_surface
from ...kernels.surface.solved import SolverFields
from ..core.arrays import spacing_of
from ..core.controls import Controls
from ..flow.level import Level
from ..terrain.hollows import coarse_level, hollows
from ..terrain.mesh_layout import APRON
from ..waves.cascades import Cascades
from ..waves.chop import Chop
from ..waves.ocean import Ocean
from ..waves.tile import tile_table
from .frame import ATTRIBUTES, Frame
from .query import Unheld

BYTES_A_VERTEX = 100


class Surface:
    """The whole sea, to the horizon. Without a level it is all analytic: Instant mode."""

    def __init__(
        self, ocean: Ocean, device: Device, level: Level | None = None, height_map: NDArray[Any] | None = None
    ) -> None:
        self.ocean, self.level, self.layout = ocean, level, ocean.seabed.layout
        self.grid = grid = Grid(device, self.layout.mesh_shape)
        (y, x), cell = self.layout.axes, self.layout.cell
        inset_y, inset_x = (
            part / (APRON * cell) if level else np.full(len(part), -1.0) for part in self.layout.insets()
        )
        self.x, self.y = MapField(grid, x, None), RowField(grid, y)
        self._hollow, self._levels = MapField(grid, 0.0), (math.nan, math.nan)
        self._waves, self._chop = DeviceTable(device, ocean.table(0.0, Controls())), Chop(ocean, device, y, x)
        refraction = ocean.refraction.on(y, x) if ocean.long_waves else None
        delay, gain, limit = (refraction.delay, refraction.gain, refraction.limit) if refraction else (0.0, 0.0, 0.0)
        self.cascades, self._shelter = Cascades(ocean), ocean.shelter(height_map)
        self._cascade_rows = self.cascades.table(0.0, 1.0)
        self._cascades = DeviceTable(device, self._cascade_rows)
        self._ground = GridField(grid, ocean.seabed.heights, None)
        self.inputs: dict[str, Any] = dict(
            x=self.x,
            dx=MapField(grid, spacing_of(x, cell), None),
            inset_x=MapField(grid, inset_x, -1.0),
            y=self.y,
            dy=RowField(grid, spacing_of(y, cell)),
            inset_y=RowField(grid, inset_y),
            ground=self._ground,
            hollow=self._hollow,
            delay=MapField(grid, delay, None),
            gain=MapField(grid, gain, None),
            limit=MapField(grid, limit, None),
            height_map=MapField(grid, 1.0 if height_map is None else height_map, None),
            waves=self._waves,
            chop_columns=self._chop.columns.view.as_profile(),
            chop_line=self._chop.line,
            chop_rows=self._chop.rows,
            long_waves=ocean.long_waves,
            short_waves=ocean.listed_short_waves,
            shelter=MapField(grid, self._shelter, None),
            tile=DeviceTable(device, tile_table()),
            cascades=self._cascades,
            chop_cascades=len(self.cascades.chop),
            breaker=self.cascades.breaker,
        )
        self.outputs = {name: OutputField(device, grid.shape, found.width) for name, found in ATTRIBUTES.items()}
        self._prepared: tuple[float, Controls] | None = None

    def _solver_views(self) -> dict[str, View]:
        """The level's fields as the mesh's vertices see them. Only this knows how the two grids lie."""
        if self.level is None:
            return dict.fromkeys(SolverFields._fields, self._ground.view.unread())
        parts = zip(self.level.domain, self.layout.domain, strict=True)
        row, column = (ours.start - theirs.start for ours, theirs in parts)
        return {
            name: getattr(self.level.flow, name).view.at(row, column).overlapping() for name in SolverFields._fields
        }

    def _launches(self) -> Iterator[Launch]:
        outputs = {f"out_{name}": output for name, output in self.outputs.items()}
        yield self.grid.launch(draw_surface, **self.inputs, **self._solver_views(), **outputs)

    def _mark_hollows(self, tide: float, swash: float) -> None:
        """Neither the tide nor the swash gets behind a wall."""
        tide, swash = levels = coarse_level(tide, self.ocean.cell), coarse_level(swash, self.ocean.cell)
        if levels != self._levels:
            self._levels, seabed = levels, self.ocean.seabed
            found = hollows(seabed, tide) | (hollows(seabed, swash) & (seabed.heights >= tide))
            self._hollow.set(found if found.any() else 0.0)

    def prepare(self, clock: float, controls: Controls) -> None:
        """Send the waves of a moment to the device, unless they are there."""
        if (clock, controls) != self._prepared:
            self._waves.set(table := self.ocean.table(clock, controls))
            self.grid.send(sea := self.ocean.parameters(clock, controls))
            self._mark_hollows(sea.tide, sea.tide + sea.reach)
            self._chop.turn_to(table)
            self._cascade_rows = self.cascades.table(clock, controls.wave_scale)
            self._cascades.set(self._cascade_rows)
            self._prepared = clock, replace(controls)

    def draw(self, clock: float, controls: Controls) -> None:
        """The frame stays on the device."""
        self.prepare(clock, controls)
        self.grid.run(draw_surface, self._launches)

    def fetch(self, meanwhile: Callable[[], object] = lambda: None) -> Frame:
        """The frame's arrays are overwritten by the next one. `meanwhile` runs while they are read back."""
        outputs = self.outputs.values()
        fetched = self.grid.device.fetch([output.buffer for output in outputs], meanwhile)
        return Frame(*(output.trimmed(values) for output, values in zip(outputs, fetched, strict=True)))

    def unheld(self, finest: float) -> Unheld:
        """The waves that the last frame lacks."""
        return Unheld(self._cascade_rows, self.ocean.seabed, self._shelter, finest)

    def hold(self, frame: Frame) -> None:
        """Take a frame from elsewhere, as if it had been drawn."""
        for output, values in zip(self.outputs.values(), frame, strict=True):
            output.set(values)
