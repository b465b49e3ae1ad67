"""The bakes that a water has made and is not playing."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...sim.bake.folder import own_files
from ...sim.bake.frame_format import SURFACE_LAYERS
from ...sim.bake.job import Job
from ...sim.core.errors import InputError
from ..datablocks.water_object import folder_of
from ..reading.differences import differences
from ..reading.placement import metres_per_unit
from .bake_folders import owned_folders
from .baking import running
from .sessions import session_of


class EarlierBake(NamedTuple):
    folder: Path
    made: float  # when its last frame was written
    frames: int  # that are on disk
    size: int  # bytes


@lru_cache(maxsize=256)
def _measured(folder: Path, changed: int) -> EarlierBake:
    """`changed` is the folder's own time, which moves with every file that comes or goes."""
    stats = {}
    for path in own_files(folder):
        with suppress(FileNotFoundError):
            stats[path.name] = path.stat()
    frames = [stat for name, stat in stats.items() if name.startswith(f"{next(iter(SURFACE_LAYERS))}_")]
    made = max((stat.st_mtime for stat in frames or stats.values()), default=0.0)
    return EarlierBake(folder, made, len(frames), sum(stat.st_size for stat in stats.values()))


def earlier_bakes(water: Any) -> list[EarlierBake]:
    """Newest first."""
    baking = running.get(water.swashline.identity)
    folders = set(owned_folders(water, bpy.data.filepath)) - {folder_of(water), baking and baking.job.folder}
    return sorted((_measured(folder, folder.stat().st_mtime_ns) for folder in folders), key=lambda bake: -bake.made)


def chosen_bakes(water: Any, name: str) -> list[EarlierBake]:
    """The one whose folder has this name, or with no name all of them."""
    found = [bake for bake in earlier_bakes(water) if name in ("", bake.folder.name)]
    if name and not found:
        raise InputError(
            f"'{water.name}' has no earlier bake named '{name}'. Give the name of one that the panel lists."
        )
    return found


def what_differs(water: Any, scene: Any, bake: EarlierBake) -> list[str]:
    """From the present settings. It is worked out once for each reading of the scene."""
    session = session_of(water)
    if session.reading and bake not in session.differences:
        try:
            job = Job.load(bake.folder)
            session.differences[bake] = differences(job.setup, job.frames, session.reading, metres_per_unit(scene))
        except InputError as error:
            session.differences[bake] = [str(error)]
    return session.differences.get(bake, ["Not compared yet"])
