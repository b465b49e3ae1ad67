"""A bake's frames on disk."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ..core.arrays import resample
from ..surface.frame import ATTRIBUTES, Frame
from ..terrain.mesh_layout import MeshLayout
from ..whitewater.spray import Drops
from .frame_format import DROP_LAYERS, SURFACE_LAYERS, Layer, among, frame_path, tile_places
from .images import problem, read_image, write_image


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

    def _unpacked(self, kind: dict[str, Layer], index: int, prefix: str) -> dict[str, Floats]:
        """Each attribute that those layers hold, as [row, column, component]."""
        found: dict[str, dict[int, Floats]] = {}
        for name, layer in among(kind, self.layers).items():
            pixels = read_image(frame_path(self.folder, prefix + name, index), self.stamp, index)
            planes = [pixels[..., number] for number in range(len(layer.channels))]
            planes += [
                _enlarged(pixels[..., 3], place) for place in tile_places(self.layout.mesh_shape)[: len(layer.tiles)]
            ]
            for channel, plane in zip(layer.channels + layer.tiles, planes, strict=True):
                found.setdefault(channel.attribute, {})[channel.component] = plane
        return {name: np.dstack([parts[number] for number in sorted(parts)]) for name, parts in found.items()}

    def read(self, index: int, prefix: str = "") -> Frame:
        """An attribute that the bake does not hold is zero."""
        found = self._unpacked(SURFACE_LAYERS, index, prefix)
        for component, rest in enumerate(self.layout.rest):
            found["position"][..., component] += rest
        found["normal"] = np.dstack([found["normal"], np.sqrt(np.maximum(1 - np.square(found["normal"]).sum(-1), 0))])
        for name in ATTRIBUTES.keys() - found.keys():
            found[name] = np.zeros((*self.layout.mesh_shape, ATTRIBUTES[name].width), np.float32)
        return Frame(**_squeezed(found))

    def read_drops(self, index: int, prefix: str = "") -> Drops:
        return Drops(**_squeezed(self._unpacked(DROP_LAYERS, index, prefix)))


def _enlarged(alpha: Floats, place: tuple[slice, slice]) -> Floats:
    whole: Any = tuple(np.arange(size) / 2 for size in alpha.shape)
    halves: Any = tuple(np.arange(size // 2, dtype=float) for size in alpha.shape)
    return resample(alpha[place], halves, whole)


def _squeezed(found: dict[str, Floats]) -> dict[str, Floats]:
    return {name: values[..., 0] if values.shape[-1] == 1 else values for name, values in found.items()}
