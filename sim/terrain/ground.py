"""Turns an artist's triangles into a seabed that reaches the horizon."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, resample, spaced_nodes, spacing_of
from ..core.regions import Mask, border, connected
from .geometry import Geometry
from .mesh_layout import MeshLayout
from .seabed import Seabed
from .shoreface import USUAL_BEACH, Beach
from .surroundings import Surroundings, Survey, surround

SURVEY_NODES = 320  # across the domain
TERRAIN_NODES = 160  # across the whole terrain, at least
WALL_SPACING = 16  # cells. Where the mesh is coarser, keeping a wall or a rock would make an island of it


class Ground(NamedTuple):
    seabed: Seabed
    surroundings: Surroundings | None  # what is made up beyond the terrain
    as_modelled: Mask  # the vertices whose height is simply the terrain's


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


def _survey_axis(axis: Array, spacing: float, low: float, high: float) -> Array:
    """The mesh's lines, thinned where they are dense, with more across the terrain and one just inside each end."""
    nodes, step = axis[spaced_nodes(axis, spacing)], (high - low) / TERRAIN_NODES
    extra = low + step * (np.arange(-2, TERRAIN_NODES + 2) + 0.5)
    extra = extra[np.interp(extra, nodes, np.gradient(nodes)) > 2 * step]
    ends = low + 1e-2 * step, high - 1e-2 * step
    return np.unique(np.clip(np.concatenate([nodes, extra, ends]), axis[0], axis[-1]))


def survey_over(terrain: Geometry, y: Array, x: Array) -> Survey:
    top, bottom = terrain.heights_over(y, x)
    outside = connected(np.isinf(top), border(top.shape))
    terrain.keep_walls(y, x, top, bottom)
    return Survey(y, x, top if outside.all() else filled(top), bottom, outside)


def _fine_part(axis: Array, cell: float) -> slice:
    fine = np.flatnonzero(spacing_of(axis, cell) < WALL_SPACING * cell)
    return slice(fine[0], fine[-1] + 1)


class SampledTerrain:
    """A terrain under one layout. It keeps what it has worked out, since most edits change neither."""

    def __init__(self, terrain: Geometry, layout: MeshLayout) -> None:
        self.terrain, self.layout, self._thinned = terrain, layout, terrain.thinned(layout.cell)
        self._heights = self._thinned.heights_over(layout.y, layout.x)
        self._grounds: dict[tuple[float, bool, Beach], Ground] = {}

    @cached_property
    def _survey(self) -> Survey:
        layout, (low, high) = self.layout, self._thinned.bounds
        spacing = layout.cell * -(-max(layout.shape) // SURVEY_NODES)
        y, x = (_survey_axis(axis, spacing, low[n], high[n]) for axis, n in ((layout.y, 1), (layout.x, 0)))
        return survey_over(self._thinned, y, x)

    def _make_ground(self, wave_height: float, sea: bool, beach: Beach) -> Ground:
        layout, sampled, (top, bottom) = self.layout, self._heights[0], map(np.copy, self._heights)
        if (missing := np.isinf(sampled)).all():
            return Ground(Seabed(layout, np.full(top.shape, -40 * wave_height, np.float32)), None, ~missing)
        beyond, surroundings = connected(missing, border(top.shape)), None
        if beyond.any() and layout.open_sides:
            survey = self._survey
            if survey.outside.any() and not survey.outside.all():
                surroundings = surround(survey, wave_height, sea, beach)
                top[beyond] = resample(surroundings.heights, (survey.y, survey.x), (layout.y, layout.x))[beyond]
        heights, (rows, columns) = filled(top), (_fine_part(axis, layout.cell) for axis in (layout.y, layout.x))
        self._thinned.keep_walls(layout.y[rows], layout.x[columns], heights[rows, columns], bottom[rows, columns])
        return Ground(Seabed(layout, heights.astype(np.float32)), surroundings, heights == sampled)

    def ground(self, wave_height: float, sea: bool = True, beach: Beach = USUAL_BEACH) -> Ground:
        """Holes are bridged, and walls thinner than a cell are kept."""
        key = wave_height, sea, beach
        found = self._grounds.get(key) or self._make_ground(*key)
        self._grounds = {key: found}
        return found
