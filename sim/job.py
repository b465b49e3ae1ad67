"""A bake job: a setup and a frame range, in the folder that its frames go to."""

import json
import re
import secrets
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import cache
from .cache import Cache, replacing
from .errors import InputError
from .setup import MOST_FRAMES, Setup

VERSION = 2
JOB_FILE, RESUME_FILE, POSES_FILE, LOG_FILE, OWNER_FILE = "job.npz", "resume.npz", "floats.npz", "bake.log", "owner.txt"
_OWN_FILES = (JOB_FILE, RESUME_FILE, POSES_FILE, LOG_FILE, OWNER_FILE)
_DRAFT = re.compile(r"^draft-\d+-\d+-")


def write_arrays(path: Path, arrays: dict[str, NDArray[Any]], compress: bool = False) -> None:
    save: Any = np.savez_compressed if compress else np.savez
    with replacing(path) as draft:
        save(draft, **arrays)


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except (ValueError, EOFError, TypeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is not Swashline's. Bake again from Blender.") from error


def require_frames(count: int) -> None:
    if not 0 < count <= MOST_FRAMES:
        raise InputError(f"The bake would have {count} frames. Choose a range of 1 to {MOST_FRAMES}.")


def own_files(folder: Path) -> list[Path]:
    """The files of a folder that a bake writes. Anything else there is the user's."""
    files = folder.iterdir() if folder.is_dir() else ()
    return [path for path in files if (name := _DRAFT.sub("", path.name)) in _OWN_FILES or cache.FILE.fullmatch(name)]


def remove_drafts(folder: Path) -> None:
    for path in own_files(folder):
        if _DRAFT.match(path.name):
            path.unlink(missing_ok=True)


def delete_bake(folder: Path) -> None:
    for path in own_files(folder):
        path.unlink(missing_ok=True)
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


@dataclass
class Job:
    folder: Path
    setup: Setup
    frames: int
    stamp: int = field(default_factory=lambda: secrets.randbelow(cache.MARK_BASE**2))

    def __post_init__(self) -> None:
        require_frames(self.frames)

    @property
    def cache(self) -> Cache:
        has_drops = self.setup.drops and self.setup.mode == "SIMULATED"
        layers = cache.LAYERS + (cache.DROP_LAYERS if has_drops else ())
        return Cache(self.folder, self.setup.seabed.layout, self.stamp, layers)

    def sound_frames(self) -> int:
        """How many frames from the first on are whole, and this bake's."""
        cache = self.cache
        return next((index for index in range(self.frames) if cache.fault(index)), self.frames)

    def save(self) -> None:
        plain, arrays = self.setup.pack()
        header = {"version": VERSION, "frames": self.frames, "stamp": self.stamp, "setup": plain}
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_arrays(self.folder / JOB_FILE, arrays | {"header": np.array(json.dumps(header))})
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.folder} ({error.strerror}). Choose another cache folder, or mend this one."
            ) from error

    @classmethod
    def load(cls, path: Path) -> "Job":
        path = path / JOB_FILE if path.is_dir() else path
        if not path.is_file():
            raise InputError(f"There is no job at {path}. Give a bake's folder, its {JOB_FILE}, or a .blend file.")
        arrays = read_arrays(path)
        if "header" not in arrays:
            raise InputError(f"{path} is not a Swashline job. Write one with the Bake panel's Write Job.")
        header = json.loads(arrays.pop("header").item())
        if header["version"] > VERSION:
            raise InputError(f"{path} is from a newer Swashline. Update this one.")
        if header["version"] == 1:
            header["setup"]["model"] = 1
        return cls(path.parent, Setup.unpack(header["setup"], arrays), header["frames"], header["stamp"])
