"""One sea for everything: its waves split into long and short, and their tables at each moment."""

import cmath
import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from statistics import NormalDist
from typing import Any

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.waves import gerstner as table
from ...kernels.waves.gerstner import SeaParams
from ..core.arrays import Array
from ..core.controls import Controls
from ..core.errors import InputError
from ..terrain.seabed import Seabed
from .dispersion import linear_wavenumber, shallow_wavenumber, solver_wavenumber
from .groups import WaveGroup
from .refraction import Refraction, Swell, refract
from .sea import SeaState, wind_that_grew
from .shelter import lee
from .spectrum import Components, components, peak_wave

DEEPEST_KH = 2.0  # the peak wave barely feels a deeper bed, so the solver is spared it
SAFE_SQUEEZE = 0.8  # short of 1, since a triangle can fold before the smooth surface does
FEWEST_CELLS = 6


def _significant(amplitude: Array) -> float:
    return float(4 * np.sqrt(np.sum(amplitude**2) / 2))


def shown_share(turns_a_metre: Array, spacing: Array | float) -> Array:
    """`kernels.waves.gerstner.resolved`, for arrays."""
    return np.interp(abs(turns_a_metre) * spacing, (table.FULLY_SHOWN, table.UNSHOWN), (1, 0))


def _plain_rows(waves: Components, k: Array, gravity: float) -> Array:
    """Of the table, for sine waves with no sideways motion and no phases."""
    columns = np.zeros((table.COLUMNS, len(k)))
    columns[[table.RADIANS_X, table.RADIANS_Y]] = k * np.stack([np.cos(waves.direction), np.sin(waves.direction)])
    columns[[table.KX, table.KY]] = columns[[table.RADIANS_X, table.RADIANS_Y]] / (2 * np.pi)
    columns[table.FREQUENCY], columns[table.AMPLITUDE] = waves.omega / (2 * np.pi), waves.amplitude
    columns[table.PACE], columns[table.LIFT] = waves.amplitude * gravity / waves.omega, waves.amplitude * waves.omega
    return columns.T


