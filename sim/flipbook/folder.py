"""Writes the folder that a game engine gets."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bake.images import image_library
from ..core.errors import InputError
from ..core.versions import FLIPBOOK
from .sheets import Sheets

MODEL, MANIFEST = "water.glb", "flipbook.json"
PLAYER = Path(__file__).with_name("player")


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """An earlier export is replaced only by a whole one. Its shader and page stay, as they may have been edited."""
    if folder.exists() and not (folder / MANIFEST).exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} holds something other than an earlier export. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        yield Path(scratch)
        for path in Path(scratch).iterdir():
            path.replace(folder / path.name)
    for path in PLAYER.iterdir():
        if not (folder / path.name).exists():
            shutil.copyfile(path, folder / path.name)


def _write(path: Path, pixels: NDArray[Any]) -> None:
    oiio = image_library()
    image = oiio.ImageBuf(
        oiio.ImageSpec(*pixels.shape[1::-1], pixels.shape[2], "half" if pixels.itemsize > 1 else "uint8")
    )
    if not (image.set_pixels(oiio.ROI(), np.ascontiguousarray(pixels)) and image.write(str(path))):
        raise OSError(f"Cannot write {path.name}: {image.geterror()}. Free some disk space, or choose another folder.")


def write_sheets(folder: Path, sheets: Sheets, seconds: float, loops: bool, scale: float) -> None:
    for name, pixels in sheets.images().items():
        _write(folder / name, pixels)
    plan, layout = sheets.plan, sheets.layout
    manifest = {
        "version": FLIPBOOK.version,
        "frames": plan.frames,
        "seconds": seconds,
        "loops": loops,
        "tiles": [plan.across, plan.down],
        "size": [count * layout.cell for count in layout.shape[::-1]],
        "scale": scale,
        "fastest": sheets.fastest,
        "deepest": sheets.deepest,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
