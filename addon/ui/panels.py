"""The N-panel and the menus."""

import math
import statistics
from functools import cache
from typing import Any, ClassVar

import bpy

from ...sim.core.devices import why_no_gpu
from ...sim.core.errors import USER_ERRORS
from ...sim.core.versions import MODEL
from ...sim.playback.memory import memory_needed
from ..authoring import presets, render_checks
from ..datablocks import wet_ground
from ..datablocks.migrations import offered_groups
from ..reading.cast import floats_of
from ..reading.placement import frame_range, layout_of
from ..runtime import bakes, precompile
from ..runtime.baking import running
from ..runtime.earlier_bakes import earlier_bakes
from ..runtime.sessions import session_of
from ..settings import table
from .actions import water_in, why_not_active
from .widgets import draw_bake, draw_settings, say, size_text

BAKE_BYTES = 5  # for each vertex of a frame; typical of a coast
_gpu_note = cache(why_no_gpu)


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Swashline"
    layout: Any


class Main(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_main", "Swashline"

    def draw(self, context: Any) -> None:
        layout, water = self.layout, water_in(context)
        row = layout.row(align=True)
        row.operator("swashline.add_water", icon="MOD_OCEAN")
        row.operator_menu_enum("swashline.add_demo", "coast")
        if reason := why_not_active(context):
            say(layout, context, reason, "LINKED")
            if error := session_of(context.active_object).error:
                say(layout.box(), context, error, "ERROR")
            return
        if water is None:
            layout.operator("swashline.add_water", text="Add Water, No Sea").sea = False
            say(layout, context, "Select your terrain, then press Add Water.")
            return
        layout.use_property_split, settings, session = True, water.swashline, session_of(water)
        layout.menu("SWASHLINE_MT_presets", icon="PRESET")
        draw_settings(layout, settings, table.MAIN)
        if (share := precompile.progress()) is not None:
            layout.progress(factor=share, text="Preparing kernels")
        if start_up := session.start_up:
            row = layout.row(align=True)
            row.progress(factor=start_up.share, text=start_up.doing)
            row.operator("swashline.start", text="", icon="X").cancel_it = True
        if session.error:
            say(layout.box(), context, session.error, "ERROR")
        if session.held:
            layout.operator("swashline.start", icon="PLAY")
        for check in render_checks.CHECKS:
            if check.found(context, water):
                row = layout.row()
                row.label(text=check.problem, icon="ERROR")
                row.operator("swashline.mend", text="", icon="CHECKMARK").check = check.name
        self._draw_upgrades(context)
        if session.player:
            if note := session.player.timeline.device.note:
                say(layout, context, note)
            for problem in session.player.timeline.staging.problems:
                say(layout.box(), context, problem, "ERROR")
            self._draw_status(settings, session.player.timeline, session.seconds)

    def _draw_upgrades(self, context: Any) -> None:
        if groups := offered_groups():
            box = self.layout.box()
            say(box, context, "You edited these node groups, so they were not upgraded.")
            for group in groups:
                box.label(text=group.name, icon="NODETREE")
                row = box.row(align=True)
                row.operator("swashline.upgrade_nodes").group = group.name
                keep = row.operator("swashline.upgrade_nodes", text="Keep Mine")
                keep.group, keep.keep = group.name, True

    def _draw_status(self, settings: Any, timeline: Any, seconds: list[float]) -> None:
        layout, box = timeline.setup.seabed.layout, self.layout.box().column(align=True)
        box.label(text=timeline.device.name, icon="MEMORY")
        rate = f", {1 / statistics.median(seconds):.0f} fps" if len(seconds) > 2 else ""
        memory = size_text(memory_needed(layout, settings.mode))
        box.label(text=f"{layout.shape[1]} x {layout.shape[0]} cells, {memory}{rate}", icon="GRID")


class Section(Sidebar):
    bl_parent_id = "SWASHLINE_PT_main"
    bl_options: ClassVar[set[str]] = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return water_in(context) is not None

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        self.fill(self.layout, context, water_in(context))

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        raise NotImplementedError


class BakePanel(Section, bpy.types.Panel):
    bl_idname, bl_label, bl_options = "SWASHLINE_PT_bake", "Bake", set()

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        settings, scene = water.swashline, context.scene
        if baking := running.get(settings.identity):
            share, text = baking.status
            layout.progress(factor=share, text=text)
            layout.label(text=baking.worker.progress().get("device", ""), icon="MEMORY")
            layout.label(text="Esc cancels. Finished frames are kept.")
            return
        draw_settings(layout, settings, table.BAKE)
        row = layout.row(align=True)
        row.operator("swashline.bake", icon="PHYSICS")
        row.operator("swashline.free_bake", icon="TRASH")
        row.operator("swashline.write_job", text="", icon="EXPORT")
        if bake := settings.bake.frames and settings.bake:
            layout.label(
                text=f"Baked frames {bake.first_frame} to {bake.first_frame + bake.frames - 1}", icon="CHECKMARK"
            )
            draw_settings(layout, settings, table.BAKE_TIMING)
            if session_of(water).stale_bake:
                say(layout, context, "The bake is out of date: the terrain or a setting has changed.", "ERROR")
            elif bake.model != MODEL:
                say(layout, context, "Another version baked this. It plays as it is, but Bake cannot add to it.")
            if fault := bakes.fault_at(water, scene.frame_current_final):
                say(layout, context, fault, "ERROR")
            return
        try:
            frames, vertices = len(frame_range(water, scene)), math.prod(layout_of(water, scene).mesh_shape)
        except USER_ERRORS:
            return  # the main panel says why
        layout.label(text=f"{frames} frames, about {size_text(BAKE_BYTES * frames * vertices)}", icon="DISK_DRIVE")


class ExportPanel(Section, bpy.types.Panel):
    bl_idname, bl_label, bl_parent_id = "SWASHLINE_PT_export", "Export", "SWASHLINE_PT_bake"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        layout.operator("swashline.export_game", icon="EXPORT")
        layout.operator("swashline.export_cache", icon="EXPORT")


class EarlierBakesPanel(Section, bpy.types.Panel):
    bl_idname, bl_label, bl_parent_id = "SWASHLINE_PT_earlier_bakes", "Earlier Bakes", "SWASHLINE_PT_bake"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        found = earlier_bakes(water)
        for bake in found:
            box = layout.box()
            draw_bake(box, context, water, bake)
            row = box.row(align=True)
            row.operator("swashline.use_bake", icon="PLAY").folder = bake.folder.name
            row.operator("swashline.delete_bakes", text="Delete", icon="TRASH").folder = bake.folder.name
        if found:
            layout.operator("swashline.delete_bakes", text=f"Delete All, {size_text(sum(bake.size for bake in found))}")
        else:
            layout.label(text="None")


class SeaPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_sea", "Sea"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and water_in(context).swashline.sea

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        settings = water.swashline
        draw_settings(layout, settings, table.SEA_TYPE)
        if settings.sea_type == "LIST":
            for index, wave in enumerate(settings.waves):
                row = layout.box().row()
                draw_settings(row, wave, table.WAVE)
                row.operator("swashline.edit_waves", text="", icon="X").remove = index
            layout.operator("swashline.edit_waves", text="Add Wave", icon="ADD")
        draw_settings(layout, settings, table.SEA)


class LookPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_look", "Look"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        settings, column = water.swashline, layout.column()
        for socket in presets.look_inputs(water):
            column.prop(socket, "default_value", text=socket.name)
        draw_settings(layout, settings, table.LOOK)
        if not settings.wet_group or wet_ground.has_dry_materials(water):
            layout.operator("swashline.wet_ground", text="Add Wet Ground")
        if settings.wet_group:
            layout.operator("swashline.wet_ground", text="Remove Wet Ground").remove = True
        layout.operator("swashline.add_passes")


class FoamPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_foam", "Foam and Spray"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        draw_settings(layout, water.swashline, table.FOAM)


class DomainPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_domain", "Domain"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        draw_settings(layout, water.swashline, table.DOMAIN)
        if water.swashline.device == "AUTO" and _gpu_note():
            say(layout, context, _gpu_note())
        layout.operator("swashline.set_terrain", text=f"Set Terrain ({len(water.swashline.terrain)} now)")


class SeabedPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_seabed", "Seabed"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(water_in(context).swashline.seabed)

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        say(layout, context, "Grown where the terrain has none.")
        draw_settings(layout, water.swashline, table.SEABED)
        layout.operator("swashline.make_seabed_mesh", icon="SCULPTMODE_HLT")


class PhysicsPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_physics", "Physics"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        draw_settings(layout, water.swashline, table.PHYSICS)


class ObjectsPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_objects", "Objects"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        layout.prop(water.swashline, "obstacles")
        draw_settings(layout, water.swashline, table.OBJECTS)
        row = layout.row(align=True)
        row.operator("swashline.float_objects")
        row.operator_menu_enum("swashline.add_bodies", "role", text="Add As")
        for index, link in enumerate(water.swashline.bodies):
            box = layout.box()
            row = box.row()
            row.label(
                text=f"{link.object.name}: {link.object.swashline_body.role.title()}" if link.object else "Deleted"
            )
            row.operator("swashline.remove_body", text="", icon="X").index = index
            if link.object and (link.object.select_get() or len(water.swashline.bodies) < 4):
                draw_settings(box, link.object.swashline_body, table.BODY)
        item, settings = context.object, water.swashline
        if item and (item in floats_of(water) or item.name in getattr(settings.obstacles, "all_objects", ())):
            box = layout.box()
            box.label(text=f"{item.name}: Wake")
            draw_settings(box, item.swashline_body, table.WAKE)


class Presets(bpy.types.Menu):
    bl_idname, bl_label = "SWASHLINE_MT_presets", "Presets"

    def draw(self, context: Any) -> None:
        for name in presets.names():
            self.layout.operator("swashline.apply_preset", text=name).name = name
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("swashline.save_preset", icon="ADD")


def _add_menu(menu: Any, context: Any) -> None:
    menu.layout.operator("swashline.add_water", text="Swashline Water", icon="MOD_OCEAN")
    menu.layout.operator("swashline.add_water", text="Swashline Water, No Sea", icon="MOD_OCEAN").sea = False


def _import_menu(menu: Any, context: Any) -> None:
    menu.layout.operator("swashline.import_height_map", text="Height Map (Swashline)")


def _export_menu(menu: Any, context: Any) -> None:
    menu.layout.operator("swashline.export_game", text="Water for Game Engine (Swashline)")
    menu.layout.operator("swashline.export_cache", text="Water as Alembic or USD (Swashline)")


MENUS = {"VIEW3D_MT_add": _add_menu, "TOPBAR_MT_file_import": _import_menu, "TOPBAR_MT_file_export": _export_menu}


def attach() -> None:
    for name, draw in MENUS.items():
        getattr(bpy.types, name).append(draw)


def detach() -> None:
    for name, draw in MENUS.items():
        getattr(bpy.types, name).remove(draw)


CLASSES = (
    Main,
    BakePanel,
    ExportPanel,
    EarlierBakesPanel,
    SeaPanel,
    LookPanel,
    FoamPanel,
    DomainPanel,
    SeabedPanel,
    PhysicsPanel,
    ObjectsPanel,
    Presets,
)
