"""Chooses a sea level, a domain and waves that give visible surf on any terrain."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array, blurred
from ..core.errors import InputError
from ..core.regions import grown, nearest
from .geometry import Geometry
from .ground import survey_over
from .shoreface import USUAL_BEACH
from .surroundings import Survey, surround
from .waterline import FLAT, flat_sea, stops_at_zero

CELLS = 240_000  # plays at a useful rate on a laptop's CPU
SURVEY = 200
SURF_DEPTH, SHELF = 2.5, 35  # in wave heights: where waves may break, and the room for them beyond that
SHOREFACE = 1.4 * USUAL_BEACH.width  # and the room off a shore that has no seabed
MINIATURE, USUAL_SPAN = 25.0, 154.0  # a terrain narrower than the first is taken for a model of one like the second
USUAL_HEIGHT, USUAL_PERIOD, TALLEST = 1.4, 9.0, 2.4


@dataclass(frozen=True)
class AutoDomain:
    centre: tuple[float, float]
    size: tuple[float, float]
    sea_level: float
    cell: float
    height: float
    direction: float
    scale: float = 1.0
    reach: tuple[float, ...] = (0.0,) * 4  # of the surf, beyond the west, east, south and north sides
    has_flat_sea: bool = False  # which is taken for a floor, unless the terrain is cut back to its shore

    @property
    def period(self) -> float:
        """Waves of any height are as steep as the usual ones."""
        return USUAL_PERIOD * (self.height / USUAL_HEIGHT or 1) ** 0.5

    @property
    def time_scale(self) -> float:
        """A scale model is filmed in slow motion, as it would be in a studio."""
        return min(1.3 * self.scale**0.5, 1.0)


OPEN_OCEAN = AutoDomain((0.0, 0.0), (200.0, 200.0), 0.0, 0.5, USUAL_HEIGHT, 0.0)


def _sea_level(top: Array, height: float, has_waterline: bool) -> float:
    """Zero if the artist has modelled a coast there. Otherwise, low enough to leave most of it land."""
    ground = top[np.isfinite(top)]
    lowest, relief = float(ground.min()), float(np.ptp(ground))
    floor_area = np.mean(ground < lowest + 0.002 * relief)
    if relief < 1e-3 * height:
        return 0.0 if lowest < 0 else float(lowest + 4 * height)
    if has_waterline or (np.mean(ground < -0.3 * height) > 0.08 and ground.max() > -0.2 * relief):
        return 0.0
    if ground.max() < 0 and ground.max() > -20 * height:
        return 0.0
    if np.isfinite(top).mean() < 0.9 and floor_area < 0.15:  # an island, cut off at its shore
        return 0.0 if lowest < 0.05 * relief and ground.max() > 0 else float(lowest + 0.03 * relief)
    return float(max(float(np.quantile(ground, 0.35)), lowest + min(3.5 * height, 0.4 * relief)))


def _direction(depth: Array, y: Array, x: Array) -> float:
    """From the deep part of the rim towards the shallows, a little askew."""
    rim = np.where(np.isfinite(depth), np.maximum(depth, 0), 0)
    rim[2:-2, 2:-2] = 0
    places = x + 1j * y[:, None]
    places = (places - places.mean()).real / np.ptp(x) + 1j * (places - places.mean()).imag / np.ptp(y)
    seaward = (rim * places).sum() / max(rim.sum(), 1e-12)
    return float(np.angle(-seaward) + 0.15) if abs(seaward) > 0.03 else 0.5


def _best_shore(depth: Array, y: Array, x: Array, direction: float, side: float, worth: Array) -> Array:
    """The middle of the stretch of coast that faces the waves most openly."""
    land = blurred((depth < 0) * 1.0, 1, 1)
    north, east = np.gradient(land)
    facing = np.maximum(east * np.cos(direction) + north * np.sin(direction), 0) * worth
    if not facing.any():
        facing = (depth <= depth.min()) * 1.0
    downwave = np.add.outer(y * np.sin(direction), x * np.cos(direction))
    openness = 1.2 - (downwave - downwave.min()) / np.ptp(downwave)
    score = blurred(facing * openness, max(int(side / 4 / (x[1] - x[0])), 1)) * (facing > 0.3 * facing.max())
    row, column = np.unravel_index(score.argmax(), score.shape)
    return np.array([x[column] - 0.2 * side * np.cos(direction), y[row] - 0.2 * side * np.sin(direction)])


def _reach(depth: Array, y: Array, x: Array, height: float, centre: Array, extent: Array) -> tuple[float, ...]:
    """As far as there is a shore or a shoal. Land that ends at the terrain's edge is given a shelf there."""
    land = depth < 0
    rows, columns = np.nonzero((depth < SURF_DEPTH * height) & (blurred(~land * 1.0, 1, 1) > 0))
    if not len(rows):
        return (0.0,) * 4
    beyond = (
        sign * (line[ends] - middle) - size / 2
        for line, found, middle, size in zip((x, y), (columns, rows), centre, extent, strict=True)
        for sign, ends in ((-1, found.min()), (1, found.max()))
    )
    return tuple(float(round(max(far + SHELF * height, 0))) for far in beyond)


