"""A water's bake: its folder, who may delete it, and playing it.

Each bake has a folder of its own, and a note in it of the water and the .blend that made it. Only
they delete it. Save As gives the new file its own hard-linked copy.
"""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..kernels.backends.source import cache_root
from ..sim.cache import LAYERS, Cache, frame_path
from ..sim.errors import InputError
from ..sim.job import JOB_FILE, OWNER_FILE, POSES_FILE, Job, delete_bake, own_files, read_arrays
from ..sim.ocean import Ocean
from ..sim.setup import MODEL
from . import live, parts, wet_ground
from .describe import Description, describe, frame_range
from .floats import key_floats, unkey_floats
from .furnish import furnish, stop_playback
from .parts import folder_of
from .worker import expose_openimageio


def _root(water: Any, blend: str) -> Path:
    given = water.swashline.cache_dir.replace("\\", "/") or "//swashline_cache"
    if not given.startswith("//"):
        return Path(given).expanduser().absolute()
    # Blender empties its temporary folder when it quits, and an autosave would then lose its bake.
    return Path(os.path.normpath(Path(blend).parent / given[2:])) if blend else cache_root() / "unsaved"


def _new_folder(water: Any, blend: str) -> Path:
    return _root(water, blend) / f"{bpy.path.clean_name(water.name)}_{secrets.token_hex(4)}"


def _relative(path: Path | str, start: Path | str) -> str | None:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return None


def _owner(water: Any, folder: Path, blend: str) -> str:
    place = (_relative(blend, folder) or blend) if blend else f"unsaved in process {os.getpid()}"
    return f"{water.swashline.identity}\n{place}\n"


def owns(water: Any, folder: Path, blend: str | None = None) -> bool:
    note = folder / OWNER_FILE
    return note.is_file() and note.read_text(encoding="utf-8") == _owner(
        water, folder, bpy.data.filepath if blend is None else blend
    )


def _owned_folders(water: Any) -> list[Path]:
    """Its bake, and any that it has started since."""
    root, playing = _root(water, bpy.data.filepath), folder_of(water)
    found = {note.parent for note in root.glob(f"*/{OWNER_FILE}")} | ({playing} if playing else set())
    return sorted(folder for folder in found if owns(water, folder))


def _jobs(folders: list[Path]) -> Iterator[Job]:
    for folder in folders:
        with suppress(InputError):
            yield Job.load(folder / JOB_FILE)


def write_job(water: Any, scene: Any) -> tuple[Job, Description]:
    """A job in a new folder, or in that of a bake which it continues."""
    expose_openimageio()
    description = describe(water, scene)
    setup, frames = description.setup, len(frame_range(water, scene))
    job = Job(_new_folder(water, bpy.data.filepath), setup, frames)
    for old in _jobs(_owned_folders(water)):
        if old.folder.parent != job.folder.parent or not description.matches(old.setup, old.frames):
            continue
        if old.setup.model == setup.model:
            job = Job(old.folder, setup, frames, old.stamp)
        elif frames <= old.frames == old.sound_frames():  # another release's water is kept, but never added to
            return old, description.with_setup(old.setup)
    job.save()
    (job.folder / OWNER_FILE).write_text(_owner(water, job.folder, bpy.data.filepath), encoding="utf-8")
    return job, description


def _point_at(water: Any, folder: Path, blend: str) -> None:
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


def _detach(water: Any) -> None:
    bake = water.swashline.bake
    images = [image for image in (bake.folder_link, *(slot.image for slot in bake.images)) if image]
    bake.images.clear()
    bake.frames = 0
    bpy.data.batch_remove(images)
    live.sessions.pop(water.session_uid, None)


