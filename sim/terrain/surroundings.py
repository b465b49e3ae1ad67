"""Makes up the ground beyond a terrain: land goes on where it was cut off, and the seabed slopes away."""

from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Array, blurred, mean_round, smoothstep
from ..core.regions import Mask, connected, grown, labelled, nearest
from .shoreface import USUAL_BEACH, Beach, depth_off

BACKSHORE = 10.0  # wave heights: the strip of land that tells a beach from a cliff
MAINLAND_SPAN = 0.25  # of the terrain's. Smaller land on the rim is a rock


class Survey(NamedTuple):
    """A terrain on a coarse grid that reaches the horizon."""

    y: Array
    x: Array
    top: Array
    bottom: Array
    outside: Mask

    def places(self, chosen: Mask) -> Array:
        """As x + iy."""
        rows, columns = np.nonzero(chosen)
        return self.x[columns] + 1j * self.y[rows]


class Surroundings(NamedTuple):
    y: Array
    x: Array
    heights: Array
    made_up: Mask


def _span(places: Array) -> float:
    return float(np.hypot(np.ptp(places.real), np.ptp(places.imag)))


def _frame(survey: Survey, rim: Mask) -> tuple[bool, Mask]:
    """Whether the outline is a rectangle, however it is turned. Also the rim that lies on the rectangle round it."""
    turned = survey.places(rim) * np.exp(1j * np.radians(np.arange(90)))[:, None]
    areas, dy, dx = np.ptp(turned.real, axis=1) * np.ptp(turned.imag, axis=1), *map(np.gradient, survey[:2])
    best, straight = turned[areas.argmin()], rim.copy()
    gaps = [abs(along - end) for along in (best.real, best.imag) for end in (along.min(), along.max())]
    straight[rim] = np.min(gaps, axis=0) < np.hypot(dy[:, None], dx)[rim] + 0.005 * _span(best)
    return bool(np.outer(dy, dx)[~survey.outside].sum() > 0.93 * areas.min()), straight


def _mainland(survey: Survey, wave_height: float) -> tuple[Mask, Mask]:
    """The land that goes on past the rim, and the rocks on the rim, which do not."""
    inside, top = ~survey.outside, survey.top
    rim, land = inside & grown(survey.outside), inside & (top > 0)
    span = _span(survey.places(rim))
    mainland, rocks = np.zeros((2, *top.shape), bool)
    # The true edge lies past the last point on it, and a beach may reach the water in between.
    outermost = top - 1.5 * np.maximum(top[nearest(inside & ~rim, survey.y, survey.x)[0]] - top, 0)
    is_tile, straight = _frame(survey, rim)
    if is_tile:
        shore = 0.02 * wave_height
        beach = rim & (top > shore) & (outermost <= shore)
        # The survey can miss the very corner where such a beach meets a cut.
        cut = rim & (top > shore) & (nearest(beach, survey.y, survey.x)[1] > 0.04 * span)
    else:  # an outline that follows the shore, or whose sides go down to the water, is an island's
        shore = max(0.5 * wave_height, 0.05 * float(top[inside].max()))
        edge = np.where(rim, np.minimum(outermost, survey.bottom), 0)
        cut = edge > shore
        solid = land.any() and np.median(survey.bottom[land]) < 0
        if (cut & straight).sum() > 0.6 * cut.sum() or straight.sum() > 0.45 * rim.sum():  # a map, less its sea
            cut = connected(straight & (edge > 0.02 * wave_height), cut)
        cut &= cut.sum() > 0.15 * rim.sum() and not solid
    if cut[rim].all() and land[inside].all():  # the sea has nowhere to be but all round
        return mainland, rocks
    labels = labelled(land)
    for label in np.unique(labels[cut]):
        part = labels == label
        (mainland if _span(survey.places(part)) > MAINLAND_SPAN * span else rocks)[part] = True
    return mainland & (cut | (~rim & (top > shore))), rocks


def _softened(heights: Array, away: Array, inland: Array) -> Array:
    """Whatever is on the rim would run to the horizon as ridges. Distances are in spans of the terrain."""
    smooth = heights + smoothstep(away, 0, 0.05) * (blurred(heights, 2) - heights)
    heights = np.where(smooth * heights > 0, smooth, heights)  # the shoreline stays where it is
    share, radius = smoothstep(inland, 0.03, 0.3), max(min(heights.shape) // 24, 1)
    mean = blurred(share * heights, radius) / np.maximum(blurred(share, radius), 1e-9)
    mean += smoothstep(away, 0, 1) * (np.average(heights, weights=share + 1e-9) - mean)
    return heights + share * smoothstep(away, 0, 0.2) * (mean - heights)


def _shoreface(
    survey: Survey, source: Any, sea: Mask, offshore: Array, heights: Array, size: float, beach: Beach
) -> Array:
    """The heights of the made-up sea's bed. `size` is the waves' height, in which all here is measured."""
    y, x, top, outside = survey.y / size, survey.x / size, survey.top / size, survey.outside
    start, offshore = np.maximum(-heights, 0) / size, offshore / size
    deepest = float(start[outside].max())
    inland = nearest(sea, y, x)[1]
    backshore = ~outside & ((inland < BACKSHORE) | grown(sea))
    rocky = mean_round(smoothstep(top / (inland + 2), 0.15, 0.4)[None], backshore, y, x, BACKSHORE / 2)[0][source]
    (row, column), away = nearest(~sea, y, x)
    # From one point to the next, the nearest shore can jump across a bay, so all is smoothed more with distance.
    evened = fields = np.array([rocky, x[column] - x, y[row] - y[:, None], start, offshore])
    for reach in (2.0, 6.0, 18.0):
        shares = np.repeat([smoothstep(away * haste, reach, 3 * reach) for haste in (1, 0.3)], (3, 2), axis=0)
        evened = evened + shares * (mean_round(fields, sea, y, x, reach) - evened)
    rocky, east, north, start, offshore = evened
    shore = x + east + 1j * (y[:, None] + north)
    depths = depth_off(beach, start, offshore, shore, rocky, deepest if deepest >= 2.5 else 5.0)
    return -size * depths.round(4)  # the last bits differ between machines, and a bake would seem out of date


def surround(survey: Survey, wave_height: float, sea: bool, beach: Beach = USUAL_BEACH) -> Surroundings:
    """Each point outside starts from the nearest one of the terrain. With no sea, that is all."""
    y, x, top, bottom, outside = survey
    if not sea:
        return Surroundings(y, x, top[nearest(~outside, y, x)[0]], np.zeros_like(outside))
    mainland, rocks = _mainland(survey, wave_height)
    source, away = nearest(~outside & ~(rocks & mainland.any()), y, x)
    land, heights, offshore = mainland[source], top[source], away
    if land.any():  # the sea deepens away from the coast, but not along it
        to_land = nearest(land, y, x)[1]
        offshore = np.maximum(to_land - to_land[source], 0)
        span = _span(survey.places(~outside))
        heights = _softened(heights, away / span, nearest(~land, y, x)[1] / span)
    if (open_sea := outside & ~land).any():
        bed = _shoreface(survey, source, open_sea, offshore, heights, wave_height, beach)
        # The terrain's edge lies somewhere between two points, and would hang over a seabed that fell away at once.
        beside = grown(~outside) & np.isfinite(bottom[source])
        bed = np.where(beside, np.maximum(bed, np.minimum(bottom[source], 0)), bed)
        hanging = ~outside & (bottom > 0) & np.isfinite(bottom)  # the seabed goes up to a cliff that has no face
        heights = np.where(land, heights, np.where(hanging, bottom, bed))
    return Surroundings(y, x, heights, outside)
