"""The third demo: a mountain river that drops into a pool. It runs towards -y."""

import numpy as np

from ..core.arrays import Array, smoothstep
from ..terrain.auto_domain import AutoDomain
from .cove import rough

GORGE = AutoDomain(centre=(0.0, 1.0), size=(24.0, 38.0), sea_level=-8.0, cell=0.2, height=0.0, direction=0.0)
SPRING, FLOW = (1.5, 17.0, 5.5), 2.6  # the source's place, and its cubic metres a second
# x, y and radius, in metres.
BOULDERS = (
    (0.9, 1.9, 0.75), (-1.6, 6.0, 0.6), (2.6, 8.0, 0.7), (-0.4, 13.0, 0.5), (-5.2, -2.6, 1.3), (5.4, -3.4, 1.1),
    (-2.4, -9.5, 0.9), (1.2, -11.0, 0.7), (3.6, -8.6, 0.8), (-0.8, -14.0, 0.8), (-4.6, 0.9, 1.1), (4.9, 0.6, 1.2),
)  # fmt: skip


def gorge(y: Array, x: Array) -> tuple[Array, Array]:
    """The ground's height, and how much of it is rock."""
    east, north = np.meshgrid(x, y)
    across = abs(east - 1.5 * np.sin(north / 9) * smoothstep(abs(north), 2, 12)) + 0.6 * rough(y, x, 4, 3, 21)
    upstream = north - 1.3 + 0.07 * np.minimum(east**2, 80) + 0.45 * rough(y, x, 2.4, 3, 22, ridged=True)
    steps = 4.0 * smoothstep(upstream, -0.7, 0) + 0.9 * smoothstep(north + rough(y, x, 3, 2, 23), 10, 10.4)
    pool = 1 - smoothstep(np.hypot(east / 1.2, north + 2.5), 2.5, 6.5)
    floor = steps + 0.02 * north - 0.8 * pool * (1 - smoothstep(upstream, -0.7, 0))
    bank = np.maximum(across - 3.3 - 2.2 * smoothstep(-upstream, 0, 2) * smoothstep(north, -11, -5), 0)
    hills = 1.3 * smoothstep(bank, 0, 1.8) + 45 * np.tanh(bank / 130) * (1 + 0.5 * rough(y, x, 40, 4, 24))
    crags = rough(y, x, 2.6, 4, 25, ridged=True) * (0.07 + 0.4 * smoothstep(bank, 0, 2))
    heights = floor + hills + crags
    for right, up, radius in BOULDERS:
        heights += 0.9 * np.sqrt(np.maximum(radius**2 - (east - right) ** 2 - (north - up) ** 2, 0)) * (1 + crags)
    return heights, 1 - smoothstep(bank, 3, 7)