class Ocean:
    """Long waves drive the solver or are refracted to the shore. Short ones ride on top."""

    def __init__(
        self, sea: SeaState, seabed: Seabed, controls: Controls, solved: bool, groups: Sequence[WaveGroup] = ()
    ) -> None:
        self.sea, self.seabed, self.cell = sea, seabed, seabed.layout.cell
        self.gravity = gravity = controls.gravity
        self.at_start = replace(controls)
        depth = max(seabed.open_depth, 0.1 * self.cell)
        omega, direction = peak_wave(sea, depth, gravity)
        waves = components(sea, depth, gravity)
        relation = linear_wavenumber
        self.deepest = np.inf
        if solved:
            relation = solver_wavenumber if controls.dispersion else shallow_wavenumber
        if solved and len(waves.omega):
            self.deepest = DEEPEST_KH * np.tanh(DEEPEST_KH) * gravity / omega**2
        self.swell = Swell(omega, direction, min(depth, self.deepest), partial(relation, gravity=gravity))

        wavenumber = self.swell.wavenumber(waves.omega, self.swell.depth)
        is_long = (waves.omega < 2.2 * omega) & (np.cos(waves.direction - direction) > 0.2)
        self._wind_height = max(_significant(waves.amplitude[~is_long]), 0.25 * _significant(waves.amplitude[is_long]))
        if solved:
            self._require_resolution(bool(is_long.any()))
            is_long &= (wavenumber * self.cell < 2 * np.pi / 14) | (waves.omega < 1.2 * omega)
            is_long &= wavenumber * self.swell.depth < 6
            waves = waves._replace(sway=waves.sway * ~is_long)  # the solver sharpens its own crests
        wavenumber = np.where(is_long, wavenumber, linear_wavenumber(waves.omega, depth, gravity))
        order = np.argsort(~is_long, kind="stable")
        self.waves, self.wavenumber, self.long_waves = waves.take(order), wavenumber[order], int(is_long.sum())
        heading = np.stack([np.cos(self.waves.direction), np.sin(self.waves.direction)])
        self.turns_a_metre = heading * self.wavenumber / (2 * np.pi)  # along x, then along y
        self.height = _significant(self.waves.amplitude)
        self._heights = tuple(map(_significant, np.split(self.waves.amplitude, [self.long_waves])))
        self._groups = [(group, self._group_rows(group)) for group in groups]
        self.tallest = max([self.height, *(2 * group.amplitude for group in groups)])
        self.driving_waves = self.long_waves + sum(len(rows) for _, rows in self._groups)  # the table's first rows
        self._tables: dict[tuple[float, float], tuple[Array, float]] = {}

    def _group_rows(self, group: WaveGroup) -> Array:
        """With the phases at a clock of 0. It first cancels what the ordinary sea would bring to its focus."""
        waves = group.waves(self.swell.omega, self.swell.direction, self.sea.loop)
        k, long = self.swell.wavenumber(waves.omega, self.swell.depth), slice(self.long_waves)
        delay = self.refraction.on(np.array([group.y]), np.array([group.x])).delay.item()

        def travel(waves: Components, k: Array) -> Array:
            along = group.x * np.cos(waves.direction) + group.y * np.sin(waves.direction)
            return k * along + waves.omega * (delay - group.clock)

        own = self.waves.amplitude * np.exp(1j * (self.waves.phase + travel(self.waves, self.wavenumber)))
        lacking = group.amplitude - self.at_start.wave_scale * own[long].sum()
        rows = _plain_rows(waves._replace(amplitude=waves.amplitude * abs(lacking)), k, self.gravity)
        rows[:, table.PHASE] = (np.angle(lacking) - travel(waves, k)) / (2 * np.pi)
        return rows

    def _require_resolution(self, has_waves: bool) -> None:
        if has_waves and self.seabed.open_depth > 0 and self.swell.length < FEWEST_CELLS * self.cell:
            raise InputError(
                f"The waves are {self.swell.length:.3g} m long, under {FEWEST_CELLS} cells. Lower the "
                f"cell size to about {self.swell.length / 40:.2g} m, or raise the wave period."
            )

    @property
    def period(self) -> float:
        return 2 * np.pi / self.swell.omega

    @cached_property
    def refraction(self) -> Refraction:
        return refract(self.seabed, self.swell)

    @cached_property
    def _lee(self) -> Any:
        return lee(self.seabed, self.sea.wind, self.at_start)

    def shelter(self, painted: Array | None) -> Floats:
        """The share of the chop that is kept off each vertex, or off all. Painting that raises the sea is negative."""
        return np.asarray(1 - (1 - self._lee) * (1 if painted is None else painted), np.float32)

    def over(self, seabed: Seabed, coarser: int = 1) -> "Ocean":
        """The same waves, for the same coast in other cells: the seabed's, or that many times as wide."""
        other = copy.copy(self)
        other.seabed, other.cell = seabed, coarser * seabed.layout.cell
        other.refraction, other._tables = self.refraction, {}
        return other

    def surf_height(self, controls: Controls) -> float:
        return self.height * controls.wave_scale or controls.scale

    def surf_speed(self, controls: Controls) -> float:
        """The flow speed of real surf in this sea, which sets the scale of foam and spray."""
        return 0.4 * (controls.gravity * self.surf_height(controls)) ** 0.5

    def wind(self, controls: Controls) -> complex:
        """What blows on lips and spray, as x + iy: the wind that grew the sea, or a stronger one that pushes it."""
        grown = cmath.rect(wind_that_grew(self.sea.wind), self.sea.wind.direction) if self.sea.wind else 0j
        return max(grown, complex(controls.wind_x, controls.wind_y), key=abs)

    def clock_rate(self, controls: Controls) -> float:
        """Under another gravity the waves keep their lengths and change their pace."""
        return float(np.sqrt(controls.gravity / self.gravity))

    def _steady_table(self, scale: float, rate: float) -> tuple[Array, float]:
        """All but the phases, and the standard deviation of the short waves' Jacobian."""
        waves, k = self.waves, self.wavenumber
        east, north = np.cos(waves.direction), np.sin(waves.direction)
        shown = shown_share(self.turns_a_metre, self.cell).prod(axis=0)
        # Should every crest meet, the squeeze is the largest eigenvalue of this sum.
        sway, heading = waves.sway * scale, np.stack([east, north])
        worst = np.linalg.eigvalsh(heading * (sway * k * shown) @ heading.T)[-1]
        sway = sway * self.sea.choppiness * SAFE_SQUEEZE / max(worst, SAFE_SQUEEZE)

        rows = np.zeros((max(len(k), 1), table.COLUMNS))
        rows[: len(k)] = _plain_rows(waves._replace(amplitude=scale * waves.amplitude), k, rate * self.gravity)
        columns = rows[: len(k)].T
        columns[table.SWAY_X], columns[table.SWAY_Y] = -sway * east, -sway * north
        columns[table.XX : table.YY + 1] = -sway * k * np.stack([east * east, east * north, north * north])
        spilling = sway * k
        short = slice(self.long_waves, None)
        squeeze = (spilling * shown)[short]
        pace = np.average(waves.omega[short], weights=squeeze**2) if (squeeze**2).any() else 1.0
        columns[table.TRAIL] = -spilling
        for pair, lag in enumerate((0.9 / pace, 1.8 / pace)):
            columns[table.TRAIL + 2 * pair + 1] = -spilling * np.cos(waves.omega * lag)
            columns[table.TRAIL + 2 * pair + 2] = spilling * np.sin(waves.omega * lag)
        return rows, float(np.sqrt(np.sum(squeeze**2) / 2))

    def _steady(self, controls: Controls) -> tuple[Array, float]:
        key = controls.wave_scale, self.clock_rate(controls)
        if key not in self._tables:
            self._tables = {key: self._steady_table(*key)}
        return self._tables[key]

    def table(self, clock: float, controls: Controls, fade: float = 1.0) -> Array:
        """The waves at a moment. Phases are reduced here, in double precision, so time never coarsens."""
        rows = self._steady(controls)[0].copy()
        rows[: len(self.wavenumber), table.PHASE] = (self.waves.phase - self.waves.omega * clock) / (2 * np.pi) % 1
        for group, at_start in self._groups:
            now = at_start.copy()
            now[:, table.PHASE] = (now[:, table.PHASE] - now[:, table.FREQUENCY] * clock) % 1
            now[:, [table.AMPLITUDE, table.PACE, table.LIFT]] *= group.strength(clock, self.period, self.sea.loop)
            rows = np.vstack([now, rows])
        rows[: self.driving_waves, [table.AMPLITUDE, table.PACE, table.LIFT]] *= fade
        return rows

    def heights(self, scale: float) -> tuple[float, float]:
        """The significant heights of the long and the short waves."""
        return scale * self._heights[0], scale * self._heights[1]

    def whitecap_cover(self, scale: float) -> float:
        """Whitecaps cover more of a windier sea (Monahan and O'Muircheartaigh 1980, made bolder)."""
        wind = np.sqrt(self.gravity * scale * self._wind_height / 0.21)
        return float(min(4e-5 * wind**3.41 * self.sea.whitecaps, 0.2))

    @property
    def listed_short_waves(self) -> int:
        """Those of a spectrum are drawn as cascades instead."""
        return len(self.wavenumber) - self.long_waves if self.sea.waves else 0

    def parameters(self, clock: float, controls: Controls) -> SeaParams:
        scale, swell = controls.wave_scale, self.swell
        long = self.heights(scale)[0]
        deviation, cover = self._steady(controls)[1], self.whitecap_cover(scale)
        start = 1 + NormalDist().inv_cdf(cover) * deviation if deviation > 0 and cover > 1e-9 else -1e3
        return SeaParams(
            cell=self.cell,
            gravity=controls.gravity,
            tide=controls.tide,
            reach=max(0.8 * long, 1e-6),
            swash=max(0.12 * long, 1e-7),
            peak_kx=np.cos(swell.direction) / swell.length,
            peak_ky=np.sin(swell.direction) / swell.length,
            peak_frequency=1 / self.period,
            whitecap_start=start,
            whitecap_width=max(0.6 * deviation, 1e-3),
            lean=0.45 * self.cell * self.sea.choppiness,
            froth=max(0.12 * long, 0.05 * controls.scale),
            froth_scale=min(0.6 / controls.scale, 0.3 / self.cell),
            churn=12 * clock / self.period % 2890,
            film=controls.film,
        )
