"""Where a water lies in space and in time."""

import math
from functools import lru_cache
from typing import Any

import bpy
import numpy as np

from ...sim.core.arrays import Array
from ...sim.core.errors import InputError, require_positive
from ...sim.core.sides import SIDES
from ...sim.scene.setup import require_frames
from ...sim.terrain.mesh_layout import MeshLayout, RingRule


def metres_per_unit(scene: Any) -> float:
    """Rounded, so that a scale of 0.01 is not 0.00999999978."""
    return float(f"{scene.unit_settings.scale_length:.6g}") if scene.unit_settings.system != "NONE" else 1.0


def view_layer_of(scene: Any) -> Any:
    layer = bpy.context.view_layer
    return layer if layer and layer.id_data == scene else scene.view_layers[0]


def time_stretch(scene: Any) -> float:
    """The frames of animation, and so of water, that pass in one of the scene's."""
    return float(scene.render.frame_map_old / scene.render.frame_map_new)


def still_and_level(water: Any, matrices: Array, unit: float) -> Array:
    """From the water's space to the world's, given that for each frame."""
    if not np.allclose(matrices, matrices[0], rtol=1e-6, atol=1e-5):
        raise InputError(
            f"'{water.name}' moves, and the simulation cannot move with it. Clear its animation, parent or "
            "constraints. To raise the sea keyframe Tide, and to make it flow keyframe Current."
        )
    axes = unit * matrices[0, :3, :3]
    if not (
        np.allclose(axes.T @ axes, np.eye(3), atol=2e-4)
        and np.allclose(axes[2], (0, 0, 1), atol=2e-4)
        and np.linalg.det(axes) > 0
    ):
        raise InputError(
            f"'{water.name}' is tilted or scaled, by itself or by a parent. Water can only be moved and turned about "
            f"Z: clear the rest, set its scale to {1 / unit:g}, and use Size."
        )
    return matrices[0]


def frame_range(water: Any, scene: Any) -> range:
    """In frames of animation."""
    settings, stretch = water.swashline, time_stretch(scene)
    first, last = (
        min(settings.start_frame, math.floor(scene.frame_start * stretch)),
        math.ceil(scene.frame_end * stretch),
    )
    frames = range(first, first + settings.loop_frames if settings.loop else last + 1)
    require_frames(len(frames))
    return frames


def layout_of(water: Any, scene: Any) -> MeshLayout:
    settings = water.swashline
    require_positive("The cell size", settings.cell_size)
    columns, rows = (max(round(side / settings.cell_size), 2) for side in settings.size)
    cell = float(f"{settings.cell_size * metres_per_unit(scene):.6g}")
    walls, reach = (side for side in SIDES if side.upper() in settings.walls), np.array(settings.surf_reach)
    return _layout((rows, columns), cell, tuple(walls), tuple((reach * metres_per_unit(scene)).round(3).tolist()))


@lru_cache(maxsize=16)
def _layout(shape: tuple[int, int], cell: float, walls: tuple[str, ...], reach: tuple[float, ...]) -> MeshLayout:
    return MeshLayout(shape, cell, walls, RingRule().rings(shape, cell, walls, reach))
