"""The table of overturning waves, which `tools/profiles` computes.

Rows are ages, kind after kind. Columns are places across the band, in three panels of four numbers:

- `SHAPE`: the forward shift, the height, and the change in both that makes the tube rounder;
- `LOOK`: fresh white water, the share of the solver's foam to hold back, the thickness, and the patterns' shift;
- `MOTION`: the water's forward and upward speed.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ...kernels.compute.device import Floats

FILE = Path(__file__).with_name("profiles.npz")
STEPS = 2048  # to a unit. Each is stored as its difference from the one before


@cache
def profiles() -> Floats:
    """[row, column, number]"""
    with np.load(FILE) as stored:
        return (stored["steps"].cumsum(axis=1) / STEPS).astype(np.float32)


@cache
def profile_table() -> Floats:
    """As `kernels.curl.bending.entry_at` reads it."""
    return np.pad(profiles(), ((0, 1), (0, 1), (0, 0)), mode="edge").reshape(len(profiles()) + 1, -1)
