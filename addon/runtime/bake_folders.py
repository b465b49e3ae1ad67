"""Where a water's bakes lie, and whose they are.

Each bake has a folder of its own, with a note of the water and the .blend that own it. Only they delete it, and only
when the artist asks. A file that needs another's bake gets a copy.
"""

import filecmp
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...kernels.compute.code_cache import cache_root
from ...sim.bake.folder import JOB_FILE, OWNER_FILE, copy_bake, delete_bake
from ...sim.bake.frame_format import frame_path
from ...sim.core.errors import InputError
from ..datablocks.water_object import folder_of

LONGEST_NAME = 40  # of a folder, since Windows allows a path 260 characters
MOVED_FILE = "moved.txt"  # left in an unsaved file's bake when the bake moves, for an autosave to follow


def _resolved(given: str, blend: str) -> Path:
    given = given.replace("\\", "/") or "//swashline_cache"
    if not given.startswith("//"):
        return Path(given).expanduser().absolute()
    # Blender empties its temporary folder when it quits, and an autosave would then lose its bake.
    return Path(os.path.normpath(Path(blend).parent / given[2:])) if blend else cache_root() / "unsaved"


def root_of(water: Any, blend: str) -> Path:
    return _resolved(water.swashline.cache_dir, blend)


def _relative(path: Path | str, start: Path | str) -> str | None:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return None


def _owner_note(water: Any, folder: Path, blend: str) -> str:
    place = (_relative(blend, folder) or blend) if blend else f"unsaved in process {os.getpid()}"
    return f"{water.swashline.identity}\n{place}\n"


def _read_note(folder: Path) -> str:
    try:
        return (folder / OWNER_FILE).read_text(encoding="utf-8")
    except (OSError, ValueError):
        return ""


def owns(water: Any, folder: Path, blend: str) -> bool:
    return _read_note(folder) == _owner_note(water, folder, blend)


def sibling(folder: Path) -> Path:
    return folder.with_name(f"{folder.name.rpartition('_')[0]}_{secrets.token_hex(4)}")


def new_folder(water: Any, blend: str) -> Path:
    """With its owner's note, which comes first so that nothing in it is ever stranded."""
    folder = sibling(root_of(water, blend) / f"{bpy.path.clean_name(water.name)[:LONGEST_NAME]}_")
    try:
        folder.mkdir(parents=True)
        (folder / OWNER_FILE).write_text(_owner_note(water, folder, blend), encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder.parent} ({error.strerror}). Choose another cache folder, or mend this one."
        ) from error
    settings = water.swashline
    settings.cache_history = "\n".join(dict.fromkeys([*settings.cache_history.splitlines(), settings.cache_dir]))
    return folder


def folders_in(water: Any, root: Path) -> list[Path]:
    """This water's bakes there, whichever file owns them."""
    folders = (note.parent for note in root.glob(f"*/{OWNER_FILE}"))
    return sorted(folder for folder in folders if _read_note(folder).startswith(f"{water.swashline.identity}\n"))


def owned_folders(water: Any, blend: str) -> list[Path]:
    """In every cache folder that the water has used."""
    settings, playing = water.swashline, folder_of(water)
    roots = {_resolved(given, blend) for given in (settings.cache_dir, *settings.cache_history.splitlines())}
    roots |= {playing.parent} if playing else set()
    return sorted(folder for root in roots for folder in folders_in(water, root) if owns(water, folder, blend))


def _same_job(first: Path, second: Path) -> bool:
    with suppress(OSError):
        return filecmp.cmp(first / JOB_FILE, second / JOB_FILE)
    return False


def own_copy(water: Any, folder: Path, blend: str) -> Path:
    """A folder with this bake that `blend` owns: the same one, a copy made earlier, or a new copy."""
    if owns(water, folder, blend):
        return folder
    ours = (one for one in folders_in(water, root_of(water, blend)) if owns(water, one, blend))
    copy = next((one for one in ours if _same_job(folder, one)), None) or new_folder(water, blend)
    copy_bake(folder, copy)
    return copy


def adopt(water: Any, folder: Path) -> Path:
    """The open file's own copy of a bake. One that was waiting for the file's first save is moved."""
    copy = own_copy(water, folder, bpy.data.filepath)
    if copy != folder and owns(water, folder, ""):
        (folder / MOVED_FILE).write_text(str(copy), encoding="utf-8")
        delete_bake(folder)
    return copy


def moved_to(folder: Path) -> Path | None:
    note = folder / MOVED_FILE
    return Path(note.read_text(encoding="utf-8")) if note.is_file() else None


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
