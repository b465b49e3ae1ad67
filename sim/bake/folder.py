"""The files in a bake's folder."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.files import DRAFT, replacing
from ..core.arrays import Array
from ..core.errors import InputError
from ..core.versions import FRAMES
from .frame_format import FRAME_FILE

JOB_FILE, RESUME_FILE, POSES_FILE, LOG_FILE, OWNER_FILE = "job.npz", "resume.npz", "floats.npz", "bake.log", "owner.txt"
_OWN_FILES = (JOB_FILE, RESUME_FILE, POSES_FILE, LOG_FILE, OWNER_FILE)


def write_arrays(path: Path, arrays: dict[str, NDArray[Any]]) -> None:
    save: Any = np.savez
    with replacing(path) as draft:
        save(draft, **arrays)


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except (ValueError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is not Swashline's. Bake again from Blender.") from error


def own_files(folder: Path) -> list[Path]:
    """The files of a folder that a bake writes. Anything else there is the user's."""
    files = folder.iterdir() if folder.is_dir() else ()
    return [path for path in files if (name := DRAFT.sub("", path.name)) in _OWN_FILES or FRAME_FILE.fullmatch(name)]


def remove_drafts(folder: Path) -> None:
    for path in own_files(folder):
        if DRAFT.match(path.name):
            path.unlink(missing_ok=True)


def delete_bake(folder: Path) -> None:
    for path in own_files(folder):
        path.unlink(missing_ok=True)
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


def write_poses(folder: Path, poses: Array) -> None:
    write_arrays(folder / POSES_FILE, {"poses": poses, "version": np.array(FRAMES.version)})


def read_poses(folder: Path) -> Array | None:
    """The floats' matrices, as [frame, float], if the bake has any."""
    if not (folder / POSES_FILE).exists():
        return None
    arrays = read_arrays(folder / POSES_FILE)
    FRAMES.require_known(folder / POSES_FILE, int(arrays.get("version", 1)))
    return arrays["poses"]
