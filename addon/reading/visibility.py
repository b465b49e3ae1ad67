"""Which objects a scene renders, and which waters it holds."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from ..settings.properties import is_water
from .animation import animated_paths


def _rendered_collections(layer_collection: Any) -> Iterator[Any]:
    if not layer_collection.collection.hide_render:
        if not layer_collection.exclude:
            yield layer_collection.collection
        for child in layer_collection.children:
            yield from _rendered_collections(child)


def in_rendered_collections(scene: Any) -> set[Any]:
    layers = [layer for layer in scene.view_layers if layer.use] or scene.view_layers
    collections = {collection for layer in layers for collection in _rendered_collections(layer.layer_collection)}
    return {item for collection in collections for item in collection.objects}


def never_renders(item: Any) -> bool:
    return item.hide_render and "hide_render" not in animated_paths(item)


def hidden_among(objects: list[Any], scene: Any) -> set[Any]:
    """Those that no frame shows. One that is not in the scene at all has only its own switch."""
    if not objects:
        return set()
    in_hidden_collections = set(scene.objects) - in_rendered_collections(scene)
    return {item for item in objects if item in in_hidden_collections or never_renders(item)}


def waters_in(scene: Any) -> dict[Any, list[Any]]:
    """Its own and its libraries' waters, each with the objects that show it: itself, or collection instances."""

    @cache
    def within(collection: Any) -> list[Any]:
        return [water for member in collection.all_objects for water in shown_by(member)]

    def shown_by(item: Any) -> list[Any]:
        if item.type == "EMPTY":
            return within(item.instance_collection) if item.instance_collection else []
        return [item] if is_water(item) else []

    found: dict[Any, list[Any]] = {}
    for item in scene.objects:
        for water in shown_by(item):
            found.setdefault(water, []).append(item)
    return found


def is_enabled(item: Any, holders: list[Any], scene: Any, for_render: bool) -> bool:
    """Whether the viewport, or a render, shows an object through any of its holders."""
    if for_render:
        return not never_renders(item) and len(hidden_among(holders, scene)) < len(holders)
    on = not item.hide_viewport or "hide_viewport" in animated_paths(item)
    return on and any(
        holder.visible_get(view_layer=layer) or "hide_viewport" in animated_paths(holder)
        for holder in holders
        for layer in scene.view_layers
    )
