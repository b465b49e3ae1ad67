"""A file's grid of values, with whatever the file says of their meaning."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from ..core.errors import InputError

MOST_PIXELS = 300_000_000
FOOT = 0.3048
EARTH, SQUASH = 6_378_137.0, 6.69438e-3  # WGS 84's radius, and its eccentricity squared


@dataclass
class Raster:
    values: NDArray[np.float32]  # the top row first
    white: float = 0.0  # in a picture, the value of white. 0 if they are heights
    largest: float = 1.0  # that its type can hold, if that is whole numbers
    is_color: bool = False  # each value is then 65536 red + 256 green + blue
    gap: float = math.nan  # the value that stands for no data
    steps: Array | None = None  # the metres east and north from a pixel to the next in its row, and in its column
    unit: float | None = 1.0  # the metres in a unit of height. None if that is in doubt
    scale: float = 1.0  # from a value to a height
    offset: float = 0.0


def room_for(path: Path, rows: int, columns: int) -> NDArray[np.float32]:
    if rows * columns > MOST_PIXELS:
        raise InputError(
            f"{path.name} is {columns} by {rows} pixels, and the limit is {MOST_PIXELS // 10**6} million. "
            "Crop it first."
        )
    if min(rows, columns) < 2:
        raise InputError(f"{path.name} is {columns} by {rows} pixels. A terrain needs at least 2 by 2.")
    return np.full((rows, columns), np.nan, np.float32)


def from_pixels(pixels: NDArray[np.generic]) -> NDArray[np.float32]:
    """One value from each pixel's channels: three bytes together, or else the first."""
    if pixels.dtype == np.uint8 and pixels.shape[-1] >= 3:
        return pixels[..., :3].astype(np.float32) @ np.array([65536, 256, 1], np.float32)
    with np.errstate(over="ignore"):  # a double's mark for no data becomes infinite
        return pixels[..., 0].astype(np.float32)


def picture_of(values: NDArray[np.float32], kind: np.dtype[np.generic], channels: int) -> Raster:
    """Whole numbers of more than 16 bits are heights, as signed ones are."""
    white = {"uint8": 255.0, "uint16": 65535.0}.get(kind.name, float(kind.kind == "f"))
    largest = float(np.iinfo(kind.name).max) if kind.kind in "iu" else 1.0
    return Raster(values, white, largest, is_color=kind == np.uint8 and channels >= 3)


def degrees_to_metres(latitude: float) -> Array:
    """Of a degree east and a degree north."""
    bulge = 1 - SQUASH * math.sin(math.radians(latitude)) ** 2
    return np.radians([EARTH * math.cos(math.radians(latitude)) / bulge**0.5, EARTH * (1 - SQUASH) / bulge**1.5])


def place_by_guess(raster: Raster, path: Path, steps: Array, centre: Array) -> None:
    """For a format that does not name its units. A .prj file beside it does. Without one, tiny steps are degrees."""
    beside = path.with_suffix(".prj")
    system = beside.read_text(encoding="latin-1").upper().strip() if beside.is_file() else ""
    on_earth = abs(centre[0]) <= 360 and abs(centre[1]) <= 90
    is_far_from_zero = abs(centre).max() > 4 * abs(steps).max() * max(raster.values.shape)
    if system.startswith("GEOG") or (not system and on_earth and is_far_from_zero and abs(steps).max() < 0.005):
        raster.steps = steps * degrees_to_metres(centre[1])
    elif "FOOT" in system or "FEET" in system:
        raster.steps, raster.unit = steps * FOOT, None
    else:
        raster.steps = steps * (
            mercator_shrinking(centre[1]) if "AUXILIARY_SPHERE" in system or "PSEUDO" in system else 1
        )


def mercator_shrinking(northing: float) -> float:
    """A web map's metres are true only on the equator."""
    return 1 / math.cosh(northing / EARTH)
