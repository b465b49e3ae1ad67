"""A bake's frames as EXR sequences. docs/cache.md gives the layout."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels.backends.device import Floats
from .arrays import resample
from .errors import InputError
from .seabed import Layout
from .spray import Drops
from .surface import Frame

VERSION = 1
LAYERS = ("surface", "shading", "motion")
DROP_LAYERS = ("drops", "throw")
FILE = re.compile(rf"(lead_)?({'|'.join(LAYERS + DROP_LAYERS)})_\d{{6}}\.exr")
MARK_BASE = 1024  # the mark's numbers are split into digits that a half float holds exactly


def frame_path(folder: Path, layer: str, index: int) -> Path:
    """Files count from 1, whatever the scene's first frame."""
    return folder / f"{layer}_{index + 1:06}.exr"


def mark(stamp: int, index: int) -> tuple[int, int, int, int]:
    """Which bake and frame an image is. A missing file reads as zeros, which no mark is."""
    return stamp // MARK_BASE + 1, stamp % MARK_BASE, index // MARK_BASE, index % MARK_BASE


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that becomes `path` only once it is whole."""
    draft = path.with_name(f"draft-{os.getpid()}-{threading.get_ident()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write(path: Path, stored: NDArray[Any], stamp: int, index: int, clock: float) -> None:
    """The mark fills the bottom row, which is last in the file and so the first to be cut off."""
    import OpenImageIO

    whole, stored = stored.dtype == np.float32, np.ascontiguousarray(stored)
    stored[-1] = mark(stamp, index)
    stored[-1, 1:] = clock // 64, clock % 64 * 16 // 1, clock * 16 % 1, 1
    spec = OpenImageIO.ImageSpec(stored.shape[1], stored.shape[0], 4, "float" if whole else "half")
    spec.attribute("compression", "zip" if whole else "pxr24")  # the quickest to play, and lossless for half floats
    spec.attribute("DateTime", "2000:01:01 00:00:00")  # equal frames make equal files
    spec.attribute("swashline:version", VERSION)
    with replacing(path) as draft:
        output = OpenImageIO.ImageOutput.create("exr")
        if not (output.open(str(draft), spec) and output.write_image(stored) and output.close()):
            raise OSError(f"Cannot write {path}: {output.geterror()}. Free some disk space, or choose another folder.")
        if problem(draft, stamp, index):  # the library does not report a failed last write
            raise OSError(f"{path} was cut short. Free some disk space, and bake again to resume.")


def _read(path: Path, last_row_only: bool = False) -> Floats | None:
    import OpenImageIO

    image = OpenImageIO.ImageInput.open(str(path))
    if not image:
        OpenImageIO.geterror()
        return None
    rows = image.spec().height
    pixels = image.read_scanlines(0, 0, rows - 1 if last_row_only else 0, rows, 0, 0, 4, "float")
    image.geterror()
    image.close()
    return pixels


def problem(path: Path, stamp: int, index: int) -> str:
    """What is wrong with an image, or nothing."""
    if not path.exists():
        return "is missing"
    pixels = _read(path, last_row_only=True)
    if pixels is None:
        return "is cut short or damaged"
    return "" if tuple(pixels[-1, 0]) == mark(stamp, index) else "belongs to another bake or frame"


def quarters(shape: tuple[int, int]) -> list[tuple[slice, slice]]:
    """Where the tracer and the two parts of the drift lie in the motion layer's alpha."""
    rows, columns = shape[0] // 2, shape[1] // 2
    return [np.s_[0:rows, 0:columns], np.s_[0:rows, columns : 2 * columns], np.s_[rows : 2 * rows, 0:columns]]


class Cache:
    def __init__(self, folder: Path, layout: Layout, stamp: int, layers: tuple[str, ...] = LAYERS) -> None:
        self.folder, self.layout, self.stamp, self.layers = folder, layout, stamp, layers

    def write(self, index: int, images: dict[str, NDArray[Any]], clock: float, prefix: str = "") -> None:
        for layer, pixels in images.items():
            _write(frame_path(self.folder, prefix + layer, index), pixels, self.stamp, index, clock)

    def fault(self, index: int) -> str:
        """A sentence on the first unusable file of a frame, or nothing."""
        for layer in self.layers:
            path = frame_path(self.folder, layer, index)
            if found := problem(path, self.stamp, index):
                return f"{path.name} {found}"
        return ""

    def _pixels(self, layer: str, index: int) -> NDArray[np.float32]:
        path = frame_path(self.folder, layer, index)
        pixels = _read(path)
        if pixels is None or tuple(pixels[-1, 0]) != mark(self.stamp, index):
            raise InputError(f"{path} {problem(path, self.stamp, index) or 'is damaged'}. Bake again.")
        return pixels[-2::-1]

    def read(self, index: int, prefix: str = "") -> Frame:
        surface, shading, motion = (self._pixels(prefix + layer, index) for layer in LAYERS)
        position = surface[..., :3].copy()
        position[..., 0] += self.layout.rest[0]
        position[..., 1] += self.layout.rest[1]
        normal = np.dstack([shading[..., :2], np.sqrt(np.maximum(1 - np.square(shading[..., :2]).sum(-1), 0))])
        whole: Any = tuple(np.arange(size) / 2 for size in self.layout.mesh_shape)
        halves: Any = tuple(np.arange(size // 2, dtype=float) for size in self.layout.mesh_shape)
        tracer, *drift = (resample(motion[..., 3][part], halves, whole) for part in quarters(self.layout.mesh_shape))
        return Frame(
            position,
            normal,
            motion[..., :3],
            np.dstack(drift),
            shading[..., 2],
            surface[..., 3],
            tracer,
            shading[..., 3],
        )

    def read_drops(self, index: int, prefix: str = "") -> Drops:
        drops, throw = (self._pixels(prefix + layer, index) for layer in DROP_LAYERS)
        return Drops(drops[..., :3], throw[..., :3], drops[..., 3])
