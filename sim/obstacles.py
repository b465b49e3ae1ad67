"""Solid things in the water. What stands on the bed raises it; what floats above it presses on the water."""

import numpy as np
from numpy.typing import NDArray

from ..kernels.backends.device import Region
from ..kernels.obstacles import Shifting, shift_bed
from ..kernels.step import WALL
from .arrays import blurred, smoothstep
from .floats import Fleet
from .footprint import footprint, keep_walls
from .regions import connected
from .setup import Body
from .simulation import Simulation


class Obstacles:
    def __init__(self, simulation: Simulation, bodies: list[Body], fleet: Fleet | None) -> None:
        self.simulation, self.bodies, self.fleet = simulation, bodies, fleet
        self.moving = bool(fleet) or any((track != track[0]).any() for body in bodies for track in body.tracks.values())
        grid = simulation.grid
        self.ground = grid.get("bed").copy()
        self.bed, self.head, self.wash = self.ground.copy(), np.zeros_like(self.ground), np.zeros_like(self.ground)
        grid.set("next_bed", self.ground, WALL)
        grid.set("head", self.head)
        grid.add("wash")
        simulation.also_saved += ["bed", "head"]
        self._everywhere = Region(grid.shape)
        self._used = slice(0, grid.shape[0])  # the rows that may differ from bare ground

    def forget(self) -> None:
        """After a jump in time, any row may be out of date."""
        self._used = slice(0, self.simulation.grid.shape[0])

    def _level(self, part: tuple[slice, slice], outside: NDArray[np.bool_]) -> float:
        """The level that a body floats in: the tide at sea, and inland that of the water round it."""
        simulation = self.simulation
        if self.ground[part].min() < simulation.controls.tide:
            return simulation.controls.tide
        surface = simulation.grid.peek("surface")[part]
        wet = outside & (surface - self.ground[part] > simulation.controls.min_depth)
        return float(np.median(surface[wet])) if wet.any() else -np.inf

    def _press(self, body: Body, index: int, seconds: float) -> slice:
        simulation, points, scale = self.simulation, body.placed(index), self.simulation.controls.scale
        # Hulls are softened, since waves much shorter than the depth are beyond the solver.
        under, _, _ = footprint(points, body.triangles[:0], *simulation.centres)
        depth = simulation.controls.tide - float(self.ground[under].min(initial=0))
        softness = max(int(min(0.2 * depth, 3 * scale) / simulation.cell_size), 1)
        part, top, bottom = footprint(points, body.triangles, *simulation.centres, margin=2 * softness + 2)
        if not top.size:
            return part[0]
        y, x = (axis[span] for axis, span in zip(simulation.centres, part, strict=True))
        keep_walls(points, body.triangles, y, x, top, bottom)
        ground, level = self.ground[part], self._level(part, np.isinf(top))
        # What the water cannot get under is solid, though it may have no bottom face.
        clear = bottom > ground + max(0.05 * scale, 0.1 * simulation.cell_size)
        standing = ~connected(clear, np.isinf(top) if np.isinf(top).any() else clear)
        self.bed[part] = np.where(standing, np.maximum(top, self.bed[part]), self.bed[part])
        draught = np.where(standing, 0, np.maximum(np.minimum(top, level) - bottom, 0))
        head = np.minimum(blurred(draught, softness), 0.8 * np.maximum(level - ground, 0))
        self.head[part] = np.maximum(self.head[part], np.where(standing, 0, head))
        speed = np.linalg.norm(points - body.placed(index - 1), axis=1).max() / seconds
        piercing = (bottom < level) & (top > level)
        lively = np.sqrt(simulation.controls.gravity * max(draught.max(), 0.5 * scale))
        wash = 0.85 * smoothstep(speed, 0.2 * lively, 1.5 * lively) * np.minimum(2 * blurred(piercing * 1.0, 1, 1), 1)
        self.wash[part] = np.maximum(self.wash[part], wash)
        return part[0]

    def place(self, index: int, seconds: float) -> None:
        """Move everything to a frame."""
        simulation, grid, old = self.simulation, self.simulation.grid, self._used
        self.bed[old], self.head[old], self.wash[old] = self.ground[old], 0, 0
        spans = [self._press(body, index, seconds) for body in self.bodies if body.at("present", index)]
        if self.fleet:
            spans.append(rows := self.fleet.press(simulation.centres, self.head, self.wash))
            # A hull aground cannot press out more water than there is.
            sea = 0.8 * (simulation.controls.tide - self.ground[rows])
            self.head[rows] = np.minimum(self.head[rows], np.where(sea > 0, sea, 0.05 * simulation.controls.scale))
            np.minimum(self.wash[rows], 0.85, out=self.wash[rows])
        self._used = slice(min((s.start for s in spans), default=0), max((s.stop for s in spans), default=0))
        rows = slice(min(old.start, self._used.start), max(old.stop, self._used.stop))
        grid.update("next_bed", self.bed, rows, WALL)
        grid.update("head", self.head, rows)
        grid.update("wash", self.wash, rows)
        if index == 0:  # things start in the water, with no splash
            grid.set("surface", np.maximum(grid.get("surface") - self.head, self.ground), WALL)
        grid.send(Shifting(lifting=index > 0))
        grid.run("shift", lambda: [grid.launch(shift_bed, self._everywhere)])
        if index == 0:
            bed, enclosed = grid.get("bed"), simulation.hollows.enclose(simulation.controls.tide)
            simulation.solver.start(bed, np.where(enclosed, bed, grid.get("surface")), None)
            simulation.solver.measure()
