"""Chooses the pixels of a large map that become vertices: all of them at the shore, and fewer away from it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array, between, first_corners, quads_from
from ..core.regions import grown, nearest

Indices = NDArray[np.int64]
GRADING = 3.0  # a square is split within so many of its own sides of the band. Neighbours then differ by one step
_RING = np.array([(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)])  # in half sides: row, column


class Faces(NamedTuple):
    pixels: Indices  # of the vertices, counted along the rows
    corners: NDArray[np.int32]  # of each face in turn
    sizes: NDArray[np.int32]


def _distances(overview: Array, stride: int) -> Array:
    """From the shore, or from where the data ends, in pixels."""
    land = np.nan_to_num(overview, nan=-1) > 0
    if not (shore := grown(land) & grown(~land)).any():
        return np.full(overview.shape, 1e9)
    y, x = (np.arange(size, dtype=float) for size in overview.shape)
    return nearest(shore, y, x)[1] * stride


def _plan(distances: Array, stride: int, most: int) -> tuple[int, int, float]:
    """The coarsest and the finest side, and the width of the band that has the finest."""
    pixels, known = distances.size * stride**2, np.sort(distances, axis=None)[::7]
    share = 1.0 if known[0] > 1e8 else 0.3  # of the budget, for what is far from any shore
    coarsest = 1 << max(math.ceil(math.log2(pixels / (share * most)) / 2), 0)
    for finest in 2 ** np.arange(coarsest.bit_length()):
        for band in (*np.geomspace(4096, 2, 23), 0.0):
            sides = 2 ** np.floor(np.log2(np.maximum((known - band) / GRADING, 1)))
            if pixels * (np.clip(sides, finest, coarsest) ** -2.0).mean() < 0.9 * most:
                return coarsest, int(finest), float(band)
    return 2 * coarsest, 2 * coarsest, 0.0


def _squares(shape: tuple[int, ...], distances: Array, stride: int, most: int) -> Any:
    """Their first rows and columns, for each side."""
    side, finest, band = _plan(distances, stride, most)
    first = np.mgrid[: shape[0] - 1 : side, : shape[1] - 1 : side].reshape(2, -1).T
    while side > finest:
        row, column = ((first + side / 2) / stride).T
        splits = between(distances, column, row) < band + GRADING * side
        yield first[~splits], side
        side //= 2
        first = (first[splits, None] + _RING[::2] // 2 * side).reshape(-1, 2)
        first = first[(first < np.subtract(shape, 1)).all(axis=1)]
    yield first, side


def thinned(shape: tuple[int, ...], overview: Array, stride: int, most: int) -> Faces:
    """`overview` is every `stride`th height. A face takes in the corners of its finer neighbours, so none cracks."""
    last, squares = np.subtract(shape, 1), list(_squares(shape, _distances(overview, stride), stride, most))

    def pixel(first: Indices, side: int, place: int) -> Indices:
        return np.minimum(first + _RING[place] * side // 2, last) @ (shape[1], 1)

    ends = (np.unique([pixel(first, side, place) for place in (0, 2, 4, 6)]) for first, side in squares)
    pixels = np.unique(np.concatenate(list(ends)))
    rings = []
    for first, side in squares:
        ring = np.full((len(first), 8), -1, np.int32)
        for place in range(0, 8, 1 if side > 1 else 2):
            wanted = pixel(first, side, place)
            found = np.searchsorted(pixels, wanted).clip(max=len(pixels) - 1)
            ring[:, place] = np.where(pixels[found] == wanted, found, -1)
        for place in (1, 3, 5, 7):  # at the map's edge, a middle may have become a corner
            ring[(ring[:, place] == ring[:, place - 1]) | (ring[:, place] == ring[:, (place + 1) % 8]), place] = -1
        rings.append(ring)
    used = (corners := np.concatenate(rings)) >= 0
    return Faces(pixels, corners[used], used.sum(axis=1, dtype=np.int32))


def whole(shape: tuple[int, ...]) -> Faces:
    """Every pixel, from the bottom row up."""
    rows, columns = shape
    return Faces(np.arange(rows * columns).reshape(shape)[::-1].ravel(), *quads_from(first_corners(*shape), columns))
