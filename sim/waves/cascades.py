"""Shares a sea's waves out among cascades, and continues its spectrum down to ripples."""

import cmath
import math

import numpy as np

from ...kernels.waves.cascades import ACROSS, ALONG, CASCADE_COLUMNS, TILE_WAVES, Cascade, Wind
from ..core.arrays import Array
from .dispersion import linear_frequency
from .ocean import Ocean
from .sea import wind_that_grew
from .tile import SPREAD, tile

SHORTEST_CHOP = 0.37  # metres at life size, as are these
RIPPLES, RIPPLES_IN_CALM = (0.171, 0.083, 0.0397, 0.0193), (0.93, 0.37, 0.151, 0.061, 0.0247)
WIDEST_RATIO, MOST_CHOP = 2.3, 8  # from one cascade's length to the next
SWELL = (1.1, 0.53, 0.257)  # over the peak's length
CALM_AIR = 1.5  # m/s
LEAST_SQUARE_SLOPE = 0.0007  # of a cascade beyond the sea's own spectrum
SHARPEST, MOST_PINCH = 1.3, 0.2  # sideways motion over a true orbit's; and the deviation of the Jacobian
VEERING = 0.3  # radians, to each side in turn. Short waves run across the wind, as well as with it
UNHELD = 1e9  # turns a metre, which no grid resolves
SLOPE_FACTOR = float(ALONG**2 + ACROSS**2)


def cox_munk(speed: float) -> float:
    """The mean square slope of a clean sea in this wind."""
    return 0.003 + 0.00512 * speed


def monahan(speed: float) -> float:
    """The share of the sea that whitecaps cover in this wind."""
    return float(3.84e-6 * speed**3.41)


def _shares(lengths: Array, of: Array) -> Array:
    """[cascade, wave]: each wave goes to the two cascades nearest in length."""
    return np.array([np.interp(-np.log(of), -np.log(lengths), row) for row in np.eye(len(lengths))])


def _breaker(lengths: Array, slopes: Array, peak: float) -> int:
    """Whitecaps come from steep waves that are well short of the peak's length."""
    return int(np.where(slopes >= 0.5 * np.median(slopes), abs(np.log(lengths / (0.4 * peak))), np.inf).argmin())


