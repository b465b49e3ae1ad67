"""Finds the patches of the mesh that follows the camera. Runs on the CPU."""

import numpy as np
from numpy.typing import NDArray

from .lattice import Eye, Fineness, Lattice, Zone, in_metres, overlap, shortfall, spacing_for_eye, spacing_in_zone

Array = NDArray[np.float64]


def split_patches(eye: Eye, fine: Fineness, lattice: Lattice, zones: Array, waiting: Array, found: Array) -> None:
    """Patches are rows of a first column, a first row and a step. `waiting` starts with four, and has room to grow.

    Those that fit are put in `found`, whose last row gets their number.
    """
    left, count = 4, 0
    while left:
        left -= 1
        column, row, step = waiting[left, 0], waiting[left, 1], waiting[left, 2]
        half = 0.5 * fine.quads * step
        x, y = in_metres(lattice, column + half, row + half)
        if overlap(lattice, fine, step, x, y) <= 0:
            continue
        spacing, least = spacing_for_eye(eye, fine, lattice, x, y)
        for z in zones:
            spacing = spacing_in_zone(Zone(z[0], z[1], z[2], z[3], z[4], z[5]), fine, x, y, spacing, least)
        if shortfall(lattice, step, spacing) > 0:
            for quarter in range(4):
                waiting[left, 0], waiting[left, 1] = column + quarter % 2 * half, row + quarter // 2 * half
                waiting[left, 2], left = step / 2, left + 1
        else:
            at = min(count, len(found) - 1)
            found[at, 0], found[at, 1], found[at, 2], count = column, row, step, count + 1
    found[-1, 0] = count
