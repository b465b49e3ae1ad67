"""The buttons that make and dress a water."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ...sim.core.errors import InputError
from ..authoring import create, demo, presets, reef_demo, render_checks, river_demo, seabed
from ..authoring.enlist import enlist, enlist_markers
from ..datablocks import floats, water_object, wet_ground
from ..datablocks.migrations import decline, offered_groups, upgrade_file
from ..nodes.look import AOVS
from ..reading.animation import may_move
from ..reading.cast import MARKERS, is_solid
from ..reading.placement import layout_of, metres_per_unit
from ..runtime import playback
from .actions import Action, WaterAction, water_in


def require_solids(context: Any) -> list[Any]:
    if solids := list(filter(is_solid, context.selected_objects)):
        return solids
    raise InputError("No mesh is selected. Select one or more meshes first.")


class AddWater(Action, bpy.types.Operator):
    """Add a sea that breaks on the selected meshes. With nothing selected, open ocean"""

    bl_idname, bl_label = "swashline.add_water", "Add Water"
    cell_size: FloatProperty(
        name="Cell Size", description="Leave unset to choose one", unit="LENGTH", options={"SKIP_SAVE", "HIDDEN"}
    )
    scale: FloatProperty(
        name="Scale",
        description="1 is life size; less is a miniature. 0 chooses by the terrain's size",
        min=0,
        max=100,
        precision=3,
        options={"SKIP_SAVE"},
    )
    sea: BoolProperty(name="Sea", description="Off for a valley, a river or a dam", default=True, options={"SKIP_SAVE"})

    def act(self, context: Any) -> None:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        terrain = require_solids(context) if context.selected_objects else []
        first = create.fit_to(context.scene, terrain, self.sea, self.scale or None)
        with seabed.without_flat_sea(context.scene, terrain, first) as fit:
            is_given = self.properties.is_property_set("cell_size")
            cell = self.cell_size * metres_per_unit(context.scene) if is_given else fit.cell
            water = create.add_water(context, terrain, replace(fit, cell=cell))
        create.start(water, context.scene)
        if first.has_flat_sea and not fit.has_flat_sea:
            self.report({"INFO"}, "The terrain's flat sea is hidden by a modifier, and a seabed is grown there.")
        if not terrain:
            self.report({"INFO"}, "Nothing was selected, so this is open ocean. Select terrain first for a coast.")
        elif fit.scale < 1 and not self.scale:
            self.report({"INFO"}, f"The terrain is small, so it is taken for a miniature at Scale {fit.scale:g}.")


class AddDemo(Action, bpy.types.Operator):
    """Add a coast or a river, lit and ready to render"""

    bl_idname, bl_label = "swashline.add_demo", "Add Demo"
    coast: EnumProperty(
        items=[
            ("COVE", "Cove", "A beach, a bar, a headland and rocks"),
            ("REEF", "Reef Barrel", "A hero wave that peels"),
            ("RIVER", "Mountain River", "A waterfall and its pool"),
        ],
        options={"SKIP_SAVE"},
    )

    def act(self, context: Any) -> None:
        chosen = {"COVE": demo, "REEF": reef_demo, "RIVER": river_demo}[self.coast]
        create.start(chosen.add_demo(context), context.scene)
        if context.area and context.area.type == "VIEW_3D":  # the default view would look out from under the sea
            context.area.spaces.active.region_3d.view_perspective = "CAMERA"


class SetTerrain(WaterAction, bpy.types.Operator):
    """Make the selected meshes this water's terrain"""

    bl_idname, bl_label = "swashline.set_terrain", "Set Terrain"

    def act(self, context: Any) -> None:
        create.set_terrain(water_in(context), require_solids(context))


class MakeSeabedMesh(WaterAction, bpy.types.Operator):
    """Turn the grown seabed into a mesh of the terrain, to sculpt. Slope and Bars then leave it alone"""

    bl_idname, bl_label = "swashline.make_seabed_mesh", "Make Mesh"

    def act(self, context: Any) -> None:
        create.select_only(context, seabed.make_mesh(water_in(context), context.scene))


def _enlist(context: Any, role: str) -> list[Any]:
    return enlist(water_in(context), context.scene, context.selected_objects, role)


class FloatObjects(WaterAction, bpy.types.Operator):
    """Make the selected objects float on the water. A parent and its children float as one"""

    bl_idname, bl_label = "swashline.float_objects", "Float Objects"

    def act(self, context: Any) -> None:
        for item in _enlist(context, "FLOAT"):
            if may_move(item):
                item.swashline_body.motion = "GUIDED"


class AddBodies(WaterAction, bpy.types.Operator):
    """Make the selected objects act on the water. They are hidden from renders"""

    bl_idname, bl_label = "swashline.add_bodies", "Add Objects"
    role: EnumProperty(
        items=[
            ("SOURCE", "Source or Drain", ""),
            ("VOLUME", "Starting Volume", ""),
            ("CALM", "Calm or Raise", ""),
            ("DETAIL", "Detail Region", ""),
            ("HERO", "Hero Wave", ""),
        ]
    )

    def act(self, context: Any) -> None:
        water, selected = water_in(context), context.selected_objects
        for item in (enlist_markers if self.role in MARKERS else enlist)(water, context.scene, selected, self.role):
            item.display_type, item.hide_render = "WIRE", True


