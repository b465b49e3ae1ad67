"""The tile from which foam is drawn. It repeats, and the shader lays it at several sizes."""

from functools import cache

import numpy as np

from ..core.arrays import Array

SIZE = 512
HOLES = 11  # of the largest kind, across the tile
STEEPEST = 60.0  # the slope, a tile, that its green and blue span each way


def _noise(random: np.random.Generator, waves: float) -> Array:
    """With about so many waves across it, and a deviation of 1."""
    k = np.hypot(np.fft.fftfreq(SIZE, 1 / SIZE)[:, None], np.fft.rfftfreq(SIZE, 1 / SIZE)) / waves
    spectrum = k / (1 + k**4) * np.exp(2j * np.pi * random.random(k.shape))
    values = np.fft.irfft2(spectrum).astype(np.float32)
    return values / values.std()


def _nearness(random: np.random.Generator, x: Array, y: Array, count: int, sizes: tuple[float, float]) -> Array:
    """Nine maps of the squared distance to a scattered point nearby, over that point's own size."""
    points = random.uniform((0.05, 0.05, sizes[0]), (0.95, 0.95, sizes[1]), (count, count, 3)).astype(np.float32)
    (column, right), (row, up) = (np.divmod(part * np.float32(count), 1) for part in (x, y))
    home, found = (row % count * count + column % count).astype(np.intp), []
    for north in (-1, 0, 1):
        for east in (-1, 0, 1):
            across, along, size = (
                plane.ravel()[home] for plane in np.roll(points, (-north, -east), (0, 1)).transpose(2, 0, 1)
            )
            found.append(((across + east - right) ** 2 + (along + north - up) ** 2) / size**2)
    return np.array(found) + np.float32(1e-6)


def _walls(nearness: Array) -> Array:
    """0 in the middle of each hole, and 1 where two meet. Holes are round at first, and then press together."""
    shares = (nearness.min(axis=0) / nearness) ** 2
    return np.minimum(shares.sum(axis=0) - 1, 1.3) ** 0.3


def _evened(values: Array) -> Array:
    """In the same order, but spread evenly from 0 to 1."""
    shares = np.linspace(0, 1, 64)
    return np.interp(values, np.quantile(values[::3, ::3], shares), shares)


@cache
def lace_tile() -> Array:
    """Red is how long foam lasts at each place, green and blue are that one's slope, and alpha is a raft of bubbles."""
    random = np.random.default_rng(4)
    y, x = np.indices((SIZE, SIZE), np.float32) / SIZE
    bent_x, bent_y = (part + (0.16 * _noise(random, 3) + 0.022 * _noise(random, 12)) / HOLES for part in (x, y))
    large, small = (_walls(_nearness(random, bent_x, bent_y, count, (0.75, 1.25))) for count in (HOLES, 3 * HOLES + 1))
    lasting = _evened(large * (0.55 + 0.45 * small) + 0.05 * _noise(random, 7))
    slopes = [(np.roll(lasting, -1, axis) - np.roll(lasting, 1, axis)) * (SIZE / 2) for axis in (1, 0)]
    rafts = [
        _nearness(random, x, y, count, sizes).min(axis=0) for count, sizes in ((26, (0.02, 0.36)), (80, (0.2, 0.55)))
    ]
    films = np.where(rafts[0] < 1, rafts[0] ** 2, 0.35 + 0.65 * np.minimum(rafts[1], 1))
    return np.dstack([lasting, *(np.clip(0.5 + slope / (2 * STEEPEST), 0, 1) for slope in slopes), films]).astype(
        np.float32
    )