class Cascades:
    """`chop` is held by the grid where that is fine enough, and `swell` stands in for the long waves where it is
    not. `ripples` are only ever shaded. Heights are those at a wave scale of 1."""

    def __init__(self, ocean: Ocean) -> None:
        sea, waves, self._ocean = ocean.sea, ocean.waves, ocean
        self._size = size = ocean.at_start.scale
        self._heading, self._made = (sea.wind or sea).direction, 0
        windy = bool(sea.wind and sea.wind.height and not sea.waves)
        lengths, variances = 2 * np.pi / ocean.wavenumber, waves.amplitude**2 / 2
        long = np.arange(len(lengths)) < ocean.long_waves
        short = ~long & (not sea.waves)

        chop = self._chop_lengths(lengths[short], variances[short], windy)
        heights = _shares(chop, lengths[short]) @ variances[short] if len(chop) else chop
        ripples = size * np.array(RIPPLES if windy else RIPPLES_IN_CALM)
        steepness = SLOPE_FACTOR * (2 * np.pi / np.append(chop, ripples)) ** 2
        slopes = np.pad(heights, (0, len(ripples))) * steepness
        # The cascades that lie beyond the sea's own spectrum make up the slope that its wind should give.
        beyond = np.append((chop < lengths.min(initial=np.inf)) & windy, np.ones(len(ripples), bool))
        speed = wind_that_grew(sea.wind) / size**0.5 if sea.wind and windy else CALM_AIR
        lacking = cox_munk(speed) - slopes[~beyond].sum() - windy * (variances * ocean.wavenumber**2)[long].sum()
        slopes[beyond] = max(lacking / beyond.sum(), LEAST_SQUARE_SLOPE)

        sway = sea.choppiness * min(SHARPEST, MOST_PINCH / math.sqrt(slopes[: len(chop)].sum() + 1e-12))
        made = [
            self._cascade(length, math.sqrt(variance), sway, is_held=number < len(chop))
            for number, (length, variance) in enumerate(zip(np.append(chop, ripples), slopes / steepness, strict=True))
        ]
        self.chop, self.ripples = made[: len(chop)], made[len(chop) :]
        self.swell = self._swell(lengths[long], variances[long]) if long.any() and not sea.waves else []
        peak = ocean.gravity * (sea.wind or sea).period ** 2 / (2 * np.pi)
        self.breaker = _breaker(chop, slopes[: len(chop)], peak) if len(chop) else -1
        self.wind = self._wind(chop[0] if len(chop) else 10 * size, speed)

    def _chop_lengths(self, lengths: Array, variances: Array, windy: bool) -> Array:
        if not len(lengths):
            return np.empty(0)
        order = np.argsort(-lengths)
        longest = lengths[order][np.searchsorted(np.cumsum(variances[order]), 0.3 * variances.sum())]
        shortest = min(SHORTEST_CHOP * self._size if windy else lengths.min(), longest / 2)
        return np.geomspace(
            longest, shortest, min(math.ceil(math.log(longest / shortest, WIDEST_RATIO)) + 1, MOST_CHOP)
        )

    def _swell(self, lengths: Array, variances: Array) -> list[Cascade]:
        ocean, chosen = self._ocean, self._ocean.swell.length * np.array(SWELL)
        direction, spread = ocean.swell.direction, ocean.sea.main.spread
        found = []
        for length, variance in zip(chosen, _shares(chosen, lengths) @ variances, strict=True):
            narrowing = max(spread * max(ocean.swell.length / length, 1) ** 0.25 / SPREAD, 0.1)
            reach_x, reach_y = (
                min(math.hypot(part, spread), 1) / length for part in (np.cos(direction), np.sin(direction))
            )
            cascade = self._moving(length, direction, math.sqrt(variance), min(narrowing, 1.5))
            found.append(cascade._replace(sway=ocean.sea.choppiness, reach_x=reach_x, reach_y=reach_y, is_swell=1.0))
        return found

    def _cascade(self, length: float, deviation: float, sway: float, is_held: bool) -> Cascade:
        veer = VEERING * (-1) ** self._made * min(self._made / 2, 1)
        reach = 1 / length if is_held else UNHELD
        return self._moving(length, self._heading + veer, deviation, 1.0)._replace(
            sway=sway, reach_x=reach, reach_y=reach
        )

    def _looping(self, rate: float) -> float:
        loop = self._ocean.sea.loop
        return round(rate * loop) / loop if loop else rate

    def _moving(self, length: float, direction: float, deviation: float, narrowing: float) -> Cascade:
        """The tile slides at the speed of the groups, and its phase makes up the rest of the crests' speed."""
        ocean, k, tile_length = self._ocean, 2 * math.pi / length, float(TILE_WAVES) * length
        depth = max(ocean.seabed.open_depth, self._size)
        slower, omega, faster = linear_frequency(k * np.array([0.99, 1, 1.01]), depth, ocean.gravity)
        current = complex(ocean.at_start.current_x, ocean.at_start.current_y) * cmath.rect(1, -direction)
        rate_u = self._looping(
            ((faster - slower) / (0.02 * k) * tile().carrier / TILE_WAVES + current.real) / tile_length
        )
        rate_v = self._looping(current.imag * narrowing / tile_length)
        frequency = self._looping(omega / (2 * math.pi) + tile().carrier * (current.real / tile_length - rate_u))
        start_u, start_v, phase = np.random.default_rng([int(ocean.sea.seed), self._made]).random(3)
        self._made += 1
        shape = math.cos(direction), math.sin(direction), 1 / length, narrowing, deviation, omega, 0
        motion = start_u, start_v, rate_u, rate_v, phase, frequency
        return Cascade._make(map(float, (*shape, *motion, UNHELD, UNHELD, 0)))

    def _wind(self, longest: float, speed: float) -> Wind:
        ocean, size = self._ocean, self._size
        (long, short), cover = (
            ocean.heights(1.0),
            min(max(ocean.whitecap_cover(1.0), monahan(speed) * ocean.sea.whitecaps), 0.2),
        )
        gust_tiles = 1 / (float(TILE_WAVES) * max(13.7 * longest, 60 * size))
        return Wind(
            east=math.cos(self._heading),
            north=math.sin(self._heading),
            gust_tiles=gust_tiles,
            gust_start=ocean.sea.seed * 0.618034 % 1,
            gust_rate=self._looping(3 * size**0.5 * gust_tiles),
            gustiness=0.2,
            chop_depth=max(3 * short, 0.025 * size),
            swell_depth=max(3 * long, 0.025 * size),
            spill_height=0.93 * math.sqrt(-2 * math.log(cover)) if cover > 1e-9 else 1e3,
            scale=1.0,
        )

    @property
    def shaping(self) -> list[Cascade]:
        """Those that move vertices."""
        return self.chop + self.swell

    def table(self, clock: float, wave_scale: float) -> Array:
        """The wind and the `shaping` cascades, with time counted from `clock` so that it never coarsens."""
        rows, wind = np.zeros((len(self.shaping) + 1, CASCADE_COLUMNS)), self.wind
        rows[0, : len(wind)] = wind._replace(
            gust_start=(wind.gust_start - clock * wind.gust_rate) % 1, scale=wave_scale
        )
        for row, one in zip(rows[1:], self.shaping, strict=True):
            row[:] = one._replace(
                start_u=(one.start_u - clock * one.rate_u) % 1,
                start_v=(one.start_v - clock * one.rate_v) % 1,
                start_phase=(one.start_phase + clock * one.frequency) % 1,
            )
        return rows
