"""Turns an artist's triangles into a seabed that reaches the horizon."""

import numpy as np
from numpy.typing import NDArray

from ..kernels import travel
from .arrays import Array, resample, spaced_nodes
from .footprint import heights_over
from .seabed import SIDES, Layout, Seabed

SURVEY_NODES = 320
SHELF_SLOPE = 1 / 22


def filled(values: Array) -> Array:
    """Fill what is not finite smoothly from round about, by way of ever coarser averages."""
    known = np.isfinite(values)
    if known.all():
        return values
    pads = [(0, size % 2) for size in values.shape]
    sums, counts = (np.pad(part, pads) for part in (np.where(known, values, 0), known * 1.0))
    sums, counts = (part[::2, ::2] + part[1::2, ::2] + part[::2, 1::2] + part[1::2, 1::2] for part in (sums, counts))
    coarse = filled(np.where(counts > 0, sums / np.maximum(counts, 1), np.nan))
    old = np.arange(coarse.shape[0]) * 2 + 0.5, np.arange(coarse.shape[1]) * 2 + 0.5
    return np.where(
        known, values, resample(coarse, old, (np.arange(len(values)) * 1.0, np.arange(values.shape[1]) * 1.0))
    )


def _distances(sources: NDArray[np.bool_], slowness: Array, y: Array, x: Array) -> Array:
    from ..kernels.backends.cpu_compiler import serial

    distances = np.where(sources, 0, 1e12)
    serial(travel.sweep_times)(distances, np.ascontiguousarray(sources), np.ascontiguousarray(slowness), x, y)
    return distances


def survey_nodes(layout: Layout, most: int = SURVEY_NODES) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """A subset of the mesh's rows and columns, thinned where they are dense."""
    spacing = layout.cell * -(-max(layout.shape) // most)
    return spaced_nodes(layout.y, spacing), spaced_nodes(layout.x, spacing)


def seabed_under(
    points: Array, triangles: NDArray[np.int32], layout: Layout, wave_height: float
) -> tuple[Seabed, NDArray[np.bool_]]:
    """The seabed, and where it had to be made up. Holes are bridged; past the rim a shelf slopes away."""
    top, _ = heights_over(points, triangles, layout.y, layout.x)
    missing = np.isinf(top)
    if missing.all():
        return Seabed(layout, np.full(top.shape, -40 * wave_height, np.float32)), np.zeros_like(missing)
    heights = filled(top)
    rows, columns = survey_nodes(layout)
    y, x, covered = layout.y[rows], layout.x[columns], ~missing[np.ix_(rows, columns)]
    horizon = ~covered
    horizon[1:-1, 1:-1] = False
    if len(layout.walls) == len(SIDES) or not horizon.any() or not covered.any():
        return Seabed(layout, heights.astype(np.float32)), np.zeros_like(missing)

    outside = _distances(horizon, np.where(covered, 1e9 / layout.cell, 1e-6), y, x) < 1e3
    away = _distances(covered, np.ones(covered.shape), y, x)
    beyond = missing & (resample(outside * 1.0, (y, x), (layout.y, layout.x)) > 0)
    rim = heights[np.ix_(rows, columns)][outside & (away < 1e11)]
    deepest = float(-rim.min())
    if deepest < 2.5 * wave_height:
        deepest = 5 * wave_height
    shelf = np.minimum(heights, -0.2 * wave_height) - SHELF_SLOPE * resample(away, (y, x), (layout.y, layout.x))
    heights = np.where(beyond, np.maximum(shelf, -deepest), heights)
    return Seabed(layout, heights.astype(np.float32)), beyond
