"""The N-panel and the menus."""

import math
import statistics
import textwrap
from functools import cache
from typing import Any, ClassVar

import bpy

from ..sim.devices import why_no_gpu
from ..sim.errors import USER_ERRORS
from ..sim.setup import MODEL
from ..sim.timeline import memory_needed
from . import bake_operators, bakes, checks, first_use, live, presets
from .describe import frame_range, layout_of
from .operators import water_in

BAKE_BYTES = 5  # for each vertex of a frame; typical of a coast
_gpu_note = cache(why_no_gpu)
_BODY_SETTINGS = {
    "SOURCE": ("rate", "speed", "dye"),
    "VOLUME": (),
    "CALM": ("wave_scale",),
    "FLOAT": ("motion", "line", "density", "ballast", "drag", "damping"),
}
_WIND_SETTINGS = {
    "AUTO": ("wind_angle",),
    "SPEED": ("wind_speed", "wind_fetch", "wind_angle"),
    "CUSTOM": ("wind_height", "wind_period", "wind_angle", "wind_spectrum"),
    "NONE": (),
}


def _fields(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column()
    for name in names:
        column.prop(owner, name)


def _say(layout: Any, context: Any, text: str, icon: str = "INFO") -> None:
    column = layout.column(align=True)
    column.alert = icon == "ERROR"
    width = max(
        int((context.region.width if context.region else 300) / (7.4 * context.preferences.system.ui_scale or 7.4)) - 6,
        20,
    )
    for index, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon="BLANK1" if index else icon)


def _size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Swashline"
    layout: Any


