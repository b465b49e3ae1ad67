"""File > Export."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...sim.core.errors import InputError
from ..export.caches import SUFFIXES, export_cache
from ..export.game import export_flipbook
from .actions import WaterAction, water_in

PATH = {"subtype": "FILE_PATH", "options": {"PATH_SUPPORTS_BLEND_RELATIVE"}}


class Export(WaterAction):
    bl_options: ClassVar[set[str]] = set()
    ending: ClassVar[str]
    filepath: Any

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = self.filepath or bpy.path.clean_name(water_in(context).name) + self.ending
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def chosen(self) -> Path:
        if not self.filepath:
            raise InputError("There is no name to export to. Give a filepath.")
        return Path(bpy.path.abspath(self.filepath)).absolute()


class ExportGame(Export, bpy.types.Operator):
    """Write a folder with the bake as a glTF and a flipbook, with flow and foam maps, a shader and a web page"""

    bl_idname, bl_label, ending = "swashline.export_game", "Export for Game Engine", "_flipbook"
    filepath: StringProperty(name="Folder", **PATH)
    frame_step: IntProperty(
        name="Frame Step", description="Keep one frame in so many. The shader blends them", default=3, min=1
    )
    image_size: IntProperty(
        name="Image Size",
        description="The most pixels a side. The mesh is thinned until all frames fit",
        default=4096,
        min=64,
        max=8192,
    )

    def act(self, context: Any) -> None:
        water = water_in(context)
        plan = export_flipbook(water, context.scene, self.chosen(), self.frame_step, self.image_size)
        note = f"Exported {plan.frames} frames of {len(plan.columns)} by {len(plan.rows)} vertices."
        if plan.stride > 1:
            note += f" That is one line of the grid in {plan.stride}: raise Image Size or Frame Step for more."
        self.report({"INFO"}, note)
        if not water.swashline.bake.looped:
            self.report({"WARNING"}, "This bake is no loop, so it jumps at its end. Turn on Loop, and bake again.")


class ExportCache(Export, bpy.types.Operator):
    """Write the moving surface, with UVs, velocity and foam, and the spray as points, to an .abc or a .usdc file"""

    bl_idname, bl_label, ending = "swashline.export_cache", "Export Alembic or USD", SUFFIXES[0]
    filepath: StringProperty(**PATH)
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    def act(self, context: Any) -> None:
        export_cache(water_in(context), context.scene, self.chosen())


CLASSES = (ExportGame, ExportCache)
