"""The buttons that bake a water and free it."""

import time
from typing import Any

import bpy

from ..sim.devices import open_device
from ..sim.errors import USER_ERRORS, InputError
from ..sim.job import LOG_FILE
from ..sim.progress import Progress, Report, printer
from . import bakes, first_use, live
from .operators import WaterAction, water_in
from .properties import waters
from .worker import Worker


class Baking:
    """One bake under way. It holds no Blender data, which undo would pull from under it."""

    def __init__(self, water: Any, scene: Any) -> None:
        if water.swashline.identity in running:
            raise InputError(f"'{water.name}' is being baked. Wait for that, or press Esc.")
        device = water.swashline.device.lower()
        open_device(device)
        self.identity = water.swashline.identity
        self.job, self.description = bakes.write_job(water, scene)
        live.sessions.pop(water.session_uid, None)  # the bake needs the memory
        self.worker = Worker(self.job.folder / LOG_FILE, "bake", str(self.job.folder), "--device", device)
        running[self.identity] = self

    @property
    def status(self) -> tuple[float, str]:
        state = self.worker.progress()
        if not state.get("done"):
            return 0.0, "Warming up"
        minutes, seconds = divmod(round(state["seconds_left"]), 60)
        return state["done"] / state["total"], f"{state['done']} of {state['total']}, {minutes}:{seconds:02} left"

    def wait(self, report: Report) -> None:
        """Block until the bake ends, or is interrupted."""
        try:
            going = True
            while going:
                time.sleep(0.02)
                going = self.worker.running
                if state := self.worker.progress():
                    report(Progress(**state))
        finally:
            self.conclude(cancelled=self.worker.running)

    def conclude(self, cancelled: bool = False) -> None:
        """A cancelled or failed bake shows its finished frames, unless an older bake is playing."""
        running.pop(self.identity, None)
        if self.worker.running:
            self.worker.stop()
        water = next((item for item in waters(bpy.data.objects) if item.swashline.identity == self.identity), None)
        if water and self.worker.process.returncode == 0:
            bakes.finish(water, self.job, self.description)
            return
        done = min(self.worker.progress().get("done", 0), self.job.frames)
        playing = water and bakes.folder_of(water)
        if water and done > (water.swashline.bake.frames if playing else 0) and playing in (None, self.job.folder):
            bakes.attach(water, self.job, self.description, done)
        if not cancelled:
            raise InputError(self.worker.failure())


running: dict[str, Baking] = {}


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
            first_use.redraw()
        if self.baking.worker.running and not cancelled:
            return {"PASS_THROUGH"}
        self._tidy(context)
        try:
            self.baking.conclude(cancelled)
            self.report({"INFO"}, "Bake cancelled. Bake again to resume." if cancelled else "Water baked.")
        except USER_ERRORS as error:
            self.report({"ERROR"}, str(error))
        first_use.redraw()
        return {"FINISHED"}

    def _tidy(self, context: Any) -> None:
        context.window_manager.event_timer_remove(self.timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def cancel(self, context: Any) -> None:
        """Blender is closing the file."""
        self._tidy(context)
        stop_all()


def stop_all() -> None:
    while running:
        running.popitem()[1].worker.stop()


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
        live.show(water, context.scene)


CLASSES = (Bake, WriteJob, FreeBake)
