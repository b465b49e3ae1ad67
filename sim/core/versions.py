"""The version of each thing that Swashline stores. docs/formats.md says what each holds."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .errors import InputError

Migration = Callable[[Any], None]


class NewerFormatError(InputError):
    """A later release wrote it, so this one must neither use nor replace it."""

    def __init__(self, what: object) -> None:
        super().__init__(f"{what} is from a newer Swashline. Update this one.")


class Format(NamedTuple):
    version: int

    def require_known(self, what: object, found: int) -> None:
        if found > self.version:
            raise NewerFormatError(what)

    def migrate(self, what: object, found: int, data: Any, migrations: Mapping[int, Migration]) -> None:
        """Bring `data` up to date in place. `migrations[n]` takes it from version n to the next."""
        self.require_known(what, found)
        for version in range(found, self.version):
            migrations[version](data)


SETTINGS = Format(3)  # addon/settings/migrations.py
PRESET = Format(2)  # addon/authoring/presets.py
JOB = Format(3)  # sim/bake/job_format.py
FRAMES = Format(1)  # sim/bake/frame_format.py
CHECKPOINT = Format(2)  # sim/core/checkpoints.py
FLIPBOOK = Format(1)  # sim/flipbook/folder.py

MODEL = 3  # not a format: it is raised whenever the same scene would give different water
