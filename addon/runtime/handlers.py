"""Connects the waters to Blender's events."""

import threading
import time
from pathlib import Path
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ...sim.core.errors import USER_ERRORS
from ..datablocks import children, water_object
from ..datablocks.floats import release
from ..datablocks.migrations import is_behind, upgrade_file
from ..datablocks.sync import apply_display
from ..reading.evaluate import CONSTRAINT, SAMPLER
from ..settings.migrations import is_newer, migrate
from ..settings.properties import waters
from . import bakes, playback, precompile
from .bake_folders import follow_save, settle_save
from .change_detection import display_changed, is_current, note_edits
from .sessions import complain, forget_missing, on_main_thread, session_of, sessions

SETTLING = 0.35  # seconds without an edit before the water is simulated again
BUFFER_FRAMES = 4  # Blender would otherwise keep every frame that it has played, and fresh memory is slow
_saving: list[tuple[Any, Path, bool]] = []
_played = 0
_render_waits = threading.Event()


def _adopt_waters() -> None:
    """Some may have been duplicated, or have come from an older file."""
    seen = set()
    for water in sorted(waters(bpy.data.objects), key=lambda item: item.session_uid):
        if not is_newer(water):
            migrate(water)
        if water.swashline.identity in seen:
            water_object.make_independent(water)
        seen.add(water.swashline.identity)
    if on_main_thread() and any(map(is_behind, waters(bpy.data.objects))):
        upgrade_file()


def _apply_display(water: Any) -> None:
    first = session_of(water).display is None
    if display_changed(water):
        apply_display(water)
        if water.swashline.bake.frames and not first:
            bakes.retime(water)


def update(scene: Any) -> None:
    """Show the current frame on every live water."""
    _adopt_waters()
    for water in waters(scene.objects):
        _apply_display(water)
        if not water.swashline.bake.frames and precompile.ready():
            playback.show(water, scene)


def _settled() -> float | None:
    scene = bpy.context.scene
    rendering = bpy.app.is_job_running("RENDER")
    if (rendering and not _render_waits.is_set()) or not precompile.ready():
        precompile.redraw()
        return SETTLING
    if not rendering:
        update(scene)
    for water in waters(scene.objects):
        playback.refresh(water, scene)
    precompile.redraw()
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


@persistent
def _before_frame(scene: Any, graph: Any = None) -> None:
    global _played
    if SAMPLER in scene:
        return
    if not on_main_thread():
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
    if SAMPLER not in scene and graph.mode == "VIEWPORT" and note_edits(scene, graph, playing=True):
        update(scene)


@persistent
def _after_edit(scene: Any, graph: Any) -> None:
    if SAMPLER in scene:
        return
    note_edits(scene, graph, playing=False)
    _adopt_waters()
    forget_missing()
    children.remove_orphans(scene)
    for item in scene.objects:  # a float whose water has gone
        if (constraint := item.constraints.get(CONSTRAINT)) and not (constraint.target and constraint.target.parent):
            release(item)
    for water in waters(scene.objects):
        _apply_display(water)
        if not bpy.app.background and not is_current(water, scene):
            update_soon()


@persistent
def _before_render(scene: Any, graph: Any = None) -> None:
    precompile.wait()
    for water in waters(scene.objects):
        session = session_of(water)
        problem = bakes.fault_at(water, scene.frame_current_final) if water.swashline.bake.frames else session.error
        if problem:
            print(f"Swashline: '{water.name}': {problem}", flush=True)


@persistent
def _start_afresh(*_: Any) -> None:
    sessions.clear()
    _adopt_waters()
    upgrade_file()  # a file may have the groups and no water
    update_soon()


@persistent
def _after_undo(*_: Any) -> None:
    """The meshes may have gone back to another setup's."""
    for session in sessions.values():
        session.signature, session.fingerprint, session.display = None, "", None
    update_soon()


@persistent
def _before_save(target: str, *_: Any) -> None:
    for water in waters(bpy.data.objects):
        try:
            if target and (previous := follow_save(water, target)):
                _saving.append((water, previous, not bpy.data.filepath))
        except USER_ERRORS as error:
            complain(water, error)


@persistent
def _after_save(*_: Any) -> None:
    while _saving:
        settle_save(*_saving.pop())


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
    sessions.clear()
