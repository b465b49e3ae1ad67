"""Samples a sea state into a list of sine waves."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from .dispersion import linear_frequency, linear_wavenumber
from .sea import SeaState, WaveSystem

GOLDEN = (5**0.5 - 1) / 2
SHARPEST = 1.6  # sideways motion over height at full choppiness; real orbits have 1


class Components(NamedTuple):
    amplitude: Array
    omega: Array
    direction: Array
    phase: Array
    sway: Array  # the amplitude of the sideways motion

    def take(self, chosen: NDArray[np.int64]) -> "Components":
        return Components(*(part[chosen] for part in self))


def density(system: WaveSystem, omega: Array, depth: float, gravity: float) -> Array:
    """The spectrum's shape at each angular frequency, not normalised."""
    relative = omega * system.period / (2 * np.pi)
    shape = relative**-5 * np.exp(-1.25 * relative**-4)
    if system.spectrum != "pierson_moskowitz":
        width = np.where(relative <= 1, 0.07, 0.09)
        shape *= 3.3 ** np.exp(-0.5 * ((relative - 1) / width) ** 2)
    if system.spectrum == "tma":
        kh = np.minimum(linear_wavenumber(omega, depth, gravity) * depth, 30)
        shape *= np.tanh(kh) ** 2 / (1 + 2 * kh / np.sinh(2 * kh))
    return shape


def _sample(system: WaveSystem, windy: bool, seed: int, depth: float, gravity: float) -> Components:
    # Bins are narrow where the energy is. A wind sea keeps more in its tail, which carries the slopes.
    count, focus = (40, 0.3) if windy else (32, 0.55)
    random = np.random.default_rng([int(seed), windy])
    peak = 2 * np.pi / system.period
    omega = peak * np.linspace(0.6, 5.0, 4000)
    shape = density(system, omega, depth, gravity)
    spacing, energy = np.cumsum(shape**focus), np.cumsum(shape)
    bins = np.linspace(0, spacing[-1], count + 1)
    shares = np.diff(np.interp(bins, spacing, energy))
    picked = np.interp(bins[:-1] + bins[1] * random.uniform(0.2, 0.8, count), spacing, omega)
    amplitude = system.height / 4 * np.sqrt(2 * shares / shares.sum())

    quantiles = (random.uniform() + GOLDEN * np.arange(count)) % 1 * 0.98 + 0.01
    offsets = np.array([NormalDist().inv_cdf(quantile) for quantile in quantiles])
    offsets -= np.average(offsets, weights=shares)
    offsets *= system.spread * np.clip(picked / peak, 1, 3) ** 0.5  # short waves spread more
    phase = random.uniform(0, 2 * np.pi, count)
    return Components(amplitude, picked, system.direction + offsets, phase, SHARPEST * amplitude)


def components(sea: SeaState, depth: float, gravity: float) -> Components:
    """The sea's waves over a flat bed of this depth."""
    if sea.waves:
        rows = [(w.amplitude, w.wavelength, w.direction, w.phase, w.steepness) for w in sea.waves]
        amplitude, wavelength, direction, phase, steepness = np.array(rows, float).T
        k = 2 * np.pi / wavelength
        waves = Components(amplitude, linear_frequency(k, depth, gravity), direction, phase, steepness / k)
    else:
        swell = _sample(sea, False, sea.seed, depth, gravity)
        wind = [_sample(sea.wind, True, sea.seed + 1, depth, gravity)] if sea.wind else []
        waves = Components(*map(np.concatenate, zip(swell, *wind, strict=True)))
    if sea.loop:
        fundamental = 2 * np.pi / sea.loop
        waves = waves._replace(omega=np.maximum(np.round(waves.omega / fundamental), 1) * fundamental)
    return waves.take(np.flatnonzero(waves.amplitude > 0))


def peak_wave(sea: SeaState, depth: float, gravity: float) -> tuple[float, float]:
    """The angular frequency and direction of the waves that make the surf."""
    if not sea.waves:
        return 2 * np.pi / sea.main.period, sea.main.direction
    wave = max(sea.waves, key=lambda wave: wave.amplitude)
    return float(linear_frequency(2 * np.pi / wave.wavelength, depth, gravity)), wave.direction
