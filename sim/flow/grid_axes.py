"""The extent of a solver's grid: the domain, and a relaxation zone beyond each open side."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.controls import Controls
from ..core.sides import ENDS, SIDES, Side
from ..terrain.mesh_layout import APRON
from ..waves.ocean import Ocean
from .edges import Driver, TimeSeries

WAVELENGTHS = 0.9  # the zone's width
ABSORPTION = 4.5  # the relaxation rate over the wave speed, summed across the zone
NARROWEST, WIDEST = 2 * APRON, 1280  # cells. A zone that is cut short changes the waves that it makes
WIDEST_IN_CALM = 320
MARGIN = APRON + 8  # cells of the finest level beyond an open side, where a coarser one has the zone
HELD = 4  # the outermost cells are simply set, or the wall behind them would weaken the incoming sea


@dataclass(frozen=True, eq=False)
class Axis:
    """One axis of the solver's grid: zone, domain, zone."""

    low: int
    count: int
    high: int
    cell: float
    middle: float = 0.0  # of the domain's cells
    is_relaxed: bool = True  # otherwise a coarser level has the zones, and these cells are only a margin

    @property
    def domain(self) -> slice:
        return slice(self.low, self.low + self.count)

    @property
    def index(self) -> Array:
        """Cells from the domain's first."""
        return np.arange(-self.low, self.count + self.high, dtype=float)

    @property
    def centres(self) -> Array:
        return (self.index - (self.count - 1) / 2) * self.cell + self.middle

    def pull(self, offset: float) -> Array:
        """The relaxation for each metre that a wave travels, rising as the square of the distance."""
        pull = np.zeros(len(self.index))
        for width, beyond in (
            (self.low, -0.5 - self.index - offset),
            (self.high, self.index + offset + 0.5 - self.count),
        ):
            if width := max(width - HELD, 0) * self.is_relaxed:
                pull += 3 * ABSORPTION / (width * self.cell) * (np.maximum(beyond, 0) / width) ** 2
                pull[beyond > width] = 1e3 / self.cell
        return pull

    @property
    def rim(self) -> Array:
        """The index of each cell's nearest cell of the domain."""
        return np.clip(self.index, 0, self.count - 1) + self.low

    def beyond(self, side: Side) -> slice:
        return slice(0, self.low) if side.inward > 0 else slice(self.domain.stop, None)

    def inside(self, side: Side) -> Array:
        """Each cell's distance into the domain from one of this axis's sides."""
        return (self.index + 0.5 if side.inward > 0 else self.count - 0.5 - self.index) * self.cell


def make_drivers(series: Mapping[Side, TimeSeries], ocean: Ocean, controls: Controls) -> dict[Side, Driver]:
    layout, drivers = ocean.seabed.layout, {}
    for side, record in series.items():
        depth = max(-float(side.edge(ocean.seabed.heights[layout.domain]).min()), controls.min_depth)
        drivers[side] = Driver(record, min(depth, ocean.deepest), layout.cell, controls.gravity, controls.dispersion)
    return drivers


def _axes(ocean: Ocean, beyond: int, is_relaxed: bool) -> tuple[Axis, Axis]:
    """In the ocean's cells, which may be coarser than the layout's. Both start at the domain's corner."""
    layout, found = ocean.seabed.layout, []
    for size, sides in zip(layout.shape, ENDS, strict=True):
        count = math.ceil(size / round(ocean.cell / layout.cell))
        low, high = (0 if side in layout.walls else beyond for side in sides)
        high += count % 2 * (high and not is_relaxed)  # to end with a whole coarser cell
        found.append(Axis(low, count, high, ocean.cell, (count * ocean.cell - size * layout.cell) / 2, is_relaxed))
    return found[0], found[1]


def with_margins(ocean: Ocean) -> tuple[Axis, Axis]:
    """The y and x axes of a level within a coarser one. All of a finer level lies where its water is free."""
    return _axes(ocean, MARGIN if ocean.cell == ocean.seabed.layout.cell else NARROWEST, is_relaxed=False)


def with_zones(ocean: Ocean, drivers: dict[Side, Driver]) -> tuple[Axis, Axis]:
    """The y and x axes, with zones wide enough for the waves that they must swallow."""
    layout = ocean.seabed.layout
    lengths = [min(driver.length, 20 * driver.depth) for driver in drivers.values()]
    swell, inner = ocean.swell, ocean.seabed.heights[layout.domain]
    depth = np.clip(max(-side.edge(inner).min() for side in SIDES), 0.1 * swell.depth, swell.depth)
    lengths.append(2 * np.pi / swell.wavenumber(swell.omega, depth) if ocean.long_waves else 8 * swell.depth)
    widest = WIDEST if ocean.long_waves or drivers else WIDEST_IN_CALM
    width = int(np.clip(WAVELENGTHS * max(lengths) / ocean.cell + HELD, NARROWEST, widest))
    return _axes(ocean, width, is_relaxed=True)
