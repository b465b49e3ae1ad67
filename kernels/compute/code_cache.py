"""Where compiled kernels are kept."""

import hashlib
import os
from functools import cache
from pathlib import Path

from .device import DeviceError
from .files import replacing

KERNELS_FOLDER = Path(__file__).parents[1]
CACHE_VARIABLE = "SWASHLINE_CACHE"


@cache
def source_hash() -> str:
    """Names compiled code, so that a change to any kernel's callee is never missed."""
    digest = hashlib.sha256()
    for path in sorted(KERNELS_FOLDER.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:10]


def cache_root() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or Path.home() / ".cache" / "swashline")


def cache_folder() -> Path:
    folder = cache_root() / source_hash()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DeviceError(
            f"Cannot keep compiled kernels in {folder} ({error.strerror}). Set {CACHE_VARIABLE} to a writable folder."
        ) from error
    return folder


def store(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
