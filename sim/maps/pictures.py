"""Reads images, and the bare heights that game engines export."""

import math
from pathlib import Path

import numpy as np

from ..bake.images import image_library
from ..core.errors import InputError
from .raster import Raster, from_pixels, picture_of, room_for

BAND = 256  # rows


def read_image(path: Path) -> Raster:
    oiio = image_library()
    wishes = oiio.ImageSpec()
    wishes.attribute("oiio:UnassociatedAlpha", 1)
    if not (image := oiio.ImageInput.open(str(path), wishes)):
        oiio.geterror()
        raise InputError(f"{path.name} is not a height map. Use a GeoTIFF, .asc, .xyz, .r16, .raw, PNG or EXR file.")
    try:
        spec = image.spec()
        values = room_for(path, spec.height, spec.width)
        kind = np.dtype(str(spec.format) if str(spec.format) in ("uint8", "uint16") else "float32")
        band = -(-BAND // (spec.tile_height or 1)) * (spec.tile_height or 1)
        for row in range(0, spec.height, band):
            rows, wanted = (
                (spec.y + row, spec.y + min(row + band, spec.height)),
                (0, spec.nchannels, kind.name.removesuffix("32")),
            )
            if spec.tile_width:
                pixels = image.read_tiles(0, 0, spec.x, spec.x + spec.width, *rows, 0, 1, *wanted)
            else:
                pixels = image.read_scanlines(0, 0, *rows, 0, *wanted)
            if pixels is None:
                raise InputError(f"{path.name} is cut short or damaged ({image.geterror()}). Export it again.")
            values[row : row + band] = from_pixels(pixels.reshape(-1, spec.width, spec.nchannels))
    finally:
        image.close()
    return picture_of(values, kind, spec.nchannels)


def _layout(path: Path, columns: int) -> tuple[str, int]:
    """The type of its numbers, and how many make a row."""
    size, kinds = path.stat().st_size, {".r16": ["u2"], ".r32": ["f4"]}.get(path.suffix.lower(), ["u2", "f4", "u1"])
    for kind in kinds:
        count, left = divmod(size, int(kind[1]))
        side = columns or math.isqrt(count)
        is_usual = kind != "f4" or kinds == ["f4"] or (side - 1).bit_count() == 1  # or it is bytes, of twice the side
        if side and not left and (count % side == 0 if columns else count == side * side) and is_usual:
            return kind, side
    raise InputError(
        f"{path.name} has {size} bytes, which is not {'whole rows' if columns else 'a square'}. "
        "Set Columns to its width in pixels."
    )


def read_raw(path: Path, columns: int) -> Raster:
    """Engines write either byte order, and the wrong one is noise."""
    kind, side = _layout(path, columns)
    values = room_for(path, path.stat().st_size // int(kind[1]) // side, side)
    with np.errstate(all="ignore"):
        middle = (
            np.fromfile(path, order + kind, 16 * side, offset=len(values) // 2 * side * int(kind[1])) for order in "<>"
        )
        little, big = (np.nan_to_num(abs(np.diff(rows.astype(float))).mean(), nan=np.inf) for rows in middle)
    chosen = np.dtype(("<" if little <= big else ">") + kind)
    with path.open("rb") as file:
        for row in range(0, len(values), BAND):
            values[row : row + BAND] = np.fromfile(file, chosen, BAND * side).reshape(-1, side)
    return picture_of(values, chosen, 1)
