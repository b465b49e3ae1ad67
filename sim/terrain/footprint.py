"""The heights of a mesh over a grid."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.host import raster
from ..core.arrays import Array


def heights_over(points: Array, triangles: NDArray[np.int32], y: Array, x: Array) -> tuple[Array, Array]:
    """A mesh's top and bottom over each grid point: -inf and inf where it does not reach."""
    from ...kernels.compute.cpu.compiler import serial

    top, bottom = np.full((len(y), len(x)), -np.inf), np.full((len(y), len(x)), np.inf)
    arrays = np.ascontiguousarray(points, float), np.ascontiguousarray(triangles, np.int32)
    serial(raster.rasterise)(*arrays, np.ascontiguousarray(x), np.ascontiguousarray(y), top, bottom)
    return top, bottom


def keep_walls(points: Array, triangles: NDArray[np.int32], y: Array, x: Array, top: Array, bottom: Array) -> None:
    """Add to `top` and `bottom` the walls and ridges that fall between grid points, so that they have no gaps."""
    from ...kernels.compute.cpu.compiler import serial

    mesh = np.ascontiguousarray(points, float), np.ascontiguousarray(triangles, np.int32)
    for along, (first, second, *heights) in enumerate([(x, y, top, bottom), (y, x, top.T, bottom.T)]):
        packed = [np.ascontiguousarray(part) for part in (first, second, *heights)]
        serial(raster.catch_walls)(*mesh, along, *packed)
        heights[0][:], heights[1][:] = packed[2:]


class Footprint(NamedTuple):
    part: tuple[slice, slice]
    top: Array
    bottom: Array


def footprint(points: Array, triangles: NDArray[np.int32], y: Array, x: Array, margin: int = 2) -> Footprint:
    """The same, over only the part of the grid round the mesh."""
    rows, columns = (
        slice(max(int(low) - margin, 0), min(int(high) + margin, len(axis)))
        for axis, along in ((y, points[:, 1]), (x, points[:, 0]))
        for low, high in [np.searchsorted(axis, (along.min(), along.max()))]
    )
    return Footprint((rows, columns), *heights_over(points, triangles, y[rows], x[columns]))
