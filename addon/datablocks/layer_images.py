"""The images of a water's fronts, falls, wakes and detail regions: its bake's sequences, or images for live frames."""

from typing import Any, NamedTuple

import bpy

from ...sim.bake.atlas import atlas_shape, fronts_shape, fronts_to_image, to_atlas
from ...sim.bake.frame_format import DETAIL_LAYERS, FALLS, FRONTS, WAKES
from ...sim.bake.sheet_image import HEIGHT, WIDTH_STEP, sheet_to_image
from ...sim.bake.wake_image import wakes_shape, wakes_to_image
from ...sim.playback.snapshot import Snapshot
from ...sim.scene.detail import DetailGrid
from ...sim.scene.front_grid import FrontGrid, front_grid
from ...sim.scene.ledges import ledges_of
from ...sim.scene.setup import Setup
from ...sim.scene.wake import WakeGrid
from ...sim.whitewater.sheet import Sheet
from ..nodes.curl import FrontImage
from ..nodes.details import DetailImage
from ..nodes.falls import FallGrid, FallImage
from ..nodes.wakes import WakeImage

GRID = "swashline_grid"  # kept on the image, so that nodes can be built with no job at hand


class _WakeGrids(NamedTuple):
    cells: list[float]
    sizes: list[int]


def live_image(name: str, shape: tuple[int, int]) -> Any:
    image = bpy.data.images.new(name, shape[1], shape[0], alpha=True, float_buffer=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    return image


def show_pixels(image: Any, pixels: Any) -> None:
    image.pixels.foreach_set(pixels.ravel())
    image.update()
    image.update_tag()


def _images(water: Any) -> dict[str, Any]:
    settings = water.swashline
    slots = settings.bake.images if settings.bake.frames else settings.live_images
    return {slot.name: slot.image for slot in slots if slot.image and GRID in slot.image}


def details_of(water: Any) -> list[DetailImage]:
    images = (image for layer, image in _images(water).items() if layer in DETAIL_LAYERS)
    return [DetailImage(image, DetailGrid(**image[GRID])) for image in images]


def fronts_of(water: Any) -> FrontImage | None:
    image = _images(water).get(FRONTS)
    return image and FrontImage(image, FrontGrid(**image[GRID]))


def falls_of(water: Any) -> FallImage | None:
    image = _images(water).get(FALLS)
    return image and FallImage(image, FallGrid(**image[GRID]))


def wakes_of(water: Any) -> WakeImage | None:
    image = _images(water).get(WAKES)
    return image and WakeImage(image, list(map(WakeGrid, *_WakeGrids(**image[GRID]))))


def fit(water: Any, setup: Setup) -> None:
    settings, baked = water.swashline, water.swashline.bake.frames
    wanted: dict[str, Any] = {
        layer: (detail.grid, atlas_shape(detail.grid))
        for layer, detail in zip(DETAIL_LAYERS, setup.details, strict=False)
    }
    if nodes := front_grid(setup):
        wanted[FRONTS] = nodes, fronts_shape(nodes)
    if ledges_of(setup):
        wanted[FALLS] = FallGrid(setup.seabed.layout.cell, setup.controls_at(0).gravity), (HEIGHT, WIDTH_STEP)
    if grids := setup.wake_grids:
        wanted[WAKES] = _WakeGrids(*map(list, zip(*grids, strict=True))), wakes_shape(grids)
    found = {layer: image[GRID].to_dict() for layer, image in _images(water).items()}
    if baked or found != {layer: grid._asdict() for layer, (grid, _) in wanted.items()}:
        bpy.data.batch_remove([slot.image for slot in settings.live_images if slot.image])
        settings.live_images.clear()
        for layer, (grid, shape) in wanted.items():
            if slot := settings.bake.images.get(layer) if baked else settings.live_images.add():
                slot.name, slot.image = layer, slot.image or live_image(f"{water.name} {layer}", shape)
                slot.image[GRID] = grid._asdict()


def show_falls(water: Any, sheet: Sheet) -> None:
    if falls := falls_of(water):
        pixels = sheet_to_image(sheet)
        if falls.image.size[0] != pixels.shape[1]:
            falls.image.generated_width = pixels.shape[1]
        show_pixels(falls.image, pixels)


def show(water: Any, snapshot: Snapshot) -> None:
    """A library's water keeps the images that it was saved with, which may no longer fit."""
    for detail, shown in zip(details_of(water), snapshot.details, strict=False):
        if detail.grid == shown.grid:
            show_pixels(detail.image, to_atlas(shown, rounded=False))
    if (fronts := fronts_of(water)) and snapshot.fronts and fronts.grid == snapshot.fronts.grid:
        show_pixels(fronts.image, fronts_to_image(snapshot.fronts))
    if (wakes := wakes_of(water)) and wakes.grids == [wake.grid for wake in snapshot.wakes]:
        show_pixels(wakes.image, wakes_to_image(snapshot.wakes, rounded=False))
