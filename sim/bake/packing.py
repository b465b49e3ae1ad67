"""Rounds a snapshot into the images of a bake, on the device that drew it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ...kernels.compute.fields import DeviceTable, OutputField
from ...kernels.compute.grid import Launch
from ...kernels.surface.packing import ChannelRow, PackingParams, pack_layer
from ..playback.snapshot import Snapshot
from ..surface.frame import ATTRIBUTES, Frame
from ..surface.surface import Surface
from ..whitewater.spray import Drops
from .atlas import fronts_to_image, to_atlas
from .frame_format import DETAIL_LAYERS, DROP_LAYERS, FALLS, FRONTS, SURFACE_LAYERS, WAKES, Channel, Layer, among
from .sheet_image import sheet_to_image
from .wake_image import wakes_to_image

Images = dict[str, NDArray[Any]]  # by layer: top row first, and a last row to spare for the mark
ImageBuffers = tuple[OutputField, ...]  # the memory of one frame's surface layers
SOURCES = ("red", "green", "blue", "alpha", "bottom_right", "top_left", "top_right")
EXACT_STEPS = 2048  # that a half float can count


class Packer:
    def __init__(self, surface: Surface, layers: tuple[str, ...]) -> None:
        self.surface, self.layout, self.device = surface, surface.layout, surface.grid.device
        self.layers, self.drop_layers = among(SURFACE_LAYERS, layers), among(DROP_LAYERS, layers)
        self._with_fronts, self._with_falls = FRONTS in layers, FALLS in layers
        self._tables = [DeviceTable(self.device, self._rows(layer)) for layer in self.layers.values()]
        self._inexact = DeviceTable(self.device, np.zeros(len(self.layers)), mapped=True)
        self._zero = DeviceTable(self.device, np.zeros(self.layout.mesh_shape[0]))
        rows, columns = self.layout.mesh_shape
        surface.grid.send(PackingParams(columns // 2, rows // 2))

    @staticmethod
    def _slots(layer: Layer) -> list[Channel | None]:
        slots = [*layer.channels, *[None] * (3 - len(layer.channels)), *layer.tiles]
        return slots + [None] * (len(SOURCES) - len(slots))

    def _rows(self, layer: Layer) -> list[ChannelRow]:
        def row(channel: Channel) -> ChannelRow:
            plain = ChannelRow(ATTRIBUTES[channel.attribute].width, channel.step_for(self.layout.cell))
            if channel.attribute != "position":
                return plain
            exact_to = max(EXACT_STEPS * plain.step, 1)
            return plain._replace(from_x=channel.component == 0, from_y=channel.component == 1, exact_to=exact_to)

        return [row(channel) if channel else ChannelRow() for channel in self._slots(layer)]

    def new_buffers(self) -> ImageBuffers:
        rows, columns = self.layout.mesh_shape
        return tuple(OutputField(self.device, (rows + 1, columns), 2, mapped=True) for _ in self.layers)

    def _launches(self, buffers: ImageBuffers) -> Iterator[Launch]:
        surface = self.surface
        for number, layer in enumerate(self.layers.values()):
            sources = {
                name: surface.outputs[channel.attribute].view.component(channel.component) if channel else self._zero
                for name, channel in zip(SOURCES, self._slots(layer), strict=True)
            }
            yield surface.grid.launch(
                pack_layer,
                x=surface.x,
                y=surface.y,
                **sources,
                tiled=len(layer.tiles),
                channels=self._tables[number],
                image=buffers[number].view.flipped(surface.grid.shape[0]),
                inexact=self._inexact.view.at(number, 0),
            )

    def _on_host(self, layer: Layer, record: Any) -> Floats:
        """A layer's full-size channels in whole floats."""
        image = np.zeros((len(record[0]) + 1, record[0].shape[1], 4), np.float32)
        for number, channel in enumerate(layer.channels):
            values = np.atleast_3d(getattr(record, channel.attribute))[..., channel.component]
            if isinstance(record, Frame) and channel.attribute == "position" and channel.component < 2:
                values = values - self.layout.rest[channel.component]
            step = channel.step_for(self.layout.cell)
            image[-2::-1, :, number] = np.floor(values.astype(float) / step + 0.5) * step
        return image

    def pack(self, snapshot: Snapshot, buffers: ImageBuffers) -> Callable[[], Images]:
        """Its frame is the one that the surface holds. Any thread may finish it, until `buffers` is used again."""
        self._inexact.set(np.zeros(len(self.layers)))
        self.surface.grid.run(buffers, lambda: self._launches(buffers))
        frame, drops, _, details, fronts, falls, wakes = snapshot
        images: Images = {}
        for (name, layer), buffer, inexact in zip(self.layers.items(), buffers, self._inexact.get(), strict=True):
            # A storm or a mountain lake needs whole floats.
            images[name] = self._on_host(layer, frame) if inexact else buffer.peek().view(np.float16)
        if falls and self._with_falls:
            images[FALLS] = sheet_to_image(falls, self.layout.cell)[::-1]
        if wakes:
            images[WAKES] = wakes_to_image(wakes)[::-1].astype(np.float16)
        images |= {name: to_atlas(shown)[::-1] for name, shown in zip(DETAIL_LAYERS, details, strict=False)}

        kept = drops and Drops(*map(np.copy, drops))  # the fronts are a copy already

        @cache
        def finish() -> Images:
            """Rounding these takes longer than a GPU takes for a frame."""
            for name, layer in self.drop_layers.items():
                images[name] = self._on_host(layer, kept).astype(np.float32 if layer.whole_floats else np.float16)
            if fronts and self._with_fronts:
                images[FRONTS] = fronts_to_image(fronts, self.layout.cell)[::-1].astype(np.float16)
            return images

        return finish
