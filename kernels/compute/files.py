"""Writes files so that no reader ever sees half of one."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT = re.compile(r"^draft-\d+-\d+-")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that becomes `path` only once it is whole."""
    draft = path.with_name(f"draft-{os.getpid()}-{threading.get_ident()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
