"""What each side of the domain is: open, a wall, or driven by a record of water levels."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...kernels.flow.step import BETA, GAMMA
from ..core.arrays import Array
from ..core.controls import EARTH_GRAVITY
from ..core.errors import InputError, require_choice, require_positive
from ..core.sides import SIDES, Side
from ..waves.dispersion import shallow_wavenumber, solver_wavenumber

MOST_SAMPLES = 2**15


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """An open edge that sends in the wave whose level at the domain's side is given.

    With a `speed`, the wave travels unchanged at that speed, as solitary and cnoidal waves do.
    Otherwise each frequency travels at its own. The level is zero before and after the record.
    """

    times: ArrayLike
    levels: ArrayLike
    speed: float | None = None

    def __post_init__(self) -> None:
        times, levels = np.asarray(self.times, float), np.asarray(self.levels, float)
        sound = times.ndim == 1 and times.shape == levels.shape and len(times) > 1
        if not (sound and np.isfinite([times, levels]).all() and (np.diff(times) > 0).all()):
            raise InputError("A time series needs two or more rising times, and a finite level for each.")
        if self.speed is not None:
            require_positive("A time series' speed", self.speed)


def solitary_wave(height: float, depth: float, gravity: float = EARTH_GRAVITY) -> TimeSeries:
    """A solitary wave, whose crest crosses the side midway through the returned record."""
    require_positive("A solitary wave's height", height)
    require_positive("The depth", depth)
    speed = np.sqrt(gravity * (depth + height))
    rate = speed * np.sqrt(3 * height / (4 * depth**3))
    phases = np.linspace(-6, 6, 601)
    return TimeSeries((phases + 6) / rate, height / np.cosh(phases) ** 2, float(speed))


Edges = str | Mapping[str, str | TimeSeries]


def sides_of(edges: Edges) -> dict[Side, str | TimeSeries]:
    """One entry a side. Sides that a mapping leaves out are open."""
    given: dict[Any, Any] = dict(edges) if isinstance(edges, Mapping) else dict.fromkeys(SIDES, edges)
    for side, kind in given.items():
        require_choice("A side", side, SIDES)
        if not isinstance(kind, TimeSeries):
            require_choice("An edge", kind, ("open", "wall"))
    return {side: given.get(side, "open") for side in SIDES}


class Driven(NamedTuple):
    """What a time series asks for, at each point of a line out to sea."""

    level: Any
    flux: Any
    impulse: Any
    pressure: Any


class Driver:
    """A time series as the rows of a `Driven`."""

    def __init__(self, series: TimeSeries, depth: float, cell: float, gravity: float, dispersive: bool) -> None:
        times, levels = np.asarray(series.times, float), np.asarray(series.levels, float)
        duration = times[-1] - times[0]
        step = max(min(float(np.median(np.diff(times))), duration / 64), duration / MOST_SAMPLES)
        # Silence on both sides keeps the transform's wrap-around out of sight.
        self.start, self.span = times[0] - duration / 2, 2 * duration
        count = round(self.span / step)
        samples = np.interp(self.start + np.arange(count) * self.span / count, times, levels, 0, 0)
        spectrum = np.fft.rfft(samples) * 2 / count
        omega = 2 * np.pi * np.arange(len(spectrum)) / self.span
        omega[0], spectrum[0] = 1e-6 * omega[1], spectrum[0] / 2
        relation = solver_wavenumber if dispersive else shallow_wavenumber
        k = omega / series.speed if series.speed else relation(omega, depth, gravity)
        kept = (k * cell < 1) & ((k * depth < 5) | (not dispersive))
        self.omega, self.k, self.spectrum = omega[kept], k[kept], spectrum[kept]
        self.highest, self.depth, self.cell = float(levels.max()), depth, cell
        self.dispersive = dispersive
        power = abs(self.spectrum) ** 2
        self.length = 2 * np.pi / np.average(self.k, weights=power) if power.any() else 0.0
        self._travel: Any = None

    def aim(self, inward: Array, sign: int) -> None:
        """Choose the points, by their distance into the domain. `sign` is +1 if that is along +x or +y."""
        self._travel, self._sign = np.exp(-1j * np.outer(self.k, inward)), sign

    def at(self, time: float, lag: float) -> Array:
        if not self.start < time < self.start + self.span:
            return np.zeros((len(Driven._fields), self._travel.shape[1]))
        omega, k, depth = self.omega, self.k, self.depth
        level = self.spectrum * np.exp(1j * omega * (time - self.start))
        early = level * np.exp(-1j * omega * lag)
        flux = self._sign * omega / k * early * np.exp(-0.5j * self._sign * self.cell * k)
        # Continuity gives w, and so the impulse that makes it.
        impulse = 0.5j * omega * self.dispersive / (GAMMA / depth + BETA * depth * k**2)
        return (np.stack([level, flux, impulse * early, 1j * omega * impulse * level]) @ self._travel).real
