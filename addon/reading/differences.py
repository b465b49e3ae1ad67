"""Says how a bake's scene differed from the present one, in the panel's words."""

import math
import zlib
from dataclasses import asdict
from typing import Any

import numpy as np

from ...sim.bake.job_format import encode
from ...sim.core.controls import Controls
from ...sim.core.tracks import settled
from ...sim.scene.setup import Setup
from ..settings import table
from .read_scene import SceneReading

_ROWS = {row.name: row for row in table.WATER}
# The settings behind fields that have other names.
_NAMES = {"height": "wave_height", "period": "wave_period", "direction": "wave_direction", "spread": "wave_spread"}
_NAMES |= {"cell": "cell_size", "first_frame": "start_frame", "drops": "spray_particles"}
_LABELS = {
    "wind": "Wind Sea",
    "waves": "Waves",
    "fps": "Frame Rate",
    "model": "Swashline's version",
    "shape": "Size",
    "warm_up": "Warm-up Seconds",
    "loop_frames": "Loop Length",
    "wave_scale": "Wave Height's keyframes",
    **dict.fromkeys(("wind_x", "wind_y"), "Wind Push"),
    **dict.fromkeys(("current_x", "current_y"), "Current"),
}
# A change of the one changes the others, which then need no mention.
_FOLLOWERS = {"height": ("wind",), "direction": ("wind",), "period": ("warm_up",), "cell": ("shape",)}
_WITHOUT_VALUE = ("model", "wave_scale", "wind_x", "wind_y", "current_x", "current_y")


def _settings(setup: Setup, frames: int) -> dict[str, Any]:
    plain, arrays = encode(setup, frames)
    tracks = {name: settled(track, frames).tolist() for name, track in setup.controls.items()}
    controls = asdict(Controls()) | {name: values if values[1:] else values[0] for name, values in tracks.items()}
    found = plain | plain["sea"] | plain["layout"] | controls
    for label, prefixes in (
        ("Objects", ("points", "triangles", "tracks", "shapes")),
        ("Painting", ("maps",)),
        ("Detail Regions", ("details",)),
    ):
        found[label] = sorted(
            (name, zlib.crc32(part.tobytes())) for name, part in arrays.items() if name.startswith(prefixes)
        )
    return {
        name: value
        for name, value in found.items()
        if name not in ("sea", "layout", "rings", "bodies", "details", "wakes", "splashes")
    }


def _described(name: str, value: Any, unit: float) -> str:
    row = _ROWS.get(_NAMES.get(name, name))
    label = _LABELS.get(name) or (row.blender.keywords["name"] if row else name)
    if name in _WITHOUT_VALUE or not isinstance(value, str | int | float):
        return label
    if isinstance(value, str | bool):
        return f"{label} {value.replace('_', ' ').title() if isinstance(value, str) else 'on' if value else 'off'}"
    if row and row.blender.keywords.get("subtype") == "ANGLE":
        return f"{label} {math.degrees(value):.0f}°"
    return (
        f"{label} {value * row.per / (unit if row.in_scene_units else 1) if row else value:.4g}"
        if isinstance(value, float)
        else f"{label} {value}"
    )


def differences(baked: Setup, frames: int, reading: SceneReading, unit: float) -> list[str]:
    """Each with the bake's own value, where that is one number or word."""
    then, now = _settings(baked, frames), _settings(reading.setup, frames)
    changed = [name for name, value in then.items() if not _alike(value, now.get(name))]
    implied = {follower for name in changed for follower in _FOLLOWERS.get(name, ())}
    found = [_described(name, then[name], unit) for name in changed if name not in implied]
    old, new = baked.seabed, reading.setup.seabed
    if old.layout == new.layout and not np.array_equal(
        old.heights[reading.as_modelled], new.heights[reading.as_modelled]
    ):
        found.append("Terrain or Sea Level")
    return list(dict.fromkeys(found))


def _alike(first: Any, second: Any) -> bool:
    both_numbers = isinstance(first, float) and isinstance(second, float)
    return math.isclose(first, second, rel_tol=1e-6) if both_numbers else bool(first == second)
