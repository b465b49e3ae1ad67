"""A water's wet-ground group: keeping it current, and putting it into materials."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...sim.surface.frame import Frame
from ...sim.terrain.mesh_layout import MeshLayout
from ..nodes.stamps import build_if_changed
from ..nodes.wet_ground import (
    WETNESS,
    Wetness,
    add_wet_ground,
    build_wet_ground,
    new_wet_ground,
    remove_wet_ground,
    wet_nodes,
)
from ..reading.cast import floats_of
from ..settings.properties import linked
from .layer_images import details_of, live_image, show_pixels
from .water_object import sequence_of


def _materials(items: Iterable[Any]) -> list[Any]:
    slots = (slot for item in items for slot in item.material_slots)
    return list(dict.fromkeys(slot.material for slot in slots if slot.material and not slot.material.library))


def terrain_materials(water: Any) -> list[Any]:
    return _materials(linked(water.swashline.terrain))


def wettable_materials(water: Any) -> list[Any]:
    """Those of the terrain, the obstacles and the floats."""
    settings = water.swashline
    floats = (part for item in floats_of(water) for part in (item, *item.children_recursive))
    return _materials([*linked(settings.terrain), *getattr(settings.obstacles, "all_objects", ()), *floats])


def has_dry_materials(water: Any) -> bool:
    return not all(wet_nodes(material, water.swashline.wet_group) for material in wettable_materials(water))


def refresh(water: Any, layout: MeshLayout) -> None:
    settings, sequence = water.swashline, sequence_of(water)
    if not settings.wet_group:
        return
    rows, columns = layout.mesh_shape
    if settings.wet_image and (sequence or tuple(settings.wet_image.size) != (columns, rows)):
        bpy.data.images.remove(settings.wet_image)
    if not (sequence or settings.wet_image):
        settings.wet_image = live_image("Swashline Wetness", layout.mesh_shape)
    source = Wetness(water, layout, settings.scale, sequence, settings.wet_image, details_of(water))
    build_if_changed(settings.wet_group, lambda: build_wet_ground(settings.wet_group, source), (source, layout.rings))


def add(water: Any, materials: list[Any]) -> None:
    settings = water.swashline
    settings.wet_group = settings.wet_group or new_wet_ground()
    ground = terrain_materials(water)
    for material in materials:
        add_wet_ground(material, settings.wet_group, standing=material not in ground)


def remove(water: Any) -> None:
    settings = water.swashline
    for material in bpy.data.materials:
        remove_wet_ground(material, settings.wet_group)
    bpy.data.batch_remove([block for block in (settings.wet_group, settings.wet_image) if block])


def show(image: Any, frame: Frame) -> None:
    channels = [np.atleast_3d(getattr(frame, name))[..., component] for name, component in WETNESS]
    show_pixels(image, np.dstack([*channels, np.ones_like(frame.wet)]))
