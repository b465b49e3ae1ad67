"""Cancelling a long start-up, and going on with it."""

import time
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty

from ..runtime import playback, scheduler
from ..runtime.precompile import redraw
from ..runtime.sessions import session_of
from ..runtime.start_up import cancel_start_ups, under_way
from ..settings.properties import waters
from .actions import WaterAction, water_in

NOTICED = 1.0  # seconds. Before that, Esc is meant for something else
CANCELLED = "The start-up was cancelled. Change a setting, or press Start."


class Start(WaterAction, bpy.types.Operator):
    """Start this water, or cancel its start-up"""

    bl_idname, bl_label = "swashline.start", "Start"
    bl_options: ClassVar[set[str]] = {"INTERNAL"}
    cancel_it: BoolProperty(options={"SKIP_SAVE"})

    def act(self, context: Any) -> None:
        if self.cancel_it:
            playback.hold(water_in(context), CANCELLED)
        else:
            scheduler.start_again(water_in(context), context.scene, wait=False)


class WatchStart(bpy.types.Operator):
    """Shows the start-ups that are under way, and cancels them on Esc"""

    bl_idname, bl_label = "swashline.watch_start", "Starting Water"
    bl_options: ClassVar[set[str]] = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.timer = context.window_manager.event_timer_add(0.2, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if not (going := under_way()):
            self.cancel(context)
            return {"FINISHED", "PASS_THROUGH"}
        long = [one for one in going if time.monotonic() - one.began > NOTICED and not one.cancelled]
        if long and event.type == "ESC" and event.value == "PRESS":
            for water in waters(context.scene.objects):
                if session_of(water).start_up in long:
                    playback.hold(water, CANCELLED)
            redraw()
        if event.type == "TIMER":
            context.workspace.status_text_set(f"{long[0].doing}: {long[0].share:.0%}. Esc cancels" if long else None)
        return {"PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        cancel_start_ups()


CLASSES = (Start, WatchStart)
