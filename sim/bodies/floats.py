"""Objects that ride the drawn surface."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ...kernels.host import buoyancy
from ...kernels.host.probe import PROBED
from ..core.arrays import Array, smoothstep
from ..core.compiled import compiled
from ..scene.body import Body
from ..scene.setup import Setup
from ..scene.wake import handover
from ..surface.frame import Frame
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from ..surface.surface import Surface
from ..surface.wake_frame import WakeFrame
from .collisions import Collisions, shape_solid
from .hull import BOX_LAYERS, hull_boxes, nearest_rotation, rim_of
from .sounding import sounded

TENT = 6**0.5  # a tent's half width, over its standard deviation


class FloatingBodies(ScenePart):
    reads_surface = True

    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        return cls(given.setup, given.surface) if given.setup.with_role("FLOAT") else None

    def __init__(self, setup: Setup, surface: Surface) -> None:
        self.bodies, self.surface, gravity = setup.with_role("FLOAT"), surface, setup.controls_at(0).gravity
        count, solid = len(self.bodies), setup.with_role("OBSTACLE") + setup.with_role("GROUND")
        self.motions, self.hulls = np.zeros(count, buoyancy.MOTION), np.zeros(count, buoyancy.HULL)
        self.shapes = np.zeros((count, 4, 4))  # from an object's own space to its body's
        self.collisions = Collisions(count, solid)
        clouds = [self._build(index, body, gravity) for index, body in enumerate(self.bodies)]
        self.collisions.weigh(self.hulls)
        self.boxes, self.starts = np.concatenate(clouds), np.cumsum([0, *map(len, clouds)])
        self.points = np.zeros((len(self.boxes), 3))
        self.water = np.zeros(len(self.boxes), PROBED)
        self.settled = np.zeros(len(self.boxes))  # the water that each box has long displaced
        self.churn = np.zeros(len(self.boxes))  # how hard each is driven through the water
        self._bobbing = self.for_boxes(self.hulls["bobbing"])
        self._has_wake = self.for_boxes([setup.has_wake(body) for body in self.bodies])
        self.wakes_felt: list[tuple[Any, Callable[[], WakeFrame]]] = []  # each patch, after the boxes that feel it

    def for_boxes(self, of_bodies: Any) -> NDArray[Any]:
        return np.repeat(of_bodies, np.diff(self.starts))

    def _build(self, index: int, body: Body, gravity: float) -> NDArray[Any]:
        matrix, settings, motion, hull = body.matrix_at(0), body.settings_at(0), self.motions[index], self.hulls[index]
        axes = nearest_rotation(matrix)
        stretch = axes.T @ matrix[:3, :3]
        points = body.points @ stretch.T
        offsets, sizes = np.hsplit(hull_boxes(points, body), 2)
        volumes, density = sizes.prod(axis=1), settings.density
        centre = np.average(offsets, axis=0, weights=volumes)
        centre[2] -= settings.ballast * np.ptp(points[:, 2]) / 2
        offsets -= centre
        rim = max(rim_of(points), (offsets + sizes / 2 + centre)[:, 2].mean())
        shape_solid(self.collisions.solids[index], np.minimum(points, (np.inf, np.inf, rim)) - centre)
        self.shapes[index] = np.block([[stretch, -centre[:, None]], [np.zeros(3), 1]])
        motion["centre"], motion["axes"] = matrix[:3, 3] + axes @ centre, axes

        spread = density * volumes @ (offsets**2 + sizes**2 / 12)
        hull["mass"], hull["volume"], hull["inertia"] = density * volumes.sum(), volumes.sum(), spread.sum() - spread
        draught = min(density, 1) * np.average(sizes[:, 2], weights=volumes) * BOX_LAYERS
        hull["bobbing"] = np.sqrt(gravity / ((1 + buoyancy.ADDED_MASS) * draught))
        hull["drag"], hull["damping"], hull["guided"] = settings.drag, settings.damping, settings.guided
        hull["line"], hull["anchor"] = settings.line, motion["centre"][:2]
        boxes = np.zeros(len(offsets), buoyancy.BOX)
        boxes["offset"], boxes["size"] = offsets, sizes
        return boxes

    def _steer(self, index: int, seconds: float) -> None:
        """A guided body takes its place and heading from its own animation."""
        for number in np.flatnonzero(self.hulls["guided"]):
            matrix, axes = self.bodies[number].matrix_at(index), self.motions["axes"][number]
            place, centre = (matrix @ np.linalg.inv(self.shapes[number]))[:2, 3], self.motions["centre"][number]
            self.collisions.solids["steered"][number, :2] = (place - centre[:2]) / (seconds or np.inf)
            centre[:2] = place
            error = nearest_rotation(matrix) @ axes.T
            turn = np.arctan2(error[1, 0] - error[0, 1], error[0, 0] + error[1, 1])
            axes[:2] = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ axes[:2]

    def _add_rollers(self, step: FrameStep) -> None:
        """The white water on a bore's front travels with the bore, and so faster than the flow beneath it."""
        water, ocean = self.water, self.surface.ocean
        slope = np.hypot(*water["normal"][:, :2].T)
        ahead = water["normal"][:, :2] / np.maximum(slope, 1e-9)[:, None]
        flow, depth = (water["velocity"][:, :2] * ahead).sum(axis=1), np.maximum(water["level"] - water["ground"], 0)
        in_surf = (flow > 0) & (depth < 3 * ocean.sea.size)
        share = smoothstep(water["foam"], 0.3, 0.7) * smoothstep(slope, 0.02, 0.1) * in_surf
        lacking = np.maximum(np.sqrt(step.controls.gravity * depth) - flow, 0)
        water["velocity"][:, :2] += ahead * (share * lacking)[:, None]

    def _move(self, step: FrameStep) -> None:
        nearby, gravity = self.collisions.nearby(self.motions, step.number, step.seconds), step.controls.gravity
        rounds = self.collisions.rounds(nearby, step.seconds, step.controls.scale)
        for left in np.linspace(step.seconds, 0, rounds + 1)[1:]:
            times = gravity, step.seconds / rounds, left
            compiled(buoyancy.float_bodies)(self.motions, self.hulls, self.starts, self.boxes, self.water, *times)
            self.collisions.part(self.motions, nearby, *times)

    def _put_on_the_waves(self, tide: float) -> None:
        """A boat that was put in still water starts as deep in the wave that is there, and not in the air."""
        for number in np.flatnonzero(self.hulls["guided"]):
            boxes = slice(*self.starts[number : number + 2])
            water, bottom = self.water[boxes], self.points[boxes, 2] - self.boxes["size"][boxes, 2] / 2
            if bottom.min() < tide and (clearance := (bottom - water["ground"]).min()) > 0:
                rise = max(water["level"].mean() - tide, -clearance)
                self.motions["centre"][number, 2] += rise
                self.points[boxes, 2] += rise

    def after_draw(self, step: FrameStep, frame: Frame) -> None:
        before, places = self.water["level"].copy(), self.points[:, :2].copy()
        if step.number:
            self._steer(step.number, step.seconds)
        compiled(buoyancy.place_boxes)(self.motions, self.starts, self.boxes, self.points)
        self.water = sounded(self.surface, frame, self.points, [(boxes, patch()) for boxes, patch in self.wakes_felt])
        if not step.number:
            self._put_on_the_waves(step.controls.tide)
        seconds, gravity, velocity = step.seconds, step.controls.gravity, self.water["velocity"]
        if seconds > 0:
            # What a hull feels is the level's change along its own track, not the water's own rise.
            fastest = 2 * np.sqrt(gravity * self.surface.layout.cell) + abs(velocity[:, 2])
            velocity[:, 2] = np.clip((self.water["level"] - before) / seconds, -fastest, fastest)
            self._add_rollers(step)
            self._move(step)
            slip = np.hypot(*((self.points[:, :2] - places) / seconds - velocity[:, :2]).T)
            self.churn = smoothstep(slip * self._bobbing / gravity, 0.3, 1.6)
            self.settled += (self._displaced() - self.settled) * -np.expm1(-seconds * self._bobbing / 10)

    def _displaced(self) -> Array:
        (width, length, height), level = self.boxes["size"].T, self.water["level"]
        under = np.clip(level - self.points[:, 2] + height / 2, 0, height)
        return under * width * length * (level > self.water["ground"])

    def press(self, centres: tuple[Array, Array], head: Floats, wash: Floats) -> slice:
        """Add the water that the hulls displace, and their foam. Returns the rows that they reach."""
        (y, x), sizes = centres, self.boxes["size"]
        # A hull rides the bulge that it has just made, so sudden changes count only in part.
        displaced = self.settled + 0.2 * (self._displaced() - self.settled)
        cell, depths = (
            self.surface.layout.cell,
            np.minimum(self.water["level"] - self.water["ground"], self.surface.ocean.deepest),
        )
        reaches = np.maximum(sizes[:, :2].max(axis=1), 1.5 * (x[1] - x[0]))
        reaches = np.where(self._has_wake, np.maximum(TENT * handover(depths, cell), reaches), reaches)
        compiled(buoyancy.press_hulls)(self.points, reaches, displaced, x, y, head)
        foam = np.where((displaced > 0) & ~self._has_wake, self.churn * sizes[:, 0] * sizes[:, 1], 0)
        compiled(buoyancy.press_hulls)(self.points, reaches, foam, x, y, wash)
        return slice(*np.searchsorted(y, ((self.points[:, 1] - reaches).min(), (self.points[:, 1] + reaches).max())))

    def outputs(self) -> dict[str, Any]:
        frames = np.tile(np.eye(4), (len(self.motions), 1, 1))
        frames[:, :3, :3], frames[:, :3, 3] = self.motions["axes"], self.motions["centre"]
        return {"poses": frames @ self.shapes}

    def state(self) -> dict[str, Any]:
        return dict(motions=self.motions, points=self.points, water=self.water, settled=self.settled, churn=self.churn)
