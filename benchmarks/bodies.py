"""Simple bodies for benchmarks and tests."""

import itertools

import numpy as np
from swashline.sim.scene.body import Body
from swashline.sim.scene.detail import NONE
from swashline.sim.scene.detail_layout import lay_out_details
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
