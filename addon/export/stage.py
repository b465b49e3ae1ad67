"""Puts a scene in the state that an export needs, and back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...sim.core.errors import InputError
from ..reading.placement import time_stretch
from ..runtime import bakes, playback, upkeep


def require_sound(water: Any, scene: Any, frames: Iterable[float]) -> None:
    """At those frames of animation."""
    if water.mode == "EDIT" or not water.visible_get():
        raise InputError(f"'{water.name}' is hidden, or in Edit Mode. Show it in Object Mode to export it.")
    if water.swashline.bake.frames:
        fault = next(filter(None, (bakes.fault_at(water, frame) for frame in frames)), "")
    else:
        session = playback.refresh(water, scene)
        fault = "" if session.player else session.error
    if fault:
        raise InputError(fault)


def go_to(scene: Any, frame: float) -> None:
    """A frame of animation."""
    whole, part = divmod(frame / time_stretch(scene) + 1e-6, 1)
    scene.frame_set(int(whole), subframe=part)


@contextmanager
def staged(water: Any, scene: Any) -> Iterator[Any]:
    """Shows the whole grid, with nothing selected. The collection that it gives is deleted with its objects."""
    settings, frame, subframe = water.swashline, scene.frame_current, scene.frame_subframe
    detail, collection = settings.viewport_detail, bpy.data.collections.new("Swashline Export")
    selected = bpy.context.selected_objects
    try:
        for item in selected:
            item.select_set(False)
        scene.collection.children.link(collection)
        settings.viewport_detail = "FULL"
        upkeep.follow_settings(water, scene)
        yield collection
    finally:
        made = list(collection.objects)
        groups = [modifier.node_group for item in made for modifier in item.modifiers]
        bpy.data.batch_remove([collection, *made, *(item.data for item in made), *groups])
        for item in selected:
            item.select_set(True)
        settings.viewport_detail = detail
        scene.frame_set(frame, subframe=subframe)


def stand_in(water: Any, name: str, data: Any, collection: Any) -> Any:
    """It is selected, for the exporter."""
    item = bpy.data.objects.new(f"{water.name}_{name}", data)
    item.matrix_world = water.matrix_world
    collection.objects.link(item)
    item.select_set(True)
    return item
