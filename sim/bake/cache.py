"""A bake's frames on disk."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ..core.arrays import resample
from ..scene.detail import DetailGrid
from ..scene.front_grid import FrontGrid
from ..scene.wake import WakeGrid
from ..surface.frame import DetailFrame, Frame, FrontFrame
from ..surface.wake_frame import WakeFrame
from ..terrain.mesh_layout import MeshLayout
from ..whitewater.sheet import Sheet
from ..whitewater.spray import Drops
from .atlas import from_atlas, fronts_from_image
from .frame_format import (
    DETAIL_LAYERS,
    DROP_LAYERS,
    FALLS,
    FRONTS,
    SURFACE_LAYERS,
    WAKES,
    Channel,
    Layer,
    among,
    attributes_from,
    frame_from,
    frame_path,
    tile_places,
)
from .images import problem, read_image, write_image
from .sheet_image import sheet_from_image
from .wake_image import wakes_from_image


class Cache:
    def __init__(self, folder: Path, layout: MeshLayout, stamp: int, layers: tuple[str, ...]) -> None:
        self.folder, self.layout, self.stamp, self.layers = folder, layout, stamp, layers

    def write(self, index: int, images: dict[str, NDArray[Any]], clock: float, prefix: str = "") -> list[Path]:
        """Only the layers that are not there and whole. Returns the files that it wrote."""
        paths = {layer: frame_path(self.folder, prefix + layer, index) for layer in images}
        lacking = {layer: path for layer, path in paths.items() if problem(path, self.stamp, index)}
        for layer, path in lacking.items():
            write_image(path, images[layer], self.stamp, index, clock)
        return list(lacking.values())

    def has_any(self, index: int, prefix: str = "") -> bool:
        return any(frame_path(self.folder, prefix + layer, index).exists() for layer in self.layers)

    def differs(self, index: int, images: dict[str, NDArray[Any]], prefix: str = "") -> bool:
        """Whether a layer that is there and whole holds other water than this."""
        for layer, pixels in images.items():
            path = frame_path(self.folder, prefix + layer, index)
            if not problem(path, self.stamp, index):
                return not np.array_equal(read_image(path, self.stamp, index), pixels[-2::-1])
        return False

    def fault(self, index: int, prefix: str = "") -> str:
        """A sentence on the first unusable file of a frame, or nothing."""
        for layer in self.layers:
            path = frame_path(self.folder, prefix + layer, index)
            if found := problem(path, self.stamp, index):
                return f"{path.name} {found}"
        return ""

    def _pixels(self, layer: str, index: int, prefix: str) -> Floats:
        return read_image(frame_path(self.folder, prefix + layer, index), self.stamp, index)

    def _planes(self, kind: dict[str, Layer], index: int, prefix: str) -> dict[Channel, Floats]:
        found: dict[Channel, Floats] = {}
        for name, layer in among(kind, self.layers).items():
            pixels, places = self._pixels(name, index, prefix), tile_places(self.layout.mesh_shape)
            found |= {channel: pixels[..., number] for number, channel in enumerate(layer.channels)}
            found |= {tile: _enlarged(pixels[..., 3], place) for tile, place in zip(layer.tiles, places, strict=False)}
        return found

    def read(self, index: int, prefix: str = "") -> Frame:
        return frame_from(self._planes(SURFACE_LAYERS, index, prefix), *self.layout.axes)

    def read_drops(self, index: int, prefix: str = "") -> Drops:
        return Drops(**attributes_from(self._planes(DROP_LAYERS, index, prefix)))

    def read_fronts(self, index: int, grid: FrontGrid | None, prefix: str = "") -> FrontFrame | None:
        return fronts_from_image(self._pixels(FRONTS, index, prefix), grid) if grid and FRONTS in self.layers else None

    def read_falls(self, index: int, prefix: str = "") -> Sheet | None:
        return sheet_from_image(self._pixels(FALLS, index, prefix)) if FALLS in self.layers else None

    def read_wakes(self, index: int, grids: Sequence[WakeGrid], prefix: str = "") -> tuple[WakeFrame, ...]:
        return wakes_from_image(self._pixels(WAKES, index, prefix), grids) if grids else ()

    def read_details(self, index: int, grids: Iterable[DetailGrid], prefix: str = "") -> tuple[DetailFrame, ...]:
        pairs = zip(DETAIL_LAYERS, grids, strict=False)
        return tuple(from_atlas(self._pixels(layer, index, prefix), grid) for layer, grid in pairs)


def _enlarged(alpha: Floats, place: tuple[slice, slice]) -> Floats:
    whole: Any = tuple(np.arange(size) / 2 for size in alpha.shape)
    halves: Any = tuple(np.arange(size // 2, dtype=float) for size in alpha.shape)
    return resample(alpha[place], halves, whole)
