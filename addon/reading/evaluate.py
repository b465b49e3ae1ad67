"""Evaluates a water's terrain, its bodies and the water itself, and keeps each until it is edited."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...sim.core.arrays import Array
from ...sim.core.errors import InputError
from ...sim.terrain.geometry import Geometry, Piece
from ...sim.terrain.ground import SampledTerrain
from ...sim.terrain.mesh_layout import MeshLayout
from .animation import may_move
from .bodies import Rigid, evaluate_bodies
from .cast import Cast
from .dependencies import deforming_among, dependencies, is_simulated
from .motion import Motion, paths_to_read, record
from .render_graph import RenderGraph, as_rendered
from .shapes import owner_of, pieces_by

Result = TypeVar("Result")
TERRAIN, BODIES, WATER = GROUPS = "terrain", "bodies", "water"


class Terrain(NamedTuple):
    pieces: list[Piece]  # at the first frame
    still: list[Piece]  # those of them whose objects never move
    moving: list[Rigid]


class Evaluations:
    """It holds no Blender data, which undo would pull from under it."""

    def __init__(self) -> None:
        self._results: dict[str, Any] = {}
        self.sources: dict[str, set[int]] = {}  # the `session_uid` of all that each group was made from
        self._sampled: tuple[Any, SampledTerrain | None] = None, None

    def forget(self, group: str) -> None:
        self._results.pop(group, None)
        self.sources.pop(group, None)

    def _kept(
        self, group: str, scene: Any, blocks: list[Any], frames: range, read: Callable[[RenderGraph], Result]
    ) -> Result:
        if group not in self._results:
            used, objects = dependencies(blocks, scene), [block for block in blocks if block != scene]
            self.sources[group] = {block.session_uid for block in used}
            self._results[group] = as_rendered(scene, objects, used, frames, read)
        return self._results[group]

    def terrain(self, scene: Any, terrain: list[Any], frames: range, paints: tuple[str, ...] = ()) -> Terrain:
        def read(rendered: RenderGraph) -> Terrain:
            deforming = deforming_among(terrain, scene) if frames[1:] else set()
            restless = {item: [item] for item in terrain if frames[1:] and (item in deforming or may_move(item))}
            groups = {item: item if item in restless else True for item in terrain}
            if not (found := pieces_by(rendered.graph, lambda instance: groups.get(owner_of(instance)), paints)):
                names = ", ".join(f"'{item.name}'" for item in terrain[:3])
                raise InputError(f"{names} has no faces in a render of frame {frames[0]}. Use a mesh with a surface.")
            cast = Cast([], dict.fromkeys(restless, "GROUND"), restless)
            rigids = evaluate_bodies(rendered, cast, frames, deforming) if restless else []
            moving = {rigid.owner: rigid for rigid in rigids if rigid.shapes or len(rigid.motion.matrices) > 1}
            still = [
                one for group, ones in found.items() for one in ones if getattr(group, "session_uid", 0) not in moving
            ]
            return Terrain([piece for pieces in found.values() for piece in pieces], still, list(moving.values()))

        return self._kept(TERRAIN, scene, terrain, frames, read) if terrain else Terrain([], [], [])

    def sampled(self, pieces: list[Piece], to_water: Array, layout: MeshLayout) -> SampledTerrain:
        """The terrain's `pieces` in the water's space. Any thread may call this."""
        key, (last_key, found) = (pieces, to_water.tolist(), layout), self._sampled
        if not found or key != last_key:
            found = SampledTerrain(Geometry([piece.moved(to_water) for piece in pieces]), layout)
            self._sampled = key, found
        return found

    def bodies(self, scene: Any, cast: Cast, frames: range) -> list[Rigid]:
        for item, role in cast.roles.items():
            if role == "FLOAT" and is_simulated(item) and not item.rigid_body.kinematic:
                raise InputError(f"'{item.name}' is a rigid body, so it cannot also float. Remove its Rigid Body.")
        objects = [*cast.roles, *cast.markers, *(part for parts in cast.parts.values() for part in parts)]
        if not objects:
            return []

        def read(rendered: RenderGraph) -> list[Rigid]:
            return evaluate_bodies(rendered, cast, frames, deforming_among(objects, scene))

        return self._kept(BODIES, scene, objects, frames, read)

    def water(self, scene: Any, water: Any, frames: range) -> Motion:
        """With the scene's gravity among its tracks."""

        def read(rendered: RenderGraph) -> Motion:
            found = record(rendered, blocks, frames)
            return found[water]._replace(
                tracks={path: track for one in found.values() for path, track in one.tracks.items()}
            )

        blocks = [water, scene] if paths_to_read(scene) else [water]
        if water.parent or may_move(water) or any(map(paths_to_read, blocks)):
            return self._kept(WATER, scene, blocks, frames, read)
        return Motion(np.array([water.matrix_basis], float), {})
