"""Decides which waters are brought up to date, and when: at once, or when the artist pauses."""

import threading
import time
from typing import Any

import bpy

from ..reading.cast import floats_of
from ..reading.placement import view_layer_of
from ..reading.render_graph import is_evaluating, unnoticed
from ..reading.visibility import is_enabled, waters_in
from ..settings.properties import why_read_only
from . import playback, precompile, upkeep, viewing
from .change_detection import evaluate_edits, note_frame, reread
from .sessions import on_main_thread, rendering, session_of, sessions
from .start_up import under_way

SETTLING = 0.35  # seconds without an edit before the water is simulated again
POLLING = 0.05  # seconds between looks at a start-up
WATCHING = 0.1  # and at the viewports
WATCHER = "SWASHLINE_OT_watch_start"
GESTURES = ("TRANSFORM_OT", "SCULPT_OT", "PAINT_OT")  # operators that are in the middle of changing the scene
_written: set[int] = set()  # the scenes whose viewport has yet to evaluate the frame that was put on their waters
_render_waits = threading.Event()


def in_use(scene: Any, present: dict[Any, list[Any]], for_render: bool) -> list[Any]:
    """The waters that are shown, or that carry a float that is."""
    return [
        water
        for water, holders in present.items()
        if is_enabled(water, holders, scene, for_render)
        or any(is_enabled(item, [item], scene, for_render) for item in floats_of(water))
    ]


def _live(waters: list[Any]) -> list[Any]:
    return [water for water in waters if not water.swashline.bake.frames]


def take_in_edits(scene: Any, of_the_scene_too: bool = True) -> dict[Any, list[Any]]:
    """Returns the scene's waters."""
    if on_main_thread() and scene.session_uid not in _written and waters_in(scene):
        evaluate_edits(scene, of_the_scene_too)
    return waters_in(scene)


def _show(scene: Any, waters: list[Any], wait: bool, for_render: bool = False) -> None:
    for water in _live(waters) if precompile.ready() else ():
        if playback.show(water, scene, wait=wait, for_render=for_render):
            _written.add(scene.session_uid)
    playback.mark_clashes(_live(waters), scene)


def _start_for_render(scene: Any) -> None:
    """A render sees even the edits that Blender was not told of, so the scene is read again."""
    if not (present := take_in_edits(scene)):
        return
    with unnoticed(scene):
        upkeep.tidy(scene, present)
        for water in _live(in_use(scene, waters_in(scene), for_render=True)):
            reread(water)
            playback.show(water, scene, for_render=True)


def follow_eyes(scene: Any) -> None:
    """Once Blender has evaluated the viewport's camera."""
    if on_main_thread() and not (rendering or is_evaluating()):
        for water in in_use(scene, waters_in(scene), for_render=False):
            viewing.follow(water, scene)


def watch_viewports() -> float:
    """Blender tells no one when a view moves or starts to show materials, or when scrubbing ends."""
    scene, started = bpy.context.scene, time.perf_counter()
    idle = sessions and not (rendering or bpy.app.is_job_running("RENDER"))
    waters = in_use(scene, waters_in(scene), for_render=False) if idle else []
    searched = time.perf_counter() - started
    for water in waters:
        if session_of(water).shown is not None and playback.is_behind(water, scene):
            playback.show(water, scene, wait=False)
        viewing.follow(water, scene)
    return max(WATCHING, 50 * searched)  # a huge scene is looked at less often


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
    waters = in_use(scene, take_in_edits(scene), for_render=False)
    own = [water for water in waters if not (water.swashline.bake.frames and why_read_only(water))]
    with unnoticed(scene):
        now = [playback.refresh(water, scene, wait=False) for water in own]
        _show(scene, waters, wait=False)
        for water in waters:
            viewing.follow(water, scene)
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


def note_evaluation(scene: Any, graph: Any) -> None:
    if graph.view_layer == view_layer_of(scene):
        _written.discard(scene.session_uid)
        note_frame(scene)
    if not (is_evaluating() or bpy.app.is_job_running("RENDER")):
        rendering.clear()  # a render that fails to start does not say that it has ended


def update_for_frame(scene: Any, waters: list[Any], by_script: bool, for_render: bool) -> None:
    """A script or a render needs the water at once. The artist's own playing and scrubbing can go without."""
    _show(scene, waters, by_script or bpy.app.background or for_render, for_render)
    if under_way() and on_main_thread() and not bpy.app.timers.is_registered(_settled):
        update_soon()


def update_soon() -> None:
    stop()
    bpy.app.timers.register(_settled, first_interval=SETTLING)


def start_again(water: Any, scene: Any, wait: bool) -> None:
    """Show a water that has become live, or that was held."""
    wait = wait or bpy.app.background
    playback.refresh(water, scene, wait, confirmed=True)
    playback.show_now(water, scene, wait=wait)
    update_soon()


def begin_render(scene: Any) -> None:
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


def before_save(scene: Any) -> None:
    """A file that links a water cannot mend it. In a window, a start-up is left to go on in the background."""
    present = take_in_edits(scene)
    for water in _live(in_use(scene, present, for_render=True)) if bpy.app.background else ():
        playback.refresh(water, scene)


def stop() -> None:
    if bpy.app.timers.is_registered(_settled):
        bpy.app.timers.unregister(_settled)
