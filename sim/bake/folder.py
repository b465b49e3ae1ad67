"""The files in a bake's folder. Any of them may be open in another program, which on Windows pins it."""

import os
import re
import shutil
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from ...kernels.compute.files import DRAFT, replacing
from ..core.arrays import Array
from ..core.errors import InputError
from ..core.versions import FRAMES
from .frame_format import FRAME_FILE

JOB_FILE, RESUME_FILE, POSES_FILE, LOG_FILE, OWNER_FILE = "job.npz", "resume.npz", "floats.npz", "bake.log", "owner.txt"
_OWN_FILE = re.compile(rf"job\.npz|(resume|floats)(-\d)?\.npz|bake\.log|owner\.txt|{FRAME_FILE.pattern}")


def write_arrays(path: Path, arrays: dict[str, NDArray[Any]], *otherwise: Path) -> None:
    save: Any = np.savez
    with replacing(path, *otherwise) as draft:
        save(draft, **arrays)


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except (ValueError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is not Swashline's. Bake again from Blender.") from error


def _editions(path: Path) -> list[Path]:
    """A file that a bake keeps replacing takes another of these names while it is in use."""
    return [path, *(path.with_stem(f"{path.stem}-{number}") for number in range(1, 10))]


def _remove(paths: Iterable[Path]) -> list[Path]:
    """Returns those that could not be removed."""
    left = []
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError:
            left.append(path)
    return left


def write_edition(path: Path, arrays: dict[str, NDArray[Any]]) -> None:
    first, *others = _editions(path)
    write_arrays(first, arrays, *others)
    _remove(sorted((one for one in _editions(path) if one.exists()), key=lambda one: one.stat().st_mtime_ns)[:-1])


def read_editions(path: Path) -> list[dict[str, NDArray[Any]]]:
    """Those that can be read, the one with the most frames first."""
    found = []
    for edition in _editions(path):
        with suppress(InputError, FileNotFoundError):
            found.append(read_arrays(edition))
    return sorted(found, key=lambda arrays: -len(arrays.get("poses", ())))


def read_poses(folder: Path) -> Array | None:
    """The floats' matrices, as [frame, float], if the bake has any."""
    for arrays in read_editions(folder / POSES_FILE):
        FRAMES.require_known(folder / POSES_FILE, int(arrays.get("version", 1)))
        return arrays["poses"]
    return None


def write_poses(folder: Path, poses: Array) -> None:
    """Unless the folder has as many already."""
    if (stored := read_poses(folder)) is None or len(stored) < len(poses):
        write_edition(folder / POSES_FILE, {"poses": poses, "version": np.array(FRAMES.version)})


def own_files(folder: Path) -> list[Path]:
    """The files of a folder that a bake writes. Anything else there is the user's."""
    return [
        path for path in (folder.iterdir() if folder.is_dir() else ()) if _OWN_FILE.fullmatch(DRAFT.sub("", path.name))
    ]


def remove_drafts(folder: Path) -> None:
    """Those of processes that have ended."""
    drafts = ((path, DRAFT.match(path.name)) for path in own_files(folder))
    _remove(path for path, draft in drafts if draft and not psutil.pid_exists(int(draft["process"])))


def delete_bake(folder: Path) -> list[Path]:
    """Returns the files that are in use. The job and the owner's note stay with those, so that they can go later."""
    last = [folder / JOB_FILE, folder / OWNER_FILE]
    for batch in ([path for path in own_files(folder) if path not in last], last[:1], last[1:]):
        if left := _remove(batch):
            return left
    with suppress(OSError):  # the user has files there too
        folder.rmdir()
    return []


def _duplicate(path: Path, copy: Path) -> None:
    try:
        os.link(path, copy)  # with no draft, since a link to an open file cannot be renamed
    except OSError:
        with replacing(copy) as draft:
            shutil.copy2(path, draft)


def copy_bake(source: Path, target: Path, with_job: bool = True) -> None:
    """Add what `target` lacks, as hard links where the disk has them. That is safe, since no file is written into."""
    target.mkdir(parents=True, exist_ok=True)
    for path in own_files(source):
        if path.suffix not in (".exr", ".npz") or DRAFT.match(path.name) or (path.name == JOB_FILE and not with_job):
            continue
        copy = target / path.name
        with suppress(FileNotFoundError):  # a running bake has just replaced its checkpoint
            if not copy.exists() or (path.suffix == ".npz" and path.stat().st_mtime > copy.stat().st_mtime):
                _duplicate(path, copy)
