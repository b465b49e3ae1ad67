"""Reads a TIFF of any sample type and compression, with its GeoTIFF and GDAL tags."""

import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from ...kernels.compute.device import LibraryError
from ..core.errors import InputError
from .raster import FOOT, Raster, degrees_to_metres, from_pixels, mercator_shrinking, picture_of, room_for

UNITS = {9001: 1.0, 9002: FOOT, 9003: FOOT}  # by EPSG code. The two feet differ by two millionths
GEOGRAPHIC, WEB_MERCATOR = 2, (3857, 3785, 900913)
BAND = 256  # rows


def _epsg(kind: str) -> list[int]:
    """The codes of the coordinate systems that are in "feet", or that give "depths"."""
    return json.loads(Path(__file__).with_name("epsg_units.json").read_bytes())[kind]


def _item(page: Any, role: str) -> str:
    """Of the first band."""
    found = re.search(rf'<Item [^>]*sample="0"[^>]*role="{role}"[^>]*>([^<]*)', page.tags.valueof("GDAL_METADATA", ""))
    return found[1].strip() if found else ""


def _values(path: Path, page: Any) -> Any:
    values, (_, _, rows, columns, channels) = room_for(path, page.imagelength, page.imagewidth), page.shaped
    if page.is_final:  # which may be one huge strip
        kind = page.dtype.newbyteorder(page.parent.byteorder)
        for row in range(0, rows, BAND):
            start, count = row * columns * channels * kind.itemsize, min(BAND, rows - row) * columns * channels
            band = np.fromfile(path, kind, count, offset=page.dataoffsets[0] + start)
            values[row : row + BAND] = from_pixels(band.reshape(-1, columns, channels))
    else:
        for pixels, (plane, _, row, column, _), (_, height, width, _) in page.segments(buffersize=1 << 24):
            if pixels is not None and not plane:
                part = values[row : row + height, column : column + width]
                part[:] = from_pixels(pixels[0, : part.shape[0], : part.shape[1]])
    return values


def _place(raster: Raster, page: Any) -> None:
    keys, matrix = page.geotiff_tags or {}, page.tags.valueof("ModelTransformationTag")
    size, tie = page.tags.valueof("ModelPixelScaleTag"), page.tags.valueof("ModelTiepointTag", (0.0,) * 6)
    if matrix:
        steps, corner = np.reshape(matrix, (4, 4))[:2, :2].T, np.array(matrix)[[3, 7]]
    elif size:
        steps = np.diag([size[0], -size[1]])
        corner = tie[3:5] - tie[:2] @ steps
    else:
        return
    northing = (corner + np.array(raster.values.shape[::-1]) @ steps / 2)[1]
    system, vertical, feet = keys.get("ProjectedCSTypeGeoKey"), keys.get("VerticalCSTypeGeoKey"), _epsg("feet")
    across = UNITS.get(keys.get("ProjLinearUnitsGeoKey", 0), FOOT if system in feet else 1.0)
    if keys.get("GTModelTypeGeoKey") == GEOGRAPHIC:
        raster.steps, across = steps * degrees_to_metres(northing), 1.0
    else:
        raster.steps = steps * across * (mercator_shrinking(northing) if system in WEB_MERCATOR else 1)
    named = _item(page, "unittype").lower()
    stated = FOOT if re.search("ft|foot|feet", named) or vertical in feet else None
    is_metric = named.startswith("m") or vertical or across == 1
    raster.unit = UNITS.get(keys.get("VerticalUnitsGeoKey", 0), stated or (1.0 if is_metric else None))
    if vertical in _epsg("depths"):
        raster.scale, raster.offset = -raster.scale, -raster.offset
    raster.white *= raster.is_color


def read_tiff(path: Path) -> Raster:
    try:
        import tifffile
    except ImportError as error:
        raise LibraryError("tifffile", error) from error
    try:
        with tifffile.TiffFile(path) as file:
            page = file.pages.first
            if max(map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))) > file.filehandle.size:
                raise ValueError("its last rows are missing")
            raster = picture_of(_values(path, page), page.dtype, page.shaped[-1])
            raster.gap = float(page.tags.valueof("GDAL_NODATA", math.nan))
            raster.scale, raster.offset = float(_item(page, "scale") or 1), float(_item(page, "offset") or 0)
            _place(raster, page)
    except InputError:
        raise
    except (ValueError, RuntimeError, IndexError) as error:  # the library's, and its codecs'
        raise InputError(
            f"{path.name} is cut short, or is not a TIFF ({error}). Export or download it again."
        ) from error
    return raster
