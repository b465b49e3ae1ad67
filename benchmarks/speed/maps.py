"""Importing a large elevation file."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from .common import ms, row

SIDE, BAND = 16_384, 512
_IMPORT = """
import os, re, sys, time, bpy, swashline
swashline.register()
started = time.perf_counter()
bpy.ops.swashline.import_height_map(filepath=sys.argv[1])
seconds, status = time.perf_counter() - started, open("/proc/self/status").read()
print(seconds, int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]) / 1024, len(bpy.context.object.data.vertices), flush=True)
os._exit(0)
"""


def large_map():
    """A winding coast in 1 m pixels, as tiled and deflated floats. Memory is the whole process's at its peak."""
    import rasterio

    x, place = np.arange(SIDE, dtype=np.float32), rasterio.Affine(1, 0, 500_000, 0, -1, 4_000_000)
    shore = SIDE / 2 + 900 * np.sin(x / 1100) + 70 * np.sin(x / 130)
    with tempfile.TemporaryDirectory() as folder:
        path, options = Path(folder, "coast.tif"), dict(tiled=True, compress="deflate", zlevel=1)
        with rasterio.open(path, "w", "GTiff", SIDE, SIDE, 1, "EPSG:32618", place, "float32", **options) as file:
            for top in range(0, SIDE, BAND):
                heights = np.round((shore - x[top : top + BAND, None]) / 30 * (1 + 0.2 * np.sin(x / 70)), 2)
                file.write(heights, 1, window=((top, top + BAND), (0, SIDE)))
        done = subprocess.run([sys.executable, "-c", _IMPORT, path], capture_output=True, check=True)
    seconds, megabytes, vertices = map(float, done.stdout.split()[-3:])
    row(
        "Import a GeoTIFF of 16,384²",
        f"{ms(seconds)}, {megabytes:.0f} MB, {vertices:,.0f} vertices",
        target="seconds, 2 GB",
    )
