"""Makes objects act on a water, and stops them."""

from collections.abc import Iterable
from typing import Any

from ...sim.core.errors import InputError
from ..datablocks.floats import tidy_floats
from ..reading.cast import Cast, ancestors, families, floats_of, is_solid
from ..reading.evaluate import Evaluations
from ..runtime import bakes
from ..settings.properties import linked, waters

HERO_HEIGHT = 1.5  # at first, over the sea's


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


def enlist_markers(water: Any, scene: Any, selected: list[Any], role: str) -> list[Any]:
    """Any object can mark a place. Returns those that play no other part in the water."""
    settings, selected = water.swashline, [item for item in selected if item != water]
    if not selected:
        raise InputError("Nothing is selected, other than the water. Select a mesh or an empty that marks the place.")
    _require_local(selected)
    for item in selected:
        if item in linked(settings.bodies) and item.swashline_body.role != role:
            raise InputError(f"'{item.name}' already acts on the water. Parent an empty to it, and add that instead.")
    solid = {*linked(settings.terrain), *getattr(settings.obstacles, "all_objects", ())}
    for item in selected:
        if role == "HERO" and item not in linked(settings.bodies):
            item.swashline_body.frame, item.swashline_body.height = (
                scene.frame_current,
                HERO_HEIGHT * settings.wave_height or 2.0,
            )
        _list(water, item, role)
    return [item for item in selected if is_solid(item) and item not in solid]


def _require_local(items: Iterable[Any]) -> None:
    if any(item.library for item in items):
        raise InputError("The selection is linked from another file. Make a library override, or select local objects.")


def _list(water: Any, item: Any, role: str) -> None:
    item.swashline_body.role = role
    if item not in linked(water.swashline.bodies):
        water.swashline.bodies.add().object = item


def enlist(water: Any, scene: Any, selected: list[Any], role: str) -> list[Any]:
    """Returns the objects that have become bodies."""
    selected = [item for item in selected if item != water and item not in linked(water.swashline.terrain)]
    solids = {item: [item] for item in selected if is_solid(item)}
    parts = _whole_things(selected, water, scene) if role == "FLOAT" else solids
    if not (parts or solids):
        raise InputError("No mesh is selected, other than the terrain. Select one or more meshes first.")
    _require_local(parts)
    frames = range(scene.frame_start, scene.frame_end + 1)
    Evaluations().bodies(scene, Cast([], dict.fromkeys(parts, role), parts), frames)  # refuses one with no faces
    for item in parts:
        for other in waters(scene.objects) if role == "FLOAT" else ():
            if other != water:
                delist(other, item)
        _list(water, item, role)
    tidy_floats()
    if water.swashline.bake.frames:
        bakes.retime(water)  # the bake may hold their motion
    return list(parts)