class RemoveBody(WaterAction, bpy.types.Operator):
    """Stop this object acting on the water"""

    bl_idname, bl_label = "swashline.remove_body", "Remove Object"
    index: IntProperty()

    def act(self, context: Any) -> None:
        water_in(context).swashline.bodies.remove(self.index)
        floats.tidy_floats()


class EditWaves(WaterAction, bpy.types.Operator):
    """Add a Gerstner wave, or remove this one"""

    bl_idname, bl_label = "swashline.edit_waves", "Add or Remove Wave"
    remove: IntProperty(default=-1, options={"SKIP_SAVE"})

    def act(self, context: Any) -> None:
        water = water_in(context)
        settings = water.swashline
        if self.remove >= 0:
            settings.waves.remove(self.remove)
        else:
            wave = settings.waves.add()
            wave.amplitude, wave.wavelength, wave.direction = (
                0.3 * settings.wave_height,
                40 * settings.scale / metres_per_unit(context.scene),
                settings.wave_direction,
            )
        water.update_tag()


class WetGround(WaterAction, bpy.types.Operator):
    """Darken the materials of the terrain, the obstacles and the floats where the water has been, or take that back"""

    bl_idname, bl_label = "swashline.wet_ground", "Wet Ground"
    remove: BoolProperty(options={"SKIP_SAVE"})

    def act(self, context: Any) -> None:
        water = water_in(context)
        if self.remove:
            wet_ground.remove(water)
        elif materials := wet_ground.wettable_materials(water):
            layout = (
                water_object.baked_layout(water) if water.swashline.bake.frames else layout_of(water, context.scene)
            )
            wet_ground.refresh(water, layout)  # an older group lacks an input
            wet_ground.add(water, materials)
            wet_ground.refresh(water, layout)
            playback.show_now(water, context.scene, again=True)
        else:
            raise InputError("The terrain has no material that this file can change. Give it one first.")


class AddPasses(WaterAction, bpy.types.Operator):
    """Add foam, white water, wetness and water depth to the view layer's shader AOVs, for compositing"""

    bl_idname, bl_label = "swashline.add_passes", "Add Passes"

    def act(self, context: Any) -> None:
        passes = context.view_layer.aovs
        for name in AOVS:
            if name not in passes:
                added = passes.add()
                added.name, added.type = name, "VALUE"


class ApplyPreset(WaterAction, bpy.types.Operator):
    """Set the waves and the look from a preset"""

    bl_idname, bl_label = "swashline.apply_preset", "Apply Preset"
    name: StringProperty(name="Preset")

    def act(self, context: Any) -> None:
        presets.apply(water_in(context), context.scene, self.name)


class SavePreset(WaterAction, bpy.types.Operator):
    """Keep this water's waves and look as a preset"""

    bl_idname, bl_label = "swashline.save_preset", "Save Preset"
    name: StringProperty(name="Name", default="My Coast")

    def invoke(self, context: Any, event: Any) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def act(self, context: Any) -> None:
        presets.save(water_in(context), context.scene, self.name)


class Mend(WaterAction, bpy.types.Operator):
    """Change the setting that would spoil the render"""

    bl_idname, bl_label = "swashline.mend", "Mend"
    check: EnumProperty(items=[(check.name, check.problem, "") for check in render_checks.CHECKS])

    def act(self, context: Any) -> None:
        next(check for check in render_checks.CHECKS if check.name == self.check).mend(context, water_in(context))


class UpgradeNodes(Action, bpy.types.Operator):
    """Replace a node group that you edited with this version's. Yours stays in the file, marked (edited)"""

    bl_idname, bl_label = "swashline.upgrade_nodes", "Upgrade"
    group: StringProperty(name="Group", description="Leave empty for all of them", options={"SKIP_SAVE"})
    keep: BoolProperty(name="Keep Mine", description="Keep the edited group, and stop asking", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Keep your edited group, and stop asking" if properties.keep else str(cls.__doc__)

    def act(self, context: Any) -> None:
        groups = [group for group in offered_groups() if self.group in ("", group.name)]
        if self.group and not groups:
            raise InputError(f"There is no newer version of a group '{self.group}'. Give one that the panel lists.")
        if self.keep:
            decline(groups)
        else:
            upgrade_file(groups)


CLASSES = (
    AddWater,
    AddDemo,
    SetTerrain,
    MakeSeabedMesh,
    FloatObjects,
    AddBodies,
    RemoveBody,
    EditWaves,
    WetGround,
    AddPasses,
    ApplyPreset,
    SavePreset,
    Mend,
    UpgradeNodes,
)
