"""The wind sea, as cascades: one tile of random waves about an octave wide, laid at many sizes and headings.

The tile is complex, and never changes. Turning its phase moves the crests, and sliding it moves the groups, so that
any moment costs one lookup a cascade. Kernels, Geometry Nodes and the shader all run these functions.
"""

from typing import Any, NamedTuple

from ..compute.language import Field, anywhere, constant, floor, gather_bytes, maths, record, sqrt, varying
from ..compute.scalars import clamp, mix, ramp
from .gerstner import TURN, WaveSums, cos_sin, no_waves, resolved
from .shore import FRONT_PHASE, since_front

TILE_SIZE, TILE_WAVES = constant(512), constant(44)  # texels, and wavelengths, across the tile
TILE_STEPS, TILE_ZERO = constant(32), constant(128)  # its values are bytes: so many to a deviation, and this for 0
ALONG, ACROSS = constant(0.94), constant(0.5)  # its slopes, over its height times its wavenumber
SPILLS_AHEAD = constant(0.1)  # the turns by which a whitecap leads its crest


@record
class Cascade(NamedTuple):
    east: float  # its heading
    north: float
    turns: float  # a metre
    narrowing: float  # a factor on the tile's spread of directions
    deviation: float  # of its height
    omega: float
    sway: float  # its sideways motion, over that of a true orbit
    start_u: float  # in tiles
    start_v: float
    rate_u: float
    rate_v: float
    start_phase: float  # in turns
    frequency: float  # of the tile's phase
    reach_x: float  # the turns a metre that a grid must resolve along each axis, to hold this cascade
    reach_y: float
    is_swell: float  # 1 if it stands in for other waves, where the grid is too coarse for those


@record
class Wind(NamedTuple):
    east: float
    north: float
    gust_tiles: float  # a metre
    gust_start: float
    gust_rate: float
    gustiness: float
    chop_depth: float  # each kind of cascade fades out in shallower water
    swell_depth: float
    spill_height: float  # a group breaks when it is this many deviations high
    scale: float  # a factor on all heights


CASCADE_COLUMNS = len(Cascade._fields)


@record
class Site(NamedTuple):
    """Where and how finely the cascades are wanted."""

    x: float
    y: float
    time: float
    dx: float  # the spacing of the grid that already holds the longer waves
    dy: float
    finest: float  # the spacing of the vertices or pixels that show the rest
    chop_gain: float
    swell_gain: float


@record
class TileWave(NamedTuple):
    """Each has a deviation of 1. A lead is the value a quarter of a period later."""

    height: float
    lead: float
    cross: float  # the slope across the heading
    cross_lead: float


@maths
def cascade_in(t: Any, number: int) -> Cascade:
    """A table's first row is the wind."""
    n = (number + 1) * CASCADE_COLUMNS
    return Cascade(
        t[n], t[n + 1], t[n + 2], t[n + 3], t[n + 4], t[n + 5], t[n + 6], t[n + 7],
        t[n + 8], t[n + 9], t[n + 10], t[n + 11], t[n + 12], t[n + 13], t[n + 14], t[n + 15],
    )  # fmt: skip


@maths
def wind_in(t: Any) -> Wind:
    return Wind(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8], t[9])


@maths
def mix_four(a: tuple[float, ...], b: tuple[float, ...], share: float) -> tuple[float, float, float, float]:
    return mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share), mix(a[3], b[3], share)


@maths
def tile_at(tile: Field, u: float, v: float) -> TileWave:
    """As an image texture reads it. The table repeats its first row and column, twice."""
    u, v = u - 0.5 / TILE_SIZE, v - 0.5 / TILE_SIZE
    u, v = (u - floor(u)) * TILE_SIZE, (v - floor(v)) * TILE_SIZE
    column, row, right, up = floor(u), floor(v), u - floor(u), v - floor(v)
    low = mix_four(gather_bytes(tile, column, row), gather_bytes(tile, column + 1.0, row), right)
    high = mix_four(gather_bytes(tile, column, row + 1.0), gather_bytes(tile, column + 1.0, row + 1.0), right)
    a, b, c, d = mix_four(low, high, up)
    step, zero = 1.0 / TILE_STEPS, TILE_ZERO / TILE_STEPS
    return TileWave(a * step - zero, b * step - zero, c * step - zero, d * step - zero)


