"""Rounds a moment into the images of a bake, on the device that drew it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels.backends.device import Buffer, Floats, View, padded
from ..kernels.packing import Packing, pack_frame
from .cache import LAYERS
from .spray import Drops
from .surface import Frame, Surface

Images = dict[str, NDArray[Any]]  # by layer: top row first, and a last row to spare for the mark
Sheets = tuple[Buffer, ...]  # the memory of one frame's images


def _rounded(values: NDArray[Any], step: Any) -> Floats:
    return (np.floor(values / step + 0.5) * step).astype(np.float32)


def _drop_image(vectors: Floats, alpha: Floats) -> Floats:
    return np.pad(np.dstack([vectors, alpha])[::-1], ((0, 1), (0, 0), (0, 0)))


class Packer:
    def __init__(self, surface: Surface) -> None:
        self.surface, self.layout, self.device = surface, surface.ocean.seabed.layout, surface.grid.device
        rows, columns = self.layout.mesh_shape
        self.step = step = min(2.0**-9, 2.0 ** np.floor(np.log2(self.layout.cell / 128)))
        self.speed_step = 2.0 ** np.round(np.log2(np.sqrt(step) / 0.7))
        self._strayed = self.device.mapped(1, 1)
        surface.grid.send(Packing(step, self.speed_step, max(2048 * step, 1), columns // 2, rows // 2))

    def new_sheets(self) -> Sheets:
        rows, columns = self.layout.mesh_shape
        return tuple(self.device.mapped(rows + 1, padded(columns), 2) for _ in LAYERS)

    def pack(self, frame: Frame, drops: Drops | None, sheets: Sheets) -> Images:
        """`frame` is the one that the surface holds. The images are valid until `sheets` is used again."""
        grid, (rows, columns) = self.surface.grid, self.layout.mesh_shape
        flipped = {
            layer: View(sheet.address + 4 * (rows - 1) * sheet.view.row, -sheet.view.row)
            for layer, sheet in zip(LAYERS, sheets, strict=True)
        }
        self.device.peek(self._strayed)[:] = 0
        grid.run(sheets, lambda: [grid.launch(pack_frame, strayed=self._strayed, **flipped, **self.surface.outputs)])
        images: Images = {
            layer: self.device.peek(sheet).view(np.float16)[:, :columns]
            for layer, sheet in zip(LAYERS, sheets, strict=True)
        }
        if self.device.peek(self._strayed).any():  # a storm or a mountain lake needs whole floats
            images["surface"] = images["surface"].astype(np.float32)
            rests: Any = *self.layout.rest, 0
            for part, rest in enumerate(rests):
                images["surface"][-2::-1, :, part] = _rounded(frame.position[..., part] - rest, float(self.step))
        if drops:
            images["drops"] = _rounded(_drop_image(drops.position, drops.size), np.array([2 * self.step] * 3 + [2**-6]))
            images["throw"] = _rounded(_drop_image(drops.velocity, 0 * drops.size), self.speed_step).astype(np.float16)
        return images
