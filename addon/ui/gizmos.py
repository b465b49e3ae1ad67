"""Handles in the viewport: the domain's outline, which resizes it, and a dial for the waves' direction."""

import math
from typing import Any, ClassVar

import bpy
from mathutils import Matrix

from ..runtime.precompile import redraw
from ..settings.properties import is_water


def _change(name: str, value: Any) -> None:
    setattr(bpy.context.object.swashline, name, value)
    redraw()  # a gizmo redraws only its own region, not the panel


class Handles(bpy.types.GizmoGroup):
    bl_idname, bl_label = "SWASHLINE_GGT_handles", "Swashline Domain"
    bl_space_type, bl_region_type = "VIEW_3D", "WINDOW"
    bl_options: ClassVar[set[str]] = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_water(context.object) and context.object.select_get()

    def setup(self, context: Any) -> None:
        def resize(values: Any) -> None:
            _change("size", (abs(values[0]), abs(values[5])))

        def extent() -> list[float]:
            return [value for row in Matrix.Diagonal((*bpy.context.object.swashline.size, 1, 1)) for value in row]

        self.outline = self.gizmos.new("GIZMO_GT_cage_2d")
        self.outline.transform = {"SCALE"}
        self.outline.target_set_handler("matrix", get=extent, set=resize)
        self.dial = self.gizmos.new("GIZMO_GT_dial_3d")
        self.dial.target_set_handler(
            "offset",
            get=lambda: -bpy.context.object.swashline.wave_direction,
            set=lambda angle: _change("wave_direction", -angle),
        )
        self.arrow = self.gizmos.new("GIZMO_GT_arrow_3d")
        self.arrow.hide_select, self.arrow.length = True, 1.5
        for gizmo in self.gizmos:
            gizmo.color, gizmo.color_highlight, gizmo.alpha, gizmo.line_width = (1, 0.75, 0.2), (1, 1, 1), 0.9, 2
            if bpy.app.version >= (5, 0):
                gizmo.use_undo = True

    def draw_prepare(self, context: Any) -> None:
        water = context.object
        centre = Matrix.Translation(water.matrix_world.translation)
        self.outline.matrix_basis, self.dial.matrix_basis = water.matrix_world.normalized(), centre
        heading = Matrix.Rotation(water.swashline.wave_direction, 4, "Z")
        self.arrow.matrix_basis = centre @ heading @ Matrix.Rotation(math.pi / 2, 4, "Y")
