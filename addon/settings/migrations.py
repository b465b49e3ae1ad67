"""The format of the settings in a .blend, and bringing an earlier release's up to date."""

import json
from functools import lru_cache
from typing import Any

from ...sim.bake.job_format import VERSION_1_RINGS
from ...sim.core.versions import SETTINGS
from ...sim.terrain.mesh_layout import MeshLayout
from .properties import linked


def layout_text(layout: MeshLayout) -> str:
    return json.dumps([layout.shape, layout.cell, layout.walls, layout.rings])


@lru_cache(maxsize=16)
def stored_layout(text: str) -> MeshLayout:
    """Before version 3 the rings were not stored. A linked water cannot be migrated, so they are found here."""
    shape, cell, walls, *rings = json.loads(text)
    return MeshLayout(shape, cell, walls, rings[0] if rings else VERSION_1_RINGS.rings(shape, cell, walls))


def _add_scale(water: Any) -> None:
    """It followed from the cells and the waves, and was kept on the mesh."""
    if not water.swashline.is_property_set("scale"):
        water.swashline.scale = water.data.get("scale", 1.0)


def _to_version_3(water: Any) -> None:
    """Hidden objects used to count, and a bake's floats could be known only by their order."""
    settings, bake = water.swashline, water.swashline.bake
    settings.count_hidden, settings.shoreward = True, settings.wave_direction
    if bake.layout:
        bake.layout = layout_text(stored_layout(bake.layout))
    if bake.frames and not bake.floats:
        for item in linked(settings.bodies):
            if item.swashline_body.role == "FLOAT":
                bake.floats.add().object = item


def is_newer(water: Any) -> bool:
    return bool(water.swashline.version > SETTINGS.version)


def migrate(water: Any) -> None:
    """Settings from a newer release raise an error."""
    if water.swashline.version != SETTINGS.version:
        SETTINGS.migrate(f"'{water.name}'", water.swashline.version, water, {1: _add_scale, 2: _to_version_3})
        water.swashline.version = SETTINGS.version
