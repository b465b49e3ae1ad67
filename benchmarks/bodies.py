"""Simple bodies for benchmarks and tests."""

import itertools

import numpy as np
from swashline.sim.scene.body import Body
from swashline.sim.scene.detail import NONE
from swashline.sim.scene.detail_layout import lay_out_details
from swashline.sim.scene.wake import SPLASHES
from swashline.sim.scene.wake_layout import lay_out_wakes
from swashline.sim.terrain.geometry import Geometry

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_FACES = {"bottom": (0, 2, 6, 4), "top": (1, 5, 7, 3), "west": (0, 1, 3, 2), "east": (4, 6, 7, 5)}
_FACES |= {"south": (0, 4, 5, 1), "north": (2, 3, 7, 6)}


def box(role, size, place, without=(), **settings):
    quads = np.array([corners for face, corners in _FACES.items() if face not in without], np.int32)
    matrix = np.eye(4)
    matrix[:3, 3] = place
    return Body(
        role,
        _CORNERS * size,
        quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        matrix[None],
        {name: np.array([value]) for name, value in settings.items()},
    )


def with_details(setup, *regions, terrain=None):
    """Each region is a box, alone or with the number of its float. Without `terrain`, the seabed is the ground."""
    pairs = [region if isinstance(region, tuple) else (region, NONE) for region in regions]
    ground = terrain or Geometry.of(np.zeros((0, 3)), np.zeros((0, 3), np.int32))
    setup.details = lay_out_details(pairs, setup.with_role("FLOAT"), ground, setup.seabed)
    return setup


def sailing(body, speed, frames, axis=0, fps=24):
    """The body, gathering way over a second and then moving steadily along an axis."""
    matrices = np.repeat(body.matrices, frames, axis=0)
    matrices[:, axis, 3] += np.cumsum(speed * np.minimum(np.arange(frames) / fps, 1)) / fps
    body.matrices = matrices
    return body


def boat(role, length, place, **settings):
    """An open boat that points along x. Its waterline is at its own z = 0."""
    along, round_it = np.linspace(0, 1, 21)[:, None], np.linspace(-1, 1, 13)
    beam = (
        0.14
        * (0.8 + 0.2 * np.sin(np.pi * np.minimum(along / 0.8, 0.5)))
        * (1 - np.maximum(along / 0.55 - 0.82, 0) ** 2.2)
    )
    keel, sheer = -0.05 + 0.03 * np.maximum(1 - along / 0.4, 0) ** 2, 0.09 + 0.05 * along**2
    up = abs(round_it) ** 2.4
    z = keel + (sheer - keel) * up
    points = np.broadcast_arrays(along - 0.5 + 0.06 * (up - 1) * along**4, beam * np.sin(round_it * np.pi / 2), z)
    first = np.arange(z.size).reshape(z.shape)[:-1, :-1].reshape(-1, 1)
    sides = np.concatenate([first + np.array(corners) for corners in ((0, 1, 14), (0, 14, 13))])
    transom = [(0, n + 1, n) for n in range(1, 12)]
    made = box(role, 1, place, **settings)
    made.points, made.triangles = length * np.stack(points, -1).reshape(-1, 3), np.array([*sides, *transom], np.int32)
    return made


def under_way(body, speed, frames, fps=24):
    """The body, moving steadily along x from the first frame."""
    body.matrices = np.repeat(body.matrices, frames, axis=0)
    body.matrices[:, 0, 3] += speed * np.arange(frames) / fps
    return body


def with_wakes(setup):
    setup.wakes = lay_out_wakes(setup)
    setup.splashes = SPLASHES * bool(setup.wakes)
    return setup
