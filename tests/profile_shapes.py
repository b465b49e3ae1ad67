"""Measures a wave's section."""

import numpy as np


def crosses_itself(x, z):
    points = x + 1j * z
    sides, apart = np.diff(points), points[:-1] - points[:-1, None]
    with np.errstate(all="ignore"):
        turn = (sides[:, None].conj() * sides).imag
        first, second = (apart.conj() * sides).imag / turn, (apart.conj() * sides[:, None]).imag / turn
    return np.triu((first > 0) & (first < 1) & (second > 0) & (second < 1), 2).any()


def tube_in(x, z):
    """The area and aspect of the hollow that the lip all but shuts, and the gap that is left."""
    points, back = x + 1j * z, np.flatnonzero(np.diff(x) < 0)
    tip, face = back[0], points[back[-1] + 5 :]
    wall = points[tip : back[-1] + 6 + abs(face - points[tip]).argmin()]
    area = abs((wall.conj() * np.roll(wall, -1)).imag.sum()) / 2
    return area, area / (0.693 * abs(wall - wall[0]).max() ** 2), abs(wall[0] - wall[-1])
