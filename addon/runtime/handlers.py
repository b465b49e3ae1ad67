"""Connects the waters to Blender's events."""

import sys
import threading
import time
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..datablocks.migrations import upgrade_file
from ..reading.cast import floats_of
from ..reading.placement import view_layer_of
from ..reading.render_graph import is_evaluating, unnoticed
from ..reading.visibility import is_enabled, waters_in
from ..settings.properties import why_read_only
from . import bakes, playback, precompile, saving, upkeep
from .change_detection import evaluate_edits, is_current, note_edits, note_frame, reread
from .sessions import forget_all, on_main_thread, rendering, session_of, sessions
from .start_up import cancel_start_ups, under_way

SETTLING = 0.35  # seconds without an edit before the water is simulated again
POLLING = 0.05  # seconds between looks at a start-up
WATCHER = "SWASHLINE_OT_watch_start"
BUFFER_FRAMES = 4  # Blender would otherwise keep every frame that it has played, and fresh memory is slow
GESTURES = ("TRANSFORM_OT", "SCULPT_OT", "PAINT_OT")  # operators that are in the middle of changing the scene
_played = 0
_written: set[int] = set()  # the scenes whose viewport has yet to evaluate the frame that was put on their waters
_render_waits = threading.Event()


def _in_use(scene: Any, present: dict[Any, list[Any]], for_render: bool) -> list[Any]:
    """The waters that are shown, or that carry a float that is."""
    return [
        water
        for water, holders in present.items()
        if is_enabled(water, holders, scene, for_render)
        or any(is_enabled(item, [item], scene, for_render) for item in floats_of(water))
    ]


def _live(waters: list[Any]) -> list[Any]:
    return [water for water in waters if not water.swashline.bake.frames]


def _take_in_edits(scene: Any, of_the_scene_too: bool = True) -> dict[Any, list[Any]]:
    """Returns the scene's waters."""
    if on_main_thread() and scene.session_uid not in _written and waters_in(scene):
        evaluate_edits(scene, of_the_scene_too)
    return waters_in(scene)


def _show(scene: Any, waters: list[Any], wait: bool) -> None:
    for water in _live(waters) if precompile.ready() else ():
        if playback.show(water, scene, wait=wait):
            _written.add(scene.session_uid)
    playback.mark_clashes(_live(waters), scene)


def _start_for_render(scene: Any) -> None:
    """A render sees even the edits that Blender was not told of, so the scene is read again."""
    if not (present := _take_in_edits(scene)):
        return
    with unnoticed(scene):
        upkeep.tidy(scene, present)
        for water in _live(_in_use(scene, waters_in(scene), for_render=True)):
            reread(water)
            playback.refresh(water, scene)


def _is_mid_gesture() -> bool:
    windows = bpy.context.window_manager.windows
    return any(operator.bl_idname.startswith(GESTURES) for window in windows for operator in window.modal_operators)


def _settled() -> float | None:
    scene, is_rendering = bpy.context.scene, bpy.app.is_job_running("RENDER")
    if (is_rendering and not _render_waits.is_set()) or not precompile.ready() or _is_mid_gesture():
        precompile.redraw()
        return SETTLING
    if is_rendering:
        for rendered in (one for one in bpy.data.scenes if one.session_uid in rendering):
            _start_for_render(rendered)
        return None
    waters = _in_use(scene, _take_in_edits(scene), for_render=False)
    own = [water for water in waters if not (water.swashline.bake.frames and why_read_only(water))]
    with unnoticed(scene):
        now = [playback.refresh(water, scene, wait=False) for water in own]
        _show(scene, waters, wait=False)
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


def _is_by_script() -> bool:
    """Whether Python called Blender, which called the handler that calls this."""
    return sys._getframe(1).f_back is not None


def _note_evaluation(scene: Any, graph: Any) -> None:
    if graph.view_layer == view_layer_of(scene):
        _written.discard(scene.session_uid)
        note_frame(scene)
    if not (is_evaluating() or bpy.app.is_job_running("RENDER")):
        rendering.clear()  # a render that fails to start does not say that it has ended


