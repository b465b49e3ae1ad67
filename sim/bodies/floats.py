"""Objects that ride the drawn surface."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ...kernels.host import buoyancy
from ...kernels.host.probe import PROBED
from ..core.arrays import Array, smoothstep
from ..scene.body import Body
from ..surface.frame import Frame
from ..surface.query import probed
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from ..surface.surface import Surface
from .hull import BOX_LAYERS, hull_boxes, nearest_rotation


def _compiled(function: Callable[..., None]) -> Callable[..., None]:
    from ...kernels.compute.cpu.compiler import serial

    return serial(function)


class FloatingBodies(ScenePart):
    reads_surface = True

    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        bodies = given.setup.with_role("FLOAT")
        return cls(bodies, given.surface, given.setup.controls_at(0).gravity) if bodies else None

    def __init__(self, bodies: list[Body], surface: Surface, gravity: float) -> None:
        self.bodies, self.surface, self.seabed = bodies, surface, surface.ocean.seabed
        self.motions, self.hulls = np.zeros(len(bodies), buoyancy.MOTION), np.zeros(len(bodies), buoyancy.HULL)
        self.shapes = np.zeros((len(bodies), 4, 4))  # from an object's own space to its body's
        clouds = [self._build(index, body, gravity) for index, body in enumerate(bodies)]
        self.boxes, self.starts = np.concatenate(clouds), np.cumsum([0, *map(len, clouds)])
        self.points = np.zeros((len(self.boxes), 3))
        self.water = np.zeros(len(self.boxes), PROBED)
        self.settled = np.zeros(len(self.boxes))  # the water that each box has long displaced
        self.churn = np.zeros(len(self.boxes))  # how hard each is driven through the water
        self._bobbing = np.repeat(self.hulls["bobbing"], np.diff(self.starts))

    def _build(self, index: int, body: Body, gravity: float) -> NDArray[Any]:
        matrix, settings, motion, hull = body.matrix_at(0), body.settings_at(0), self.motions[index], self.hulls[index]
        axes = nearest_rotation(matrix)
        stretch = axes.T @ matrix[:3, :3]
        offsets, sizes = np.hsplit(hull_boxes(body.points @ stretch.T, body), 2)
        volumes, density = sizes.prod(axis=1), settings.density
        centre = np.average(offsets, axis=0, weights=volumes)
        centre[2] -= settings.ballast * np.ptp(body.points @ stretch[2]) / 2
        offsets -= centre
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

    def _steer(self, index: int) -> None:
        """A guided body takes its place and heading from its own animation."""
        for number in np.flatnonzero(self.hulls["guided"]):
            matrix, axes = self.bodies[number].matrix_at(index), self.motions["axes"][number]
            self.motions["centre"][number, :2] = (matrix @ np.linalg.inv(self.shapes[number]))[:2, 3]
            error = nearest_rotation(matrix) @ axes.T
            turn = np.arctan2(error[1, 0] - error[0, 1], error[0, 0] + error[1, 1])
            axes[:2] = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ axes[:2]

    def _probe(self, frame: Frame) -> None:
        _compiled(buoyancy.place_boxes)(self.motions, self.starts, self.boxes, self.points)
        layout = self.seabed.layout
        self.water = probed(frame, layout, self.points, self.surface.unheld(layout.cell), self.surface.fetch_details())
        rows, columns = (
            np.interp(self.points[:, n], axis, np.arange(len(axis))).round().astype(int)
            for n, axis in ((1, layout.y), (0, layout.x))
        )
        self.water["ground"] += self.seabed.heights[rows, columns]

    def after_draw(self, step: FrameStep, frame: Frame) -> None:
        before, places = self.water["level"].copy(), self.points[:, :2].copy()
        if step.number:
            self._steer(step.number)
        self._probe(frame)
        seconds, gravity, velocity = step.seconds, step.controls.gravity, self.water["velocity"]
        if seconds > 0:
            # What a hull feels is the level's change along its own track, not the water's own rise.
            fastest = 2 * np.sqrt(gravity * self.seabed.layout.cell) + abs(velocity[:, 2])
            velocity[:, 2] = np.clip((self.water["level"] - before) / seconds, -fastest, fastest)
            _compiled(buoyancy.float_bodies)(
                self.motions, self.hulls, self.starts, self.boxes, self.water, gravity, seconds
            )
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
        _compiled(buoyancy.press_hulls)(self.points, self.boxes, displaced, x, y, head)
        foam = np.where(displaced > 0, self.churn * sizes[:, 0] * sizes[:, 1], 0)
        _compiled(buoyancy.press_hulls)(self.points, self.boxes, foam, x, y, wash)
        reach = max(2 * self.seabed.layout.cell, float(sizes[:, :2].max()))
        return slice(*np.searchsorted(y, (self.points[:, 1].min() - reach, self.points[:, 1].max() + reach)))

    def outputs(self) -> dict[str, Any]:
        frames = np.tile(np.eye(4), (len(self.motions), 1, 1))
        frames[:, :3, :3], frames[:, :3, 3] = self.motions["axes"], self.motions["centre"]
        return {"poses": frames @ self.shapes}

    def state(self) -> dict[str, Any]:
        return dict(motions=self.motions, points=self.points, water=self.water, settled=self.settled, churn=self.churn)
