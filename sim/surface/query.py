"""Asks a frame for the water at any points."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.host import probe
from ..core.arrays import Array
from ..core.errors import InputError
from ..terrain.mesh_layout import MeshLayout
from .frame import Frame


class WaterSample(NamedTuple):
    height: Array
    normal: Array
    velocity: Array


def probed(frame: Frame, layout: MeshLayout, points: Array) -> NDArray[Any]:
    """A `PROBED` record for each point, with the ground left at zero."""
    from ...kernels.compute.cpu.compiler import serial

    found = np.zeros(len(points), probe.PROBED)
    arrays = (np.ascontiguousarray(part) for part in (frame.position, frame.normal, frame.velocity))
    serial(probe.probe)(*arrays, layout.x, layout.y, np.ascontiguousarray(points), found)
    return found


def checked_points(points: ArrayLike) -> Array:
    """As (n, 3), with z = 0 where only x and y are given."""
    given = np.atleast_2d(np.asarray(points, float))
    if given.ndim != 2 or given.shape[1] not in (2, 3) or not np.isfinite(given).all():
        raise InputError("Points must be finite, in an array of shape (n, 2) or (n, 3).")
    return np.pad(given, ((0, 0), (0, 3 - given.shape[1])))


def sample(frame: Frame, layout: MeshLayout, points: ArrayLike) -> WaterSample:
    found = probed(frame, layout, checked_points(points))
    normal = found["normal"] / np.linalg.norm(found["normal"], axis=1, keepdims=True)
    return WaterSample(found["level"], normal, found["velocity"])
