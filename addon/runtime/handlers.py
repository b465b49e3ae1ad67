"""Connects the waters to Blender's events."""

import sys
import threading
import time
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..datablocks import children, water_object
from ..datablocks.floats import release
from ..datablocks.migrations import is_behind, upgrade_file
from ..datablocks.sync import apply_display
from ..reading.evaluate import CONSTRAINT, SAMPLER
from ..settings.migrations import is_newer, migrate
from ..settings.properties import waters
from . import bakes, playback, precompile, saving
from .change_detection import display_changed, is_current, note_edits
from .sessions import forget_all, forget_missing, on_main_thread, session_of, sessions
from .start_up import cancel_start_ups, under_way

SETTLING = 0.35  # seconds without an edit before the water is simulated again
POLLING = 0.05  # seconds between looks at a start-up
WATCHER = "SWASHLINE_OT_watch_start"
BUFFER_FRAMES = 4  # Blender would otherwise keep every frame that it has played, and fresh memory is slow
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


def update(scene: Any, wait: bool = True) -> None:
    """Show the current frame on every live water."""
    _adopt_waters()
    for water in waters(scene.objects):
        _apply_display(water)
        if not water.swashline.bake.frames and precompile.ready():
            playback.show(water, scene, wait=wait)


def _settled() -> float | None:
    scene = bpy.context.scene
    rendering = bpy.app.is_job_running("RENDER")
    if (rendering and not _render_waits.is_set()) or not precompile.ready():
        precompile.redraw()
        return SETTLING
    if not rendering:
        update(scene, wait=False)
    now = [playback.refresh(water, scene, wait=rendering) for water in waters(scene.objects)]
    precompile.redraw()
    if under_way():
        _watch_start_ups()
    return POLLING if any(session.start_up for session in now) else None


def _watch_start_ups() -> None:
    """Their threads run within a modal operator, which lasts until the last has ended."""
    windows = bpy.context.window_manager.windows
    if windows and not any(operator.bl_idname == WATCHER for window in windows for operator in window.modal_operators):
        with bpy.context.temp_override(window=windows[0]):
            bpy.ops.swashline.watch_start("INVOKE_DEFAULT")


def _update_for_frame(scene: Any) -> None:
    """A script or a render needs the water at once. The artist's own playing and scrubbing can go without."""
    by_script = sys._getframe(1).f_back is not None
    wait = by_script or bpy.app.background or not on_main_thread() or bpy.app.is_job_running("RENDER")
    update(scene, wait)
    if under_way() and on_main_thread() and not bpy.app.timers.is_registered(_settled):
        update_soon()


def update_soon() -> None:
    if bpy.app.timers.is_registered(_settled):
        bpy.app.timers.unregister(_settled)
    bpy.app.timers.register(_settled, first_interval=SETTLING)


def start_again(water: Any, scene: Any, wait: bool) -> None:
    """Show a water that has become live, or that was held."""
    wait = wait or bpy.app.background
    playback.refresh(water, scene, wait, confirmed=True)
    playback.show(water, scene, wait=wait)
    update_soon()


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
    _update_for_frame(scene)
    _played += 1
    if _played % BUFFER_FRAMES == 0 and not bpy.app.is_job_running("RENDER"):
        for water in waters(scene.objects):
            for slot in water.swashline.bake.images:
                if slot.image:
                    slot.image.buffers_free()


@persistent
def _after_frame(scene: Any, graph: Any) -> None:
    if SAMPLER not in scene and graph.mode == "VIEWPORT" and note_edits(scene, graph, playing=True):
        _update_for_frame(scene)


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
def _render_begins(scene: Any, graph: Any = None) -> None:
    if any(session.held for session in sessions.values()):
        update_soon()  # the render then waits for it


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
    forget_all()
    _adopt_waters()
    saving.after_load()
    upgrade_file()  # a file may have the groups and no water
    update_soon()


@persistent
def _after_undo(*_: Any) -> None:
    """The meshes may have gone back to another setup's."""
    for session in sessions.values():
        session.signature = session.made_from = session.display = None
    saving.find_bakes()
    update_soon()


@persistent
def _before_save(target: str, *_: Any) -> None:
    saving.before_save(target)


@persistent
def _after_save(target: str, *_: Any) -> None:
    saving.after_save(target, succeeded=True)


@persistent
def _after_failed_save(target: str, *_: Any) -> None:
    saving.after_save(target, succeeded=False)


_HANDLERS = (
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    ("depsgraph_update_post", _after_edit),
    ("render_init", _render_begins),
    ("render_pre", _before_render),
    ("load_post", _start_afresh),
    ("undo_post", _after_undo),
    ("redo_post", _after_undo),
    ("save_pre", _before_save),
    ("save_post", _after_save),
    ("save_post_fail", _after_failed_save),
)


def attach() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).append(handler)


def detach() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    if bpy.app.timers.is_registered(_settled):
        bpy.app.timers.unregister(_settled)
    forget_all()
    cancel_start_ups()