def _with_seabed(terrain: Geometry, sea_level: float, height: float) -> tuple[Survey, Array, Array]:
    """With the seabed that will be grown round it. Also the corners of what is worth simulating."""
    (low, high), room = (corner[:2] for corner in terrain.bounds), SHOREFACE * height
    margin = max(room, 0.05 * float((high - low).max()))
    x, y = np.linspace(low - margin, high + margin, SURVEY).T
    survey = survey_over(terrain.thinned(max(x[1] - x[0], y[1] - y[0])), y, x)
    survey = survey._replace(top=survey.top - sea_level, bottom=survey.bottom - sea_level)
    if survey.outside.all():
        return survey._replace(top=np.full(survey.top.shape, -5 * height)), low - room, high + room
    depth = -np.where(survey.outside, surround(survey, height, sea=True).heights, survey.top)
    away = nearest(~survey.outside, y, x)[1]
    # Surf on the land that is made up beside the terrain is left out.
    off = survey.places(survey.outside & (depth > 0) & (away < room) & (nearest(depth < 0, y, x)[1] > 0.9 * away))
    corners = np.concatenate([[low, high], np.column_stack([off.real, off.imag])])
    return survey._replace(top=-depth), corners.min(axis=0), corners.max(axis=0)


def choose_domain(terrain: Geometry, sea: bool = True, scale: float | None = None) -> AutoDomain:
    low, high = (corner[:2] for corner in terrain.bounds)
    extent = high - low
    x, y = (low[n] + extent[n] * (np.arange(SURVEY) + 0.5) / SURVEY for n in (0, 1))
    top, _ = terrain.thinned(extent.max() / SURVEY).heights_over(y, x)
    if np.isinf(top).all() or extent.min() <= 0:
        raise InputError("The terrain has no area seen from above. Select ground that faces upward.")
    span = float(np.sqrt(extent.prod()))
    if not sea:
        scale, cell = scale or 1.0, float(f"{span / CELLS**0.5:.2g}")
        under_it_all = float(terrain.bounds[0][2]) - 2 * scale
        return AutoDomain(
            tuple(((low + high) / 2).tolist()), tuple(extent.tolist()), under_it_all, cell, 0.0, 0.0, scale
        )
    scale = scale or (float(f"{span / USUAL_SPAN:.2g}") if span < MINIATURE else 1.0)
    height = min(span / 110, max(USUAL_HEIGHT * scale, min(span / 330, TALLEST * scale)))
    is_flat = bool(flat_sea(top, FLAT * scale).any())
    may_stop = not is_flat and float(top.max()) > 0.5 * height
    sea_level = _sea_level(top, height, may_stop and stops_at_zero(terrain.real_points, top, y, x, height))
    depth, worth = sea_level - top, np.ones_like(top)
    if is_grown := np.mean(depth[np.isfinite(top)] > 0.3 * height) < 0.08:
        survey, low, high = _with_seabed(terrain, sea_level, height)
        if height < (taller := float(np.sqrt((high - low).prod())) / 300) < TALLEST * scale:  # to simulate all of it
            height, (survey, low, high) = taller, _with_seabed(terrain, sea_level, taller)
        y, x, depth = survey.y, survey.x, -survey.top
        worth = grown(~survey.outside) * blurred(((depth > 0) & (depth < 2 * height)) + 0.05, 3)  # real beaches
    elif np.isfinite(top).mean() > 0.9 and (deepest := np.quantile(depth[np.isfinite(top)], 0.98)) > 0:
        height = float(np.clip(deepest / 3, 0.5 * height, height))
    else:
        low, high = low - SHELF * height, high + SHELF * height
    direction = _direction(depth, y, x)

    extent, centre, reach = high - low, (low + high) / 2, AutoDomain.reach
    cell = max(float(np.sqrt(extent.prod() / CELLS)), height / 4)
    if cell > 0.85 * height:  # too coarse to break, so take the best stretch of coast
        cell = 0.5 * height
        extent = np.minimum(extent, cell * CELLS**0.5)
        centre = _best_shore(depth, y, x, direction, float(extent.max()), worth).astype(float)
        if not is_grown:
            centre = np.clip(centre, low + extent / 2, np.maximum(high - extent / 2, low + extent / 2))
        reach = _reach(depth, y, x, height, centre, extent)
    rounded = float(f"{cell:.2g}"), float(f"{height:.2g}")
    return AutoDomain(
        tuple(centre.tolist()), tuple(extent.tolist()), sea_level, *rounded, direction, scale, reach, is_flat
    )
