"""Makes room for a grown seabed, and turns one into terrain that can be sculpted."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...sim.core.errors import InputError
from ...sim.terrain.auto_domain import AutoDomain
from ...sim.terrain.surroundings import Surroundings
from ...sim.terrain.waterline import FLAT
from ..datablocks import children
from ..datablocks.water_object import material_of
from ..nodes.flat_sea import build_flat_sea
from ..reading.placement import metres_per_unit
from ..reading.read_scene import read_scene
from .create import fit_to

FLAT_SEA = "Swashline Flat Sea"
BROAD = 0.1  # of the widest terrain. Anything smaller is a rock


def _holds_land_and_sea(item: Any, within: float, least: float) -> bool:
    """A plane of its own was meant for a floor."""
    if item.type != "MESH" or item.library or FLAT_SEA in item.modifiers or max(item.dimensions.xy) < least:
        return False
    matrix = np.array(item.matrix_world)
    heights = np.array(item.bound_box) @ matrix[2, :3] + matrix[2, 3]
    return bool(heights.min() <= within < heights.max() and abs(matrix[2, :2]).max() < 1e-6 * abs(matrix[2, 2]))


def _restore(items: list[Any]) -> None:
    while items:
        item = items.pop()
        bpy.data.node_groups.remove(item.modifiers[FLAT_SEA].node_group)
        item.modifiers.remove(item.modifiers[FLAT_SEA])


@contextmanager
def without_flat_sea(scene: Any, terrain: list[Any], fit: AutoDomain) -> Iterator[AutoDomain]:
    """Hides a flat sea with a modifier, and gives the fit that follows. It comes off again if Add Water fails."""
    within = FLAT * fit.scale / metres_per_unit(scene)
    least = BROAD * max((max(item.dimensions.xy) for item in terrain), default=0)
    chosen = [item for item in terrain if fit.has_flat_sea and _holds_land_and_sea(item, within, least)]
    for item in chosen:
        _, _, stretch, lift = item.matrix_world[2]
        item.modifiers.new(FLAT_SEA, "NODES").node_group = build_flat_sea(-lift / stretch, within / abs(stretch))
    try:
        refit = fit_to(scene, terrain, scale=fit.scale) if chosen else fit
        if refit.has_flat_sea:  # it is a floor of its own
            _restore(chosen)
        yield refit if chosen else fit
    except BaseException:
        _restore(chosen)
        raise


def make_mesh(water: Any, scene: Any) -> Any:
    """As far as there is surf. Beyond that, the seabed is made up as before."""
    reading, settings = read_scene(water, scene), water.swashline
    needless = InputError(f"The terrain of '{water.name}' has its own seabed. Sculpt that.")
    if not reading.surroundings:
        raise needless
    (y, x, heights, made_up), layout = reading.surroundings, reading.setup.seabed.layout
    west, east, south, north = np.array(settings.surf_reach) * metres_per_unit(scene) + 24 * layout.cell
    rows, columns = (
        slice(*np.searchsorted(axis, (-count * layout.cell / 2 - low, count * layout.cell / 2 + high)))
        for axis, count, low, high in ((y, layout.shape[0], south, north), (x, layout.shape[1], west, east))
    )
    part = Surroundings(y[rows], x[columns], heights[rows, columns], made_up[rows, columns])
    if not part.made_up.any():
        raise needless
    item = bpy.data.objects.new("Seabed", bpy.data.meshes.new("Seabed"))
    children.shape_seabed(item.data, part, settings.scale)
    item.data.transform(water.matrix_world)
    if material := settings.seabed and material_of(settings.seabed):
        item.data.materials.append(material)
    water.users_collection[0].objects.link(item)
    settings.terrain.add().object = item
    return item
