"""Elevation files, written by GDAL."""

import numpy as np
import rasterio
from rasterio.transform import Affine

NORTH, EAST = np.mgrid[39:-1:-1, :60]
HEIGHTS = 3.0 * EAST + NORTH - 20  # whole numbers, from -20 to 196
UTM = Affine(5, 0, 500_000, 0, -5, 4_000_000)


def written(
    path, values=HEIGHTS, kind="float32", crs="EPSG:32618", transform=UTM, driver="GTiff", tags=None, **options
):
    bands = values.astype(kind).reshape(-1, *values.shape[-2:])
    shape = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    with rasterio.open(path, "w", driver=driver, dtype=kind, crs=crs, transform=transform, **shape, **options) as file:
        file.write(bands)
        for name, value in (tags or {}).items():
            setattr(file, name, value)
    return path
