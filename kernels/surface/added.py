"""What the waves that the grid cannot hold do to a vertex, or to a pixel. Nodes run these functions too."""

from typing import NamedTuple

from ..compute.language import Field, constant, maths, record, sqrt
from ..compute.scalars import clamp, ramp
from ..waves.cascades import Cascade, Site, Wind, added_share, easing, gains, gusts_at, tile_at, wave_at, with_cascade
from ..waves.gerstner import WaveSums

SHOWN_SPACING = constant(0.6)  # the lattice's usual spacing, over the one that is wanted


@record
class Afloat(NamedTuple):
    """The water that the grid gives at a place."""

    x: float  # at rest
    y: float
    time: float
    dx: float
    dy: float
    depth: float
    foam: float
    shelter: float


@record
class Added(NamedTuple):
    shift_x: float
    shift_y: float
    normal_x: float
    normal_y: float
    normal_z: float
    slope_x: float  # what has been added to the normal
    slope_y: float
    squeeze: float  # a factor on the Jacobian


@maths
def site_of(tile: Field, wind: Wind, at: Afloat, finest: float) -> tuple[Site, float, float]:
    """With the gust and the slick there."""
    gust, slick = gusts_at(tile, wind, at.x, at.y, at.time)
    chop, swell = gains(wind, at.depth, at.foam, at.shelter, gust)
    return Site(at.x, at.y, at.time, at.dx, at.dy, finest, chop, swell), gust, slick


@maths
def with_added(tile: Field, cascade: Cascade, site: Site, sums: WaveSums, unseen: float) -> tuple[WaveSums, float]:
    """One more cascade. `unseen` is the mean square slope that is too fine for the site."""
    weight, left_out = added_share(cascade, site)
    return with_cascade(sums, cascade, wave_at(tile, cascade, site.x, site.y, site.time), weight), unseen + left_out


@maths
def sharpened(sums: WaveSums) -> tuple[float, float, float]:
    """The slope once crests are pinched, and the factor on the area."""
    area = max(1.0 + sums.stretch * easing(sums.stretch), 0.35)
    return sums.slope_x / area, sums.slope_y / area, area


@maths
def added_to(sums: WaveSums, normal_x: float, normal_y: float, normal_z: float) -> Added:
    slope_x, slope_y, area = sharpened(sums)
    normal_x, normal_y, sway = normal_x - normal_z * slope_x, normal_y - normal_z * slope_y, easing(sums.stretch)
    unit = 1.0 / sqrt(normal_x * normal_x + normal_y * normal_y + normal_z * normal_z + 1.0e-12)
    return Added(
        sway * sums.shift_x,
        sway * sums.shift_y,
        unit * normal_x,
        unit * normal_y,
        unit * normal_z,
        slope_x,
        slope_y,
        area,
    )


@maths
def ripple_gain(tile: Field, wind: Wind, at: Afloat, gust: float, slick: float, stretch: float, size: float) -> float:
    """Ripples answer to every puff of wind, gather on crests, and need only a little water."""
    tiles = 4.7 * wind.gust_tiles
    puffs = tile_at(tile, (at.x * 0.6 + at.y * 0.8) * tiles, (at.y * 0.6 - at.x * 0.8) * tiles)
    windy = clamp(1.8 * gust - 0.8 + 0.12 * puffs.cross + 0.1 * puffs.height, 0.3, 1.7) * (1.0 - 0.75 * slick)
    room = 0.25 * ramp(at.depth / size, -0.02, 0.05) + 0.75 * ramp(at.depth / size, 0.0, 0.7)
    return windy * room * clamp(1.0 - 1.3 * stretch, 0.4, 1.6) * (1.0 - 0.6 * clamp(at.shelter, 0.0, 1.0))
