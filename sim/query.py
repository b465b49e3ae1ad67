"""Asks a frame for the water at any points."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..kernels import probe
from .arrays import Array
from .errors import InputError
from .seabed import Layout
from .surface import Frame


class WaterSample(NamedTuple):
    height: Array
    normal: Array
    velocity: Array


def probe_rows(frame: Frame, layout: Layout, points: Array, columns: int = 7) -> Array:
    """A row a point: height, normal, velocity."""
    from ..kernels.backends.cpu_compiler import serial

    rows = np.zeros((len(points), columns))
    arrays = (np.ascontiguousarray(part) for part in (frame.position, frame.normal, frame.velocity))
    serial(probe.probe)(*arrays, layout.x, layout.y, np.ascontiguousarray(points), rows)
    return rows


def checked_points(points: ArrayLike) -> Array:
    """As (n, 3), with z = 0 where only x and y are given."""
    given = np.atleast_2d(np.asarray(points, float))
    if given.ndim != 2 or given.shape[1] not in (2, 3) or not np.isfinite(given).all():
        raise InputError("Points must be finite, in an array of shape (n, 2) or (n, 3).")
    return np.pad(given, ((0, 0), (0, 3 - given.shape[1])))


def sample(frame: Frame, layout: Layout, points: ArrayLike) -> WaterSample:
    rows = probe_rows(frame, layout, checked_points(points))
    normal = rows[:, 1:4] / np.linalg.norm(rows[:, 1:4], axis=1, keepdims=True)
    return WaterSample(rows[:, 0], normal, rows[:, 4:])