def attach(water: Any, job: Job, description: Description, frames: int) -> None:
    """Play the first `frames` of a job's folder."""
    _detach(water)
    bake, setup, layout = water.swashline.bake, job.setup, job.setup.seabed.layout
    for layer in job.cache.layers:
        slot = bake.images.add()
        slot.name, slot.image = layer, bpy.data.images.load(str(frame_path(job.folder, layer, 0)))
        slot.image.name, slot.image.source = f"{water.name} {layer}", "SEQUENCE"
        slot.image.colorspace_settings.is_data, slot.image.alpha_mode = True, "CHANNEL_PACKED"
    _point_at(water, job.folder, bpy.data.filepath)
    bake.stamp, bake.first_frame, bake.frames = job.stamp, setup.first_frame, frames
    bake.looped, bake.fingerprint = bool(setup.loop_frames), setup.fingerprint(frames)
    bake.model = setup.model
    bake.layout = json.dumps([layout.shape, layout.cell, layout.walls])
    furnish(
        water, description, Ocean(setup.looped_sea(), setup.seabed, setup.controls_at(0), setup.mode == "SIMULATED")
    )
    retime(water)


def finish(water: Any, job: Job, description: Description) -> None:
    """Only now that the new bake is whole do older ones go. Another release's stay, since they cannot be made again."""
    folders = _owned_folders(water)
    older = set(folders) - {job.folder, *(old.folder for old in _jobs(folders) if old.setup.model != MODEL)}
    attach(water, job, description, job.frames)
    for folder in older:
        delete_bake(folder)


def retime(water: Any) -> None:
    """Move the floats' keyframes and the wet ground to where the bake now plays."""
    settings, folder = water.swashline, folder_of(water)
    bake = settings.bake
    wet_ground.refresh(water, parts.baked_layout(water))
    if folder and (folder / POSES_FILE).exists():
        poses = read_arrays(folder / POSES_FILE)["poses"][: bake.frames]
        poses = np.concatenate([poses, poses[:1]]) if bake.looped else poses
        key_floats(
            water,
            poses,
            bake.first_frame + settings.bake_offset + np.arange(len(poses)) / settings.bake_speed,
            bake.looped,
        )


def free(water: Any) -> Path | None:
    """Go back to live water. Returns the bake's folder if it was another file's, and so is kept."""
    playing, owned = folder_of(water), _owned_folders(water)
    stop_playback(water)
    _detach(water)
    unkey_floats(water)
    for folder in owned:
        delete_bake(folder)
    return playing if playing and playing not in owned and playing.exists() else None


def cache_of(water: Any) -> Cache:
    expose_openimageio()
    bake = water.swashline.bake
    layers = tuple(slot.name for slot in bake.images) or LAYERS
    return Cache(folder_of(water) or Path(), parts.baked_layout(water), bake.stamp, layers)


def bake_time(water: Any, frame: float) -> float:
    """Frames into the bake, as its nodes reckon them."""
    settings, bake = water.swashline, water.swashline.bake
    time = (frame - bake.first_frame - settings.bake_offset) * settings.bake_speed
    return time % bake.frames if bake.looped else min(max(time, 0), bake.frames - 1)


def fault_at(water: Any, frame: float) -> str:
    time, cache = bake_time(water, frame), cache_of(water)
    faults = (cache.fault(index % water.swashline.bake.frames) for index in {int(time), int(np.ceil(time))})
    found = next(filter(None, faults), "")
    return found and f"Frame {frame:g}: {found} in {cache.folder}. Bake again to mend it."


def follow_save(water: Any, target: str) -> Path | None:
    """Before the file is saved as `target`, give that file a bake of its own. Returns the old folder."""
    old, folder = bpy.data.filepath, folder_of(water)
    if not folder or not folder.is_dir() or (old and Path(old) == Path(target)):
        return None
    copy = _new_folder(water, target)
    copy.mkdir(parents=True)
    for path in own_files(folder):
        if path.suffix in (".exr", ".npz"):  # these are only ever replaced, never written into
            try:
                os.link(path, copy / path.name)
            except OSError:
                shutil.copyfile(path, copy / path.name)
    (copy / OWNER_FILE).write_text(_owner(water, copy, target), encoding="utf-8")
    _point_at(water, copy, old or target)  # Blender carries relative paths from the old file to the new
    return folder


def settle_save(water: Any, previous: Path, was_unsaved: bool) -> None:
    """After saving: a mere copy leaves this file its old bake; a first save empties the waiting room."""
    copies = [folder for folder in _owned_folders(water) if folder != previous]
    if bpy.data.filepath and copies:
        if was_unsaved and owns(water, previous, ""):
            delete_bake(previous)
    else:
        _point_at(water, previous, bpy.data.filepath)
