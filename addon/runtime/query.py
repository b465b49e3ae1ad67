"""Asks a water for its surface at points of the world."""

import math
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...sim.core.errors import InputError
from ...sim.playback.snapshot import Snapshot, between
from ...sim.playback.timeline import ocean_of
from ...sim.surface.curl_query import Curling
from ...sim.surface.lattice import FOR_RENDERS
from ...sim.surface.query import Stirring, Unheld, WaterSample, checked_points, sample
from ...sim.waves.cascades import Cascades
from ..datablocks.layer_images import details_of, fronts_of, wakes_of
from ..datablocks.water_object import baked_setup, timing_of
from ..nodes.sea_state import NodeSea
from ..reading.placement import layout_of, time_stretch
from ..reading.visibility import waters_in
from ..settings.properties import is_water
from ..settings.table import DETAIL_LEVELS
from . import bakes, playback
from .sessions import session_of
from .viewing import has_camera


def _unheld(water: Any, index: float) -> Unheld | None:
    """The waves that a render adds to the grid, close to the camera."""
    session = session_of(water)
    if not session.sea:
        if timeline := session.player and session.player.timeline:
            session.sea = NodeSea(timeline.setup, timeline.ocean, timeline.surface.cascades)
        elif stored := baked_setup(water):
            session.sea = NodeSea(stored, ocean := ocean_of(stored), Cascades(ocean))
        else:
            return None
    setup, ocean, cascades = session.sea
    controls = setup.controls_at(max(int(index), 0))
    table, shelter = (
        cascades.table(setup.clock_at(index), controls.wave_scale),
        ocean.shelter(setup.maps.get("wave_height")),
    )
    return Unheld(table, setup.seabed, shelter, FOR_RENDERS.finest * controls.scale)


def sample_water(water: Any, points: ArrayLike, frame: float | None = None) -> WaterSample:
    """The height, normal and velocity over each (x, y) or (x, y, z), in world space and scene units."""
    scenes = (scene for scene in (bpy.context.scene, *bpy.data.scenes) if water in waters_in(scene))
    if not (is_water(water) and (scene := next(scenes, None))):
        raise InputError("That is not a Swashline water in a scene. Pass the object that Add Water made.")
    settings, stretch = water.swashline, time_stretch(scene)
    frame = scene.frame_current_final if frame is None else frame * stretch
    pace = water.data.get("time_scale", 1.0) * stretch
    if settings.bake.frames:
        cache, time = bakes.cache_of(water), timing_of(water).time(frame)
        layout, pace, grids = cache.layout, pace * settings.bake_speed, [one.grid for one in details_of(water)]
        nodes = (fronts := fronts_of(water)) and fronts.grid
        patches = getattr(wakes_of(water), "grids", ())
        indices = dict.fromkeys([math.floor(time), math.ceil(time) % settings.bake.frames])
        shown, *later = (
            Snapshot(
                cache.read(index),
                details=cache.read_details(index, grids),
                fronts=cache.read_fronts(index, nodes),
                wakes=cache.read_wakes(index, patches),
            )
            for index in indices
        )
        shown = between(shown, later[0], time % 1, 0.0) if later else shown
    else:
        shown, layout = playback.snapshot_at(water, scene, frame), layout_of(water, scene)
        time = session_of(water).player.index_of(frame)  # type: ignore[union-attr]
    unheld = _unheld(water, time) if settings.render_detail == "CAMERA" and has_camera(scene) else None
    spacing = 0.0 if unheld else layout.cell / 2.0 ** DETAIL_LEVELS.get(settings.render_detail, 0)
    curling = shown.fronts and Curling(shown.fronts, settings.curl, settings.roundness, spacing)
    bed = (unheld or _unheld(water, time)) if shown.wakes else None
    stirring = bed and Stirring(bed.seabed, shown.wakes, spacing)
    matrix = np.array(water.matrix_world if water.parent or water.constraints else water.matrix_basis, float)
    turn, origin = matrix[:3, :3], matrix[:3, 3]
    height, normal, velocity = sample(
        shown.frame,
        layout,
        (checked_points(points) - origin) @ np.linalg.inv(turn).T,
        unheld,
        shown.details,
        curling,
        stirring,
    )
    return WaterSample(origin[2] + turn[2, 2] * height, normal @ turn.T / turn[2, 2], pace * velocity @ turn.T)
