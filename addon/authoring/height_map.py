"""Makes terrain from an elevation file."""

from pathlib import Path
from typing import Any

import bpy

from ...sim.maps.terrain import Wishes, read_terrain
from ..datablocks import meshes
from ..runtime.worker import expose_openimageio


def terrain_from_map(path: Path, wishes: Wishes, unit: float) -> tuple[Any, list[str]]:
    """With notes for the artist. `unit` is the metres in one of the scene's."""
    expose_openimageio()
    points, corners, sizes, notes = read_terrain(path, wishes)
    terrain = bpy.data.objects.new(path.stem, bpy.data.meshes.new(path.stem))
    meshes.build_faces(terrain.data, points / unit, corners, sizes)
    return terrain, notes
