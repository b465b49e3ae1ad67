"""The demo's terrain: a cove with a beach, a bar, a headland and rocks. The sea lies towards +y."""

import numpy as np

from ..core.arrays import Array, resample, smoothstep
from ..terrain.auto_domain import AutoDomain
from ..terrain.mesh_layout import MeshLayout
from ..terrain.seabed import Seabed
from ..waves.sea import SeaState, following_wind
from .setup import Setup

COVE = AutoDomain(
    centre=(0.0, 62.0), size=(200.0, 176.0), sea_level=0.0, cell=0.5, height=1.3, direction=-np.pi / 2 - 0.16
)
# x, y and radius, in metres.
ROCKS = (
    (-38, 86, 6.5), (-29, 80, 3.2), (-33, 97, 3.6), (-20, 47, 3.4), (-15.5, 44, 1.6), (-37, 40, 2.4), (-41, 27, 2.8),
    (-27, 13, 1.5), (-24.5, 11.5, 0.8), (-9, 1, 1.1), (-7.2, 0.2, 0.55), (58, 36, 3.0), (63, 40, 1.7), (-46, 58, 3.5),
)  # fmt: skip


def rough(y: Array, x: Array, size: float, octaves: int, seed: int, ridged: bool = False) -> Array:
    random, total = np.random.default_rng(seed), np.zeros((len(y), len(x)))
    for octave in range(octaves):
        step = size / 2**octave
        axis = np.arange(-160, 161) * step
        layer = resample(random.uniform(-1, 1, (321, 321)), (axis, axis), (y, x), smooth=True)
        total += (0.5 - abs(layer) * 1.5 if ridged else layer) * 0.52**octave
    return total


def terrain_axis(half: float, fine: float, reach: float) -> Array:
    """Fine within `half` of zero, then coarser out to `reach`."""
    outer = half + np.cumsum(fine * 1.05 ** np.arange(1, 200))
    side = np.concatenate([np.arange(fine / 2, half, fine), outer[outer < reach]])
    return np.concatenate([-side[::-1], side])


def cove(y: Array, x: Array) -> tuple[Array, Array]:
    """The ground's height, and how much of it is rock."""
    east, north = np.meshgrid(x, y)
    shore = 26 * (1 - np.exp(-((east / 85) ** 2))) + 1.1 * np.sin(east / 5.5) * np.exp(-((north / 14) ** 2))
    out = north - shore + 2.5 * rough(y, x, 45, 2, 1)
    seabed = -7.5 * np.tanh(np.maximum(out, 0) / 165)
    bar = 0.85 * np.exp(-(((out - 52) / 11) ** 2)) * (1 - 0.9 * np.exp(-(((east - 32) / 13) ** 2)))
    inland = np.maximum(-out, 0)
    dunes = smoothstep(inland, 22, 60) * (4 + 2 * rough(y, x, 22, 3, 2)) + 25 * smoothstep(inland, 50, 400)
    sand = seabed + bar + 2.2 * np.tanh(inland / 32) + dunes + 0.06 * rough(y, x, 9, 2, 3)

    # The headland is a ridge that runs out to sea on the west side, sinking as it goes.
    along = np.clip(north, -400, 92)
    spine = -74 - 0.12 * np.maximum(40 - along, 0) + 7 * np.sin((along - 70) / 13) * smoothstep(-along, -75, -45)
    outside = np.hypot(east - spine, north - along) - (27 - 0.08 * along)
    outside += 6 * rough(y, x, 26, 2, 4) + 2.4 * rough(y, x, 8, 4, 5, ridged=True)
    crown = 19 - 0.085 * np.maximum(along, 0) + 2.5 * rough(y, x, 30, 3, 6)
    cliff = 0.62 * smoothstep(-outside, 0, 5.5) + 0.2 * smoothstep(-outside, 5, 11) + 0.18 * smoothstep(-outside, 8, 24)
    shelf = smoothstep(-outside, -7, 0)
    crag = 0.75 * rough(y, x, 4.5, 4, 7, ridged=True) * shelf * (1 - 0.8 * smoothstep(-outside, 8, 16))
    return sand + crown * cliff + 1.8 * shelf + crag, smoothstep(-outside, -6, -4)


def cove_setup(cell: float = COVE.cell, warm_up: float = 3 * COVE.period) -> Setup:
    """The cove, less its boulders, for where there is no Blender."""
    layout = MeshLayout((round(COVE.size[1] / cell), round(COVE.size[0] / cell)), cell)
    heights, _ = cove(layout.y + COVE.centre[1], layout.x + COVE.centre[0])
    sea = SeaState(COVE.height, COVE.period, COVE.direction, wind=following_wind(COVE.height, COVE.direction + 0.45))
    return Setup(Seabed(layout, heights.astype(np.float32)), sea, warm_up=warm_up)
