"""The tile of random waves that every cascade is made of."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.waves.cascades import TILE_SIZE, TILE_STEPS, TILE_WAVES, TILE_ZERO

OCTAVES, SPREAD = 0.42, 0.56  # the deviations of its wavenumber, and of its direction in radians


class Tile(NamedTuple):
    texels: Floats  # [v, u, member of `TileWave`]
    carrier: float  # its mean number of waves along u


@cache
def tile() -> Tile:
    size = int(TILE_SIZE)
    u = np.fft.fftfreq(size, 1 / size)
    v = u[:, None]
    waves, angle = np.maximum(np.hypot(u, v), 1e-9), np.arctan2(v, u)
    power = np.exp(-0.5 * (np.log2(waves / TILE_WAVES) / OCTAVES) ** 2 - 0.5 * (angle / SPREAD) ** 2) / waves**2
    power *= abs(angle) < 1.5
    spectrum = np.sqrt(power) * np.exp(2j * np.pi * np.random.default_rng(7).random((size, size)))
    height, cross = np.fft.ifft2(spectrum), np.fft.ifft2(1j * v * spectrum)
    parts = np.dstack([height.real, height.imag, cross.real, cross.imag])
    # Rounding keeps it the same on every machine, and small: in a .blend, and in the processor's cache.
    steps = np.round(TILE_STEPS * parts / parts.std(axis=(0, 1))).clip(1 - TILE_ZERO, TILE_ZERO - 1)
    texels = (steps / TILE_STEPS + 0.0).astype(np.float32)
    return Tile(texels, float((power * u).sum() / power.sum()))


@cache
def tile_table() -> Floats:
    """As `kernels.waves.cascades.tile_at` reads it."""
    values = (tile().texels * TILE_STEPS + TILE_ZERO).astype(np.uint8)
    return np.pad(values, ((0, 2), (0, 2), (0, 0)), mode="wrap").view(np.float32)[..., 0]
