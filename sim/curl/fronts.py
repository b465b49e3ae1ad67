"""Gives a scene's surface the maps of its breaking fronts."""

from collections.abc import Iterator
from typing import Any, Self

from ...kernels.compute.fields import GridField, SteppedField, swap
from ...kernels.compute.grid import Launch
from ...kernels.curl.tracking import TrackingParams, measure_steepness, track_fronts
from ..core.parts import Tick
from ..flow.level import Level
from ..scene.front_grid import front_grid
from ..surface.scene_part import Ingredients, ScenePart
from .maps import AnalyticMaps, SolvedMaps

TRACKED = ("front", "age", "slope")


class Fronts(ScenePart):
    """In Instant mode there is nothing to follow, so it only sets the maps up."""

    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        nodes, surface = front_grid(given.setup), given.surface
        if not nodes:
            return None
        if not given.simulation:
            surface.fronts = AnalyticMaps(nodes, surface, given.setup.maps.get("wave_height"))
            return None
        fronts = cls(given.simulation.level, nodes.size)
        surface.fronts = SolvedMaps(nodes, fronts.level, fronts.tracked | fronts.measured)
        return fronts

    def __init__(self, level: Level, size: float) -> None:
        self.level, self.size, self._steepness = level, size, GridField(level.grid)
        self.tracked = {name: SteppedField(level.grid) for name in TRACKED}
        self.measured = {name: GridField(level.grid) for name in ("east", "north", "crest", "trough")}

    def prepare(self, tick: Tick) -> bool:
        level, controls, (rows, columns) = self.level, tick.controls, self.level.grid.shape
        physics = controls.gravity, controls.film, controls.breaking_onset
        level.grid.send(TrackingParams(tick.seconds, level.cell, *physics, self.size, columns - 1, rows - 1))
        return True

    def launches(self) -> Iterator[Launch]:
        grid, f = self.level.grid, self.level.flow
        water = dict(surface=f.surface, bed=f.bed, steepness=self._steepness)
        yield grid.launch(measure_steepness, **water, flux_x=f.flux_x, flux_y=f.flux_y)
        arrays: dict[str, Any] = {f"all_{name}": field for name, field in water.items()}
        arrays |= {f"old_{name}": field for name, field in self.tracked.items()}
        arrays |= {name: field.next for name, field in self.tracked.items()}
        yield grid.launch(track_fronts, **water, breaking=f.breaking, **arrays, **self.measured)
        swap(*self.tracked.values())

    def state(self) -> dict[str, Any]:
        return self.tracked | self.measured

    def restored(self) -> None:
        self._steepness.set(0.0)  # it may hold cells that are no longer stepped
