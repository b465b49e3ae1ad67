"""Keeps each water's running simulation, and notices when its scene has changed."""

import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..sim.errors import USER_ERRORS, InputError
from ..sim.job import Job
from ..sim.player import Player
from ..sim.timeline import Moment, Timeline
from . import meshes, wet_ground
from .describe import Description, describe, metres_per_unit, obstacles_of
from .floats import pose_floats
from .furnish import furnish
from .parts import folder_of
from .properties import CHILDREN, linked
from .sampling import curves_of

_DISPLAY = (
    "viewport_detail",
    "render_detail",
    "under_water",
    "spray_size",
    "white_water",
    "bake_offset",
    "bake_speed",
    "cache_dir",
)
_NOT_INPUTS = {"rna_type", "name", "identity", "wet_group", "wet_image", "bake", *CHILDREN, *_DISPLAY}
busy = threading.RLock()  # renders call from a thread of their own


@dataclass
class Session:
    """What is known of one water. None of it is saved."""

    signature: Any = None
    edits: int = 0  # to the meshes and objects that it depends on
    description: Description | None = None
    fingerprint: str = ""
    player: Player | None = None
    device_choice: str = ""
    shown: float | None = None
    error: str = ""
    stale_bake: bool = False
    display: Any = None
    seconds: list[float] = field(default_factory=list)  # that the last frames took


sessions: dict[int, Session] = {}


def on_main_thread() -> bool:
    """Reading a scene makes and removes data blocks, which crashes Blender from a render's thread."""
    return threading.current_thread() is threading.main_thread()


def session_of(water: Any) -> Session:
    return sessions.setdefault(water.session_uid, Session())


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
        if name in _NOT_INPUTS:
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
    """Cheap to compute, and different whenever the description could be."""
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


def _is_stale(water: Any, description: Description) -> bool:
    bake = water.swashline.bake
    if bake.model == description.setup.model:
        return bool(description.setup.fingerprint(bake.frames) != bake.fingerprint)
    try:
        return not description.matches(Job.load(folder_of(water) or Path()).setup, bake.frames)
    except InputError:  # only the frames have been copied here, so there is no telling
        return False


def _reconsider(water: Any, scene: Any, session: Session) -> None:
    settings, bake = water.swashline, water.swashline.bake
    session.description = description = describe(water, scene)
    setup = description.setup
    if bake.frames:
        session.player, session.fingerprint = None, ""
        session.stale_bake = _is_stale(water, description)
    elif (setup.fingerprint(), settings.device) != (session.fingerprint, session.device_choice) or not session.player:
        session.player = session.shown = None  # frees the old memory first
        timeline = Timeline(setup, settings.device.lower())
        furnish(water, description, timeline.ocean)
        session.player, session.fingerprint, session.device_choice = (
            Player(timeline),
            setup.fingerprint(),
            settings.device,
        )


def refresh(water: Any, scene: Any) -> Session:
    """Bring the session up to date with the scene. A failure is kept in `error`, not raised."""
    session = session_of(water)
    with busy:
        if on_main_thread() and (now := signature(water, scene)) != session.signature:
            session.signature, session.error = now, ""
            try:
                _reconsider(water, scene, session)
            except USER_ERRORS as error:
                session.player, session.description, session.stale_bake = None, None, True
                complain(water, error)
    return session


def complain(water: Any, error: Exception) -> None:
    session_of(water).error = str(error)
    print(f"Swashline: '{water.name}': {error}", flush=True)


def moment_at(water: Any, scene: Any, frame: float) -> Moment:
    session = refresh(water, scene)
    if not session.player:
        raise InputError(session.error)
    with busy:
        return session.player.at(frame)


def show(water: Any, scene: Any, again: bool = False) -> None:
    """Put the scene's current frame on a live water's mesh."""
    session, frame, settings = refresh(water, scene), scene.frame_current_final, water.swashline
    if not session.player or (frame == session.shown and not again) or water.mode == "EDIT":
        return
    setup, started = session.player.timeline.setup, time.perf_counter()
    with busy:
        try:
            moment = session.player.at(frame)
        except USER_ERRORS as error:
            session.player = None
            complain(water, error)
            return
        if len(water.data.vertices) != moment.frame.foam.size and session.description:  # it has been edited
            furnish(water, session.description, session.player.timeline.ocean)
        meshes.show_frame(water.data, moment.frame, setup.clock_at(session.player.index_of(frame)))
        if moment.drops and settings.spray_object:
            meshes.show_drops(settings.spray_object.data, moment.drops)
        if settings.wet_image:
            wet_ground.show(settings.wet_image, moment.frame)
        pose_floats(water, moment.poses)
    if session.shown == frame - 1:  # a warm-up or a jump says nothing about the frame rate
        session.seconds = [*session.seconds[-11:], time.perf_counter() - started]
    session.shown = frame


def display_changed(water: Any) -> bool:
    """Whether a setting that needs no new simulation differs from when this was last asked."""
    session, now = session_of(water), [getattr(water.swashline, name) for name in _DISPLAY]
    changed, session.display = session.display != now, now
    return changed


def forget_missing() -> None:
    """Deleted waters give their memory back."""
    present = {item.session_uid for item in bpy.data.objects if item.users_collection}
    for key in set(sessions) - present:
        del sessions[key]
