"""A water's wet-ground group: keeping it current, and putting it into materials."""

from typing import Any

import bpy
import numpy as np

from ..sim.seabed import Layout
from ..sim.surface import Frame
from .nodes import ground
from .parts import reel_of
from .properties import linked


def terrain_materials(water: Any) -> list[Any]:
    slots = (slot for item in linked(water.swashline.terrain) for slot in item.material_slots)
    return list(dict.fromkeys(slot.material for slot in slots if slot.material and not slot.material.library))


def refresh(water: Any, layout: Layout) -> None:
    settings, reel = water.swashline, reel_of(water)
    if not settings.wet_group:
        return
    rows, columns = layout.mesh_shape
    if settings.wet_image and (reel or tuple(settings.wet_image.size) != (columns, rows)):
        bpy.data.images.remove(settings.wet_image)
    expression = ""
    if reel:
        time = f"floor((frame - {reel.first_frame + settings.bake_offset!r}) * {settings.bake_speed!r} + 0.5)"
        count = reel.frames
        expression = (
            f"fmod(fmod({time}, {count}) + {count}, {count})" if reel.looped else f"min(max({time}, 0), {count - 1})"
        )
    elif not settings.wet_image:
        settings.wet_image = bpy.data.images.new(
            "Swashline Wetness", columns, rows, alpha=True, float_buffer=True, is_data=True
        )
        settings.wet_image.alpha_mode = "CHANNEL_PACKED"
    source = ground.Wetness(water, layout, settings.scale, reel, settings.wet_image, expression)
    ground.build_wet_ground(settings.wet_group, source)


def add(water: Any, materials: list[Any]) -> None:
    settings = water.swashline
    settings.wet_group = settings.wet_group or ground.new_wet_ground()
    for material in materials:
        ground.add_wet_ground(material, settings.wet_group)


def remove(water: Any) -> None:
    settings = water.swashline
    for material in bpy.data.materials:
        ground.remove_wet_ground(material, settings.wet_group)
    bpy.data.batch_remove([block for block in (settings.wet_group, settings.wet_image) if block])


def show(image: Any, frame: Frame) -> None:
    image.pixels.foreach_set(np.dstack([frame.wet, frame.wet, frame.position[..., 2], frame.foam]).ravel())
    image.update()
    image.update_tag()
