"""Connects the waters to Blender's events."""

import threading
import time
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..sim.errors import USER_ERRORS
from . import bakes, children, first_use, live, migrations, parts
from .floats import CONSTRAINT, release
from .furnish import apply_display
from .properties import waters
from .sampling import SAMPLER, is_animated

SETTLING = 0.35  # seconds without an edit before the water is simulated again
BUFFER_FRAMES = 4  # Blender would otherwise keep every frame that it has played, and fresh memory is slow
_saving: list[tuple[Any, Path, bool]] = []
_played = 0
_render_waits = threading.Event()


def _adopt_waters() -> None:
    """Some may have been duplicated, or have come from an older file."""
    seen = set()
    for water in sorted(waters(bpy.data.objects), key=lambda item: item.session_uid):
        migrations.upgrade(water)
        if water.swashline.identity in seen:
            parts.make_independent(water)
        seen.add(water.swashline.identity)


def _apply_display(water: Any) -> None:
    first = live.session_of(water).display is None
    if live.display_changed(water):
        apply_display(water)
        if water.swashline.bake.frames and not first:
            bakes.retime(water)


def update(scene: Any) -> None:
    """Show the current frame on every live water."""
    _adopt_waters()
    for water in waters(scene.objects):
        _apply_display(water)
        if not water.swashline.bake.frames and first_use.ready():
            live.show(water, scene)


def _settled() -> float | None:
    scene = bpy.context.scene
    rendering = bpy.app.is_job_running("RENDER")
    if (rendering and not _render_waits.is_set()) or not first_use.ready():
        first_use.redraw()
        return SETTLING
    if not rendering:
        update(scene)
    for water in waters(scene.objects):
        live.refresh(water, scene)
    first_use.redraw()
    return None


def update_soon() -> None:
    if bpy.app.timers.is_registered(_settled):
        bpy.app.timers.unregister(_settled)
    bpy.app.timers.register(_settled, first_interval=SETTLING)


def _await_edits() -> None:
    """A render that starts just after an edit lets the main thread take that edit in first."""
    _render_waits.set()
    while bpy.app.timers.is_registered(_settled):
        time.sleep(0.02)
    _render_waits.clear()


def _note_edits(scene: Any, graph: Any, playing: bool) -> bool:
    """Count changes that a signature cannot see: to meshes, and through constraints."""
    changed = {
        update.id.original
        for update in graph.updates
        if isinstance(update.id, bpy.types.Object)
        and (update.is_updated_geometry or (update.is_updated_transform and CONSTRAINT not in update.id.constraints))
    }
    edited = False
    for water in waters(scene.objects):
        if any(item in changed and not (playing and is_animated(item)) for item in live.watched(water)):
            live.session_of(water).edits += 1
            edited = True
    return edited


@persistent
def _before_frame(scene: Any, graph: Any = None) -> None:
    global _played
    if SAMPLER in scene:
        return
    if not live.on_main_thread():
        _await_edits()
    update(scene)
    _played += 1
    if _played % BUFFER_FRAMES == 0 and not bpy.app.is_job_running("RENDER"):
        for water in waters(scene.objects):
            for slot in water.swashline.bake.images:
                if slot.image:
                    slot.image.buffers_free()


@persistent
def _after_frame(scene: Any, graph: Any) -> None:
    if SAMPLER not in scene and graph.mode == "VIEWPORT" and _note_edits(scene, graph, playing=True):
        update(scene)


@persistent
def _after_edit(scene: Any, graph: Any) -> None:
    if SAMPLER in scene:
        return
    _note_edits(scene, graph, playing=False)
    _adopt_waters()
    live.forget_missing()
    children.remove_orphans(scene)
    for item in scene.objects:  # a float whose water has gone
        if (constraint := item.constraints.get(CONSTRAINT)) and not (constraint.target and constraint.target.parent):
            release(item)
    for water in waters(scene.objects):
        _apply_display(water)
        if not bpy.app.background and not live.is_current(water, scene):
            update_soon()


@persistent
def _before_render(scene: Any, graph: Any = None) -> None:
    first_use.wait()
    for water in waters(scene.objects):
        session = live.session_of(water)
        problem = bakes.fault_at(water, scene.frame_current_final) if water.swashline.bake.frames else session.error
        if problem:
            print(f"Swashline: '{water.name}': {problem}", flush=True)


@persistent
def _start_afresh(*_: Any) -> None:
    live.sessions.clear()
    _adopt_waters()
    update_soon()


@persistent
def _after_undo(*_: Any) -> None:
    """The meshes may have gone back to another setup's."""
    for session in live.sessions.values():
        session.signature, session.fingerprint, session.display = None, "", None
    update_soon()


@persistent
def _before_save(target: str, *_: Any) -> None:
    for water in waters(bpy.data.objects):
        try:
            if target and (previous := bakes.follow_save(water, target)):
                _saving.append((water, previous, not bpy.data.filepath))
        except USER_ERRORS as error:
            live.complain(water, error)


@persistent
def _after_save(*_: Any) -> None:
    while _saving:
        bakes.settle_save(*_saving.pop())


_HANDLERS = (
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    ("depsgraph_update_post", _after_edit),
    ("render_pre", _before_render),
    ("load_post", _start_afresh),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("save_pre", _before_save),
    ("save_post", _after_save),
    ("save_post_fail", _after_save),
)


def attach() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)


def detach() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_settled):
        bpy.app.timers.unregister(_settled)
    live.sessions.clear()
