"""What a raster's values mean, as heights in metres."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from .raster import FOOT, Raster

ENCODINGS = ("AUTO", "METRES", "FEET", "RANGE", "TERRAIN_RGB", "TERRARIUM")
USUAL_GAPS = (-9999, -99999, -999999, -32767, -32768, 32767, 65535, 99999)  # in files that do not declare theirs
HIGHEST = 25_000.0
Decoder = Callable[[Any], Array]


def _from_colors(values: Array) -> str:
    red, green = values // 65536, values // 256 % 256
    if (red == green).all():
        return "RANGE"
    if 1 in red and red.max() <= 2:
        return "TERRAIN_RGB"
    # A step of red is 256 m there, which green makes up for.
    is_smooth = np.quantile(abs(np.diff(values // 256))[np.diff(red) != 0], 0.5) < 200 if np.diff(red).any() else True
    return "TERRARIUM" if red.min() >= 85 and red.max() <= 163 and is_smooth else "RANGE"


def _encoding(raster: Raster, path: Path, sample: Array) -> str:
    if raster.is_color:
        return _from_colors(sample)
    known = sample[np.isfinite(sample) & ~np.isin(sample, (*USUAL_GAPS[:5], raster.gap)) & (abs(sample) < 1e6)]
    highest = abs(known).max(initial=0)
    if raster.white == 65535 and path.suffix.lower().startswith(".tif") and 0 < highest < 9000:
        raise InputError(
            f"{path.name} reaches only {highest:.0f} of 65535, and does not say whether that is a height or a "
            "dark gray. Set Values to Metres, Feet or Range."
        )
    if raster.white > 1 or (raster.white and highest <= 2):
        return "RANGE"
    if raster.unit is None:
        raise InputError(
            f"{path.name} is laid out in feet, and does not say what its heights are in. Set Values to Metres or Feet."
        )
    return "AUTO"


def decoder(raster: Raster, path: Path, sample: Array, encoding: str, low: float, high: float) -> tuple[Decoder, bool]:
    """It gives NaN where there is no data. Also says whether those are true heights, and not only a range."""
    encoding = _encoding(raster, path, sample) if encoding == "AUTO" else encoding
    if encoding in ("TERRAIN_RGB", "TERRARIUM") and not raster.is_color:
        raise InputError(f"{path.name} has no 8-bit red, green and blue. Set Values to Auto.")
    unit = {"AUTO": raster.unit or 1.0, "FEET": FOOT}.get(encoding, 1.0)
    factor, offset = {
        "RANGE": ((high - low) / raster.largest, low),
        "TERRAIN_RGB": (0.1, -10_000.0),
        "TERRARIUM": (1 / 256, -32_768.0),
    }.get(encoding, (unit * raster.scale, unit * raster.offset))
    is_picture = encoding.startswith("TERR") or (encoding == "RANGE" and raster.largest > 1)
    with np.errstate(over="ignore"):
        gaps = np.array(
            [raster.gap, *([0] if encoding.startswith("TERR") else () if is_picture else USUAL_GAPS)], np.float32
        )

    def decode(values: Any) -> Array:
        known = np.isfinite(values) & ~np.isin(values, gaps) & (is_picture | (abs(values) < 1e6))
        values = values // 65536 if raster.is_color and not encoding.startswith("TERR") else values
        return np.where(known, values, np.nan).astype(float) * factor + offset

    if encoding != "RANGE" and (highest := np.nan_to_num(abs(decode(sample))).max()) > HIGHEST:
        raise InputError(
            f"{path.name} would be {highest / 1000:.0f} km high. Set Values to Range, and give its heights."
        )
    return decode, encoding != "RANGE"
