"""Tide, rain, sources, drains, wind and damping."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..kernels.forcing import SOURCE_COLUMNS, Forcing
from .controls import Controls
from .errors import InputError, require_number
from .grid import Grid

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


class Forces:
    """Depths are handed out in whole quanta. Smaller ones would vanish in float32's rounding."""

    def __init__(self, grid: Grid, domain: tuple[slice, slice], cell: float, highest: float) -> None:
        self.grid, self.domain, self.cell = grid, domain, cell
        self.quantum = float(np.spacing(np.float32(4 * max(highest, cell))))
        self.sources: list[Source] = []
        self.owed = np.zeros(1 + MOST_SOURCES)  # rain, then each source
        self.tide, self.active = 0.0, False
        self._placed: list[NDArray[np.bool_]] = []
        self._areas: NDArray[np.floating] = np.ones(1)
        grid.set("source", 0.0)
        grid.planes["sources"] = grid.device.zeros(1 + MOST_SOURCES, SOURCE_COLUMNS)

    def forget_places(self) -> None:
        self._placed = []

    def place_sources(self) -> NDArray[np.bool_] | None:
        """Number the cells by their source if any has moved, and return those that have one."""
        cells = [source.cells for source in self.sources]
        if list(map(id, cells)) == list(map(id, self._placed)):
            return None
        if len(cells) > MOST_SOURCES:
            raise InputError(f"There are {len(cells)} sources and drains. Use at most {MOST_SOURCES}.")
        # Where sources overlap, the smaller keeps the cells.
        numbers = np.zeros(self.grid.shape, np.uint8)
        for index in np.argsort([-part.sum() for part in cells], kind="stable"):
            numbers[self.domain][cells[index]] = index + 1
        self._areas = np.bincount(numbers.ravel(), minlength=len(cells) + 1) * self.cell**2
        if not self._areas[1:].all():
            raise InputError("A source or drain lies outside the domain or wholly under another. Move it.")
        self.grid.set("source", numbers)
        self._placed = cells
        return numbers > 0

    def prepare(self, tick: float, wave_height: float, controls: Controls) -> None:
        count = len(self.sources) + 1
        for source in self.sources:
            require_number("A source's rate", source.rate)
        rates = [controls.rain, *(s.rate / area for s, area in zip(self.sources, self._areas[1:], strict=True))]
        self.owed[:count] += tick * np.array(rates)
        paid = np.trunc(self.owed[:count] / self.quantum) * self.quantum
        self.owed[:count] -= paid
        if self.sources:
            rows = [
                (depth, s.velocity is not None and s.rate > 0, *(s.velocity or (0, 0)), s.dye)
                for s, depth in zip(self.sources, paid[1:], strict=True)
            ]
            self.grid.device.write(self.grid.planes["sources"], np.array(rows, np.float32), SOURCE_COLUMNS)
        stress = AIR_DRAG * math.hypot(controls.wind_x, controls.wind_y) * tick
        lift, self.tide = controls.tide - self.tide, controls.tide
        forcing = Forcing(
            tide=controls.tide,
            lift=lift,
            rain=paid[0],
            soak=tick * controls.soak * SOAK_RATE * wave_height,
            soak_top=2 * wave_height,
            film=max(0.01 * wave_height, controls.min_depth),
            wind_x=stress * controls.wind_x,
            wind_y=stress * controls.wind_y,
            wind_depth=100 * controls.min_depth,
            damping=-math.expm1(-tick * controls.damping),
            calming=-math.expm1(-tick * 0.57 * math.sqrt(controls.gravity / controls.scale)),
            current_x=controls.current_x,
            current_y=controls.current_y,
        )
        self.grid.send(forcing)
        amounts = forcing.lift, forcing.rain, forcing.soak, stress, forcing.damping
        self.active = any(amounts) or bool(self.sources) or self.grid.view("height_map").row > 0
