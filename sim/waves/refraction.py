"""Analyses a seabed once: when the peak wave reaches each point, and how much of it does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.host import travel
from ...kernels.waves.shore import BREAKER_AMPLITUDE
from ..core.arrays import Array, blurred, mean_round, resample, smoothstep, spaced_nodes, spacing_of
from ..terrain.seabed import Seabed

MOST_NODES = 768
NEVER = 1.0e12
FELT_OVER = np.array([0.2, 0.8, 3.2, 12.8])  # wavelengths


@dataclass(frozen=True)
class Swell:
    omega: float
    direction: float
    depth: float  # of the open sea; deeper water counts as this
    wavenumber: Callable[[Any, Any], Any]  # of an angular frequency and a depth

    @cached_property
    def length(self) -> float:
        return float(2 * np.pi / self.wavenumber(self.omega, self.depth))

    def group_speed(self, depth: Any) -> Any:
        wider = self.wavenumber(1.01 * self.omega, depth) - self.wavenumber(0.99 * self.omega, depth)
        return 0.02 * self.omega / wider


@dataclass(frozen=True, eq=False)
class Refraction:
    axes: tuple[Array, Array]  # y, x
    delay: Array  # seconds later than over a flat bed
    gain: Array  # of the amplitude, from shoaling, refraction and shelter
    limit: Array  # the largest offshore amplitude that arrives unbroken

    def on(self, y: Array, x: Array) -> "Refraction":
        """The same, on another grid."""
        gain, limit = (resample(part.astype(np.float32), self.axes, (y, x)) for part in (self.gain, self.limit))
        return Refraction((y, x), resample(self.delay, self.axes, (y, x), smooth=True), gain, limit)


def _sources(seabed: Seabed, swell: Swell, depth: Array) -> NDArray[np.bool_]:
    """The points of the horizon where the open sea comes in."""
    heading, sources = (np.sin(swell.direction), np.cos(swell.direction)), np.zeros(depth.shape, bool)
    for side in seabed.layout.open_sides:
        if side.inward * heading[side.axis] > 1e-6:
            side.edge(sources)[:] |= side.edge(depth) > 0.95 * swell.depth
    return sources


def _felt(depth: Array, y: Array, x: Array, swell: Swell) -> Array:
    """Waves do not feel bumps much shorter than themselves, but rays do: over a rough shelf they cross, and are lost.

    A bump in a long, thin cell would be a ridge, so there the bed is evened out over the cell's length.
    """
    coarse = np.maximum.outer(spacing_of(y, 0.0), spacing_of(x, 0.0))
    felt, deep = depth, smoothstep(depth / swell.depth, 0.3, 0.6)
    for level, reach in enumerate(swell.length * FELT_OVER):
        mean, square = mean_round(np.array([felt, felt * felt]), np.ones(depth.shape, bool), y, x, reach)
        is_shelf = 1 - smoothstep(square / mean**2 - 1, 0.06**2, 0.12**2)  # a beach keeps its slope
        share = deep * (smoothstep(coarse, reach / 16, reach / 4) * is_shelf if level else 1)
        felt = felt + share * (mean - felt)
    return felt


def refract(seabed: Seabed, swell: Swell) -> Refraction:
    from ...kernels.compute.cpu.compiler import serial

    layout = seabed.layout
    stride = max(1, int(swell.length / 40 / layout.cell), -(-max(layout.shape) // MOST_NODES))
    rows, columns = spaced_nodes(layout.y, stride * layout.cell), spaced_nodes(layout.x, stride * layout.cell)
    y, x = layout.y[rows], layout.x[columns]
    true_depth = -seabed.heights[np.ix_(rows, columns)].astype(float)
    # Land counts as very shallow water, so that a swash has a phase too.
    depth = np.clip(true_depth, min(0.003 * swell.length, 0.1 * swell.depth), swell.depth)
    sources = _sources(seabed, swell, depth)
    if not sources.any():
        return Refraction((y, x), *np.zeros((3, *depth.shape)))

    depth = _felt(blurred(depth, 1), y, x, swell)
    slowness = swell.wavenumber(swell.omega, depth) / swell.omega
    flat = np.add.outer(y * np.sin(swell.direction), x * np.cos(swell.direction))
    flat *= swell.wavenumber(swell.omega, swell.depth) / swell.omega
    times = np.where(sources, flat, NEVER)
    serial(travel.sweep_times)(times, sources, slowness, x, y)

    shoaling = np.sqrt(swell.group_speed(swell.depth) / swell.group_speed(depth))
    energy = np.ones_like(depth)
    limit = float(BREAKER_AMPLITUDE) * np.maximum(true_depth, 0) / shoaling
    limit[true_depth >= swell.depth] = swell.depth
    serial(travel.carry_energy)(np.argsort(times, axis=None), times, slowness, x, y, energy, limit)

    # Real waves come from many directions, and fill the lee of an island within a few of its widths.
    size = max(max(layout.shape) * layout.cell, 4 * swell.length)
    healed = smoothstep(np.hypot.outer(y, x), size, 4 * size) * (true_depth > 0.95 * swell.depth)
    # Rays focus and part more sharply than waves can: diffraction evens them out over half a length.
    radius, water = max(round(swell.length / (3 * stride * layout.cell)), 1), (true_depth > 0) + 1e-3
    energy = blurred(energy * water, radius) / blurred(water, radius)
    refraction = np.sqrt(np.maximum(energy + healed * (1 - energy), 1e-6))
    limit = np.maximum(limit, blurred(limit, max(radius // 3, 1))) / refraction + healed * swell.depth
    return Refraction((y, x), blurred(times - flat, 1, passes=1), shoaling * refraction, limit)
