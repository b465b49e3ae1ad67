"""Where a water lies in space and in time, and which objects it sees."""

from typing import Any

import numpy as np

from ...sim.core.arrays import Array
from ...sim.core.errors import InputError, require_positive
from ...sim.core.sides import SIDES
from ...sim.scene.setup import require_frames
from ...sim.terrain.mesh_layout import MeshLayout
from ..settings.properties import CHILDREN, linked
from .evaluate import SURFACES


def metres_per_unit(scene: Any) -> float:
    """Rounded, so that a scale of 0.01 is not 0.00999999978."""
    return float(f"{scene.unit_settings.scale_length:.6g}") if scene.unit_settings.system != "NONE" else 1.0


def water_matrix(water: Any, scene: Any) -> Array:
    """From the water's space to the world's."""
    _, turn, scale = water.matrix_basis.decompose()
    unit = metres_per_unit(scene)
    if (
        water.parent
        or water.constraints
        or abs(turn.x) + abs(turn.y) > 1e-4
        or max(abs(part * unit - 1) for part in scale) > 1e-4
    ):
        raise InputError(
            f"'{water.name}' is tilted, scaled, parented or constrained. Water can only be moved and turned about Z: "
            f"clear the rest, set its scale to {1 / unit:g}, and use Size."
        )
    return np.array(water.matrix_basis, float)


def frame_range(water: Any, scene: Any) -> range:
    settings = water.swashline
    first = min(settings.start_frame, scene.frame_start)
    frames = range(first, first + settings.loop_frames if settings.loop else scene.frame_end + 1)
    require_frames(len(frames))
    return frames


def layout_of(water: Any, scene: Any) -> MeshLayout:
    settings = water.swashline
    require_positive("The cell size", settings.cell_size)
    columns, rows = (max(round(side / settings.cell_size), 2) for side in settings.size)
    cell = float(f"{settings.cell_size * metres_per_unit(scene):.6g}")
    return MeshLayout((rows, columns), cell, tuple(side for side in SIDES if side.upper() in settings.walls))


def obstacles_of(water: Any) -> list[Any]:
    settings = water.swashline
    taken = {water, *(getattr(settings, name) for name in CHILDREN), *linked(settings.bodies)}
    found = settings.obstacles.all_objects if settings.obstacles else ()
    return [item for item in found if (item.type in SURFACES or item.instance_collection) and item not in taken]
