"""A second modifier, on a water and its effects, that keeps them out of hulls. It is there only while it is needed."""

from typing import Any

import bpy

from ...sim.bodies.keels import is_boat
from ...sim.scene.setup import Setup
from ..nodes.builder import Tree
from ..nodes.hulls import build_hulls
from ..nodes.stamps import build_if_changed
from ..reading.cast import families, floats_of
from ..settings.properties import EFFECTS, linked, why_read_only
from .water_object import MODIFIER

HULLS = "Swashline Hulls"


def choose_hulls(water: Any, setup: Setup) -> None:
    settings, by_key = water.swashline, {link.name: link.object for link in water.swashline.bodies}
    obstacles = getattr(settings.obstacles, "all_objects", {})
    boats = (body for body in setup.bodies if is_boat(body, setup))
    found = [by_key.get(body.key) if body.role == "FLOAT" else obstacles.get(body.name) for body in boats]
    if (found := list(filter(None, dict.fromkeys(found)))) != linked(settings.hulls):
        settings.hulls.clear()
        for item in found:
            settings.hulls.add().object = item


def _boats(water: Any) -> list[list[Any]]:
    hulls, floating = linked(water.swashline.hulls), floats_of(water)
    if not (hulls and water.users_scene):
        return []
    obstacles = set(getattr(water.swashline.obstacles, "all_objects", ()))
    parts = families([item for item in hulls if item in floating], water.users_scene[0])
    found = [parts.get(item, [item] if item in obstacles else []) for item in hulls]
    return [sorted(one, key=lambda part: -sorted(part.dimensions)[1] * max(part.dimensions)) for one in found if one]


def _owners(water: Any) -> list[Any]:
    return list(filter(None, (water, *(getattr(water.swashline, name) for name in EFFECTS))))


def show_hulls(water: Any, shown: bool) -> None:
    """In the viewport. Solid view has a quicker way for live water."""
    for modifier in filter(None, (item.modifiers.get(HULLS) for item in _owners(water))):
        if modifier.show_viewport != shown and not why_read_only(water):
            modifier.show_viewport = shown


def drop_hulls(item: Any) -> None:
    if modifier := item.modifiers.get(HULLS):
        group = modifier.node_group
        item.modifiers.remove(modifier)
        if group and not group.users:
            bpy.data.node_groups.remove(group)


def sync_hulls(water: Any) -> None:
    settings, boats = water.swashline, _boats(water)
    owners = _owners(water)
    if not (boats or settings.keep_dry):
        for item in owners:
            drop_hulls(item)
        return
    modifier = water.modifiers.get(HULLS)
    group = (modifier and modifier.node_group) or Tree.group(HULLS, "GeometryNodeTree").tree
    names = [sorted(part.name_full for part in parts) for parts in boats], getattr(settings.keep_dry, "name_full", "")
    build_if_changed(group, lambda: build_hulls(group, boats, settings.keep_dry), names)
    for item in owners:
        if HULLS not in item.modifiers:
            item.modifiers.new(HULLS, "NODES")
            item.modifiers.move(len(item.modifiers) - 1, item.modifiers.find(MODIFIER) + 1)
        if item.modifiers[HULLS].node_group != group:
            item.modifiers[HULLS].node_group = group
