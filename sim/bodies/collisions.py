"""Floats against each other, against obstacles, and against ground that moves."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.host import buoyancy, contacts
from ..core.arrays import Array
from ..core.compiled import compiled
from ..scene.body import Body, moves_between
from ..terrain.footprint import Mesh

RATE = 96  # how often a second they are parted, at life size
MOST_ROUNDS = 32


def _directions(reach: int) -> Array:
    return np.array([one for one in itertools.product(range(-reach, reach + 1), repeat=3) if any(one)], float)


def shape_solid(solid: Any, points: Array) -> None:
    """From points about its centre. Directions are stretched with it, which fits a long hull better."""
    sides = np.ptp(points, axis=0)
    furthest = [(points @ (way / sides)).argmax() for reach in (1, 2) for way in _directions(reach)]
    corners, axes = (
        points[list(dict.fromkeys(furthest))[: contacts.MOST_CORNERS]],
        _directions(1)[: contacts.AXES] / sides,
    )
    solid["count"], solid["own_corners"][: len(corners)] = len(corners), corners
    solid["own_axes"] = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    solid["bounds"], solid["radius"] = (points.min(axis=0), points.max(axis=0)), np.linalg.norm(corners, axis=1).max()


def _mesh_of(body: Body, index: int) -> Mesh:
    points, triangles = body.mesh_at(index)
    return points[: len(points) * body.is_there(index)], np.ascontiguousarray(triangles, np.int32)


def _bounds(points: Array) -> Array:
    return np.array([points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)])


def _meet(bounds: Array, boxes: Array) -> NDArray[np.bool_]:
    """Whether each of the first meets any of the second."""
    return ((bounds[:, None, 0] < boxes[:, 1]) & (bounds[:, None, 1] > boxes[:, 0])).all(axis=2).any(axis=1)


class Collisions:
    def __init__(self, floats: int, obstacles: list[Body]) -> None:
        self.solids, self.obstacles = np.zeros(floats + 1, contacts.SOLID), obstacles
        self.solids["axis_count"] = contacts.AXES
        self.solids["count"][-1], self.solids["axis_count"][-1] = 3, 4
        self._still, self._room = np.zeros(1, buoyancy.MOTION), np.zeros(64, contacts.NEARBY)
        self._first_changes = np.array([body.first_change for body in obstacles])
        self._at_first = [_mesh_of(body, 0) for body in obstacles]
        self._first_bounds = np.array([_bounds(points) for points, _ in self._at_first]).reshape(-1, 2, 3)

    def weigh(self, hulls: NDArray[Any]) -> None:
        free = (1 - hulls["guided"]) / (1 + buoyancy.ADDED_MASS)
        self.solids["lightness"][:-1], self.solids["nimbleness"][:-1] = (
            free / hulls["mass"],
            free[:, None] / hulls["inertia"],
        )

    def nearby(self, motions: NDArray[Any], index: int, seconds: float) -> NDArray[Any]:
        """The triangles that each float may meet on the way to a frame."""
        solids, count = self.solids[:-1], 0
        reach = (1.2 * solids["radius"] + 2 * seconds * np.linalg.norm(motions["velocity"], axis=1))[:, None]
        reach[solids["lightness"] == 0] = -np.inf
        boxes = np.stack([motions["centre"] - reach, motions["centre"] + reach], 1)
        has_changed = self._first_changes <= index
        for number in np.flatnonzero(has_changed | _meet(self._first_bounds, boxes)):
            body, (points, triangles) = self.obstacles[number], self._at_first[number]
            moves: Array = np.zeros((1, 3))
            if has_changed[number]:
                points, triangles = _mesh_of(body, index)
                if not _meet(_bounds(points)[None], boxes):
                    continue
                moves = moves_between(body.mesh_at(index - 1)[0], points)
            count = compiled(contacts.find_nearby)(points, moves / seconds, triangles, boxes, self._room, count)
        if count > len(self._room):
            self._room = np.zeros(2 * count, contacts.NEARBY)
            return self.nearby(motions, index, seconds)
        return self._room[:count]

    def rounds(self, nearby: NDArray[Any], seconds: float, scale: float) -> int:
        alone = len(self.solids) == 2 and not len(nearby)
        return 1 if alone else int(np.clip(np.ceil(seconds * RATE / scale**0.5 - 1e-6), 1, MOST_ROUNDS))

    def part(self, motions: NDArray[Any], nearby: NDArray[Any], gravity: float, seconds: float, left: float) -> None:
        if len(motions) > 1 or len(nearby):
            compiled(contacts.collide)(motions, self.solids, nearby, self._still, gravity, seconds, left)
