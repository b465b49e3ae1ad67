"""The second demo: a reef off a tropical beach."""

import numpy as np

from ..core.arrays import Array, smoothstep
from ..terrain.auto_domain import AutoDomain
from .cove import rough

REEF = AutoDomain(centre=(0.0, 0.0), size=(170.0, 120.0), sea_level=0.0, cell=0.6, height=1.3, direction=0.0)
PEAK = (-22.0, -22.0)  # where its hero wave pitches


def reef(y: Array, x: Array) -> tuple[Array, Array]:
    """The ground's height, and how much of it is rock."""
    east, north = np.meshgrid(x, y)
    onto = east - PEAK[0] - 0.9 * np.minimum(np.hypot(north - PEAK[1], 6), 55)
    ledge = np.maximum(np.minimum(onto / 11 - 3.8, -2.1), -8)
    coral = smoothstep(rough(y, x, 7, 3, 11), 0.05, 0.3) * smoothstep(ledge, -6, -3) * (1 - smoothstep(east, 35, 55))
    inland = east - 55 + 14 * np.cos(north / 60) - 14
    shore = 3.6 * smoothstep(inland, 0, 48) + smoothstep(inland, 45, 260) * (34 + 26 * rough(y, x, 150, 4, 12))
    return ledge + shore + coral * (0.2 + 0.15 * rough(y, x, 2.5, 2, 13)), coral
