"""Makes up the ground beyond a terrain: land goes on where it was cut off, and the seabed slopes away."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, blurred, smoothstep
from ..core.regions import Mask, grown, labelled, nearest

SHELF_SLOPE = 1 / 22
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


def _is_tile(survey: Survey, rim: Mask) -> bool:
    """Whether the outline is a rectangle, however it is turned."""
    turned = survey.places(rim) * np.exp(1j * np.radians(np.arange(90)))[:, None]
    area = np.outer(np.gradient(survey.y), np.gradient(survey.x))[~survey.outside].sum()
    return bool(area > 0.93 * (np.ptp(turned.real, axis=1) * np.ptp(turned.imag, axis=1)).min())


def _mainland(survey: Survey, wave_height: float) -> tuple[Mask, Mask]:
    """The land that goes on past the rim, and the rocks on the rim, which do not."""
    inside, top = ~survey.outside, survey.top
    rim, land = inside & grown(survey.outside), inside & (top > 0)
    span = _span(survey.places(rim))
    mainland, rocks = np.zeros((2, *top.shape), bool)
    # The true edge lies past the last point on it, and a beach may reach the water in between.
    outermost = top - 1.5 * np.maximum(top[nearest(inside & ~rim, survey.y, survey.x)[0]] - top, 0)
    if _is_tile(survey, rim):
        shore = 0.02 * wave_height
        beach = rim & (top > shore) & (outermost <= shore)
        # The survey can miss the very corner where such a beach meets a cut.
        cut = rim & (top > shore) & (nearest(beach, survey.y, survey.x)[1] > 0.04 * span)
    else:  # an outline that follows the shore, or whose sides go down to the water, is an island's
        shore = max(0.5 * wave_height, 0.05 * float(top[inside].max()))
        cut = rim & (np.minimum(outermost, survey.bottom) > shore)
        solid = land.any() and np.median(survey.bottom[land]) < 0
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


def surround(survey: Survey, wave_height: float, sea: bool) -> Surroundings:
    """Each point outside starts from the nearest one of the terrain. With no sea, that is all."""
    y, x, top, _, outside = survey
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
    deepest = float(-heights[outside].min())
    if deepest < 2.5 * wave_height:
        deepest = 5 * wave_height
    shelf = np.maximum(np.minimum(heights, 0) - SHELF_SLOPE * offshore, -deepest)
    return Surroundings(y, x, np.where(land, heights, shelf), outside)
