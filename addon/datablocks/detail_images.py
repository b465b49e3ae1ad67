"""The images that hold a water's detail regions: its bake's sequences, or images that each live frame is put in."""

from collections.abc import Iterable, Sequence
from typing import Any

import bpy

from ...sim.bake.atlas import atlas_shape, to_atlas
from ...sim.bake.frame_format import DETAIL_LAYERS
from ...sim.scene.detail import DetailGrid
from ...sim.surface.frame import DetailFrame
from ..nodes.details import DetailImage

GRID = "swashline_grid"  # kept on the image, so that nodes can be built with no job at hand


def live_image(name: str, shape: tuple[int, int]) -> Any:
    image = bpy.data.images.new(name, shape[1], shape[0], alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    return image


def show_pixels(image: Any, pixels: Any) -> None:
    image.pixels.foreach_set(pixels.ravel())
    image.update()
    image.update_tag()


def details_of(water: Any) -> list[DetailImage]:
    settings, found = water.swashline, []
    slots = settings.bake.images if settings.bake.frames else settings.detail_images
    for image in (slot.image for slot in slots if slot.name in DETAIL_LAYERS and slot.image):
        found.append(DetailImage(image, DetailGrid(**image[GRID])))
    return found


def fit(water: Any, grids: Sequence[DetailGrid]) -> None:
    settings, baked = water.swashline, water.swashline.bake.frames
    if baked or [detail.grid for detail in details_of(water)] != list(grids):
        bpy.data.batch_remove([slot.image for slot in settings.detail_images if slot.image])
        settings.detail_images.clear()
        for layer, grid in zip(DETAIL_LAYERS, grids, strict=False):
            slot = settings.bake.images[layer] if baked else settings.detail_images.add()
            slot.name, slot.image = layer, slot.image or live_image(f"{water.name} {layer}", atlas_shape(grid))
            slot.image[GRID] = grid._asdict()


def show(water: Any, frames: Iterable[DetailFrame]) -> None:
    for detail, shown in zip(details_of(water), frames, strict=False):
        if detail.grid == shown.grid:  # a library's water keeps the images that it was saved with
            show_pixels(detail.image, to_atlas(shown, rounded=False))
