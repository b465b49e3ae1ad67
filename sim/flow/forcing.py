"""Tide, rain, sources, drains, wind and damping."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.fields import DeviceTable, MapField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.flow.forcing import ForcingParams, SourceRow, apply_forcing
from ..core.errors import InputError, require_number
from ..core.parts import Part, Tick
from ..waves.ocean import Ocean
from .flow_fields import FlowFields
from .wet_blocks import WetBlocks

MOST_SOURCES = 255
AIR_DRAG = 1.2 / 1025 * 1.5e-3  # air's density over water's, times the drag coefficient
SOAK_RATE = 0.002  # depth a second, for each metre of wave height


@dataclass(eq=False)
class Source:
    """Water that is added to some cells, or with a negative rate taken from them. Change it freely."""

    cells: NDArray[np.bool_] = field(repr=False)
    rate: float  # m^3/s
    velocity: tuple[float, float] | None = None
    dye: float = 0.0  # the tracer in the water that it adds


class Forcing(Part):
    """Depths are handed out in whole quanta. Smaller ones would vanish in float32's rounding."""

    def __init__(
        self, grid: Grid, flow: FlowFields, blocks: WetBlocks, ocean: Ocean, domain: tuple[slice, slice], highest: float
    ) -> None:
        self.grid, self.flow, self.blocks, self.ocean, self.domain = grid, flow, blocks, ocean, domain
        self.quantum = float(np.spacing(np.float32(4 * max(highest, ocean.cell))))
        self.sources: list[Source] = []
        self.owed = np.zeros(1 + MOST_SOURCES)  # rain, then each source
        self.tide = 0.0  # as last applied
        self._placed: list[NDArray[np.bool_]] = []
        self._owners = np.zeros((0, 0), np.uint8)  # of the domain's cells
        self._areas: NDArray[np.floating] = np.ones(1)
        self._numbers = MapField(grid, 0.0)
        self._table = DeviceTable(grid.device, [SourceRow()] * (1 + MOST_SOURCES))

    def _place_sources(self) -> None:
        """Number the cells by their source, if any has moved."""
        cells = [source.cells for source in self.sources]
        if list(map(id, cells)) == list(map(id, self._placed)):
            return
        if len(cells) > MOST_SOURCES:
            raise InputError(f"There are {len(cells)} sources and drains. Use at most {MOST_SOURCES}.")
        # Where sources overlap, the smaller keeps the cells.
        numbers = np.zeros(self.grid.shape, np.uint8)
        for index in np.argsort([-part.sum() for part in cells], kind="stable"):
            numbers[self.domain][cells[index]] = index + 1
        self._areas = np.bincount(numbers.ravel(), minlength=len(cells) + 1) * self.ocean.cell**2
        if not self._areas[1:].all():
            raise InputError("A source or drain lies outside the domain or wholly under another. Move it.")
        self._numbers.set(numbers)
        self.blocks.flood_cells(numbers > 0)
        self._placed, self._owners = cells, numbers[self.domain]

    def owned_cells(self) -> list[tuple[Source, NDArray[np.bool_]]]:
        """As of the last tick, like `area_of`."""
        return [(source, self._owners == number) for number, source in enumerate(self.sources, 1)]

    def area_of(self, source: Source) -> float:
        return float(self._areas[self.sources.index(source) + 1])

    def _pour(self, seconds: float, rain: float) -> float:
        """Send the sources' depths for this long, and return the rain's."""
        count = len(self.sources) + 1
        for source in self.sources:
            require_number("A source's rate", source.rate)
        rates = [rain, *(s.rate / area for s, area in zip(self.sources, self._areas[1:], strict=True))]
        self.owed[:count] += seconds * np.array(rates)
        paid = np.trunc(self.owed[:count] / self.quantum) * self.quantum
        self.owed[:count] -= paid
        if self.sources:
            rows = [
                SourceRow(depth, s.velocity is not None and s.rate > 0, u, v, s.dye)
                for s, depth in zip(self.sources, paid[1:], strict=True)
                for u, v in [s.velocity or (0, 0)]
            ]
            self._table.set(np.array([SourceRow(), *rows], np.float32))
        return paid[0]

    def prepare(self, tick: Tick) -> bool:
        self._place_sources()
        seconds, controls = tick.seconds, tick.controls
        wave_height = self.ocean.height * controls.wave_scale
        stress = AIR_DRAG * math.hypot(controls.wind_x, controls.wind_y) * seconds
        sent = ForcingParams(
            tide=controls.tide,
            lift=controls.tide - self.tide,
            rain=self._pour(seconds, controls.rain),
            soak=seconds * controls.soak * SOAK_RATE * wave_height,
            soak_top=2 * wave_height,
            film=max(0.01 * wave_height, controls.min_depth),
            wind_x=stress * controls.wind_x,
            wind_y=stress * controls.wind_y,
            wind_depth=100 * controls.min_depth,
            damping=-math.expm1(-seconds * controls.damping),
            calming=-math.expm1(-seconds * 0.57 * math.sqrt(controls.gravity / controls.scale)),
            current_x=controls.current_x,
            current_y=controls.current_y,
        )
        self.grid.send(sent)
        self.tide = controls.tide
        return any((sent.lift, sent.rain, sent.soak, stress, sent.damping, self.sources, self.flow.height_map.varies))

    def launches(self) -> Iterator[Launch]:
        f = self.flow
        yield self.grid.launch(
            apply_forcing,
            surface=f.surface,
            bed=f.bed,
            u=f.u,
            v=f.v,
            tracer=f.tracer,
            hollow=f.hollow,
            height_map=f.height_map,
            source=self._numbers,
            sources=self._table,
        )

    def state(self) -> dict[str, Any]:
        return {"owed": self.owed, "tide": self.tide}

    def restored(self) -> None:
        self._placed = []
