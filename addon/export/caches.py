"""Exports the moving surface, its falls and its spray as Alembic or USD."""

from pathlib import Path
from typing import Any

import bpy

from ...kernels.compute.files import replacing
from ...sim.core.errors import InputError
from ..datablocks.water_object import baked_layout
from ..nodes.exported import build_points, build_surface
from ..reading.placement import layout_of, time_stretch
from .stage import require_sound, staged, stand_in

SUFFIXES = (".usdc", ".usd", ".usda", ".abc")


def _add_parts(water: Any, scene: Any, is_alembic: bool, collection: Any) -> None:
    """Blender's Alembic exporter knows neither point clouds nor any attribute but colours."""
    settings, graph = water.swashline, bpy.context.evaluated_depsgraph_get()
    layout = baked_layout(water) if settings.bake.frames else layout_of(water, scene)
    size = layout.shape[1] * layout.cell, layout.shape[0] * layout.cell
    for name, source in (("Surface", water), ("Falls", settings.falls_object)):
        if source:
            names = [layer.name for layer in source.evaluated_get(graph).data.attributes if layer.name[0] != "."]
            item = stand_in(water, name, bpy.data.meshes.new(name), collection)
            item.modifiers.new(name, "NODES").node_group = build_surface(source, names, size, is_alembic)
    if settings.spray_object:
        item = stand_in(
            water, "Spray", (bpy.data.meshes if is_alembic else bpy.data.pointclouds).new("Spray"), collection
        )
        item.modifiers.new("Spray", "NODES").node_group = build_points(settings.spray_object, is_alembic)


def export_cache(water: Any, scene: Any, path: Path) -> None:
    """Over the scene's frames."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"'{path.name}' is neither Alembic nor USD. End its name with {', '.join(SUFFIXES)}.")
    frames, is_alembic = range(scene.frame_start, scene.frame_end + 1), path.suffix.lower() == ".abc"
    require_sound(water, scene, (frame * time_stretch(scene) for frame in frames))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft, staged(water, scene) as collection:
        draft.touch()  # the exporters do not say why they cannot write
        scene.frame_set(scene.frame_start)
        _add_parts(water, scene, is_alembic, collection)
        shared = {"filepath": str(draft), "evaluation_mode": "VIEWPORT"}
        if is_alembic:
            bpy.ops.wm.alembic_export(
                **shared,
                start=frames[0],
                end=frames[-1],
                selected=True,
                vcolors=True,
                orcos=False,
                as_background_job=False,
            )
        else:
            bpy.ops.wm.usd_export(
                **shared,
                selected_objects_only=True,
                merge_parent_xform=True,
                export_animation=True,
                export_materials=False,
                convert_world_material=False,
            )
        require_sound(water, scene, ())  # live water may have failed on the way
