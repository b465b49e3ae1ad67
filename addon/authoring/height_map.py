"""Makes terrain from an image of heights."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...sim.core.errors import InputError
from ..datablocks import meshes


def terrain_from_image(path: Path, width: float, low: float, high: float) -> Any:
    """`low` and `high` are the heights of black and white."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Choose an image.")
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.is_data, image.alpha_mode = True, "CHANNEL_PACKED"
    pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    if min(pixels.shape[:2]) < 2 or not np.isfinite(pixels).all():
        raise InputError(f"{path.name} is not an image of finite heights. Use a PNG, EXR or TIFF with no gaps.")
    y, x = ((np.arange(count) - (count - 1) / 2) * width / (pixels.shape[1] - 1) for count in pixels.shape[:2])
    terrain = bpy.data.objects.new(path.stem, bpy.data.meshes.new(path.stem))
    meshes.build_grid(terrain.data, meshes.grid_points(y, x, low + (high - low) * pixels[..., 0]))
    return terrain
