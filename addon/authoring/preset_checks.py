"""Reads a preset's file, and makes sure that Blender can take every value in it."""

import json
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ...sim.core.errors import InputError
from ...sim.core.versions import PRESET
from ..settings.properties import SwashlineWave
from ..settings.table import WAVE

LARGEST = 2**31 - 1


def _is_number(value: Any, kinds: tuple[type, ...] = (int, float)) -> bool:
    return type(value) in kinds and abs(value) <= LARGEST and math.isfinite(value)


def _what_is_wanted(prop: Any, value: Any) -> str:
    """Empty if the value will do."""
    if prop.type == "ENUM":
        choices = [item.identifier for item in prop.enum_items]
        return "" if value in choices else f"one of {', '.join(choices)}"
    if prop.type == "BOOLEAN":
        return "" if isinstance(value, bool) else "true or false"
    if count := prop.array_length:
        fits = isinstance(value, list) and len(value) == count and all(map(_is_number, value))
        return "" if fits else f"a list of {count} numbers"
    if prop.type == "INT":
        return "" if _is_number(value, (int,)) else "a whole number"
    return "" if _is_number(value) else "a number"


def _check(values: Any, properties: Mapping[str, Any], what: str, may_have_others: bool = False) -> None:
    if not isinstance(values, dict):
        raise ValueError(f"'{what}' is missing, or is not a set of names and values")
    for name, value in values.items():
        if name not in properties and not may_have_others:
            raise ValueError(f"'{name}' is not a setting that this Swashline keeps in presets")
        if name in properties and (wanted := _what_is_wanted(properties[name], value)):
            raise ValueError(f"'{name}' is {json.dumps(value)[:40]}, and should be {wanted}")


def checked(path: Path, name: str, settings: Any, known: Collection[str], sockets: list[Any]) -> dict[str, Any]:
    try:
        preset = json.loads(path.read_bytes())
        if not (isinstance(preset, dict) and _is_number(version := preset.get("version", PRESET.version), (int,))):
            raise ValueError("it is not a preset")
        PRESET.require_known(f"The preset '{name}'", version)
        _check(preset.get("settings"), {key: settings.bl_rna.properties[key] for key in known}, "settings")
        look = {socket.name: socket.bl_rna.properties["default_value"] for socket in sockets}
        _check(preset.get("look"), look, "look", may_have_others=True)
        waves = preset.get("waves", [])
        for wave in waves if isinstance(waves, list) else [None]:
            _check(wave, {row.name: SwashlineWave.bl_rna.properties[row.name] for row in WAVE}, "waves")
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"The preset '{name}' is damaged: {error}. Mend {path}, or save the preset again.") from error
    return preset
