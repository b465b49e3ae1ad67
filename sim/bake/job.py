"""A bake job: a setup and a frame range, in the folder that its frames go to."""

import json
import secrets
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.versions import JOB, NewerFormatError
from ..scene.setup import Setup, require_frames
from .cache import Cache
from .folder import JOB_FILE, read_arrays, read_poses, write_arrays
from .frame_format import LAYERS, MARK_BASE, layers_for
from .job_format import MIGRATIONS, decode, encode


@dataclass
class Job:
    folder: Path
    setup: Setup
    frames: int
    stamp: int = field(default_factory=lambda: secrets.randbelow(MARK_BASE**2))
    layers: tuple[str, ...] = ()  # by default, all that this release writes

    def __post_init__(self) -> None:
        require_frames(self.frames)
        self.layers = tuple(self.layers) or layers_for(self.setup)

    @property
    def cache(self) -> Cache:
        return Cache(self.folder, self.setup.seabed.layout, self.stamp, self.layers)

    @property
    def overlap(self) -> int:
        """The frames that a loop runs on past its end."""
        return min(self.frames // 2, round(4 * self.setup.fps)) if self.setup.loop_frames else 0

    def is_finished(self) -> bool:
        poses = read_poses(self.folder)
        posed = not self.setup.with_role("FLOAT") or (poses is not None and len(poses) >= self.frames)
        return self.sound_frames() == self.frames and posed

    def sound_frames(self) -> int:
        """How many frames from the first on are whole, and this bake's."""
        cache = self.cache
        return next((index for index in range(self.frames) if cache.fault(index)), self.frames)

    def save(self) -> None:
        plain, arrays = encode(self.setup)
        header = dict(version=JOB.version, frames=self.frames, stamp=self.stamp, layers=self.layers, setup=plain)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_arrays(self.folder / JOB_FILE, arrays | {"header": np.array(json.dumps(header))})
        except OSError as error:
            raise InputError(
                f"Cannot write to {self.folder} ({error.strerror or error}). Mend it, or choose another cache folder."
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
        JOB.migrate(path, header["version"], header, MIGRATIONS)
        for layer in sorted(set(header["layers"]) - set(LAYERS)):
            raise NewerFormatError(f"{path} has the layer '{layer}', and so")
        return cls(
            path.parent, decode(header["setup"], arrays, path), header["frames"], header["stamp"], header["layers"]
        )
