"""The buttons that bake a water and free it."""

from typing import Any

import bpy

from ...sim.core.errors import USER_ERRORS, InputError
from ...sim.core.progress import printer
from ..runtime import bakes, playback, precompile
from ..runtime.baking import Baking, running, stop_all
from .actions import WaterAction, water_in


class Bake(WaterAction, bpy.types.Operator):
    """Write the water to disk, so that it plays and renders anywhere. An unfinished bake resumes"""

    bl_idname, bl_label = "swashline.bake", "Bake"

    def act(self, context: Any) -> None:
        Baking(water_in(context), context.scene).wait(printer())

    def invoke(self, context: Any, event: Any) -> set[str]:
        try:
            self.baking = Baking(water_in(context), context.scene)
        except USER_ERRORS as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.timer = context.window_manager.event_timer_add(0.25, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        cancelled = event.type == "ESC" and event.value == "PRESS"
        if event.type == "TIMER":
            context.workspace.status_text_set(f"Baking water: {self.baking.status[1]}. Esc cancels")
            precompile.redraw()
        if self.baking.worker.running and not cancelled:
            return {"PASS_THROUGH"}
        self._tidy(context)
        try:
            self.baking.conclude(cancelled)
            self.report({"INFO"}, "Bake cancelled. Bake again to resume." if cancelled else "Water baked.")
        except USER_ERRORS as error:
            self.report({"ERROR"}, str(error))
        precompile.redraw()
        return {"FINISHED"}

    def _tidy(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def cancel(self, context: Any) -> None:
        """Blender is closing the file."""
        self._tidy(context)
        stop_all()


class WriteJob(WaterAction, bpy.types.Operator):
    """Write the bake's job without running it, for `swashline bake` on another machine"""

    bl_idname, bl_label = "swashline.write_job", "Write Job"

    def act(self, context: Any) -> None:
        job, _ = bakes.write_job(water_in(context), context.scene)
        self.report({"INFO"}, f"Run `swashline bake` on {job.folder}, put its files back there, and press Bake.")


class FreeBake(WaterAction, bpy.types.Operator):
    """Delete this water's baked frames, and play it live again"""

    bl_idname, bl_label = "swashline.free_bake", "Free Bake"

    def invoke(self, context: Any, event: Any) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: Any) -> None:
        water = water_in(context)
        if water.swashline.identity in running:
            raise InputError(f"'{water.name}' is being baked. Press Esc first.")
        if kept := bakes.free(water):
            self.report({"INFO"}, f"{kept} was baked by another file, so it is left in place.")
        playback.show(water, context.scene)


CLASSES = (Bake, WriteJob, FreeBake)
