"""Records the shapes of bodies that deform, frame by frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...sim.scene.body import Shapes
from ...sim.terrain.footprint import Mesh
from ...sim.terrain.geometry import Geometry, Piece, joined
from .render_graph import RenderGraph
from .shapes import owner_of, pieces_by

MOST_POINTS = {"GROUND": 60_000}  # that are kept of each frame, by role
USUAL_POINTS = 6000
STILL = 2e-5  # of its size and its distance from the origin. Less motion than this is rounding


def _thinned(points: NDArray[Any], triangles: NDArray[np.int32], most: int) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """The points that stand for the rest, and the triangles between them."""
    piece = whole = Piece(points, triangles, paint={"number": np.arange(len(points), dtype=float)})
    if len(points) > most:
        first, second, third = points[triangles].swapaxes(0, 1)
        size = np.sqrt(0.5 * np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / most) or 1e-6
        while len(piece.points) > most:
            piece, size = whole.clustered(size), 1.25 * size
    return piece.paint["number"].astype(int), piece.triangles.astype(np.int32)


class _Recording:
    """While a mesh keeps its faces the same points stand for it, so that their motion is its own."""

    def __init__(self, most: int) -> None:
        self.most, self.faces = most, np.zeros((0, 3), np.int32)
        self.kept: NDArray[Any] = np.zeros(0, int)
        self.points, self.triangles = [np.zeros((0, 3), np.float32)], [self.faces]
        self.spans: list[tuple[int, int, int, int]] = []

    def add(self, mesh: Mesh | None, tolerance: float) -> None:
        first, last, first_face, last_face = self.spans[-1] if self.spans else (0, 0, 0, 0)
        if mesh is not None:
            points, faces = mesh
            if is_new := not np.array_equal(faces, self.faces):
                self.faces, (self.kept, triangles) = faces, _thinned(points, faces, self.most)
                self.triangles.append(triangles)
                first_face, last_face = last_face, last_face + len(triangles)
            points = points[self.kept].astype(np.float32)
            if is_new or abs(points - self.points[-1]).max(initial=0) > tolerance + STILL * abs(points).max(initial=0):
                self.points.append(points)
                first, last = last, last + len(points)
        self.spans.append((first, last, first_face, last_face))

    def shapes(self) -> Shapes | None:
        found = Shapes(np.concatenate(self.points), np.concatenate(self.triangles), np.array(self.spans)).cut(None)
        return found if len(found.spans) > 1 and len(found.triangles) else None


class Deformations:
    """`parts` are the objects of each body that may deform."""

    def __init__(self, rendered: RenderGraph, parts: dict[Any, list[Any]], roles: dict[Any, str]) -> None:
        self.rendered, self.roles = rendered, roles
        self.body_of = {part: body for body, members in parts.items() for part in members}
        self.recordings = {body: _Recording(MOST_POINTS.get(roles[body], USUAL_POINTS)) for body in parts}

    def look(self) -> None:
        found = pieces_by(self.rendered.graph, lambda one: self.body_of.get(owner_of(one))) if self.body_of else {}
        for body, recording in self.recordings.items():
            item, mesh = self.rendered.evaluated(body), None
            matrix = np.array(item.matrix_world, float)
            if np.linalg.det(matrix) and (body in found or not item.hide_render):
                own = np.linalg.inv(matrix)
                mesh = joined([piece.moved(own) for piece in Geometry(found.get(body, [])).exact])
            recording.add(mesh, 0.0 if mesh is None else 0.1 * STILL * abs(own[:3, 3]).max())

    def shapes(self) -> dict[Any, Shapes]:
        """Of those that did."""
        return {body: found for body, recording in self.recordings.items() if (found := recording.shapes())}
