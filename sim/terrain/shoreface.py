"""The seabed that is grown where a terrain has none: a concave beach with bars off sand, and deep water off cliffs.

Lengths are in wave heights, since the waves are what shapes a beach.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, smoothstep

SURF_DEPTH = 2.0  # the beach is concave down to here, and straight beyond
FACE = 0.03  # of the surf's width. Dean's profile is started this far out, where it is no longer vertical
BARS = ((0.8, 0.1, 0.36), (0.32, 0.055, 0.38))  # place and width in the surf's width, and height in the depth there
RIP_SPACING = 100.0
CLIFF_FOOT = 5.0  # the distance within which the water off a cliff gets most of its depth


class Beach(NamedTuple):
    slope: float = 0.04  # on average across the surf
    bars: float = 1.0

    @property
    def width(self) -> float:
        return SURF_DEPTH / self.slope


USUAL_BEACH = Beach()


def _profile(across: Array) -> Array:
    """Depth goes as distance to the power of two thirds (Dean 1977). Both are 1 where the surf ends."""
    first, last = FACE ** (2 / 3), (1 + FACE) ** (2 / 3)
    straight = np.maximum(across - 1, 0) * 2 / 3 * (1 + FACE) ** (-1 / 3)
    return ((np.minimum(across, 1) + FACE) ** (2 / 3) - first + straight) / (last - first)


def _wandering(places: Array, spacing: float, seed: int) -> Array:
    """Crosses zero about once in `spacing`, whichever way the shore runs. Its deviation is 1."""
    chance, count = np.random.default_rng(seed), 7
    turns = np.exp(-1j * np.pi * (np.arange(count) + chance.random(count)) / count)
    numbers, phases = chance.uniform(1.0, 1.8, count) * np.pi / spacing, chance.uniform(0, 2 * np.pi, count)
    return np.cos((places[..., None] * turns).real * numbers + phases).sum(-1) * (2 / count) ** 0.5


def _bars(across: Array, shore: Array) -> Array:
    """The share of the depth that they take. Each has a trough inside it, and is cut by rip channels."""
    rips, total = _wandering(shore, RIP_SPACING, 0), np.zeros(across.shape)
    for number, (place, width, height) in enumerate(BARS, 1):
        out = (across - place * (1 + 0.1 * _wandering(shore, 1.3 * RIP_SPACING, number))) / width
        crest = np.exp(-0.5 * (out / np.where(out > 0, 1.3, 0.8)) ** 2)
        total += height * (crest * (1 - 1.35 * np.exp(-((rips / 0.4) ** 2))) - 0.55 * np.exp(-0.5 * (out + 2.1) ** 2))
    return total


def depth_off(beach: Beach, start: Array, offshore: Array, shore: Array, rocky: Array, deepest: float) -> Array:
    """At `offshore` from the terrain's edge, which lies `start` deep at the places `shore`, as x + iy."""
    table = np.concatenate([np.linspace(0, 1, 200) ** 2, [1e4]])
    across = np.interp(start / SURF_DEPTH, _profile(table), table) + offshore / beach.width
    sand = start + SURF_DEPTH * (_profile(across) - _profile(across - offshore / beach.width))
    barred = (offshore > 0) & (across < 2) & (start < 0.5)  # an artist's own seabed gets none
    share = smoothstep(start[barred], 0.5, 0.2) * smoothstep(offshore[barred] / beach.width, 0, 0.15)
    sand[barred] *= np.exp(-1.2 * beach.bars * share * _bars(across[barred], shore[barred]))
    rock = start + (deepest - start) * -np.expm1(-offshore / CLIFF_FOOT)
    return np.minimum(sand + rocky * np.maximum(rock - sand, 0), deepest)
