"""Turns settings into the simulation's own records, in metres and seconds and in the water's axes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...sim.core.controls import MIN_DEPTH, Controls
from ...sim.core.errors import InputError
from ...sim.core.tracks import Track, Tracks
from ...sim.scene.body import UNMOORED
from ...sim.waves.sea import GerstnerWave, SeaState, WaveSystem, following_wind, wind_sea
from ..settings import table
from ..settings.setting import Setting
from .motion import Motion
from .placement import metres_per_unit


def fed_values(kind: type, settings: Any, unit: float) -> dict[str, Any]:
    """The water's settings that feed fields of `kind`."""
    rows = (row for row in table.WATER if row.feeds is kind)
    return {row.name: _converted(row, getattr(settings, row.name), unit) for row in rows}


def _fed_tracks(rows: Iterable[Setting], settings: Any, motion: Motion, unit: float) -> Tracks:
    def read(row: Setting) -> Track:
        values = motion.track(settings, row.name)
        return values > 0.5 if isinstance(getattr(settings, row.name), bool) else _converted(row, values, unit)

    return {row.name: read(row) for row in rows}


def _converted(row: Setting, value: Any, unit: float) -> Any:
    value = unit * value if row.in_scene_units else value
    return value if row.per == 1 else value / row.per


def read_sea(settings: Any, height: float, unit: float, turn: float) -> SeaState:
    direction, wind = settings.wave_direction - turn, None
    blowing, spectrum = direction + settings.wind_angle, settings.wind_spectrum.lower()
    if settings.wind_sea == "SPEED":
        wind = wind_sea(settings.wind_speed, blowing, 1e3 * settings.wind_fetch)
    elif settings.wind_sea == "CUSTOM":
        wind = WaveSystem(settings.wind_height * unit, settings.wind_period, blowing, 0.55, spectrum)
    elif settings.wind_sea == "AUTO" and height:
        wind = following_wind(height, blowing, spectrum)
    waves = [
        GerstnerWave(wave.amplitude * unit, wave.wavelength * unit, wave.direction - turn, wave.steepness, wave.phase)
        for wave in settings.waves
    ]
    listed = settings.sea_type == "LIST"
    return SeaState(
        height * (not listed),
        settings.wave_period,
        direction,
        settings.wave_spread,
        settings.spectrum.lower(),
        wind=None if listed else wind,
        waves=tuple(waves) if listed else (),
        **fed_values(SeaState, settings, unit),
    )


def read_controls(water: Any, scene: Any, motion: Motion, turn: float) -> Tracks:
    settings, unit = water.swashline, metres_per_unit(scene)
    tracks = _fed_tracks((row for row in table.WATER if row.feeds is Controls), settings, motion, unit)
    thinnest = unit * motion.track(settings, "min_depth")
    tracks["scale"] = np.array([float(f"{settings.scale:.6g}")])
    tracks["min_depth"] = np.where(thinnest > 0, thinnest, MIN_DEPTH * tracks["scale"])
    tracks["gravity"] = (
        -motion.track(scene, "gravity", 2) if settings.scene_gravity else motion.track(settings, "gravity")
    )
    if tracks["gravity"].min() <= 0:
        raise InputError("The scene's gravity does not point down. Turn Scene Gravity off, and set the water's own.")
    wind = motion.track(settings, "wind_push") * np.exp(1j * (settings.wave_direction + settings.wind_angle))
    current = motion.track(settings, "current") + 1j * motion.track(settings, "current", 1)
    for name, flow in (("wind", wind), ("current", current)):
        local = unit * flow * np.exp(-1j * turn)
        tracks[f"{name}_x"], tracks[f"{name}_y"] = local.real + 0.0, local.imag + 0.0
    return tracks


def read_body_settings(item: Any, role: str, motion: Motion, unit: float) -> Tracks:
    own = item.swashline_body
    wake = _fed_tracks(table.WAKE if role in ("OBSTACLE", "FLOAT") else (), own, motion, unit)
    if role in ("OBSTACLE", "GROUND"):  # any other body is usually hidden, and acts all the same
        return wake | {"present": motion.tracks.get("hide_render", np.zeros((1, 1)))[:, 0] < 0.5}
    tracks = _fed_tracks((row for row in table.BODY if row.feeds and row.shown(own)), own, motion, unit)
    if role == "FLOAT":
        tracks["guided"] = np.array([own.motion == "GUIDED"], float)
        tracks["line"] = np.array([own.line * unit if own.motion == "MOORED" else UNMOORED])
    return tracks | wake
