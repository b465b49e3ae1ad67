"""A frame's waterfalls as an image that nodes read in the same way live and from a bake.

Each column is a strand, so the image is only as wide as what is running. Over the mark's row are three panels, each
with four members of the strand's points.
"""

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.host.strands import RUNNING
from ..whitewater.sheet import MEMBERS, ROWS, Sheet
from .frame_format import FALL_CHANNELS

PANELS = MEMBERS // 4
HEIGHT = PANELS * ROWS + 1
WIDTH_STEP = 32  # so that a live image seldom changes its size


def sheet_to_image(sheet: Sheet, cell: float = 0.0) -> Floats:
    """Bottom row first. With the water's cell size, it is rounded."""
    points, count = sheet.points, len(sheet.points)
    if cell:
        steps = np.array([channel.step_for(cell) for channel in FALL_CHANNELS], np.float32)
        points = np.where(steps, np.rint(points / np.where(steps, steps, 1)) * steps + 0.0, points)
    image = np.zeros((HEIGHT, (count // WIDTH_STEP + 1) * WIDTH_STEP, 4), np.float32)
    image[1:, :count] = np.vstack(np.dsplit(points.swapaxes(0, 1), PANELS))
    return image


def sheet_from_image(pixels: Floats) -> Sheet:
    """Without the mark's row."""
    points = np.dstack(np.vsplit(pixels, PANELS)).swapaxes(0, 1)
    return Sheet(points[points[:, 0, RUNNING] > 0])
