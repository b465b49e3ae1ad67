"""Brings the settings that an earlier release saved up to this one's version."""

from typing import Any

from ..sim.errors import InputError
from .properties import VERSION


def upgrade(water: Any) -> None:
    settings = water.swashline
    if settings.version == 1:  # the scale followed from the cells and the waves, and was kept on the mesh
        if not settings.is_property_set("scale"):
            settings.scale = water.data.get("scale", 1.0)
        settings.version = 2


def require_current(water: Any) -> None:
    upgrade(water)
    if water.swashline.version > VERSION:
        raise InputError(f"'{water.name}' was saved by a newer Swashline. Update this one.")
