"""Which ledges of a scene have waterfalls."""

import numpy as np

from ..core.arrays import Array
from ..terrain.footprint import footprint, keep_walls
from ..terrain.ledges import Ledges, find_ledges
from .setup import Setup

LEAST_DROP, FEWEST_CELLS = 0.6, 1.5  # metres at life size, and cells. A lower step is a rapid


def least_drop(scale: float, cell: float) -> float:
    return max(LEAST_DROP * scale, FEWEST_CELLS * cell)


def _with_weirs(setup: Setup) -> Array:
    """The domain's ground, and the obstacles that stand on it at the start."""
    layout = setup.seabed.layout
    ground, y, x = setup.seabed.heights[layout.domain], layout.y[layout.domain[0]], layout.x[layout.domain[1]]
    bed = ground.copy()
    for body in setup.with_role("OBSTACLE"):
        part, top, bottom = footprint(points := body.placed(0), body.triangles, y, x)
        if top.size and body.settings_at(0).present:
            keep_walls([(points, body.triangles)], y[part[0]], x[part[1]], top, bottom)
            bed[part] = np.where(bottom < ground[part] + layout.cell, np.maximum(top, bed[part]), bed[part])
    return bed


def ledges_of(setup: Setup) -> Ledges | None:
    """None if it has no falls."""
    is_inland = setup.with_role("SOURCE") or setup.with_role("VOLUME") or np.any(setup.controls.get("rain", 0))
    if setup.mode != "SIMULATED" or not {"AUTO": is_inland, "ON": True, "OFF": False}[setup.falls]:
        return None
    cell, controls = setup.seabed.layout.cell, setup.controls_at(0)
    return find_ledges(_with_weirs(setup), cell, least_drop(controls.scale, cell), controls.tide)
