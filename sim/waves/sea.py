"""The sea state, as an artist or an oceanographer gives it."""

import math
from dataclasses import dataclass

from ..core.controls import EARTH_GRAVITY
from ..core.errors import InputError, require_choice, require_number, require_positive

SPECTRA = ("jonswap", "pierson_moskowitz", "tma")
MOST_GERSTNER_WAVES = 64


@dataclass(frozen=True)
class WaveSystem:
    """Waves from one source: a frequency spectrum times a spread of directions."""

    height: float = 1.5  # significant wave height, m
    period: float = 10.0  # peak period, s
    direction: float = 0.0  # the way the waves travel, radians from +x towards +y
    spread: float = 0.17  # standard deviation of the direction, radians
    spectrum: str = "jonswap"

    def __post_init__(self) -> None:
        require_number("The wave height", self.height, 0)
        require_positive("The wave period", self.period)
        require_number("The wave direction", self.direction)
        require_number("The directional spread", self.spread, 0, math.pi / 2)
        require_choice("The spectrum", self.spectrum, SPECTRA)


def wind_sea(speed: float, direction: float = 0.0, fetch: float = 1e9, spread: float = 0.55) -> WaveSystem:
    """The waves of a steady wind (m/s at 10 m) that has blown over `fetch` metres of open water."""
    require_positive("The wind speed", speed)
    require_positive("The fetch", fetch)
    # JONSWAP growth, up to the fully developed sea of Pierson and Moskowitz.
    reach, length = EARTH_GRAVITY * fetch / speed**2, speed**2 / EARTH_GRAVITY
    height, period = min(0.0016 * reach**0.5, 0.22), min(0.286 * reach ** (1 / 3), 7.35)
    spectrum = "jonswap" if height < 0.22 else "pierson_moskowitz"
    return WaveSystem(height * length, period * speed / EARTH_GRAVITY, direction, spread, spectrum)


def wind_that_grew(system: WaveSystem) -> float:
    """The speed that `wind_sea` would need. Steeper waves are younger, and so come from a stronger wind."""
    steepness = max(system.height / (EARTH_GRAVITY * system.period**2), 1e-9)
    grown = (0.22 / 0.0016) ** 2
    reach = (
        grown if system.spectrum == "pierson_moskowitz" else min(max((0.0016 / 0.286**2 / steepness) ** 6, 100), grown)
    )
    return float((EARTH_GRAVITY * system.height / (0.0016 * reach**0.5)) ** 0.5)


def following_wind(swell_height: float, direction: float, spectrum: str = "jonswap") -> WaveSystem:
    """A light wind sea in proportion to a swell. It adds 3% to the height."""
    return WaveSystem(0.25 * swell_height, 2.3 * math.sqrt(swell_height), direction, 0.55, spectrum)


@dataclass(frozen=True)
class GerstnerWave:
    amplitude: float
    wavelength: float
    direction: float = 0.0
    steepness: float = 0.3  # 0 is a sine; 1 would make the crest a cusp
    phase: float = 0.0

    def __post_init__(self) -> None:
        require_number("A Gerstner wave's amplitude", self.amplitude, 0)
        require_positive("A Gerstner wave's wavelength", self.wavelength)
        require_number("A Gerstner wave's direction", self.direction)
        require_number("A Gerstner wave's steepness", self.steepness, 0, 1)
        require_number("A Gerstner wave's phase", self.phase)


@dataclass(frozen=True)
class SeaState(WaveSystem):
    """A swell, and on top of it a wind sea. Or, if `waves` is given, exactly those waves."""

    wind: WaveSystem | None = None
    waves: tuple[GerstnerWave, ...] = ()
    seed: int = 0
    choppiness: float = 1.0
    whitecaps: float = 1.0  # a factor on the area that they cover
    loop: float = 0.0  # if above zero, the waves repeat after this many seconds

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "waves", tuple(self.waves))
        require_number("The choppiness", self.choppiness, 0, 1)
        require_number("The amount of whitecaps", self.whitecaps, 0)
        require_number("The loop's length", self.loop, 0)
        require_number("The seed", self.seed, 0)
        if len(self.waves) > MOST_GERSTNER_WAVES:
            raise InputError(f"There are {len(self.waves)} Gerstner waves. Use at most {MOST_GERSTNER_WAVES}.")

    @property
    def size(self) -> float:
        """The height of its largest part."""
        return max((2 * wave.amplitude for wave in self.waves), default=self.main.height)

    @property
    def main(self) -> WaveSystem:
        """The system that makes the surf."""
        return self.wind if self.wind and self.wind.height > self.height else self
