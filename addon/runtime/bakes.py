"""Starting, playing and freeing a water's bake."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...sim.bake.cache import Cache
from ...sim.bake.fingerprint import fingerprint
from ...sim.bake.folder import OWNER_FILE, delete_bake, read_poses
from ...sim.bake.frame_format import SURFACE_LAYERS, frame_path
from ...sim.bake.job import Job
from ...sim.core.versions import MODEL, NewerFormatError
from ...sim.playback.timeline import ocean_of
from ..datablocks import water_object, wet_ground
from ..datablocks.floats import key_floats, unkey_floats
from ..datablocks.sync import stop_playback, sync_water
from ..datablocks.water_object import folder_of, timing_of
from ..reading.placement import frame_range
from ..reading.read_scene import SceneReading, read_scene
from ..settings.migrations import layout_text
from .bake_folders import jobs_in, new_folder, owned_folders, owner_note, point_at
from .sessions import sessions
from .worker import expose_openimageio


def write_job(water: Any, scene: Any) -> tuple[Job, SceneReading]:
    """A job in a new folder, or in that of a bake which it continues."""
    expose_openimageio()
    reading = read_scene(water, scene)
    setup, frames = reading.setup, len(frame_range(water, scene))
    job = Job(new_folder(water, bpy.data.filepath), setup, frames)
    for old in jobs_in(owned_folders(water)):
        if old.folder.parent != job.folder.parent or not reading.matches(old.setup, old.frames):
            continue
        if old.setup.model == setup.model:
            job = Job(old.folder, setup, frames, old.stamp, old.layers)
        elif frames <= old.frames == old.sound_frames():  # another release's water is kept, but never added to
            return old, reading.with_setup(old.setup)
    job.save()
    (job.folder / OWNER_FILE).write_text(owner_note(water, job.folder, bpy.data.filepath), encoding="utf-8")
    return job, reading


def _detach(water: Any) -> None:
    bake = water.swashline.bake
    images = [image for image in (bake.folder_link, *(slot.image for slot in bake.images)) if image]
    bake.images.clear()
    bake.frames = 0
    bpy.data.batch_remove(images)
    sessions.pop(water.session_uid, None)


def attach(water: Any, job: Job, reading: SceneReading, frames: int) -> None:
    """Play the first `frames` of a job's folder."""
    _detach(water)
    bake, setup, layout = water.swashline.bake, job.setup, job.setup.seabed.layout
    for layer in job.cache.layers:
        slot = bake.images.add()
        slot.name, slot.image = layer, bpy.data.images.load(str(frame_path(job.folder, layer, 0)))
        slot.image.name, slot.image.source = f"{water.name} {layer}", "SEQUENCE"
        slot.image.colorspace_settings.is_data, slot.image.alpha_mode = True, "CHANNEL_PACKED"
    point_at(water, job.folder, bpy.data.filepath)
    bake.stamp, bake.first_frame, bake.frames = job.stamp, setup.first_frame, frames
    bake.looped, bake.fingerprint = bool(setup.loop_frames), fingerprint(setup, frames)
    bake.model = setup.model
    bake.layout = layout_text(layout)
    sync_water(water, reading, ocean_of(setup))
    retime(water)


def finish(water: Any, job: Job, reading: SceneReading) -> None:
    """Only now that the new bake is whole do older ones go. Another release's stay, since they cannot be made again."""
    folders = owned_folders(water)
    older = set(folders) - {job.folder, *(old.folder for old in jobs_in(folders) if old.setup.model != MODEL)}
    attach(water, job, reading, job.frames)
    for folder in older:
        delete_bake(folder)


def retime(water: Any) -> None:
    """Move the floats' keyframes and the wet ground to where the bake now plays."""
    bake, folder = water.swashline.bake, folder_of(water)
    wet_ground.refresh(water, water_object.baked_layout(water))
    if folder and (poses := read_poses(folder)) is not None:
        poses = np.concatenate([poses[: bake.frames], poses[:1]]) if bake.looped else poses[: bake.frames]
        key_floats(water, poses, timing_of(water).scene_frames(len(poses)), bake.looped)


def free(water: Any) -> Path | None:
    """Go back to live water. Returns the bake's folder if it was another file's, and so is kept."""
    playing, owned = folder_of(water), owned_folders(water)
    stop_playback(water)
    _detach(water)
    unkey_floats(water)
    for folder in owned:
        delete_bake(folder)
    return playing if playing and playing not in owned and playing.exists() else None


def cache_of(water: Any) -> Cache:
    expose_openimageio()
    bake = water.swashline.bake
    layers = tuple(slot.name for slot in bake.images) or tuple(SURFACE_LAYERS)
    return Cache(folder_of(water) or Path(), water_object.baked_layout(water), bake.stamp, layers)


def fault_at(water: Any, frame: float) -> str:
    time, cache = timing_of(water).time(frame), cache_of(water)
    faults = (cache.fault(index % water.swashline.bake.frames) for index in {int(time), int(np.ceil(time))})
    try:
        found = next(filter(None, faults), "")
    except NewerFormatError as error:
        return str(error)
    return found and f"Frame {frame:g}: {found} in {cache.folder}. Bake again to mend it."