class Main(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_main", "Swashline"

    def draw(self, context: Any) -> None:
        layout, water = self.layout, water_in(context)
        row = layout.row(align=True)
        row.operator("swashline.add_water", icon="MOD_OCEAN")
        row.operator("swashline.add_demo")
        if water is None:
            layout.operator("swashline.add_water", text="Add Water, No Sea").sea = False
            _say(layout, context, "Select your terrain, then press Add Water.")
            return
        layout.use_property_split, settings, session = True, water.swashline, live.session_of(water)
        layout.menu("SWASHLINE_MT_presets", icon="PRESET")
        sea = ("mode", "wave_height", "wave_period", "wave_direction", "sea_level") * settings.sea
        _fields(layout, settings, "sea", *sea, "cell_size", "scale")
        if (share := first_use.progress()) is not None:
            layout.progress(factor=share, text="Preparing kernels")
        if session.error:
            _say(layout.box(), context, session.error, "ERROR")
        for check in checks.CHECKS:
            if check.found(context, water):
                row = layout.row()
                row.label(text=check.problem, icon="ERROR")
                row.operator("swashline.mend", text="", icon="CHECKMARK").check = check.name
        if session.player:
            self._draw_status(settings, session.player.timeline, session.seconds)

    def _draw_status(self, settings: Any, timeline: Any, seconds: list[float]) -> None:
        layout, box = timeline.setup.seabed.layout, self.layout.box().column(align=True)
        box.label(text=timeline.device.name, icon="MEMORY")
        rate = f", {1 / statistics.median(seconds):.0f} fps" if len(seconds) > 2 else ""
        box.label(
            text=f"{layout.shape[1]} x {layout.shape[0]} cells, {_size(memory_needed(layout, settings.mode))}{rate}",
            icon="GRID",
        )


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
        if baking := bake_operators.running.get(settings.identity):
            share, text = baking.status
            layout.progress(factor=share, text=text)
            layout.label(text="Esc cancels. Finished frames are kept.")
            return
        _fields(layout, settings, "cache_dir", "loop", *["loop_frames"] * settings.loop)
        row = layout.row(align=True)
        row.operator("swashline.bake", icon="PHYSICS")
        row.operator("swashline.free_bake", icon="TRASH")
        row.operator("swashline.write_job", text="", icon="EXPORT")
        if bake := settings.bake.frames and settings.bake:
            layout.label(
                text=f"Baked frames {bake.first_frame} to {bake.first_frame + bake.frames - 1}", icon="CHECKMARK"
            )
            _fields(layout, settings, "bake_offset", "bake_speed")
            if live.session_of(water).stale_bake:
                _say(layout, context, "The bake is out of date: the terrain or a setting has changed.", "ERROR")
            elif bake.model != MODEL:
                _say(layout, context, "Another version baked this. It plays as it is, but Bake cannot add to it.")
            if fault := bakes.fault_at(water, scene.frame_current):
                _say(layout, context, fault, "ERROR")
            return
        try:
            frames, vertices = len(frame_range(water, scene)), math.prod(layout_of(water, scene).mesh_shape)
        except USER_ERRORS:
            return  # the main panel says why
        layout.label(text=f"{frames} frames, about {_size(BAKE_BYTES * frames * vertices)}", icon="DISK_DRIVE")


class SeaPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_sea", "Sea"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and water_in(context).swashline.sea

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        settings = water.swashline
        layout.prop(settings, "sea_type", expand=True)
        if settings.sea_type == "LIST":
            for index, wave in enumerate(settings.waves):
                row = layout.box().row()
                _fields(row, wave, "amplitude", "wavelength", "direction", "steepness", "phase")
                row.operator("swashline.edit_waves", text="", icon="X").remove = index
            layout.operator("swashline.edit_waves", text="Add Wave", icon="ADD")
        else:
            _fields(layout, settings, "spectrum", "wave_spread", "seed", "wind_sea", *_WIND_SETTINGS[settings.wind_sea])
        _fields(layout, settings, "choppiness", "whitecaps", "tide", "calm_attribute", "painted_wave_scale")


class LookPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_look", "Look"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        settings, column = water.swashline, layout.column()
        for socket in presets.look_inputs(water):
            column.prop(socket, "default_value", text=socket.name)
        _fields(layout, settings, "under_water", "viewport_detail", "render_detail")
        wet = bool(settings.wet_group)
        layout.operator("swashline.wet_ground", text="Remove Wet Ground" if wet else "Add Wet Ground").remove = wet


class FoamPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_foam", "Foam and Spray"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        spray = ("spray_particles", "spray_amount", "spray_size") * water.swashline.spray
        _fields(
            layout,
            water.swashline,
            "white_water",
            "foam_life",
            "drying_time",
            "stirring",
            "tracer_life",
            "spray",
            *spray,
        )


class DomainPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_domain", "Domain"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        _fields(layout, water.swashline, "size", "walls", "start_frame")
        layout.prop(water.swashline, "warm_up", text=f"Warm-up {'Periods' if water.swashline.sea else 'Seconds'}")
        layout.prop(water.swashline, "device")
        if water.swashline.device == "AUTO" and _gpu_note():
            _say(layout, context, _gpu_note())
        layout.operator("swashline.set_terrain", text=f"Set Terrain ({len(water.swashline.terrain)} now)")


class PhysicsPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_physics", "Physics"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        settings = water.swashline
        _fields(layout, settings, "scene_gravity", *["gravity"] * (not settings.scene_gravity), "time_scale")
        _fields(layout, settings, "wind_push", "current", "rain", "soak")
        _fields(layout, settings, "friction", "friction_attribute", "painted_friction", "damping")
        _fields(layout, settings, "dispersion", "breaking_onset", "min_depth", "max_speed", "max_acceleration")


class ObjectsPanel(Section, bpy.types.Panel):
    bl_idname, bl_label = "SWASHLINE_PT_objects", "Objects"

    def fill(self, layout: Any, context: Any, water: Any) -> None:
        layout.prop(water.swashline, "obstacles")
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
                _fields(box, link.object.swashline_body, *_BODY_SETTINGS[link.object.swashline_body.role])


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


def attach() -> None:
    bpy.types.VIEW3D_MT_add.append(_add_menu)
    bpy.types.TOPBAR_MT_file_import.append(_import_menu)


def detach() -> None:
    bpy.types.VIEW3D_MT_add.remove(_add_menu)
    bpy.types.TOPBAR_MT_file_import.remove(_import_menu)


CLASSES = (Main, BakePanel, SeaPanel, LookPanel, FoamPanel, DomainPanel, PhysicsPanel, ObjectsPanel, Presets)
