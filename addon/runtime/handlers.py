"""Connects the waters to Blender's events."""

import sys
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..datablocks.migrations import upgrade_file
from ..reading.render_graph import is_evaluating
from ..reading.visibility import waters_in
from ..settings.properties import why_read_only
from . import bakes, playback, saving, scheduler, upkeep
from .change_detection import is_current, note_edits
from .sessions import forget_all, on_main_thread, rendering, session_of, sessions
from .start_up import cancel_start_ups

BUFFER_FRAMES = 4  # Blender would otherwise keep every frame that it has played, and fresh memory is slow
_played = 0


def _is_by_script() -> bool:
    """Whether Python called Blender, which called the handler that calls this."""
    return sys._getframe(1).f_back is not None


@persistent
def _before_frame(scene: Any, graph: Any = None) -> None:
    global _played
    if is_evaluating():
        return
    by_script = _is_by_script()
    present = scheduler.take_in_edits(scene, of_the_scene_too=by_script)
    for water in present:
        upkeep.follow_settings(water, scene)
    for_render = bool(rendering) or not on_main_thread()
    scheduler.update_for_frame(scene, scheduler.in_use(scene, present, for_render), by_script, for_render)
    _played += 1
    if _played % BUFFER_FRAMES == 0 and not bpy.app.is_job_running("RENDER"):
        for water in present:
            for slot in water.swashline.bake.images:
                if slot.image:
                    slot.image.buffers_free()


@persistent
def _after_frame(scene: Any, graph: Any) -> None:
    if graph.mode == "VIEWPORT":
        scheduler.note_evaluation(scene, graph)
        scheduler.follow_eyes(scene)
    elif not (is_evaluating() or rendering):  # an exporter gives no notice that it wants what only renders show
        scheduler.update_for_frame(
            scene, scheduler.in_use(scene, waters_in(scene), for_render=True), True, for_render=True
        )


@persistent
def _after_edit(scene: Any, graph: Any) -> None:
    if graph.mode == "RENDER" or not on_main_thread():
        return
    scheduler.note_evaluation(scene, graph)
    if is_evaluating():
        return
    present = waters_in(scene)
    note_edits(scene, graph, present)
    if rendering:
        return
    upkeep.tidy(scene, present)
    scheduler.follow_eyes(scene)
    for water in () if bpy.app.background else scheduler.in_use(scene, waters_in(scene), for_render=False):
        session, baked = session_of(water), water.swashline.bake.frames
        behind = session.player and playback.is_behind(water, scene)  # it has been hidden, or rendered
        if not (baked and why_read_only(water)) and (behind or not is_current(water, scene)):
            scheduler.update_soon()


@persistent
def _render_begins(scene: Any, graph: Any = None) -> None:
    scheduler.begin_render(scene)


@persistent
def _render_ends(*_: Any) -> None:
    rendering.clear()


@persistent
def _before_render(scene: Any, graph: Any = None) -> None:
    for water in scheduler.in_use(scene, waters_in(scene), for_render=True):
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
    scheduler.update_soon()


@persistent
def _after_undo(*_: Any) -> None:
    """The meshes may have gone back to another setup's."""
    for session in sessions.values():
        session.signature = session.made_from = session.display = session.collections = None
        session.cast, session.inputs = {}, {}
    saving.find_bakes()
    scheduler.update_soon()


@persistent
def _before_save(target: str, *_: Any) -> None:
    for scene in bpy.data.scenes:
        scheduler.before_save(scene)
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
    bpy.app.timers.register(scheduler.watch_viewports, persistent=True)


def detach() -> None:
    for name, handler in _HANDLERS:
        getattr(bpy.app.handlers, name).remove(handler)
    scheduler.stop()
    if bpy.app.timers.is_registered(scheduler.watch_viewports):
        bpy.app.timers.unregister(scheduler.watch_viewports)
    forget_all()
    cancel_start_ups()
