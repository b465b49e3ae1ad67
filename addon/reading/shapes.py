"""Takes the faces of evaluated objects, and of all that they instance."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from ...sim.core.arrays import Array
from ...sim.core.errors import InputError
from ...sim.terrain.geometry import Piece


def _paint(item: Any, mesh: Any, name: str) -> Array:
    values = np.zeros(len(mesh.vertices))
    if group := item.vertex_groups.get(name):
        return np.array([next((g.weight for g in v.groups if g.group == group.index), 0.0) for v in mesh.vertices])
    layer = mesh.attributes.get(name)
    if layer is None or layer.domain not in ("POINT", "CORNER"):
        return values
    field, width = ("color", 4) if "COLOR" in layer.data_type else ("value", 1)
    found = np.empty((len(layer.data), width), np.float32)
    layer.data.foreach_get(field, found.ravel())
    owners = np.arange(len(found), dtype=np.int32)
    if layer.domain == "CORNER":
        mesh.loops.foreach_get("vertex_index", owners)
    values[owners] = found[:, :3].mean(axis=1)
    return values


def piece_of(item: Any, paints: tuple[str, ...] = ()) -> Piece | None:
    """An evaluated object's faces in its own space, if it has any."""
    if item.type != "MESH":
        return None
    if len(item.data.polygons):
        return _piece(item, item.data, paints)
    try:  # in Edit Mode, the faces are elsewhere
        return _piece(item, mesh, paints) if len((mesh := item.to_mesh()).polygons) else None
    finally:
        item.to_mesh_clear()


def _piece(item: Any, mesh: Any, paints: tuple[str, ...]) -> Piece:
    points, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.attributes["position"].data.foreach_get("vector", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    sound = np.isfinite(points).all(axis=1)
    if not sound[corners].all():
        raise _not_finite(item.name)
    points[~sound] = 0
    return Piece(points, corners, paint={name: _paint(item, mesh, name) for name in paints})


def _not_finite(name: str) -> InputError:
    return InputError(f"'{name}' has vertices that are not finite (NaN or infinite). Delete or mend them.")


def owner_of(instance: Any) -> Any:
    """The scene's object that an instance belongs to."""
    return (instance.parent if instance.is_instance else instance.object).original


def pieces_by(graph: Any, group_of: Callable[[Any], Hashable], paints: tuple[str, ...] = ()) -> dict[Any, list[Piece]]:
    """In world space. `group_of` sorts the instances, and gives None for one that is not wanted."""
    meshes: dict[int, tuple[str, Piece | None]] = {}
    places: dict[tuple[Hashable, int], list[Any]] = defaultdict(list)
    for instance in graph.object_instances:
        item = instance.object
        if item.type == "MESH" and instance.show_self and (group := group_of(instance)) is not None:
            if (address := item.data.as_pointer()) not in meshes:
                meshes[address] = item.name, piece_of(item, paints)
            places[group, address].append(instance.matrix_world.copy())
    found = defaultdict(list)
    for (group, address), matrices in places.items():
        name, piece = meshes[address]
        if piece:
            found[group].append(replace(piece, matrices=np.array(matrices, float)))
            if not np.isfinite(found[group][-1].matrices).all():
                raise _not_finite(name)
    return dict(found)