@maths
def group_at(tile: Field, c: Cascade, x: float, y: float, time: float) -> TileWave:
    """The tile where it has slid to, before its phase is turned."""
    along = c.turns / TILE_WAVES
    across = along * c.narrowing
    u = x * (c.east * along) + (y * (c.north * along) + (c.start_u - time * c.rate_u))
    v = y * (c.east * across) + (c.start_v - time * c.rate_v - x * (c.north * across))
    return tile_at(tile, u, v)


@maths
def wave_at(tile: Field, c: Cascade, x: float, y: float, time: float) -> TileWave:
    still = group_at(tile, c, x, y, time)
    cosine, sine = cos_sin(varying(time * c.frequency + c.start_phase))
    return TileWave(
        still.height * cosine + still.lead * sine,
        still.lead * cosine - still.height * sine,
        still.cross * cosine + still.cross_lead * sine,
        still.cross_lead * cosine - still.cross * sine,
    )


@maths
def with_cascade(s: WaveSums, c: Cascade, wave: TileWave, weight: float) -> WaveSums:
    size, k, spread = weight * c.deviation, TURN * c.turns, ACROSS * c.narrowing
    height, lead = size * wave.height, size * wave.lead
    cross, cross_lead = size * wave.cross, size * wave.cross_lead
    tilt_x = lead * (-ALONG * c.east) + cross * (-spread * c.north)  # the slopes, over k
    tilt_y = lead * (-ALONG * c.north) + cross * (spread * c.east)
    pinch = -c.sway * k
    forward, sideways = height * (pinch * ALONG * ALONG), height * (pinch * spread * spread)
    shear = cross_lead * (pinch * ALONG * spread)
    east2, north2, both = c.east * c.east, c.north * c.north, c.east * c.north
    return WaveSums(
        s.height + height,
        s.lead + lead,
        s.slope_x + k * tilt_x,
        s.slope_y + k * tilt_y,
        s.shift_x + c.sway * tilt_x,
        s.shift_y + c.sway * tilt_y,
        s.xx + forward * east2 + sideways * north2 - 2.0 * both * shear,
        s.xy + (forward - sideways) * both + shear * (east2 - north2),
        s.yy + forward * north2 + sideways * east2 + 2.0 * both * shear,
        s.u + height * (c.omega * ALONG * c.east) + cross_lead * (-c.omega * spread * c.north),
        s.v + height * (c.omega * ALONG * c.north) + cross_lead * (c.omega * spread * c.east),
        s.w + c.omega * lead,
        s.stretch + height * (pinch * (ALONG * ALONG + spread * spread)),
        s.earlier,
        s.earliest,
    )


@maths
def held_share(c: Cascade, dx: float, dy: float) -> float:
    return resolved(max(c.reach_x * dx, c.reach_y * dy), 1.0)


@maths
def added_share(c: Cascade, site: Site) -> tuple[float, float]:
    """The weight of what the grid lacks and the site can show, and the mean square slope that is then left out."""
    held, gain = held_share(c, site.dx, site.dy), mix(site.chop_gain, site.swell_gain, c.is_swell)
    shown = max(resolved(c.turns, site.finest), held)
    added = (shown - held) * (1.0 + held * c.is_swell)  # unrelated waves add by their energy
    steepness, spread = c.deviation * TURN * c.turns, ACROSS * c.narrowing
    square_slope = steepness * steepness * (ALONG * ALONG + spread * spread)
    return gain * added, gain * gain * (1.0 - shown * shown) * square_slope


