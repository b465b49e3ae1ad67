"""Presets: six coasts, a river, and the artist's own. Their figures are for life size, and follow a water's scale."""

import cmath
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import bpy
import numpy as np

from ...sim.core.errors import InputError
from ...sim.core.versions import PRESET
from ..datablocks import water_object
from ..reading.placement import metres_per_unit
from ..runtime.worker import IS_EXTENSION, PACKAGE
from ..settings import table
from ..settings.setting import Setting
from .preset_checks import checked

_ROWS = {row.name: row for row in table.IN_PRESETS}
_WAVE_ROWS = {row.name: row for row in table.WAVE}
_POWERS_OF_SIZE = {"wind_speed": 0.5, "wind_fetch": 1.0}  # of settings whose unit Blender does not know
_USUAL = {
    "wave_height": 1.3, "wave_period": 8.7, "wave_spread": 0.17, "spectrum": "JONSWAP", "sea_type": "SPECTRUM",
    "wind_sea": "AUTO", "wind_height": 0.35, "wind_period": 2.6, "wind_push": 0.0, "choppiness": 1.0, "whitecaps": 1.0,
    "foam_life": 8.0, "stirring": 1.0, "spray": True, "spray_amount": 1.0, "wind_angle": 0.45,
    "curl": 1.0, "roundness": 1.0, "friction": 0.02,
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
    "Reef Barrel": {
        "settings": {
            "wave_height": 1.5,
            "wave_period": 12.0,
            "wave_spread": 0.06,
            "wind_sea": "SPEED",
            "wind_speed": 6.0,
            "wind_fetch": 0.6,
            "wind_angle": 2.9,
            "whitecaps": 0.0,
            "stirring": 0.2,
            "roundness": 1.4,
        },
        "look": {"Clarity": 1.2},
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
    "Mountain River": {
        "settings": {
            "wind_sea": "NONE",
            "whitecaps": 0.0,
            "foam_life": 3.0,
            "stirring": 0.0,
            "friction": 0.04,
            "spray_amount": 0.4,
        },
        "look": {
            "Clarity": 0.9,
            "Foam Scale": 0.5,
            "Shallow Color": (0.5, 0.8, 0.7, 1),
            "Deep Color": (0.008, 0.045, 0.04, 1),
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
    sockets = look.inputs if look else ()
    return [
        socket
        for socket in sockets
        if not socket.is_linked and socket.type in ("VALUE", "INT", "BOOLEAN", "RGBA", "VECTOR")
    ]


@dataclass
class _Fit:
    """From a preset's figures to one water's. Lengths follow the scale, and times follow by Froude's law."""

    size: float
    unit: float
    shoreward: float

    def convert(self, row: Setting, value: Any, sign: int) -> Any:
        """`sign` is 1 towards the water, and -1 towards the preset."""
        if row.name in ("wave_direction", "direction"):
            return value + sign * self.shoreward
        is_time = row.blender.keywords.get("unit") == "TIME_ABSOLUTE"
        power = 1.0 if row.in_scene_units else 0.5 if is_time else _POWERS_OF_SIZE.get(row.name, 0.0)
        factor = (self.size**power / (self.unit if row.in_scene_units else 1)) ** sign
        if row.name == "current":
            turned = complex(*value) * cmath.rect(factor, sign * self.shoreward)
            return [round(turned.real, 9), round(turned.imag, 9)]
        return value * factor if power else value


def _fit(water: Any, scene: Any, version: int = PRESET.version) -> _Fit:
    size, unit = water.swashline.scale, metres_per_unit(scene)
    if version == 1:  # its figures are for cells of half a metre
        size = water.swashline.cell_size * unit / 0.5
        size = size if size < 1 else min(math.sqrt(size), 2.0)
    return _Fit(size, unit, water.swashline.shoreward)


def _load(water: Any, name: str) -> dict[str, Any]:
    if name not in names():
        raise InputError(f"There is no preset '{name}'. Choose one of {', '.join(names())}.")
    if not (path := next(filter(Path.exists, _files(name)), None)):
        return BUILT_IN[name]
    return checked(path, name, water.swashline, _ROWS, look_inputs(water))


def apply(water: Any, scene: Any, name: str) -> None:
    """A preset that is refused changes nothing."""
    preset, settings = _load(water, name), water.swashline
    fit = _fit(water, scene, preset.get("version", PRESET.version))
    for setting, value in (_USUAL | preset["settings"]).items():
        setattr(settings, setting, fit.convert(_ROWS[setting], value, 1))
    if "waves" in preset:
        settings.waves.clear()
        for values in preset["waves"]:
            wave = settings.waves.add()
            for setting, value in values.items():
                setattr(wave, setting, fit.convert(_WAVE_ROWS[setting], value, 1))
    for socket in look_inputs(water):
        usual = socket.node.node_tree.interface.items_tree[socket.name].default_value
        socket.default_value = preset["look"].get(socket.name, usual)


def save(water: Any, scene: Any, name: str) -> None:
    if not name.strip():
        raise InputError("The preset has no name. Give it one.")
    fit = _fit(water, scene)

    def figures(owner: Any, rows: dict[str, Setting]) -> dict[str, Any]:
        return {name: fit.convert(row, getattr(owner, name), -1) for name, row in rows.items()}

    preset = {
        "version": PRESET.version,
        "settings": figures(water.swashline, _ROWS),
        "waves": [figures(wave, _WAVE_ROWS) for wave in water.swashline.waves],
        "look": {socket.name: np.array(socket.default_value).tolist() for socket in look_inputs(water)},
    }
    _folders()[0].mkdir(parents=True, exist_ok=True)
    _files(name)[0].write_text(json.dumps(preset, indent=1), encoding="utf-8")
