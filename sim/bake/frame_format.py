"""Which attribute goes where in a bake's images. Packing, reading and the playback nodes all follow these tables.

A released channel never changes. Add a layer, since each job lists its own, or fill a place that was left zero.
"""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...kernels.compute.device import Floats
from ..core.arrays import Array
from ..scene.detail_layout import MOST_REGIONS
from ..scene.front_grid import front_grid
from ..scene.ledges import ledges_of
from ..scene.setup import Setup
from ..surface.frame import ATTRIBUTES, Frame

MARK_BASE = 1024  # the mark's numbers are split into digits that a half float holds exactly
CLOCK_UNITS = (64.0, 1 / 16, 1 / 16)  # seconds for each unit of the clock pixel's red, green and blue
LENGTH, SPEED, PLAIN = "length", "speed", "plain"


class Channel(NamedTuple):
    attribute: str
    step: float  # it is rounded to this many of its unit
    unit: str = PLAIN
    component: int = 0

    def step_for(self, cell: float) -> float:
        """A power of two. Finer cells get finer lengths."""
        length = min(2.0**-9, 2.0 ** np.floor(np.log2(cell / 128)))
        speed = 2.0 ** np.round(np.log2(np.sqrt(length) / 0.7))
        return float(self.step * {LENGTH: length, SPEED: speed, PLAIN: 1}[self.unit])


class Layer(NamedTuple):
    channels: tuple[Channel, ...]  # red, green, blue and alpha, as far as they are used
    tiles: tuple[Channel, ...] = ()  # up to four at half size, which share the alpha
    whole_floats: bool = False


def _vector(attribute: str, step: float, unit: str, width: int = 3) -> tuple[Channel, ...]:
    return tuple(Channel(attribute, step, unit, component) for component in range(width))


SLIP = Channel("slip", 2**-4)
# Of a `Frame`. Its position is stored as a shift from the mesh at rest, and its normal without z.
SURFACE_LAYERS = {
    "surface": Layer((*_vector("position", 1, LENGTH), Channel("foam", 2**-7))),
    "shading": Layer((*_vector("normal", 2**-8, PLAIN, 2), Channel("jacobian", 2**-5), Channel("wet", 2**-6))),
    "motion": Layer(
        _vector("velocity", 1, SPEED), tiles=(Channel("tracer", 2**-6), *_vector("drift", 8, LENGTH, 2), SLIP)
    ),
}
# Of `Drops`.
DROP_LAYERS = {
    "drops": Layer((*_vector("position", 2, LENGTH), Channel("size", 2**-6)), whole_floats=True),
    "throw": Layer((*_vector("velocity", 1, SPEED), Channel("age", 2**-6))),
}
# Of a `DetailFrame`. Each region is one layer, with these panels.
DETAIL_PANELS = (
    SURFACE_LAYERS["surface"],
    SURFACE_LAYERS["shading"],
    Layer((*_vector("velocity", 1, SPEED), Channel("tracer", 2**-6))),
    Layer((*_vector("drift", 8, LENGTH, 2), Channel("relief", 1, LENGTH), SLIP)),
)
DETAIL_LAYERS = tuple(f"detail{number + 1}" for number in range(MOST_REGIONS))
FRONTS = "fronts"  # of a `FrontFrame`: three panels, each with three members of `Front`
FRONT_CHANNELS = (
    *(Channel("distance", 2, LENGTH), Channel("age", 2**-7), Channel("weight", 2**-8)),
    *(Channel("east", 2**-9), Channel("north", 2**-9), Channel("psi", 2**-12)),
    *(Channel("height", 1, LENGTH), Channel("trough", 1, LENGTH), Channel("iribarren", 2**-8)),
)
FALLS = "falls"  # of a `Sheet`, in whole floats: three panels, each with four members of its points
FALL_CHANNELS = (
    *(*_vector("place", 0.5, LENGTH), Channel("flow", 2**-6, LENGTH)),
    *(*_vector("velocity", 0.25, SPEED), Channel("age", 2**-14)),
    *(Channel("along", 0), Channel("running", 0.5), Channel("froth", 2**-6), Channel("drop", 0)),  # 0 is not rounded
)
WAKES = "wakes"  # of each `WakeFrame`
WAKE_CHANNELS = (
    Channel("height", 0.25, LENGTH),
    Channel("rise", 0.5, SPEED),
    Channel("foam", 2**-7),
    Channel("slick", 2**-6),
)
LAYERS = (*SURFACE_LAYERS, *DROP_LAYERS, *DETAIL_LAYERS, FRONTS, FALLS, WAKES)
LEAD = "lead_"  # a loop's first frames, before they are blended with its overrun
FRAME_FILE = re.compile(rf"({LEAD})?({'|'.join(LAYERS)})_\d{{6}}\.exr")


