"""The buttons that bake a water and free it."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import StringProperty

from ...sim.bake.folder import delete_bake
from ...sim.core.errors import USER_ERRORS, InputError
from ...sim.core.progress import printer
from ..datablocks.water_object import folder_of
from ..runtime import bakes, precompile, scheduler
from ..runtime.bake_folders import owns
from ..runtime.baking import Baking, running, stop_all
from ..runtime.earlier_bakes import chosen_bakes, earlier_bakes
from .actions import WaterAction, water_in
from .widgets import draw_bake, size_text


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
        escaped = event.type == "ESC" and event.value == "PRESS"
        if escaped:
            self.baking.cancel()
        if event.type == "TIMER":
            context.workspace.status_text_set(f"Baking water: {self.baking.status[1]}. Esc cancels")
            precompile.redraw()
        try:
            if self.baking.poll():
                return {"RUNNING_MODAL" if escaped else "PASS_THROUGH"}
        except USER_ERRORS as error:
            self.report({"ERROR"}, str(error))
        self._tidy(context)
        try:
            self.baking.conclude()
            self.report({"INFO"}, "Bake cancelled. Bake again to resume." if self.baking.cancelled else "Water baked.")
        except USER_ERRORS as error:
            self.report({"ERROR"}, str(error))
        scheduler.update_soon()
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


def _idle_water(context: Any) -> Any:
    water = water_in(context)
    if water.swashline.identity in running:
        raise InputError(f"'{water.name}' is being baked. Press Esc first.")
    return water


def _report_left(operator: Any, left: list[Path]) -> None:
    if left:
        operator.report(
            {"WARNING"},
            f"{len(left)} of the files could not be deleted, such as {left[0].name}. Close any program that has them "
            "open, then delete the rest under Earlier Bakes.",
        )


class FreeBake(WaterAction, bpy.types.Operator):
    """Delete the bake that this water is playing, and play it live again. Earlier bakes are kept"""

    bl_idname, bl_label = "swashline.free_bake", "Free Bake"

    def invoke(self, context: Any, event: Any) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: Any) -> None:
        water = _idle_water(context)
        if (folder := folder_of(water)) and folder.exists() and not owns(water, folder, bpy.data.filepath):
            self.report({"INFO"}, f"{folder} was baked by another file, so it is left in place.")
        _report_left(self, bakes.free(water))
        scheduler.start_again(water, context.scene, wait=not self.options.is_invoke)


class UseBake(WaterAction, bpy.types.Operator):
    """Play this earlier bake. The present one is kept, and no setting changes"""

    bl_idname, bl_label = "swashline.use_bake", "Use"
    folder: StringProperty(name="Folder", description="The name of the bake's folder")

    def act(self, context: Any) -> None:
        water = _idle_water(context)
        if not (found := chosen_bakes(water, self.folder)):
            raise InputError(f"'{water.name}' has no earlier bake.")
        bakes.switch_to(water, context.scene, found[0].folder)


class DeleteBakes(WaterAction, bpy.types.Operator):
    """Delete earlier bakes from the disk, after showing which. The one that is playing is kept"""

    bl_idname, bl_label = "swashline.delete_bakes", "Delete Earlier Bakes"
    bl_options: ClassVar[set[str]] = set()  # undo cannot bring files back
    folder: StringProperty(name="Folder", description="Leave empty for all of them", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.shown = [bake for bake in earlier_bakes(water_in(context)) if self.folder in ("", bake.folder.name)]
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Delete")

    def draw(self, context: Any) -> None:
        for bake in self.shown:
            draw_bake(self.layout.box(), context, water_in(context), bake, width=420)
        self.layout.label(text=f"{size_text(sum(bake.size for bake in self.shown))} in all. This cannot be undone.")

    def act(self, context: Any) -> None:
        chosen = chosen_bakes(water_in(context), self.folder)
        seen = {bake.folder for bake in getattr(self, "shown", chosen)}  # none that has joined the list since
        _report_left(self, [path for bake in chosen if bake.folder in seen for path in delete_bake(bake.folder)])
        precompile.redraw()


CLASSES = (Bake, WriteJob, FreeBake, UseBake, DeleteBakes)
