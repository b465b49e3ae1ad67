"""Which bodies are boats, and a quick way to take the water out of them, for a viewport's coarse mesh."""

from typing import NamedTuple

import numpy as np

from ...kernels.compute.device import Floats
from ..core.arrays import Array
from ..scene.body import Body, placed
from ..scene.setup import Setup
from .hull import columns_of, is_hollow


def is_boat(body: Body, setup: Setup) -> bool:
    """Nothing can be seen inside a crate, and a basin that stands still is meant to hold water."""
    if body.role == "FLOAT":
        return bool(body.settings_at(0).guided) or is_hollow(body)
    return body.role == "OBSTACLE" and not body.shapes and setup.has_wake(body) and is_hollow(body)


class _Keel(NamedTuple):
    """As it lies at the first frame."""

    body: Body
    y: Array
    x: Array
    bottom: Array
    reach: float  # from its origin


class Keels:
    def __init__(self, setup: Setup) -> None:
        self.floats, self.keels = setup.with_role("FLOAT"), []
        for body in (body for body in setup.bodies if is_boat(body, setup)):
            y, x, _, bottom = columns_of(points := body.placed(0), body.triangles)
            reach = np.linalg.norm(points - body.matrix_at(0)[:3, 3], axis=1).max()
            self.keels.append(_Keel(body, y, x, bottom - 0.02 * np.ptp(points[:, 2]), float(reach)))

    def sink(self, position: Floats, poses: Array, index: int) -> None:
        """Lower the vertices that lie over a boat's bottom to just under it."""
        for body, y, x, bottom, reach in self.keels:
            matrix = poses[self.floats.index(body)] if body in self.floats else body.matrix_at(index)
            if np.linalg.det(matrix) and body.is_there(index):
                near = np.flatnonzero(abs(position[:, 0] - matrix[0, 3]) < reach)
                near = near[abs(position[near, 1] - matrix[1, 3]) < reach]
                own = placed(position[near], body.matrix_at(0) @ np.linalg.inv(matrix))
                row, column = (np.rint((own[:, n] - axis[0]) / (axis[1] - axis[0])) for n, axis in ((1, y), (0, x)))
                under = np.pad(bottom, 1, constant_values=np.inf)[
                    tuple(np.clip([row + 1, column + 1], 0, len(x) + 1).astype(int))
                ]
                position[near, 2] -= np.maximum(own[:, 2] - under, 0)
