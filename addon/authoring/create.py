"""Makes a water that suits its terrain."""

import math
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...sim.core.errors import InputError, require_positive
from ...sim.playback.memory import require_room
from ...sim.terrain.auto_domain import OPEN_OCEAN, USUAL_HEIGHT, AutoDomain, choose_domain
from ...sim.terrain.geometry import Geometry
from ...sim.terrain.mesh_layout import MeshLayout
from ..datablocks import water_object, wet_ground
from ..nodes.shore_material import shore_material
from ..reading.evaluate import Evaluations
from ..reading.placement import metres_per_unit
from ..reading.visibility import hidden_among
from ..runtime import playback, precompile, scheduler

DROPS = 40_000
DRY_WARM_UP = 20.0  # seconds, for a river to get under way


def fit_to(scene: Any, terrain: list[Any], sea: bool = True, scale: float | None = None) -> AutoDomain:
    if not (terrain or sea):
        raise InputError("With no sea, the water needs ground to run on. Select the terrain first.")
    if not terrain:
        return replace(OPEN_OCEAN, scale=scale or 1.0)
    hidden = hidden_among(terrain, scene)
    shown = [item for item in terrain if item not in hidden]
    pieces = Evaluations().terrain(scene, shown or terrain, range(scene.frame_start, scene.frame_start + 1)).pieces
    to_metres = np.diag([metres_per_unit(scene)] * 3 + [1.0])
    return choose_domain(Geometry([piece.moved(to_metres) for piece in pieces]), sea, scale)


def set_terrain(water: Any, terrain: list[Any]) -> None:
    water.swashline.terrain.clear()
    for item in terrain:
        water.swashline.terrain.add().object = item


def select_only(context: Any, chosen: Any) -> None:
    for item in context.selected_objects:
        item.select_set(False)
    chosen.select_set(True)
    context.view_layer.objects.active = chosen


def add_water(context: Any, terrain: list[Any], fit: AutoDomain) -> Any:
    scene, unit = context.scene, metres_per_unit(context.scene)
    require_positive("The cell size", fit.cell)
    require_room(
        MeshLayout((math.ceil(fit.size[1] / fit.cell), math.ceil(fit.size[0] / fit.cell)), fit.cell), "SIMULATED"
    )
    collection = context.collection
    water = water_object.new_water(
        scene.collection if collection.library or collection.override_library else collection
    )
    water.location, water.scale = np.array([*fit.centre, fit.sea_level]) / unit, (1 / unit,) * 3
    settings = water.swashline
    settings.size, settings.cell_size, settings.wave_height = (
        np.array(fit.size) / unit,
        fit.cell / unit,
        fit.height / unit,
    )
    settings.wave_period, settings.wave_direction, settings.time_scale = fit.period, fit.direction, fit.time_scale
    for name in ("foam_life", "drying_time", "tracer_life"):
        setattr(settings, name, getattr(settings, name) * fit.time_scale)
    settings.shoreward, settings.surf_reach = fit.direction, np.array(fit.reach) / unit
    settings.start_frame, settings.mode = scene.frame_start, "SIMULATED" if terrain else "INSTANT"
    set_terrain(water, terrain)
    settings.spray, settings.spray_particles = True, DROPS  # older files keep theirs
    settings.scale, settings.sea = fit.scale, fit.height > 0
    if not settings.sea:  # a sea that is turned on later has waves
        settings.wave_height, settings.warm_up = USUAL_HEIGHT * fit.scale / unit, DRY_WARM_UP

    # Bare terrain gets sand and rock that can be wetted. An artist's own material is left alone.
    bare = [
        item
        for item in terrain
        if item.type == "MESH" and not item.data.library and not any(slot.material for slot in item.material_slots)
    ]
    if bare:
        material = shore_material(water, fit.scale)
        for item in bare:
            item.data.materials.clear()
            item.data.materials.append(material)
        wet_ground.add(water, [material])
    scene.render.use_lock_interface = True  # live water changes its mesh from the render's thread
    select_only(context, water)
    return water


def start(water: Any, scene: Any) -> None:
    """Show the first frame: at once in a script, and as soon as the kernels are ready in a window."""
    bpy.context.view_layer.update()
    if precompile.ready():
        playback.show_now(water, scene)
    else:
        scheduler.update_soon()
