"""Channels that end in a cliff."""

import numpy as np
from scenes import setup_for

from benchmarks.bodies import box

DROP, WIDTH, RATE, POOL = 4.0, 4.0, 1.6, 1.0


def past_lip(x, y, heading=0.0, bend=0.0):
    """How far downstream of the lip a place is, and how far from the channel's middle."""
    along, across = x * np.cos(heading) + y * np.sin(heading), y * np.cos(heading) - x * np.sin(heading)
    return along + bend * np.minimum(across**2, WIDTH**2 / 4), across


def ledge_bed(y, x, heading=0.0, bend=0.0, face=1e-6):
    """A level channel, a face that is `face` metres wide, and a basin whose water stands at 0."""
    past, across = past_lip(x, y[:, None], heading, bend)
    top = DROP + np.clip(abs(across) - WIDTH / 2, 0, 0.5) * 3 + np.clip(-past - 7, 0, 0.5) * 3
    return top + (-POOL - top) * np.clip(past / face, 0, 1)


def ledge_setup(cell=0.25, heading=0.0, bend=0.0, face=1e-6, rate=RATE, **settings):
    axis = (np.arange(count := round(24 / cell)) - (count - 1) / 2) * cell
    source = box("SOURCE", (2, 2, 1), (-5.5 * np.cos(heading), -5.5 * np.sin(heading), DROP), rate=rate)
    bed = ledge_bed(axis, axis, heading, bend, face)
    return setup_for(bed, cell, **{"bodies": [source], "warm_up": 15.0} | settings)


def ballistic_distance(gravity=9.81):
    """Flow is critical above a free overfall. Its momentum and its pressure then make a jet 1.5 times as fast."""
    critical = ((RATE / WIDTH) ** 2 / gravity) ** (1 / 3)
    return 1.5 * np.sqrt(gravity * critical) * np.sqrt(2 * (DROP + critical / 3) / gravity)
