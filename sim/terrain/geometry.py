"""Meshes and their instances. A large scatter is thinned to the grid, and made real only a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from .footprint import Mesh, heights_of_all, keep_walls

EXACT = 1_000_000  # triangles. Instances up to this many in all are not thinned
BATCH = 250_000  # triangles
FINEST = 0.25  # the detail that a thinned mesh keeps, in grid spacings


@dataclass(frozen=True, eq=False)
class Piece:
    """A mesh, and every place where it stands."""

    points: NDArray[np.floating]
    triangles: NDArray[np.int32]
    matrices: Array = field(default_factory=lambda: np.eye(4)[None])
    paint: dict[str, Array] = field(default_factory=dict)  # for each point

    @property
    def count(self) -> int:
        return len(self.matrices) * len(self.triangles)

    @cached_property
    def used(self) -> NDArray[np.floating]:
        """Loose points are no part of the surface."""
        marked = np.zeros(len(self.points), bool)
        marked[self.triangles] = True
        return self.points if marked.all() else self.points[marked]

    def moved(self, matrix: Array) -> "Piece":
        return replace(self, matrices=matrix @ self.matrices)

    def real(self) -> Mesh:
        points = self.points @ self.matrices[:, :3, :3].swapaxes(1, 2) + self.matrices[:, None, :3, 3]
        starts = len(self.points) * np.arange(len(self.matrices), dtype=np.int32)
        return points.reshape(-1, 3), (self.triangles + starts[:, None, None]).reshape(-1, 3)

    def boxes(self) -> tuple[Array, Array]:
        """The low and high corner round each instance."""
        low, high, turns = self.used.min(axis=0), self.used.max(axis=0), self.matrices[:, :3, :3]
        centres, reach = turns @ ((low + high) / 2) + self.matrices[:, :3, 3], abs(turns) @ ((high - low) / 2)
        return centres - reach, centres + reach

    def clustered(self, size: float) -> "Piece":
        """Of the points in each small cube, the outermost stands for all, so that the shape does not shrink."""
        order = np.argsort(-np.linalg.norm(self.points - self.used.mean(axis=0), axis=1), kind="stable")
        cubes = np.floor(self.points[order] / size).astype(np.int64)
        _, first, cluster = np.unique(cubes, axis=0, return_index=True, return_inverse=True)
        number = np.empty(len(order), np.int32)
        number[order] = cluster.ravel()
        corners = np.unique(np.sort(number[self.triangles], axis=1), axis=0)
        faces, sides = corners[(np.diff(corners) > 0).all(axis=1)], np.array([len(first), 1], np.int64)
        # A triangle that has become an edge may be all that is left of a pole.
        edges = corners[(np.diff(corners) > 0).sum(axis=1) == 1]
        loose = edges[~np.isin(edges[:, ::2] @ sides, faces[:, [[0, 1], [1, 2], [0, 2]]] @ sides)]
        triangles, kept = np.concatenate([faces, loose]) if len(faces) + len(loose) else corners, order[first]
        paint = {name: values[kept] for name, values in self.paint.items()}
        return Piece(self.points[kept], triangles, self.matrices, paint)

    def thinned(self, spacing: float) -> list["Piece"]:
        """One piece for each size of instance."""
        scales = np.linalg.norm(self.matrices[:, :3, :3], axis=1).max(axis=1)
        levels = np.floor(np.log2(FINEST * spacing / np.maximum(scales, 1e-9)) * 2) / 2
        return [
            replace(self, matrices=self.matrices[levels == level]).clustered(2.0**level) for level in np.unique(levels)
        ]

    def batches(self, y: Array, x: Array) -> Iterator["Piece"]:
        """Only the instances that a line of the grid crosses."""
        low, high = self.boxes()
        first, last = ([np.searchsorted(axis, ends[:, n]) for n, axis in enumerate((x, y))] for ends in (low, high))
        within = (last[0] > 0) & (last[1] > 0) & (first[0] < len(x)) & (first[1] < len(y))
        matrices = self.matrices[within & ((first[0] < last[0]) | (first[1] < last[1]))]
        step = max(BATCH // len(self.triangles), 1)
        return (replace(self, matrices=matrices[start : start + step]) for start in range(0, len(matrices), step))


def joined(pieces: Sequence[Piece]) -> Mesh:
    meshes = [piece.real() for piece in pieces] or [(np.zeros((0, 3)), np.zeros((0, 3), np.int32))]
    starts = np.cumsum([0, *(len(points) for points, _ in meshes)], dtype=np.int32)
    return (
        np.concatenate([points for points, _ in meshes]),
        np.concatenate([triangles + start for (_, triangles), start in zip(meshes, starts, strict=False)]),
    )


class Geometry:
    def __init__(self, pieces: Sequence[Piece], scatters: Sequence[Piece] | None = None) -> None:
        """Unless `scatters` are given, they are chosen from `pieces`."""
        if scatters is None:
            repeated = sorted((piece for piece in pieces if len(piece.matrices) > 1), key=lambda piece: piece.count)
            scatters = repeated[np.searchsorted(np.cumsum([piece.count for piece in repeated]), EXACT) :]
        self.scatters = list(scatters)
        self.exact = [piece for piece in pieces if piece not in self.scatters]

    @classmethod
    def of(cls, points: Array, triangles: NDArray[np.int32]) -> "Geometry":
        return cls([Piece(points, triangles)])

    @property
    def pieces(self) -> list[Piece]:
        return self.exact + self.scatters

    @cached_property
    def _real(self) -> Mesh:
        return joined(self.exact)

    @cached_property
    def real_points(self) -> Array:
        """Those of scatters are left out."""
        return Piece(*self._real).used

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        corners = np.concatenate([self.real_points, *(corner for piece in self.scatters for corner in piece.boxes())])
        return corners.min(axis=0), corners.max(axis=0)

    def thinned(self, spacing: float) -> "Geometry":
        if not self.scatters:
            return self
        return Geometry(self.exact, [part for piece in self.scatters for part in piece.thinned(spacing)])

    def _meshes(self, y: Array, x: Array) -> Iterator[Mesh]:
        yield self._real
        yield from (batch.real() for piece in self.scatters for batch in piece.batches(y, x))

    def heights_over(self, y: Array, x: Array) -> tuple[Array, Array]:
        return heights_of_all(self._meshes(y, x), y, x)

    def keep_walls(self, y: Array, x: Array, top: Array, bottom: Array) -> None:
        keep_walls(self._meshes(y, x), y, x, top, bottom)

    def paint_over(self, name: str, y: Array, x: Array) -> Array:
        """The most paint over each grid point, or -inf."""

        def raised(piece: Piece) -> Mesh:
            points, triangles = piece.real()
            return np.column_stack([points[:, :2], np.tile(piece.paint[name], len(piece.matrices))]), triangles

        painted = (batch for piece in self.pieces if piece.paint[name].any() for batch in piece.batches(y, x))
        return heights_of_all(map(raised, painted), y, x)[0]
