"""Presets: five kinds of coast, and the artist's own. Their figures are for life size, and follow the water's scale."""

import json
import math
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import bpy

from ...sim.core.errors import InputError
from ...sim.core.versions import PRESET
from ..datablocks import water_object
from ..reading.placement import metres_per_unit
from ..runtime.worker import IS_EXTENSION, PACKAGE

_LENGTHS = ("wave_height", "wind_height", "wind_push")
_TIMES = ("wave_period", "wind_period", "foam_life")
_USUAL = {
    "wave_height": 1.3, "wave_period": 8.7, "wave_spread": 0.17, "spectrum": "JONSWAP", "sea_type": "SPECTRUM",
    "wind_sea": "AUTO", "wind_height": 0.35, "wind_period": 2.6, "wind_push": 0.0, "choppiness": 1.0, "whitecaps": 1.0,
    "foam_life": 8.0, "stirring": 1.0, "spray": False, "spray_amount": 1.0,
}  # fmt: skip
BUILT_IN: dict[str, dict[str, Any]] = {
    "Calm Lagoon": {
        "settings": {"wave_height": 0.4, "wave_period": 7.0, "whitecaps": 0.0, "stirring": 0.2, "foam_life": 5.0},
        "look": {"Clarity": 1.8, "Ripples": 0.6, "Caustics": 1.0},
    },
    "Beach Break": {"settings": {}, "look": {}},
    "Rocky Storm": {
        "settings": {
            "wave_height": 2.7,
            "wave_period": 9.5,
            "wave_spread": 0.3,
            "wind_sea": "CUSTOM",
            "wind_height": 1.0,
            "wind_period": 3.9,
            "wind_push": 6.0,
            "whitecaps": 3.0,
            "foam_life": 10.0,
            "spray": True,
        },
        "look": {
            "Clarity": 0.4,
            "Ripples": 1.4,
            "Caustics": 0.1,
            "Tracer Amount": 0.5,
            "Deep Color": (0.008, 0.042, 0.055, 1),
            "Shallow Color": (0.5, 0.86, 0.84, 1),
        },
    },
    "Long Swell": {
        "settings": {
            "wave_height": 1.7,
            "wave_period": 14.0,
            "wave_spread": 0.06,
            "wind_sea": "CUSTOM",
            "wind_height": 0.15,
            "wind_period": 2.0,
            "whitecaps": 0.0,
        },
        "look": {"Ripples": 0.55, "Clarity": 1.2},
    },
    "River Mouth": {
        "settings": {"wave_height": 0.8, "wave_period": 7.0, "stirring": 2.5},
        "look": {
            "Clarity": 0.45,
            "Tracer Amount": 1.6,
            "Tracer Color": (0.22, 0.16, 0.07, 1),
            "Shallow Color": (0.55, 0.8, 0.66, 1),
            "Deep Color": (0.012, 0.04, 0.042, 1),
        },
    },
}


def _folders() -> list[Path]:
    """Presets are saved in the first. Release 0.2.0 saved them in the last, as a pip install still does."""
    own = [Path(bpy.utils.extension_path_user(PACKAGE, path="presets"))] if IS_EXTENSION else []
    return [*own, Path(bpy.utils.user_resource("CONFIG")) / "swashline_presets"]


def _files(name: str) -> list[Path]:
    return [folder / f"{quote(name, safe=' ')}.json" for folder in _folders()]


def names() -> list[str]:
    saved = (unquote(path.stem) for folder in _folders() for path in folder.glob("*.json"))
    return list(dict.fromkeys([*BUILT_IN, *sorted(saved)]))


def look_inputs(water: Any) -> list[Any]:
    look = water_object.look_of(water)
    return [socket for socket in look.inputs if not socket.is_linked] if look else []


def _factors(water: Any, scene: Any, version: int = PRESET.version) -> dict[str, float]:
    """Lengths follow the scale, and periods follow by Froude's law."""
    size = water.swashline.scale
    if version == 1:  # its figures are for cells of half a metre
        size = water.swashline.cell_size * metres_per_unit(scene) / 0.5
        size = size if size < 1 else min(math.sqrt(size), 2.0)
    return dict.fromkeys(_LENGTHS, size / metres_per_unit(scene)) | dict.fromkeys(_TIMES, math.sqrt(size))


def apply(water: Any, scene: Any, name: str) -> None:
    if name not in names():
        raise InputError(f"There is no preset '{name}'. Choose one of {', '.join(names())}.")
    path = next(filter(Path.exists, _files(name)), None)
    preset = json.loads(path.read_text(encoding="utf-8")) if path else BUILT_IN[name]
    version = preset.get("version", PRESET.version)
    PRESET.require_known(f"The preset '{name}'", version)
    factors = _factors(water, scene, version)
    for setting, value in (_USUAL | preset["settings"]).items():
        setattr(water.swashline, setting, value * factors[setting] if setting in factors else value)
    for socket in look_inputs(water):
        usual = socket.node.node_tree.interface.items_tree[socket.name].default_value
        socket.default_value = preset["look"].get(socket.name, usual)


def save(water: Any, scene: Any, name: str) -> None:
    if not name.strip():
        raise InputError("The preset has no name. Give it one.")
    factors = _factors(water, scene)
    settings = {key: getattr(water.swashline, key) for key in _USUAL}
    settings |= {key: settings[key] / factor for key, factor in factors.items()}
    look = {s.name: s.default_value if s.type == "VALUE" else tuple(s.default_value) for s in look_inputs(water)}
    _folders()[0].mkdir(parents=True, exist_ok=True)
    _files(name)[0].write_text(
        json.dumps({"version": PRESET.version, "settings": settings, "look": look}, indent=1), encoding="utf-8"
    )
