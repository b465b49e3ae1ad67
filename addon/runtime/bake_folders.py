"""Where a water's bakes lie, and who may delete them.

Each bake has a folder of its own, and a note in it of the water and the .blend that made it. Only
they delete it. Save As gives the new file its own hard-linked copy.
"""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...kernels.compute.code_cache import cache_root
from ...sim.bake.folder import JOB_FILE, OWNER_FILE, delete_bake, own_files
from ...sim.bake.frame_format import frame_path
from ...sim.bake.job import Job
from ...sim.core.errors import InputError
from ..datablocks.water_object import folder_of


def _root(water: Any, blend: str) -> Path:
    given = water.swashline.cache_dir.replace("\\", "/") or "//swashline_cache"
    if not given.startswith("//"):
        return Path(given).expanduser().absolute()
    # Blender empties its temporary folder when it quits, and an autosave would then lose its bake.
    return Path(os.path.normpath(Path(blend).parent / given[2:])) if blend else cache_root() / "unsaved"


def new_folder(water: Any, blend: str) -> Path:
    return _root(water, blend) / f"{bpy.path.clean_name(water.name)}_{secrets.token_hex(4)}"


def _relative(path: Path | str, start: Path | str) -> str | None:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return None


def owner_note(water: Any, folder: Path, blend: str) -> str:
    place = (_relative(blend, folder) or blend) if blend else f"unsaved in process {os.getpid()}"
    return f"{water.swashline.identity}\n{place}\n"


def owns(water: Any, folder: Path, blend: str | None = None) -> bool:
    note = folder / OWNER_FILE
    return note.is_file() and note.read_text(encoding="utf-8") == owner_note(
        water, folder, bpy.data.filepath if blend is None else blend
    )


def owned_folders(water: Any) -> list[Path]:
    """Its bake, and any that it has started since."""
    root, playing = _root(water, bpy.data.filepath), folder_of(water)
    found = {note.parent for note in root.glob(f"*/{OWNER_FILE}")} | ({playing} if playing else set())
    return sorted(folder for folder in found if owns(water, folder))


def jobs_in(folders: list[Path]) -> Iterator[Job]:
    for folder in folders:
        with suppress(InputError):
            yield Job.load(folder / JOB_FILE)


def point_at(water: Any, folder: Path, blend: str) -> None:
    """Paths are relative to the .blend unless the cache folder was given in full."""
    portable = blend and water.swashline.cache_dir[:2] in ("//", "")
    bake = water.swashline.bake
    paths = {slot.image: frame_path(folder, slot.name, 0) for slot in bake.images}
    if not bake.folder_link:
        bake.folder_link = bpy.data.images.new(f".{water.name} bake folder", 1, 1)
        bake.folder_link.source = "FILE"
    for image, path in (paths | {bake.folder_link: folder}).items():
        relative = portable and _relative(path, Path(blend).parent)
        image.filepath = f"//{relative}" if relative else str(path)


def follow_save(water: Any, target: str) -> Path | None:
    """Before the file is saved as `target`, give that file a bake of its own. Returns the old folder."""
    old, folder = bpy.data.filepath, folder_of(water)
    if not folder or not folder.is_dir() or (old and Path(old) == Path(target)):
        return None
    copy = new_folder(water, target)
    copy.mkdir(parents=True)
    for path in own_files(folder):
        if path.suffix in (".exr", ".npz"):  # these are only ever replaced, never written into
            try:
                os.link(path, copy / path.name)
            except OSError:
                shutil.copyfile(path, copy / path.name)
    (copy / OWNER_FILE).write_text(owner_note(water, copy, target), encoding="utf-8")
    point_at(water, copy, old or target)  # Blender carries relative paths from the old file to the new
    return folder


def settle_save(water: Any, previous: Path, was_unsaved: bool) -> None:
    """After saving: a mere copy leaves this file its old bake; a first save empties the waiting room."""
    copies = [folder for folder in owned_folders(water) if folder != previous]
    if bpy.data.filepath and copies:
        if was_unsaved and owns(water, previous, ""):
            delete_bake(previous)
    else:
        point_at(water, previous, bpy.data.filepath)
