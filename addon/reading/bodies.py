"""Evaluates obstacles, floats and the other bodies, as meshes that move."""

import itertools
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from mathutils.geometry import interpolate_bezier

from ...sim.core.arrays import Array
from ...sim.core.errors import InputError
from ...sim.scene.body import Shapes
from ...sim.terrain.footprint import Mesh
from ...sim.terrain.geometry import Geometry, Piece, joined
from .animation import has_moving_instances, may_move
from .cast import SURFACES, Cast
from .deformation import Deformations
from .motion import Motion, record
from .render_graph import RenderGraph
from .shapes import owner_of, piece_of, pieces_by

MOST_TRIANGLES = 20_000_000  # of one body's scatter, once it is thinned
SOLID_ROLES = ("OBSTACLE", "FLOAT", "GROUND")


class Rigid(NamedTuple):
    """What moves as one."""

    owner: int  # its object's `session_uid`
    pieces: list[Piece]  # in its own space
    motion: Motion
    is_marker: bool = False  # its piece is then only points: the corners of its bounds, or a hero wave's path
    shapes: Shapes | None = None  # if it deforms

    def mesh(self, cell: float, name: str) -> Mesh:
        """`cell` is in scene units."""
        if self.is_marker:
            return self.pieces[0].points, self.pieces[0].triangles
        size = float(np.linalg.norm(self.motion.matrices[:, :3, :3], axis=1).max())
        geometry = Geometry(self.pieces).thinned(cell / size)
        if sum(piece.count for piece in geometry.scatters) > MOST_TRIANGLES:
            raise InputError(f"'{name}' has too many instances for one body. Make it part of the terrain instead.")
        return joined(geometry.pieces)


def _hull(root: Any, parts: dict[Any, list[Piece]]) -> list[Piece]:
    """What stands above the largest part, as a cabin or a mast does, rides along and does not hold the float up."""
    if len(parts) == 1:
        return next(iter(parts.values()))
    bounds = {part: Geometry(pieces).bounds for part, pieces in parts.items()}
    main = root if root in parts else max(parts, key=lambda part: (bounds[part][1] - bounds[part][0])[:2].prod())
    return [
        piece
        for part, (low, high) in bounds.items()
        if (low + high)[2] / 2 <= bounds[main][1][2]
        for piece in parts[part]
    ]


class _Shapes:
    """Takes each body's faces at the first frame where it has any, and a size."""

    def __init__(self, rendered: RenderGraph, parts: dict[Any, list[Any]]) -> None:
        self.rendered, self.waiting = rendered, dict(parts)
        self.found: dict[Any, list[Piece]] = {}
        self._tried: dict[Any, tuple[bool, ...]] = {}

    def _matrix(self, item: Any) -> Array:
        return np.array(self.rendered.evaluated(item).matrix_world, float)

    def _is_worth_a_look(self, body: Any) -> bool:
        before, now = (
            self._tried.get(body),
            tuple(self.rendered.evaluated(part).hide_render for part in self.waiting[body]),
        )
        if not np.linalg.det(self._matrix(body)):
            return False
        self._tried[body] = now
        return now != before

    def look(self) -> None:
        bodies = list(filter(self._is_worth_a_look, self.waiting))
        wanted = {part: part for body in bodies for part in self.waiting[body]}
        pieces = pieces_by(self.rendered.graph, lambda instance: wanted.get(owner_of(instance))) if wanted else {}
        for body in bodies:
            if parts := {part: pieces[part] for part in self.waiting[body] if part in pieces}:
                own = np.linalg.inv(self._matrix(body))
                self.found[body] = [piece.moved(own) for piece in _hull(body, parts)]
                del self.waiting[body]


