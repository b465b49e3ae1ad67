"""The heights of a mesh over a grid."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.host import raster
from ..core.arrays import Array

Mesh = tuple[Array, NDArray[np.int32]]  # points, and the triangles between them


def _packed(mesh: Mesh) -> Mesh:
    return np.ascontiguousarray(mesh[0], float), np.ascontiguousarray(mesh[1], np.int32)


def heights_of_all(meshes: Iterable[Mesh], y: Array, x: Array) -> tuple[Array, Array]:
    """The top and bottom over each grid point: -inf and inf where no mesh reaches."""
    from ...kernels.compute.cpu.compiler import serial

    top, bottom = np.full((len(y), len(x)), -np.inf), np.full((len(y), len(x)), np.inf)
    for mesh in meshes:
        serial(raster.rasterise)(*_packed(mesh), np.ascontiguousarray(x), np.ascontiguousarray(y), top, bottom)
    return top, bottom


def heights_over(points: Array, triangles: NDArray[np.int32], y: Array, x: Array) -> tuple[Array, Array]:
    return heights_of_all([(points, triangles)], y, x)


def keep_walls(meshes: Iterable[Mesh], y: Array, x: Array, top: Array, bottom: Array) -> None:
    """Add to `top` and `bottom` the walls and ridges that fall between grid points, so that they have no gaps."""
    from ...kernels.compute.cpu.compiler import serial

    x, y = np.ascontiguousarray(x), np.ascontiguousarray(y)
    found = [
        (np.full(gaps, -np.inf, np.float32), np.full(gaps, np.inf, np.float32), np.zeros(gaps, np.bool_))
        for gaps in ((len(y), len(x) - 1), (len(x), len(y) - 1))
    ]
    for mesh in map(_packed, meshes):
        serial(raster.find_walls)(*mesh, 0, x, y, *found[0])
        serial(raster.find_walls)(*mesh, 1, y, x, *found[1])
    for axis, walls, heights in zip((x, y), found, [(top, bottom), (top.T, bottom.T)], strict=True):
        packed = [np.ascontiguousarray(part) for part in heights]
        serial(raster.catch_walls)(axis, *walls, *packed)
        heights[0][:], heights[1][:] = packed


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
