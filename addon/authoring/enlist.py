"""Makes objects act on a water, and stops them."""

from typing import Any

from ...sim.core.errors import InputError
from ..datablocks.floats import tidy_floats
from ..reading.cast import Cast, ancestors, families, floats_of, is_solid
from ..reading.evaluate import Evaluations
from ..runtime import bakes
from ..settings.properties import linked, waters


def _whole_things(selected: list[Any], water: Any, scene: Any) -> dict[Any, list[Any]]:
    """A parent, an empty too, floats with all its children."""
    carriers = {*selected, *floats_of(water)}
    roots = [item for item in selected if not carriers.intersection(ancestors(item))]
    return {root: parts for root, parts in families(roots, scene).items() if parts}


def delist(water: Any, item: Any) -> None:
    bodies = water.swashline.bodies
    for index in reversed(range(len(bodies))):
        if bodies[index].object == item:
            bodies.remove(index)


def enlist(water: Any, scene: Any, selected: list[Any], role: str) -> list[Any]:
    """Returns the objects that have become bodies."""
    selected = [item for item in selected if item != water and item not in linked(water.swashline.terrain)]
    solids = {item: [item] for item in selected if is_solid(item)}
    parts = _whole_things(selected, water, scene) if role == "FLOAT" else solids
    if not (parts or solids):
        raise InputError("No mesh is selected, other than the terrain. Select one or more meshes first.")
    if any(item.library for item in parts):
        raise InputError("The selection is linked from another file. Make a library override, or select local objects.")
    frames = range(scene.frame_start, scene.frame_end + 1)
    Evaluations().bodies(scene, Cast([], dict.fromkeys(parts, role), parts), frames)  # refuses one with no faces
    for item in parts:
        for other in waters(scene.objects) if role == "FLOAT" else ():
            if other != water:
                delist(other, item)
        item.swashline_body.role = role
        if item not in linked(water.swashline.bodies):
            water.swashline.bodies.add().object = item
    tidy_floats()
    if water.swashline.bake.frames:
        bakes.retime(water)  # the bake may hold their motion
    return list(parts)
