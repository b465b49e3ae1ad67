"""A scene's detail regions: they travel, hold the scene's obstacles, and are drawn."""

from typing import Any, Self

import numpy as np

from ..bodies.floats import FloatingBodies
from ..bodies.obstacles import Obstacles
from ..core.arrays import Array, resample
from ..core.parts import Part, Tick
from ..core.tracks import track_at
from ..flow.level import Level
from ..flow.nest import Nest
from ..scene.detail import NONE, Corner, Detail
from ..scene.detail_layout import domain_bounds, usable_bounds
from ..scene.setup import Setup
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from ..whitewater.exchange import FinerExchange
from ..whitewater.falls import Falls

SETTLING = 0.5  # wave periods. A region sleeps through the warm-up until then


class Region(Part):
    def __init__(
        self, detail: Detail, corner: Corner, outer: Level, given: Ingredients, floats: FloatingBodies | None
    ) -> None:
        self.detail, self.seabed, self.corner, grid = detail, given.setup.seabed, np.array(corner), detail.grid
        self.nest = Nest(outer, grid.cell, grid.fade, grid.axes(corner), detail.ground_at(corner, self.seabed)[0])
        self.level, solved_over = self.nest.level, given.surface.ocean.seabed
        self._reef = None if solved_over is self.seabed else solved_over
        self.obstacles = Obstacles.on(self.level, given.setup, floats)
        self.nest.extra += [FinerExchange(self.level, one.exchange) for one in given.earlier if isinstance(one, Falls)]
        self.surface = given.surface.add_detail(self.level, grid)
        self._stand(self._take_place(), 0, 1 / given.setup.fps)

    def _stand(self, ground: Array, index: int, seconds: float) -> None:
        if self.obstacles:
            self.obstacles.place(index, seconds)
        else:
            self.level.flow.bed.set(ground)

    def _take_place(self) -> Array:
        """Returns the solver's ground."""
        corner: Any = tuple(self.corner.tolist())
        fine, coarse = self.detail.ground_at(corner, self.seabed)
        self.level.centres = self.detail.grid.axes(corner)
        self.nest.claim()
        self.surface.move_to(corner, fine, fine - coarse)
        if self._reef:
            fine = fine + resample(self._reef.heights, self.seabed.layout.axes, self.level.centres) - coarse
        ground = np.maximum(fine, np.float32(-self.level.ocean.deepest))
        if self.obstacles:
            self.obstacles.stand_on(ground)
        return ground

    def go_to(self, corner: Corner, step: FrameStep) -> None:
        moved: Any = tuple((corner - self.corner).tolist())
        self.level.controls = step.controls
        if any(moved):
            self.corner = np.array(corner)
            self.nest.rim.slide(moved)
            self._stand(self._take_place(), step.number, step.scene_seconds)
        elif self.obstacles:
            self.obstacles.before_frame(step)
        self.nest.rim.sample(moved)

    def state(self) -> dict[str, Any]:
        return {"corner": self.corner, "bed": self.level.flow.bed}

    def restored(self) -> None:
        self._take_place()


class DetailRegions(ScenePart):
    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        return cls(given.simulation.level, given) if given.simulation and given.setup.details else None

    def __init__(self, level: Level, given: Ingredients) -> None:
        self.setup: Setup = given.setup
        self.floats = next((part for part in given.earlier if isinstance(part, FloatingBodies)), None)
        self.regions: list[Region] = []
        self._outermost: list[Nest] = []
        self._wakes_at = -SETTLING * level.ocean.period
        for detail in self.setup.details:
            parent = None if detail.parent == NONE else self.regions[detail.parent]
            region = Region(detail, self._corner(detail, 0), parent.level if parent else level, given, self.floats)
            (parent.nest.inner if parent else self._outermost).append(region.nest)
            self.regions.append(region)
        # A loop's overrun fades into its first frames, so it has to pass over the same places.
        self.corners = np.zeros((self.setup.loop_frames, len(self.regions), 2), np.int64)
        self.corners[:] = [region.corner for region in self.regions]

    def _corner(self, detail: Detail, index: int) -> Corner:
        place, bounds = track_at(detail.places, index), domain_bounds(self.setup.seabed.layout)
        if self.floats and detail.carrier != NONE:
            place = self.floats.outputs()["poses"][detail.carrier] @ [*place, 1]
        if detail.parent != NONE:
            parent = self.regions[detail.parent]
            bounds = usable_bounds(parent.detail.grid, parent.corner)
        row, column = detail.grid.corner_round(place[1::-1], *bounds).tolist()
        return row, column

    def ticked(self, tick: Tick) -> None:
        for nest in self._outermost:
            if nest.is_awake:
                nest.ticked(tick)
            elif tick.clock >= self._wakes_at:
                nest.fill()

    def warmed_up(self) -> None:
        for nest in self._outermost:
            if not nest.is_awake or self.setup.with_role("VOLUME"):
                nest.fill()

    def before_frame(self, step: FrameStep) -> None:
        index, loop = step.number, len(self.corners)
        for number, region in enumerate(self.regions):
            corner: Any = self._corner(region.detail, index)
            if 0 <= index < loop:
                self.corners[index, number] = corner
            elif 0 < loop <= index:
                corner = self.corners[index % loop, number]
            region.go_to(corner, step)

    @property
    def inner_parts(self) -> list[Part]:
        found = (part for one in self.regions for part in (one, one.nest, one.obstacles, *one.level.parts))
        return list(filter(None, found))

    def state(self) -> dict[str, Any]:
        return {"corners": self.corners}
