"""Draws frames: the mesh's vertices and attributes at one moment."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Device
from ...kernels.compute.fields import DeviceTable, GridField, MapField, RowField
from ...kernels.compute.grid import Grid
from ..core.arrays import spacing_of
from ..core.controls import Controls
from ..flow.level import Level
from ..scene.detail import DetailGrid
from ..terrain.hollows import coarse_level, hollows
from ..terrain.mesh_layout import APRON
from ..waves.cascades import Cascades
from ..waves.chop import Chop
from ..waves.ocean import Ocean
from ..waves.tile import tile_table
from .detail_surface import DetailSurface
from .drawing import Drawing
from .frame import DetailFrame
from .front_maps import FrontMaps
from .query import Unheld
from .wake_frame import WakeFrame

BYTES_A_VERTEX = 104


class Surface(Drawing):
    """The whole sea, to the horizon. Without a level it is all analytic: Instant mode."""

    def __init__(
        self, ocean: Ocean, device: Device, level: Level | None = None, height_map: NDArray[Any] | None = None
    ) -> None:
        self.ocean, self.layout = ocean, ocean.seabed.layout
        parts = zip(level.domain if level else self.layout.domain, self.layout.domain, strict=True)
        row, column = (ours.start - theirs.start for ours, theirs in parts)
        super().__init__(grid := Grid(device, self.layout.mesh_shape), level, (row, column))
        self.details: list[DetailSurface] = []
        self.fronts: FrontMaps | None = None
        self.wakes: tuple[WakeFrame, ...] = ()  # for a `View`, which adds them on the CPU
        (y, x), cell = self.layout.axes, self.layout.cell
        inset_y, inset_x = (
            part / (APRON * cell) if level else np.full(len(part), -1.0) for part in self.layout.insets()
        )
        self.x, self.y = MapField(grid, x, None), RowField(grid, y)
        self._hollow, self._levels = MapField(grid, 0.0), (math.nan, math.nan)
        self._waves, self._chop = DeviceTable(device, ocean.table(0.0, Controls())), Chop(ocean, device, y, x)
        refraction = ocean.refraction.on(y, x) if ocean.long_waves else None
        delay, gain, limit = (refraction.delay, refraction.gain, refraction.limit) if refraction else (0.0, 0.0, 0.0)
        self.cascades, self.shelter = Cascades(ocean), ocean.shelter(height_map)
        self._cascade_rows = self.cascades.table(0.0, 1.0)
        self._cascades = DeviceTable(device, self._cascade_rows)
        self.inputs = self._chop.inputs | dict(
            x=self.x,
            dx=MapField(grid, spacing_of(x, cell), None),
            inset_x=MapField(grid, inset_x, -1.0),
            y=self.y,
            dy=RowField(grid, spacing_of(y, cell)),
            inset_y=RowField(grid, inset_y),
            ground=GridField(grid, ocean.seabed.heights, None),
            hollow=self._hollow,
            delay=MapField(grid, delay, None),
            gain=MapField(grid, gain, None),
            limit=MapField(grid, limit, None),
            height_map=MapField(grid, 1.0 if height_map is None else height_map, None),
            waves=self._waves,
            long_waves=ocean.driving_waves,
            short_waves=ocean.listed_short_waves,
            shelter=MapField(grid, self.shelter, None),
            tile=DeviceTable(device, tile_table()),
            cascades=self._cascades,
            chop_cascades=len(self.cascades.chop),
            breaker=self.cascades.breaker,
        )
        self._prepared: tuple[float, Controls] | None = None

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
            sea, table = self._moment = self.ocean.parameters(clock, controls), self.ocean.table(clock, controls)
            self._waves.set(table)
            self.grid.send(sea)
            self._mark_hollows(sea.tide, sea.tide + sea.reach)
            self._chop.turn_to(table)
            self._cascade_rows = self.cascades.table(clock, controls.wave_scale)
            self._cascades.set(self._cascade_rows)
            self._prepared = clock, replace(controls)

    def draw(self, clock: float, controls: Controls) -> None:
        """The frame stays on the device."""
        self.prepare(clock, controls)
        self.run()
        for detail in self.details:
            detail.draw(*self._moment)
        if self.fronts:
            self.draw_fronts(clock, controls)

    def draw_fronts(self, clock: float, controls: Controls) -> FrontMaps:
        assert self.fronts
        self.prepare(clock, controls)
        self.fronts.draw(self._moment[0], controls)
        return self.fronts

    def add_detail(self, level: Level, grid: DetailGrid) -> DetailSurface:
        """It is drawn over those that were added before."""
        self.details.append(DetailSurface(level, grid, self.ocean, self.inputs, self.shelter))
        return self.details[-1]

    def fetch_details(self) -> tuple[DetailFrame, ...]:
        return tuple(detail.fetch_detail() for detail in self.details)

    def unheld(self, finest: float) -> Unheld:
        """The waves that the last frame lacks."""
        return Unheld(self._cascade_rows, self.ocean.seabed, self.shelter, finest)
