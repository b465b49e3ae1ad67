"""Writes, reads and checks the EXR files of a bake."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...kernels.compute.device import Floats, LibraryError
from ...kernels.compute.files import replacing
from ..core.errors import InputError
from ..core.versions import FRAMES
from .exr import encoded
from .frame_format import clock_pixel, mark

VERSION_KEY = "swashline:version"


def image_library() -> Any:
    try:
        import OpenImageIO
    except ImportError as error:
        raise LibraryError("OpenImageIO", error) from error
    return OpenImageIO


def write_image(path: Path, stored: NDArray[Any], stamp: int, index: int, clock: float) -> None:
    """The mark fills the bottom row, which is last in the file and so the first to be cut off."""
    stored[-1] = mark(stamp, index)
    stored[-1, 1:] = clock_pixel(clock)
    with replacing(path) as draft:
        try:
            draft.write_bytes(encoded(stored, {VERSION_KEY: FRAMES.version}))
        except OSError as error:
            raise OSError(
                f"Cannot write {path}: {error.strerror}. Free some disk space, and bake again to resume."
            ) from error


def _read(path: Path, last_row_only: bool = False) -> Floats | None:
    oiio = image_library()
    image = oiio.ImageInput.open(str(path))
    if not image:
        oiio.geterror()
        return None
    rows, version = image.spec().height, image.spec().get_int_attribute(VERSION_KEY)
    pixels = image.read_scanlines(0, 0, rows - 1 if last_row_only else 0, rows, 0, 0, 4, "float")
    image.geterror()
    image.close()
    FRAMES.require_known(path, version)
    return pixels


def problem(path: Path, stamp: int, index: int) -> str:
    """What is wrong with an image, or nothing."""
    if not path.exists():
        return "is missing"
    pixels = _read(path, last_row_only=True)
    if pixels is None:
        return "is cut short or damaged"
    return "" if tuple(pixels[-1, 0]) == mark(stamp, index) else "belongs to another bake or frame"


def read_image(path: Path, stamp: int, index: int) -> Floats:
    """Bottom row first, without the mark."""
    pixels = _read(path)
    if pixels is None or tuple(pixels[-1, 0]) != mark(stamp, index):
        raise InputError(f"{path} {problem(path, stamp, index) or 'is damaged'}. Bake again.")
    return pixels[-2::-1]