class _Members:
    """The objects of instanced collections that move by themselves. Each is an obstacle of its own."""

    def __init__(self, rendered: RenderGraph, holders: list[Any]) -> None:
        self.rendered, self.holders, self.index = rendered, set(holders), 0
        self.pieces: dict[Hashable, Piece | None] = {}
        self.seen: dict[tuple[Any, Hashable], dict[int, Array]] = {}

    def look(self) -> None:
        for instance in self.rendered.graph.object_instances if self.holders else ():
            if (holder := owner_of(instance)) in self.holders and instance.show_self:
                key = holder, tuple(instance.persistent_id)
                if key not in self.pieces:
                    self.pieces[key] = piece_of(instance.object)
                self.seen.setdefault(key, {})[self.index] = np.array(instance.matrix_world, float)
        self.index += 1

    def rigids(self) -> list[Rigid]:
        found = []
        for key, seen in self.seen.items():
            shown, frames = np.array(list(seen)), np.arange(self.index)
            matrices = np.array(list(seen.values()))[np.maximum(np.searchsorted(shown, frames, "right") - 1, 0)]
            motion = Motion(matrices, {"hide_render": 1.0 - np.isin(frames, shown)[:, None]})
            if piece := self.pieces[key]:
                found.append(Rigid(key[0].session_uid, [piece], motion))
        return found


def _bounds(item: Any) -> Piece:
    """An empty's is its cube. So is a camera's or a light's, of size 1."""
    corners = np.array(item.bound_box, float)
    if item.type not in SURFACES:
        corners = np.array(list(itertools.product((-1.0, 1.0), repeat=3))) * item.empty_display_size
    return Piece(corners, np.zeros((0, 3), np.int32))


def _path(item: Any) -> Piece:
    """Along a curve, or else from the object's origin along its X axis."""
    points = [(0.0, 0.0, 0.0), (1.0, 0.0, 0.0)]
    if item.type == "CURVE" and (spline := next(iter(item.data.splines), None)) and spline.point_count_u > 1:
        points = [point.co[:3] for point in spline.points]
        for start, end in itertools.pairwise(spline.bezier_points):
            points += interpolate_bezier(start.co, start.handle_right, end.handle_left, end.co, 12)
        points.append(points[-1])  # a straight curve's length counts too
    return Piece(np.array(points, float), np.zeros((0, 3), np.int32))


def evaluate_bodies(rendered: RenderGraph, cast: Cast, frames: range, deforming: set[Any]) -> list[Rigid]:
    """An obstacle that shows no faces, such as a boat's path, is left out."""
    holders = [item for item, role in cast.roles.items() if role == "OBSTACLE" and has_moving_instances(item)]
    whole = {item: parts for item, parts in cast.parts.items() if item not in holders}
    shapes, members = _Shapes(rendered, whole), _Members(rendered, holders)
    bending = {
        item: parts
        for item, parts in whole.items()
        if cast.roles[item] in SOLID_ROLES and any(part in deforming or may_move(part, item) for part in parts)
    }
    deformations = Deformations(rendered, bending, cast.roles)

    def each_frame() -> bool:
        shapes.look()
        members.look()
        deformations.look()
        return bool(holders or bending)

    bounds = {
        item: (_path if item.swashline_body.role == "HERO" else _bounds)(rendered.evaluated(item))
        for item in cast.markers
    }
    motions = record(rendered, list(whole | bounds), frames, each_frame)
    deformed = deformations.shapes()
    for item in shapes.waiting:
        if item in deformed:  # it has no faces at first
            spans = deformed[item].spans
            shapes.found[item] = [Piece(*deformed[item].at(int((spans[:, 3] > spans[:, 2]).argmax())))]
        elif cast.roles[item] not in ("OBSTACLE", "GROUND"):
            if not ((piece := piece_of(rendered.evaluated(item))) and np.linalg.det(motions[item].matrices[0])):
                raise InputError(f"'{item.name}' has no faces, or a scale of zero. Use a mesh with a surface.")
            shapes.found[item] = [piece]  # it is animated, but never into view
    rigids = [
        Rigid(item.session_uid, shapes.found[item], motions[item], shapes=deformed.get(item))
        for item in whole
        if item in shapes.found
    ]
    details = [Rigid(item.session_uid, [piece], motions[item], is_marker=True) for item, piece in bounds.items()]
    return members.rigids() + rigids + details