def layers_for(setup: Setup) -> tuple[str, ...]:
    surface = *SURFACE_LAYERS, *([FRONTS] if front_grid(setup) else ())
    drops, wakes = DROP_LAYERS if setup.particles else (), [WAKES] if setup.wakes else []
    if setup.mode != "SIMULATED":
        return *surface, *drops, *wakes
    return *surface, *drops, *DETAIL_LAYERS[: len(setup.details)], *([FALLS] if ledges_of(setup) else ()), *wakes


def attributes_from(planes: dict[Channel, Floats]) -> dict[str, Floats]:
    found: dict[str, list[Floats]] = {}
    for channel in sorted(planes, key=lambda channel: channel.component):
        found.setdefault(channel.attribute, []).append(planes[channel])
    return {name: np.dstack(parts) if parts[1:] else parts[0] for name, parts in found.items()}


def frame_from(planes: dict[Channel, Floats], y: Array, x: Array) -> Frame:
    """An attribute that the bake does not hold is zero."""
    found = attributes_from(planes)
    found["position"][..., 0] += x.astype(np.float32)
    found["position"][..., 1] += y.astype(np.float32)[:, None]
    found["normal"] = np.dstack([found["normal"], np.sqrt(np.maximum(1 - np.square(found["normal"]).sum(-1), 0))])
    for name in ATTRIBUTES.keys() - found.keys():
        width = ATTRIBUTES[name].width
        found[name] = np.zeros((len(y), len(x), *[width] * (width > 1)), np.float32)
    return Frame(*(found[name] for name in ATTRIBUTES))


def among(kind: dict[str, Layer], names: Collection[str]) -> dict[str, Layer]:
    """The layers of one kind that a bake has."""
    return {name: layer for name, layer in kind.items() if name in names}


def locate(attribute: str, component: int = 0) -> tuple[str, int]:
    """The surface layer and the channel that hold one full-size number."""
    return next(
        (name, number)
        for name, layer in SURFACE_LAYERS.items()
        for number, channel in enumerate(layer.channels)
        if (channel.attribute, channel.component) == (attribute, component)
    )


def tile_places(shape: tuple[int, int]) -> list[tuple[slice, slice]]:
    """Bottom left, bottom right, top left and top right."""
    rows, columns = shape[0] // 2, shape[1] // 2
    return [np.s_[up : up + rows, across : across + columns] for up in (0, rows) for across in (0, columns)]


def frame_path(folder: Path, layer: str, index: int) -> Path:
    """Files count from 1, whatever the scene's first frame."""
    return folder / f"{layer}_{index + 1:06}.exr"


def mark(stamp: int, index: int) -> tuple[int, int, int, int]:
    """Which bake and frame an image is. A missing file reads as zeros, which no mark is."""
    return stamp // MARK_BASE + 1, stamp % MARK_BASE, index // MARK_BASE, index % MARK_BASE


def clock_pixel(clock: float) -> tuple[float, float, float, float]:
    coarse, fine, _ = CLOCK_UNITS
    return clock // coarse, clock % coarse // fine, clock / fine % 1, 1