def _update_for_frame(scene: Any, waters: list[Any], by_script: bool) -> None:
    """A script or a render needs the water at once. The artist's own playing and scrubbing can go without."""
    _show(scene, waters, wait=by_script or bpy.app.background or bool(rendering) or not on_main_thread())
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


@persistent
def _before_frame(scene: Any, graph: Any = None) -> None:
    global _played
    if is_evaluating():
        return
    by_script = _is_by_script()
    present = _take_in_edits(scene, of_the_scene_too=by_script)
    for water in present:
        upkeep.follow_settings(water, scene)
    _update_for_frame(scene, _in_use(scene, present, for_render=bool(rendering)), by_script)
    _played += 1
    if _played % BUFFER_FRAMES == 0 and not bpy.app.is_job_running("RENDER"):
        for water in present:
            for slot in water.swashline.bake.images:
                if slot.image:
                    slot.image.buffers_free()


@persistent
def _after_frame(scene: Any, graph: Any) -> None:
    if graph.mode == "VIEWPORT":
        _note_evaluation(scene, graph)
    elif not (is_evaluating() or rendering):  # an exporter gives no notice that it wants what only renders show
        _update_for_frame(scene, _in_use(scene, waters_in(scene), for_render=True), by_script=True)


@persistent
def _after_edit(scene: Any, graph: Any) -> None:
    if graph.mode == "RENDER" or not on_main_thread():
        return
    _note_evaluation(scene, graph)
    if is_evaluating():
        return
    present = waters_in(scene)
    note_edits(scene, graph, present)
    if rendering:
        return
    upkeep.tidy(scene, present)
    for water in () if bpy.app.background else _in_use(scene, waters_in(scene), for_render=False):
        session, baked = session_of(water), water.swashline.bake.frames
        behind = session.player and session.shown != scene.frame_current_final  # it has been hidden
        if not (baked and why_read_only(water)) and (behind or not is_current(water, scene)):
            update_soon()


@persistent
def _render_begins(scene: Any, graph: Any = None) -> None:
    """Only the main thread can read the scene, so a render on its own thread waits for that."""
    precompile.wait()
    if on_main_thread():
        _start_for_render(scene)
    rendering.add(scene.session_uid)
    if not on_main_thread() and _live(list(waters_in(scene))):
        _render_waits.set()
        update_soon()
        while bpy.app.timers.is_registered(_settled):
            time.sleep(0.02)
        _render_waits.clear()


@persistent
def _render_ends(*_: Any) -> None:
    rendering.clear()


@persistent
def _before_render(scene: Any, graph: Any = None) -> None:
    for water in _in_use(scene, waters_in(scene), for_render=True):
        session = session_of(water)
        problem = bakes.fault_at(water, scene.frame_current_final) if water.swashline.bake.frames else session.error
        if problem:
            print(f"Swashline: '{water.name}': {problem}", flush=True)


@persistent
def _start_afresh(*_: Any) -> None:
    forget_all()
    rendering.clear()
    upkeep.adopt_waters()
    saving.after_load()
    upgrade_file()  # a file may have the groups and no water
    for scene in bpy.data.scenes:
        for water in waters_in(scene):
            upkeep.lead_children(water, scene)
    update_soon()


@persistent
def _after_undo(*_: Any) -> None:
    """The meshes may have gone back to another setup's."""
    for session in sessions.values():
        session.signature = session.made_from = session.display = session.collections = None
        session.cast, session.inputs = {}, {}
    saving.find_bakes()
    update_soon()


@persistent
def _before_save(target: str, *_: Any) -> None:
    for scene in bpy.data.scenes:  # a file that links a water cannot mend it
        present = _take_in_edits(scene)
        for water in _live(_in_use(scene, present, for_render=True)) if bpy.app.background else ():
            playback.refresh(water, scene)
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
    ("render_complete", _render_ends),
    ("render_cancel", _render_ends),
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
