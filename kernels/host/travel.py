"""How long waves take to reach each point of a seabed, and what is left of them. Run once a scene."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def sweep_times(times: Array, fixed: NDArray[np.bool_], slowness: Array, x: Array, y: Array) -> None:
    """Solve |grad T| = slowness in place by fast sweeping, on a grid of any spacing."""
    rows, columns = times.shape
    for sweep in range(48):
        if sweep % 4 == 0:
            change = 0.0
        for down in range(rows):
            j = rows - 1 - down if sweep & 2 else down
            for across in range(columns):
                i = columns - 1 - across if sweep & 1 else across
                if fixed[j, i]:
                    continue
                best, s = times[j, i], slowness[j, i]
                for ii in (max(i - 1, 0), min(i + 1, columns - 1)):
                    for jj in (max(j - 1, 0), min(j + 1, rows - 1)):
                        a, b = times[j, ii], times[jj, i]
                        dx, dy = abs(x[ii] - x[i]), abs(y[jj] - y[j])
                        if a < best and b < best and dx > 0 and dy > 0:
                            span = dx * dx + dy * dy
                            spare = s * s * span - (a - b) ** 2
                            both = (a * dy * dy + b * dx * dx + dx * dy * np.sqrt(max(spare, 0.0))) / span
                            if spare > 0 and both >= max(a, b):
                                best = min(best, both)
                        if dx > 0:
                            best = min(best, a + s * dx)
                        if dy > 0:
                            best = min(best, b + s * dy)
                change = max(change, times[j, i] - best)
                times[j, i] = best
        if sweep % 4 == 3 and change < 1.0e-3:
            return


def carry_energy(
    order: NDArray[np.int64], times: Array, slowness: Array, x: Array, y: Array, energy: Array, limit: Array
) -> None:
    """Follow the rays in `order` of arrival.

    `energy` becomes the energy flux over its offshore value. `limit` comes in as the largest
    amplitude that each point allows at a flux of 1, and leaves as the least along the ray.
    """
    rows, columns = times.shape
    for index in order:
        j, i = index // columns, index % columns
        entering = spreading = flux = least = 0.0
        for dj, di in ((0, -1), (0, 1), (-1, 0), (1, 0)):
            jj, ii = j + dj, i + di
            if not (0 <= jj < rows and 0 <= ii < columns):
                continue
            span_x = x[min(i + 1, columns - 1)] - x[max(i - 1, 0)]
            span_y = y[min(j + 1, rows - 1)] - y[max(j - 1, 0)]
            distance = abs(x[ii] - x[i]) + abs(y[jj] - y[j])
            # Times come from one-sided differences, which use the later point's slowness.
            later = slowness[j, i] if times[jj, ii] < times[j, i] else slowness[jj, ii]
            rays = (times[j, i] - times[jj, ii]) / (distance * later * (span_x if di else span_y))
            if 0 <= j - dj < rows and 0 <= i - di < columns:
                spreading -= rays
            if rays > 0:
                entering += rays
                flux += rays * energy[jj, ii]
                least += rays * limit[jj, ii]
        if entering > 0:
            energy[j, i] = min(flux / max(entering + spreading, 0.25 * entering), 4.0)
            limit[j, i] = min(limit[j, i], least / entering)
