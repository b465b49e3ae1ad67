"""Which objects act on a water, and as what."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..settings.properties import CHILDREN, is_water, linked
from .visibility import hidden_among

MARKERS = ("DETAIL", "HERO")
SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


class Cast(NamedTuple):
    terrain: list[Any]
    roles: dict[Any, str]
    parts: dict[Any, list[Any]]  # of each body: itself, and a float's children too
    markers: tuple[Any, ...] = ()  # they only mark a place, so they may be terrain, obstacles or parts of a float too


def is_solid(item: Any) -> bool:
    return (item.type in SURFACES or bool(item.instance_collection)) and not is_water(item)


def ancestors(item: Any) -> Iterator[Any]:
    while item := item.parent:
        yield item


def floats_of(water: Any) -> list[Any]:
    """A float's child rides with it, though it may be listed too."""
    listed = dict.fromkeys(item for item in linked(water.swashline.bodies) if item.swashline_body.role == "FLOAT")
    return [item for item in listed if not any(ancestor in listed for ancestor in ancestors(item))]


def families(roots: list[Any], scene: Any) -> dict[Any, list[Any]]:
    """The solid objects among each root and its descendants."""
    found = {root: [root] if is_solid(root) else [] for root in roots}
    members = (item for root in roots for collection in root.users_collection for item in collection.all_objects)
    for item in dict.fromkeys([*scene.objects, *members]) if roots else ():
        if item.parent and is_solid(item) and (root := next(filter(found.__contains__, ancestors(item)), None)):
            found[root].append(item)
    return found


def cast_of(water: Any, scene: Any) -> Cast:
    settings = water.swashline
    terrain, listed, floating = linked(settings.terrain), linked(settings.bodies), families(floats_of(water), scene)
    markers = tuple(dict.fromkeys(item for item in listed if item.swashline_body.role in MARKERS))
    listed, unseen = [item for item in listed if item not in markers], {one for one in markers if one.hide_render}
    floating = {root: [part for part in parts if part not in unseen] for root, parts in floating.items()}
    riding = [part for parts in floating.values() for part in parts]
    taken = {*(getattr(settings, name) for name in CHILDREN), *listed, *riding, *unseen}
    members = settings.obstacles.all_objects if settings.obstacles else ()
    obstacles = [item for item in members if is_solid(item) and item not in taken]
    hidden = hidden_among(terrain + obstacles + riding, scene)

    def shown(objects: list[Any]) -> list[Any]:
        return [item for item in objects if item not in hidden]

    roles = dict.fromkeys(obstacles if settings.count_hidden else shown(obstacles), "OBSTACLE")
    roles |= {item: role for item in listed if (role := item.swashline_body.role) != "FLOAT" or item in floating}
    # What is hidden from first to last must be a proxy: the artist chose it, and there is nothing else.
    parts = {item: [item] for item in roles}
    for root, family in floating.items():
        own = [part for part in family if part == root or part not in roles]
        parts[root] = own if settings.count_hidden else shown(own) or own
    return Cast(terrain if settings.count_hidden else shown(terrain) or terrain, roles, parts, markers)