@maths
def gusts_at(tile: Field, wind: Wind, x: float, y: float, time: float) -> tuple[float, float]:
    """Wind comes in patches that are drawn out along it: a factor of about 1, and 1 in the slicks between them."""
    u = (y * wind.east - x * wind.north) * wind.gust_tiles
    v = (x * wind.east + y * wind.north) * wind.gust_tiles + (wind.gust_start - time * wind.gust_rate)
    found = tile_at(tile, u, v)
    gust = clamp(0.5 * found.height + 0.4 * found.cross + 0.2 * (found.lead * found.lead - 1.0), -1.6, 1.6)
    slick = (1.0 - ramp(abs(found.cross_lead - 0.5 * found.lead), 0.05, 0.4)) * (1.0 - ramp(gust, -0.6, 0.2))
    return 1.0 + wind.gustiness * gust, slick


@maths
def room_for_chop(wind: Wind, depth: float, foam: float) -> float:
    """It dies in shallow or broken water."""
    return ramp(depth, 0.0, wind.chop_depth) * (1.0 - 0.8 * ramp(foam, 0.5, 1.0))


@maths
def gains(wind: Wind, depth: float, foam: float, shelter: float, gust: float) -> tuple[float, float]:
    """Of chop and of swell."""
    exposed = wind.scale * (1.0 - shelter)
    return exposed * room_for_chop(wind, depth, foam) * gust, exposed * ramp(depth, 0.0, wind.swell_depth)


@maths
def easing(stretch: float) -> float:
    """A factor on the sideways motion, which keeps a crest from folding where it is pinched the most."""
    pinched = min(stretch, 0.0) * 1.6
    return 1.0 / sqrt(1.0 + pinched * pinched)


@maths
def added_waves(tile: Field, table: Any, count: int, site: Site) -> WaveSums:
    sums = no_waves()
    for number in range(count):
        cascade = cascade_in(table, number)
        weight = added_share(cascade, site)[0]
        if anywhere(weight > 0.0):
            sums = with_cascade(sums, cascade, wave_at(tile, cascade, site.x, site.y, site.time), weight)
    return sums


@maths
def since_spilling(wave: TileWave) -> float:
    """The share of a period since a whitecap's front would have passed."""
    age = since_front(wave.height, wave.lead) + (SPILLS_AHEAD - FRONT_PHASE)
    return age - floor(age)


@maths
def spilt(group: TileWave, wind: Wind, gust: float, age: float) -> float:
    """The foam that is left, `age` periods after a crest went through this group."""
    # A gust counts for only a part, or whitecaps would crowd into patches.
    height = (
        sqrt(group.height * group.height + group.lead * group.lead) * wind.scale * min(1.4 * gust, 0.7 + 0.3 * gust)
    )
    left = ramp(age, 0.0, 0.03) * (1.0 - age * (1.0 / 3.0)) / (1.0 + 2.6 * age)
    return ramp(height - wind.spill_height, 0.0, 0.6) * left


@maths
def whitecaps(tile: Field, c: Cascade, wind: Wind, x: float, y: float, time: float, gust: float) -> float:
    """A crest outruns its group, and breaks as it passes through the top. The foam stays behind, in streaks."""
    along, across = (x * c.east + y * c.north) * c.turns, (y * c.east - x * c.north) * c.turns
    torn = tile_at(tile, across * (5.3 / TILE_WAVES), along * (3.1 / TILE_WAVES))
    streaks = tile_at(tile, across * (13.0 / TILE_WAVES) + 0.004 * torn.cross, along * (1.9 / TILE_WAVES))
    age = since_spilling(wave_at(tile, c, x, y, time)) + 0.012 * torn.lead + 0.004 * streaks.lead
    age, gust = age - floor(age), gust * (1.0 + 0.17 * torn.height + 0.1 * streaks.height)
    foam = varying(0.0)
    for _ in range(3):
        group = group_at(tile, c, x, y, time - age * (TURN / c.omega))
        foam = max(foam, spilt(group, wind, gust, age) * (1.0 + 0.4 * min(age, 1.0) * streaks.cross))
        age = age + 1.0
    return foam
