"""Exports a bake as a glTF and a flipbook."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...sim.core.arrays import Array
from ...sim.core.errors import InputError
from ...sim.flipbook.folder import MODEL, drafting, write_sheets
from ...sim.flipbook.sheets import Plan, Sample, Sheets, plan_for
from ..datablocks import meshes
from ..datablocks.hulls import show_hulls
from ..datablocks.water_object import baked_layout, timing_of
from ..nodes.builder import new_material
from ..reading.placement import time_stretch
from ..runtime.worker import expose_openimageio
from .stage import go_to, require_sound, staged, stand_in

FINISHES = {"Surface": ((0.02, 0.16, 0.2), 0.1), "Ground": ((0.5, 0.4, 0.26), 0.9)}  # colour and roughness


def _drawn(water: Any, name: str, shape: tuple[int, int]) -> Array:
    data = water.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    if len(data.vertices) != math.prod(shape) or name not in data.attributes:
        raise InputError(f"The mesh of '{water.name}' is not its baked grid. Turn off any modifier that you added.")
    layer = data.attributes[name]
    values = np.empty(shape if layer.data_type == "FLOAT" else (*shape, 3), np.float32)
    layer.data.foreach_get("value" if values.ndim == 2 else "vector", values.ravel())
    return values


def _add_grid(water: Any, name: str, points: Array, maps: dict[str, Array], collection: Any) -> None:
    mesh = bpy.data.meshes.new(name)
    stand_in(water, name, mesh, collection)
    meshes.build_grid(mesh, points.astype(np.float32))
    corners = np.empty(len(mesh.loops), np.int32)
    mesh.loops.foreach_get("vertex_index", corners)
    for label, places in maps.items():
        mesh.uv_layers.new(name=label).uv.foreach_set("vector", places[..., :2].reshape(-1, 2)[corners].ravel())
    (material, tree), (colour, roughness) = new_material(name), FINISHES[name]
    tree.add("ShaderNodeOutputMaterial", tree.node("ShaderNodeBsdfPrincipled", colour, Roughness=roughness))
    mesh.materials.append(material)


def _write_model(water: Any, sheets: Sheets, rest: Array, collection: Any, path: Path) -> None:
    layout, (rows, columns, _) = sheets.layout, rest.shape
    planar = (rest[..., :2] / layout.shape[::-1] / layout.cell + 0.5).astype(np.float32)
    texels = meshes.grid_points((np.arange(rows) + 0.5) / rows, (np.arange(columns) + 0.5) / columns, 0.0)
    try:
        _add_grid(water, "Surface", sheets.first, {"UVMap": planar, "Flipbook": texels}, collection)
        _add_grid(water, "Ground", rest, {"UVMap": planar}, collection)
        bpy.ops.export_scene.gltf(
            filepath=str(path), use_selection=True, use_active_scene=True, export_animations=False
        )
    finally:
        bpy.data.batch_remove([material for item in collection.objects for material in item.data.materials])


def export_flipbook(water: Any, scene: Any, folder: Path, step: int, largest: int) -> Plan:
    settings, timing = water.swashline, timing_of(water)
    if not timing.frames:
        raise InputError(f"'{water.name}' has no bake. Turn on Loop, bake it, and export it then.")
    if "gltf" not in dir(bpy.ops.export_scene):
        raise InputError("Blender's glTF 2.0 add-on is off. Turn it on in the preferences.")
    layout = baked_layout(water)
    plan = plan_for(layout, settings.sea, -(-timing.frames // step), largest)
    length = timing.frames / timing.speed
    frames = (timing.first_frame + timing.offset + np.arange(plan.frames) * length / plan.frames).tolist()
    require_sound(water, scene, frames)
    expose_openimageio()
    sheets = Sheets(plan, layout, settings.scale)
    with drafting(folder) as draft, staged(water, scene) as collection:
        try:
            show_hulls(water, False)
            for index, frame in enumerate(frames):
                go_to(scene, frame)
                sheets.add(index, Sample._make(_drawn(water, name, layout.mesh_shape) for name in Sample._fields))
        finally:
            show_hulls(water, True)
        bed = meshes.bed_of(water.data, layout)
        assert bed
        _write_model(
            water, sheets, plan.thinned(meshes.grid_points(*layout.axes, bed.heights)), collection, draft / MODEL
        )
        seconds = length / time_stretch(scene) * scene.render.fps_base / scene.render.fps
        write_sheets(draft, sheets, seconds, timing.looped, settings.scale)
    return plan
