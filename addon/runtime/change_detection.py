"""Notices when a water's scene has changed."""

from typing import Any

import bpy
import numpy as np

from ..reading.evaluate import CONSTRAINT, curves_of, is_animated
from ..reading.placement import metres_per_unit, obstacles_of
from ..settings import table
from ..settings.properties import linked, waters
from .sessions import session_of

_DISPLAY = [row.name for row in table.WATER if row.display_only]
_INPUTS = {row.name for row in (*table.WATER, *table.WAVE, *table.BODY) if not row.display_only}
_INPUTS |= {"version", "terrain", "bodies", "obstacles", "waves", "object"}


def watched(water: Any) -> list[Any]:
    return linked(water.swashline.terrain) + linked(water.swashline.bodies) + obstacles_of(water)


def _keys(item: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for curve in curves_of(item):
        points = np.empty((3, 2 * len(curve.keyframe_points)), np.float32)
        for row, name in zip(points, ("co", "handle_left", "handle_right"), strict=True):
            curve.keyframe_points.foreach_get(name, row)
        shapes = tuple(key.interpolation for key in curve.keyframe_points)
        found.setdefault(curve.data_path, []).append(
            (points.tobytes(), shapes, curve.extrapolation, len(curve.modifiers))
        )
    return found


def _values(group: Any, keys: dict[str, Any], prefix: str) -> list[Any]:
    values = []
    for prop in group.bl_rna.properties:
        name = prop.identifier
        if name not in _INPUTS:
            continue
        value = keys.get(prefix + name) or getattr(group, name)
        if prop.type == "COLLECTION":
            value = [_values(item, {}, "") for item in value]
        elif prop.type == "POINTER":
            value = value and value.session_uid
        elif getattr(prop, "is_array", False) and not isinstance(value, list):
            value = tuple(value)
        values.append(value)
    return values


def _placement(item: Any) -> list[Any]:
    keys = _keys(item)
    names = "location", "rotation_euler", "rotation_quaternion", "scale"
    own = [keys.get(name) or tuple(getattr(item, name)) for name in names]
    return [item.session_uid, own, keys.get("hide_render"), item.hide_viewport, item.parent and _placement(item.parent)]


def signature(water: Any, scene: Any) -> Any:
    """Cheap to compute, and different whenever the reading could be."""
    return [
        _values(water.swashline, _keys(water), "swashline."),
        _placement(water),
        [_placement(item) for item in watched(water)],
        [_values(item.swashline_body, _keys(item), "swashline_body.") for item in linked(water.swashline.bodies)],
        (scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base, metres_per_unit(scene)),
        _keys(scene).get("gravity") or scene.gravity.z,
        (water.swashline.bake.frames, water.swashline.bake.stamp, session_of(water).edits),
    ]


def is_current(water: Any, scene: Any) -> bool:
    return session_of(water).signature == signature(water, scene)


def display_changed(water: Any) -> bool:
    """Whether a setting that needs no new simulation differs from when this was last asked."""
    session, now = session_of(water), [getattr(water.swashline, name) for name in _DISPLAY]
    changed, session.display = session.display != now, now
    return changed


def note_edits(scene: Any, graph: Any, playing: bool) -> bool:
    """Count changes that a signature cannot see: to meshes, and through constraints."""
    changed = {
        update.id.original
        for update in graph.updates
        if isinstance(update.id, bpy.types.Object)
        and (update.is_updated_geometry or (update.is_updated_transform and CONSTRAINT not in update.id.constraints))
    }
    edited = False
    for water in waters(scene.objects):
        if any(item in changed and not (playing and is_animated(item)) for item in watched(water)):
            session_of(water).edits += 1
            edited = True
    return edited
