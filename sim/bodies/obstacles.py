"""Solid things in the water. What stands on the bed raises it; what floats above it presses on the water."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Region
from ...kernels.compute.fields import GridField
from ...kernels.compute.grid import Launch
from ...kernels.flow.moving_bed import MovingBedParams, move_bed
from ...kernels.flow.step import WALL
from ..core.arrays import Array, blurred, smoothstep
from ..core.parts import Part
from ..core.regions import connected
from ..flow.level import Level
from ..scene.body import Body, moves_between
from ..scene.setup import Setup
from ..scene.wake import handover
from ..scene.wake_layout import wades
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from ..terrain.footprint import Mesh, footprint, keep_walls
from .floats import FloatingBodies
from .hull import columns_of
from .keels import is_boat

BOXES = 1.5**0.5  # the radius of two box filters, over their standard deviation


def _volume_under(level: float, mesh: Mesh, holds_air: bool) -> float:
    points, (_, _, top, bottom) = mesh[0], columns_of(*mesh)
    return float(
        np.maximum(np.minimum(level if holds_air else top, level) - bottom, 0).mean()
        * np.ptp(points[:, :2], axis=0).prod()
    )


class Obstacles(ScenePart):
    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        floats = next((part for part in given.earlier if isinstance(part, FloatingBodies)), None)
        obstacles = cls.on(given.simulation.level, given.setup, floats) if given.simulation else None
        if obstacles:
            found = (OuterObstacles.on(level, given.setup, None) for level in obstacles.level.levels[1:])
            obstacles.outer = list(filter(None, found))
        return obstacles

    @classmethod
    def on(cls, level: Level, setup: Setup, floats: FloatingBodies | None) -> Self | None:
        bodies = setup.with_role("GROUND") + setup.with_role("OBSTACLE")
        if not (bodies or floats):
            return None
        obstacles = cls(level, setup, bodies, floats)
        obstacles._start(1 / setup.fps)
        return obstacles

    def __init__(self, level: Level, setup: Setup, bodies: list[Body], floats: FloatingBodies | None) -> None:
        self.level, self.bodies, self.floats, self._cell = level, bodies, floats, setup.seabed.layout.cell
        self._wading = {body: wades(body, setup) for body in bodies if setup.has_wake(body)}  # of those with wakes
        self._boats = {body for body in bodies if is_boat(body, setup)}
        # Nothing is placed again before this frame, so that no frame depends on the animation after it.
        self._first_change = 1 if floats else min(body.first_change for body in bodies)
        self.ground = level.flow.bed.get().copy()
        self.bed, self.head, self.wash = self.ground.copy(), np.zeros_like(self.ground), np.zeros_like(self.ground)
        self._next_bed, self._wash = GridField(level.grid, self.ground, WALL), GridField(level.grid)
        level.flow.head.set(self.head)
        self.outer: list[Obstacles] = []  # those of the coarser levels
        self._everywhere = Region(level.grid.shape)
        self._used = slice(0, level.grid.shape[0])  # the rows that may differ from bare ground

    @property
    def inner_parts(self) -> list[Part]:
        return [*self.outer]

    def _present(self, index: int) -> list[Body]:
        return [body for body in self.bodies if body.is_there(index)]

    def state(self) -> dict[str, Any]:
        return {"bed": self.level.flow.bed, "head": self.level.flow.head}

    def restored(self) -> None:
        """After a jump in time, any row may be out of date."""
        self._used = slice(0, self.level.grid.shape[0])

    def before_frame(self, step: FrameStep) -> None:
        if step.number >= self._first_change:
            self.place(step.number, step.scene_seconds)
        for outer in self.outer:
            outer.before_frame(step)

    def stand_on(self, ground: Array) -> None:
        """For a level that has moved."""
        self.ground[:] = ground
        self.restored()

    def _move_bed(self) -> Iterator[Launch]:
        f = self.level.flow
        yield self.level.grid.launch(
            move_bed,
            self._everywhere,
            surface=f.surface,
            new_surface=f.surface.next,
            bed=f.bed,
            next_bed=self._next_bed,
            wash=self._wash,
            foam=f.foam,
        )

    def _waterline(self, part: tuple[slice, slice], outside: NDArray[np.bool_]) -> float:
        """The level that a body floats in: the tide at sea, and inland that of the water round it."""
        level = self.level
        if self.ground[part].min() < level.controls.tide:
            return level.controls.tide
        surface = level.flow.surface.peek()[part]
        wet = outside & (surface - self.ground[part] > level.controls.min_depth)
        return float(np.median(surface[wet])) if wet.any() else -np.inf

    def _raise(self, mesh: Mesh) -> slice:
        part, top, _ = footprint(*mesh, *self.level.centres)
        self.bed[part] = np.maximum(self.bed[part], top)
        return part[0]

    def _softness(self, body: Body, points: Array) -> int:
        """In cells. Hulls are softened, since waves much shorter than the depth are beyond the solver."""
        level, (under, _, _) = self.level, footprint(points, body.triangles[:0], *self.level.centres)
        depth = level.controls.tide - float(self.ground[under].min(initial=0))
        if body not in self._wading:
            return max(int(min(0.2 * depth, 3 * level.controls.scale) / level.cell), 1)
        depth = max(depth, float((level.flow.surface.peek()[under] - self.ground[under]).max(initial=0)))
        return max(int(BOXES * handover(depth, self._cell) / level.cell), 1)

    def _press(self, body: Body, index: int, seconds: float) -> slice:
        level, (points, triangles), scale = self.level, body.mesh_at(index), self.level.controls.scale
        softness = self._softness(body, points)
        part, top, bottom = footprint(points, triangles, *level.centres, margin=2 * softness + 2)
        if not top.size:
            return part[0]
        y, x = (axis[span] for axis, span in zip(level.centres, part, strict=True))
        keep_walls([(points, triangles)], y, x, top, bottom)
        ground, waterline = self.ground[part], self._waterline(part, np.isinf(top))
        # What the water cannot get under is solid, though it may have no bottom face.
        clear = (bottom > ground + max(0.05 * scale, 0.1 * level.cell)) | self._wading.get(body, False)
        standing = ~connected(clear, np.isinf(top) if np.isinf(top).any() else clear)
        self.bed[part] = np.where(standing, np.maximum(top, self.bed[part]), self.bed[part])
        if is_afloat := body in self._boats and bool(points[:, 2].max() > waterline):
            top = np.where(np.isfinite(top), waterline, top)
        draught = np.where(standing, 0, np.maximum(np.minimum(top, waterline) - np.maximum(bottom, ground), 0))
        if body in self._wading and draught.any():  # a leg does not fill its cell
            draught *= min(
                _volume_under(waterline, (points, triangles), is_afloat) / (draught.sum() * level.cell**2), 1
            )
        head = np.minimum(blurred(draught, softness), 0.8 * np.maximum(waterline - ground, 0))
        self.head[part] = np.maximum(self.head[part], np.where(standing, 0, head))
        if body in self._wading:  # its foam is its wake's
            return part[0]
        speed = np.linalg.norm(moves_between(body.mesh_at(index - 1)[0], points), axis=1).max() / seconds
        piercing = (bottom < waterline) & (top > waterline)
        wave_speed = np.sqrt(level.controls.gravity * max(draught.max(), 0.5 * scale))
        wash = (
            0.85
            * smoothstep(speed, 0.2 * wave_speed, 1.5 * wave_speed)
            * np.minimum(2 * blurred(piercing * 1.0, 1, 1), 1)
        )
        self.wash[part] = np.maximum(self.wash[part], wash)
        return part[0]

    def _lay(self, index: int, seconds: float) -> None:
        level, flow, old = self.level, self.level.flow, self._used
        self.bed[old], self.head[old], self.wash[old] = self.ground[old], 0, 0
        spans = [
            self._raise(body.mesh_at(index)) if body.role == "GROUND" else self._press(body, index, seconds)
            for body in self._present(index)
        ]
        if self.floats:
            spans.append(rows := self.floats.press(level.centres, self.head, self.wash))
            # A hull aground cannot press out more water than there is.
            sea = 0.8 * (level.controls.tide - self.ground[rows])
            self.head[rows] = np.minimum(self.head[rows], np.where(sea > 0, sea, 0.05 * level.controls.scale))
            np.minimum(self.wash[rows], 0.85, out=self.wash[rows])
        self._used = slice(min((s.start for s in spans), default=0), max((s.stop for s in spans), default=0))
        rows = slice(min(old.start, self._used.start), max(old.stop, self._used.stop))
        if level.overlap:
            touched = np.zeros(self.bed.shape, bool)
            touched[rows] = (self.bed[rows] != self.ground[rows]) | (self.head[rows] > 0)
            level.keep_fine(touched)
            level.is_obstructed |= bool(touched.any())
        self._next_bed.set_rows(rows, self.bed)
        flow.head.set_rows(rows, self.head)
        self._wash.set_rows(rows, self.wash)

    def _settle(self, lifting: bool) -> None:
        self.level.grid.send(MovingBedParams(lifting))
        self.level.grid.run(move_bed, self._move_bed)

    def place(self, index: int, seconds: float) -> None:
        """Move everything to a frame."""
        self._lay(index, seconds)
        self._settle(lifting=True)

    def _start(self, seconds: float) -> None:
        """Things start in the water, with no splash."""
        level, flow = self.level, self.level.flow
        self._lay(0, seconds)
        flow.surface.set(np.maximum(flow.surface.get() - self.head, self.ground))
        self._settle(lifting=False)
        bed, enclosed = flow.bed.get(), level.hollows.enclose(level.controls.tide)
        level.keep_fine(enclosed)
        level.solver.start(bed, np.where(enclosed, bed, flow.surface.get()), None)
        level.blocks.measure()


class OuterObstacles(Obstacles):
    """A coarser level needs only those that reach out of the domain, such as a breakwater."""

    def _present(self, index: int) -> list[Body]:
        layout = self.level.ocean.seabed.layout
        half = np.array(layout.shape[::-1]) * layout.cell / 2
        return [body for body in super()._present(index) if (abs(body.mesh_at(index)[0][:, :2]) > half).any()]

    def place(self, index: int, seconds: float) -> None:
        if self._used.stop or self._present(index):
            super().place(index, seconds)
