"""Writes files so that no reader ever sees half of one."""

import os
import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT = re.compile(r"^draft-(?P<process>\d+)-\d+-")
PATIENCE = 10.0  # seconds


def _move(draft: Path, places: Sequence[Path]) -> None:
    """Windows refuses while any program has either file open, which for a virus scanner or a player is a moment."""
    deadline = time.monotonic() + PATIENCE
    while True:
        for place in places:
            with suppress(PermissionError):
                draft.replace(place)
                return
        if time.monotonic() > deadline:
            raise PermissionError(f"{places[0]} is open in another program, or is read-only. Close it, and try again.")
        time.sleep(0.05)


@contextmanager
def replacing(path: Path, *otherwise: Path) -> Iterator[Path]:
    """A draft that becomes `path` only once it is whole. If `path` is in use, it becomes one of the others."""
    draft = path.with_name(f"draft-{os.getpid()}-{threading.get_ident()}-{path.name}")
    try:
        yield draft
        _move(draft, (path, *otherwise))
    finally:
        with suppress(OSError):
            draft.unlink()
