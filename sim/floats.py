"""Objects that ride the drawn surface."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import buoyancy as b
from ..kernels.backends.device import Floats
from .arrays import Array, smoothstep
from .errors import InputError
from .footprint import heights_over
from .query import probe_rows
from .seabed import Seabed
from .setup import Body
from .surface import Frame

STATE = ("states", "points", "water", "settled", "churn")
COLUMNS, LAYERS = 6, 2  # boxes along each side of a hull, and through it


def _rigid(matrix: Array) -> Array:
    """The rotation nearest to a transform that may also scale or mirror."""
    left, _, right = np.linalg.svd(matrix[:3, :3])
    return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right


def _boxes(points: Array, body: Body) -> Array:
    """Fill a hull, from its keel to its highest surface, with boxes: centre and size."""
    low, high = points.min(axis=0), points.max(axis=0)
    fine = 4 * COLUMNS
    x, y = (low[n] + (high[n] - low[n]) * (np.arange(fine) + 0.5) / fine for n in (0, 1))
    top, bottom = heights_over(points, body.triangles, y, x)
    inside = np.isfinite(top)
    if not inside.any() or np.ptp(points, axis=0).min() <= 0:
        raise InputError(f"'{body.name}' has no volume, so it cannot float. Give it thickness.")
    if np.median((top - bottom)[inside]) < 0.2 * (high[2] - low[2]):  # an open boat holds air to its rim
        top = np.where(inside, np.maximum(top, high[2]), top)
    thickness, bottom = np.where(inside, top - bottom, 0), np.where(inside, bottom, 0)

    def merged(values: Array) -> Array:
        return values.reshape(COLUMNS, 4, COLUMNS, 4).sum(axis=(1, 3)).ravel()

    filled = merged(thickness) > 0
    weight, cover = merged(thickness)[filled], merged(inside * 1.0)[filled]
    centre = [merged(thickness * part)[filled] / weight for part in (x, y[:, None], bottom + thickness / 2)]
    height = weight / cover / LAYERS
    width, length = ((high[n] - low[n]) / COLUMNS * np.sqrt(cover / 16) for n in (0, 1))
    layers = np.arange(LAYERS) - (LAYERS - 1) / 2
    return np.concatenate([np.stack([*centre[:2], centre[2] + n * height, width, length, height], 1) for n in layers])


class Fleet:
    def __init__(self, bodies: list[Body], seabed: Seabed, gravity: float) -> None:
        self.bodies, self.seabed = bodies, seabed
        self.states = np.zeros((len(bodies), b.STATE_COLUMNS))
        self.constants = np.zeros((len(bodies), b.CONSTANT_COLUMNS))
        self.shapes = np.zeros((len(bodies), 4, 4))  # from an object's own space to its body's
        clouds = [self._build(index, body, gravity) for index, body in enumerate(bodies)]
        self.boxes, self.starts = np.concatenate(clouds), np.cumsum([0, *map(len, clouds)])
        self.points = np.zeros((len(self.boxes), 3))
        self.water: Array = np.zeros((len(self.boxes), 8))
        self.settled = np.zeros(len(self.boxes))  # the water that each box has long displaced
        self.churn = np.zeros(len(self.boxes))  # how hard each is driven through the water
        self._paces = np.repeat(self.constants[:, b.PACE], np.diff(self.starts))
        self._guided = np.flatnonzero(self.constants[:, b.GUIDED])

    def _build(self, index: int, body: Body, gravity: float) -> Array:
        matrix, state, fixed = body.at("matrix", 0), self.states[index], self.constants[index]
        axes = _rigid(matrix)
        stretch = axes.T @ matrix[:3, :3]
        boxes = _boxes(body.points @ stretch.T, body)
        volumes, density = boxes[:, b.SIZE :].prod(axis=1), float(body.at("density", 0))
        height = np.ptp(body.points @ stretch[2])
        centre = np.average(boxes[:, :3], axis=0, weights=volumes)
        centre[2] -= body.at("ballast", 0) * height / 2
        boxes[:, :3] -= centre
        self.shapes[index] = np.block([[stretch, -centre[:, None]], [np.zeros(3), 1]])
        state[:3], state[b.AXES :] = matrix[:3, 3] + axes @ centre, axes.ravel()

        spread = density * volumes @ (boxes[:, :3] ** 2 + boxes[:, b.SIZE :] ** 2 / 12)
        fixed[b.MASS], fixed[b.VOLUME] = density * volumes.sum(), volumes.sum()
        fixed[b.INERTIA : b.INERTIA + 3] = spread.sum() - spread
        draught = min(density, 1) * np.average(boxes[:, b.SIZE + 2], weights=volumes) * LAYERS
        fixed[b.PACE] = np.sqrt(gravity / ((1 + b.ADDED_MASS) * draught))  # its bobbing, rad/s
        for column, name in ((b.DRAG, "drag"), (b.DAMPING, "damping"), (b.GUIDED, "guided"), (b.LINE, "line")):
            fixed[column] = body.at(name, 0)
        fixed[b.ANCHOR :] = state[:2]
        return boxes

    def _steer(self, index: int) -> None:
        """A guided body takes its place and heading from its own animation."""
        for number in self._guided:
            body, state = self.bodies[number], self.states[number]
            matrix, axes = body.at("matrix", index), state[b.AXES :].reshape(3, 3)
            state[:2] = (matrix @ np.linalg.inv(self.shapes[number]))[:2, 3]
            error = _rigid(matrix) @ axes.T
            turn = np.arctan2(error[1, 0] - error[0, 1], error[0, 0] + error[1, 1])
            axes[:2] = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ axes[:2]

    def feel(self, frame: Frame) -> None:
        from ..kernels.backends.cpu_compiler import serial

        serial(b.place_boxes)(self.states, self.starts, self.boxes, self.points)
        layout = self.seabed.layout
        self.water = probe_rows(frame, layout, self.points, columns=8)
        rows, columns = (
            np.interp(self.points[:, n], axis, np.arange(len(axis))).round().astype(int)
            for n, axis in ((1, layout.y), (0, layout.x))
        )
        self.water[:, 7] = self.seabed.heights[rows, columns]

    def ride(self, frame: Frame, index: int, seconds: float, gravity: float) -> None:
        from ..kernels.backends.cpu_compiler import serial

        before, places = self.water[:, 0].copy(), self.points[:, :2].copy()
        self._steer(index)
        self.feel(frame)
        if seconds > 0:
            # What a hull feels is the level's change along its own track, not the water's own rise.
            fastest = 2 * np.sqrt(gravity * self.seabed.layout.cell) + abs(self.water[:, 6])
            self.water[:, 6] = np.clip((self.water[:, 0] - before) / seconds, -fastest, fastest)
            serial(b.float_bodies)(self.states, self.constants, self.starts, self.boxes, self.water, gravity, seconds)
            slip = np.hypot(*((self.points[:, :2] - places) / seconds - self.water[:, 4:6]).T)
            self.churn = smoothstep(slip * self._paces / gravity, 0.3, 1.6)
            self.settled += (self._displaced() - self.settled) * -np.expm1(-seconds * self._paces / 10)

    def _displaced(self) -> Array:
        (width, length, height), level = self.boxes[:, b.SIZE :].T, self.water[:, 0]
        return np.clip(level - self.points[:, 2] + height / 2, 0, height) * width * length * (level > self.water[:, 7])

    def press(self, centres: tuple[Array, Array], head: Floats, wash: Floats) -> slice:
        """Add the water that the hulls displace, and their foam. Returns the rows that they reach."""
        from ..kernels.backends.cpu_compiler import serial

        y, x = centres
        # A hull rides the bulge that it has just made, so sudden changes count only in part.
        displaced = self.settled + 0.2 * (self._displaced() - self.settled)
        serial(b.press_hulls)(self.points, self.boxes, displaced, x, y, head)
        foam = np.where(displaced > 0, self.churn * self.boxes[:, b.SIZE] * self.boxes[:, b.SIZE + 1], 0)
        serial(b.press_hulls)(self.points, self.boxes, foam, x, y, wash)
        reach = max(2 * self.seabed.layout.cell, float(self.boxes[:, b.SIZE : b.SIZE + 2].max()))
        return slice(*np.searchsorted(y, (self.points[:, 1].min() - reach, self.points[:, 1].max() + reach)))

    @property
    def poses(self) -> Array:
        """Each object's matrix in the water's space."""
        frames = np.tile(np.eye(4), (len(self.states), 1, 1))
        frames[:, :3, :3], frames[:, :3, 3] = self.states[:, b.AXES :].reshape(-1, 3, 3), self.states[:, :3]
        return frames @ self.shapes

    def save(self) -> dict[str, NDArray[Any]]:
        return {f"fleet_{name}": getattr(self, name).copy() for name in STATE}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        for name in STATE:
            setattr(self, name, state[f"fleet_{name}"].copy())
