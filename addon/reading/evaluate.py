"""Reads meshes and animation out of a scene without moving its current frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy_extras.anim_utils import action_get_channelbag_for_slot
from numpy.typing import NDArray

from ...sim.core.arrays import Array
from ...sim.core.errors import InputError

SAMPLER = "swashline_sampler"  # marks the scene in which objects are evaluated
CONSTRAINT = "Swashline Float"  # through which the water moves a float
SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


class Triangles(NamedTuple):
    points: Array
    corners: NDArray[np.int32]
    paint: dict[str, Array]


def all_curves(item: Any) -> list[Any]:
    animation = item.animation_data
    bag = animation and animation.action and action_get_channelbag_for_slot(animation.action, animation.action_slot)
    return list(bag.fcurves) if bag else []


def curves_of(item: Any) -> list[Any]:
    return [curve for curve in all_curves(item) if not curve.mute]


def is_animated(item: Any) -> bool:
    own = [constraint for constraint in item.constraints if not constraint.name.startswith("Swashline")]
    return bool(item.animation_data or own or (item.parent and is_animated(item.parent)))


def track(owner: Any, name: str, frames: range, index: int = 0) -> Array:
    """A property at each frame, or once if it has no keyframes."""
    item, path = owner.id_data, owner.path_from_id(name)
    if item.animation_data and item.animation_data.drivers.find(path, index=index):
        raise InputError(f"'{item.name}' has a driver on {path}, which Swashline cannot follow. Use keyframes.")
    for curve in curves_of(item):
        if (curve.data_path, curve.array_index) == (path, index):
            return np.array([curve.evaluate(frame) for frame in frames])
    return np.array([np.ravel(getattr(owner, name))[index]], float)


@contextmanager
def sampler(scene: Any, objects: list[Any], frame: int) -> Iterator[Any]:
    """A scene that holds only these objects, so stepping it is quick and disturbs nothing."""
    copy = bpy.data.scenes.new(".Swashline Sampler")
    try:
        copy[SAMPLER], copy.render.fps, copy.render.fps_base = True, scene.render.fps, scene.render.fps_base
        for item in dict.fromkeys(objects):
            copy.collection.objects.link(item)
        copy.frame_set(frame)
        yield copy
    finally:
        bpy.data.scenes.remove(copy)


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


def _triangles(item: Any, mesh: Any, matrix: Array, paints: tuple[str, ...]) -> Triangles:
    points, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.attributes["position"].data.foreach_get("vector", points.ravel())
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    sound = np.isfinite(points).all(axis=1)
    if not (sound[corners].all() and np.isfinite(matrix).all()):
        raise InputError(f"'{item.name}' has vertices that are not finite (NaN or infinite). Delete or mend them.")
    points[~sound] = 0
    return Triangles(
        points @ matrix[:3, :3].T + matrix[:3, 3], corners, {name: _paint(item, mesh, name) for name in paints}
    )


def triangles_of(copy: Any, objects: list[Any], to_space: Array, paints: tuple[str, ...] = ()) -> Triangles:
    """The evaluated faces of some objects and of all that they instance."""
    for item in objects:
        if item.hide_viewport:
            raise InputError(f"'{item.name}' is disabled in viewports, so it is not evaluated. Hide it with the eye.")
    parts = []
    for instance in copy.view_layers[0].depsgraph.object_instances:
        item, owner = instance.object, instance.parent if instance.is_instance else instance.object
        if item.type == "MESH" and owner.original in objects and len(item.data.polygons):
            parts.append(_triangles(item, item.data, to_space @ np.array(instance.matrix_world, float), paints))
    if not parts:
        names = ", ".join(f"'{item.name}'" for item in objects[:3])
        raise InputError(f"{names} has no faces. Use a mesh with a surface.")
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    return Triangles(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.corners + np.int32(start) for part, start in zip(parts, starts, strict=False)]),
        {name: np.concatenate([part.paint[name] for part in parts]) for name in paints},
    )


def matrices_of(copy: Any, objects: list[Any], frames: range) -> dict[Any, Array]:
    """Each object's world matrix at each frame, or once if nothing moves it."""
    graph, moving = copy.view_layers[0].depsgraph, [item for item in objects if is_animated(item)]
    found = {item: [np.array(item.evaluated_get(graph).matrix_world, float)] for item in objects}
    for frame in frames[1:] if moving else ():
        copy.frame_set(frame)
        for item in moving:
            found[item].append(np.array(item.evaluated_get(graph).matrix_world, float))
    return {item: np.array(matrices) for item, matrices in found.items()}


@contextmanager
def own_motion(objects: list[Any]) -> Iterator[None]:
    """While this lasts, floats go where the artist put them."""
    active = [found for item in objects if (found := item.constraints.get(CONSTRAINT)) and found.enabled]
    for constraint in active:
        constraint.enabled = False
    try:
        yield
    finally:
        for constraint in active:
            constraint.enabled = True
