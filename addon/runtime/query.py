"""Asks a water for its surface at points of the world."""

import math
from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...sim.core.errors import InputError
from ...sim.surface.query import WaterSample, checked_points, sample
from ..datablocks.water_object import timing_of
from ..reading.placement import layout_of, time_stretch
from ..reading.visibility import waters_in
from ..settings.properties import is_water
from . import bakes, playback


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
        surface, layout, pace = cache.read(math.floor(time)), cache.layout, pace * settings.bake_speed
        if time % 1:
            surface = surface.towards(cache.read(math.ceil(time) % settings.bake.frames), time % 1)
    else:
        surface, layout = playback.snapshot_at(water, scene, frame).frame, layout_of(water, scene)
    matrix = np.array(water.matrix_world if water.parent or water.constraints else water.matrix_basis, float)
    turn, origin = matrix[:3, :3], matrix[:3, 3]
    height, normal, velocity = sample(surface, layout, (checked_points(points) - origin) @ np.linalg.inv(turn).T)
    return WaterSample(origin[2] + turn[2, 2] * height, normal @ turn.T / turn[2, 2], pace * velocity @ turn.T)
