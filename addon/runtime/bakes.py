"""Starting, playing and freeing a water's bake."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...sim.bake.cache import Cache
from ...sim.bake.fingerprint import fingerprint
from ...sim.bake.folder import JOB_FILE, copy_bake, delete_bake, read_poses
from ...sim.bake.frame_format import SURFACE_LAYERS, frame_path
from ...sim.bake.job import Job
from ...sim.core.errors import InputError
from ...sim.core.versions import MODEL, NewerFormatError
from ...sim.playback.timeline import ocean_of
from ...sim.scene.setup import Setup
from ..datablocks import water_object, wet_ground
from ..datablocks.floats import key_floats, unkey_floats
from ..datablocks.sync import stop_playback, sync_water
from ..datablocks.water_object import folder_of, timing_of
from ..reading.cast import floats_of
from ..reading.placement import frame_range
from ..reading.read_scene import SceneReading, read_scene
from ..settings.migrations import layout_text
from .bake_folders import folders_in, new_folder, own_copy, owns, point_at, root_of
from .sessions import forget
from .worker import expose_openimageio


def _reusable(water: Any, reading: SceneReading, frames: int) -> Job | None:
    """The best bake of this scene to play or to continue. Its job may be shorter or longer than `frames`."""
    blend, playing, found = bpy.data.filepath, folder_of(water), []
    for folder in folders_in(water, root_of(water, blend)):
        with suppress(InputError):
            job, owned = Job.load(folder), owns(water, folder, blend)
            if reading.matches(job.setup, min(job.frames, frames)):
                whole = job.frames >= frames and replace(job, frames=frames).is_finished()
                if job.setup.model == MODEL or (whole and owned):  # another release's water is never added to
                    rank = whole, owned, whole and folder == playing, (folder / JOB_FILE).stat().st_mtime
                    found.append((rank, job))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _extended(water: Any, job: Job, setup: Setup, frames: int) -> Job:
    longer = replace(job, setup=setup, frames=frames)
    try:
        longer.save()
    except InputError:  # its job is open in another program, so a copy of it goes on
        longer = replace(longer, folder=new_folder(water, bpy.data.filepath))
        copy_bake(job.folder, longer.folder, with_job=False)
        longer.save()
    return longer


def write_job(water: Any, scene: Any) -> tuple[Job, SceneReading]:
    """A job for the scene's frames. One on disk is only ever lengthened, so its frames stay true to it."""
    expose_openimageio()
    reading, frames = read_scene(water, scene), len(frame_range(water, scene))
    if not (job := _reusable(water, reading, frames)):
        job = Job(new_folder(water, bpy.data.filepath), reading.setup, frames)
        job.save()
        return job, reading
    job = replace(job, folder=own_copy(water, job.folder, bpy.data.filepath))
    if job.frames < frames:
        return _extended(water, job, reading.setup, frames), reading
    return replace(job, frames=frames), reading if job.setup.model == MODEL else reading.with_setup(job.setup)


def _detach(water: Any) -> None:
    bake = water.swashline.bake
    images = [image for image in (bake.folder_link, *(slot.image for slot in bake.images)) if image]
    bake.images.clear()
    bake.floats.clear()
    unkey_floats(water)
    bake.frames = 0
    bpy.data.batch_remove(images)
    forget(water)


def _floats_in(water: Any, setup: Setup) -> list[Any]:
    """The object for each of a bake's floats: by its key, by name, or if only names have changed, in order."""
    floating, bodies = floats_of(water), setup.with_role("FLOAT")
    by_key = {link.name: link.object for link in water.swashline.bodies if link.name and link.object in floating}
    found = [by_key.get(body.key) for body in bodies]
    by_name = {item.name: item for item in floating if item not in found}
    found = [item or by_name.pop(body.name, None) for item, body in zip(found, bodies, strict=True)]
    left = list(by_name.values()) if len(floating) == len(bodies) else []
    return [item or (left.pop(0) if left and not body.key else None) for item, body in zip(found, bodies, strict=True)]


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
    for item in _floats_in(water, reading.setup):
        bake.floats.add().object = item
    sync_water(water, reading, ocean_of(setup))
    retime(water)


def retime(water: Any) -> None:
    """Move the floats' keyframes and the wet ground to where the bake now plays."""
    bake, folder = water.swashline.bake, folder_of(water)
    wet_ground.refresh(water, water_object.baked_layout(water))
    if folder and (poses := read_poses(folder)) is not None:
        poses = np.concatenate([poses[: bake.frames], poses[:1]]) if bake.looped else poses[: bake.frames]
        key_floats(water, poses, timing_of(water).scene_frames(len(poses)), bake.looped)


def switch_to(water: Any, scene: Any, folder: Path) -> None:
    expose_openimageio()
    job = Job.load(folder)
    if not (frames := job.sound_frames()):
        raise InputError(f"{folder.name} has no frames to play yet. Give the water its settings, and press Bake.")
    attach(water, job, read_scene(water, scene).with_setup(job.setup), frames)


def free(water: Any) -> list[Path]:
    """Go back to live water, and delete the bake if it is this file's. Returns the files that are in use."""
    playing = folder_of(water)
    stop_playback(water)
    _detach(water)
    return delete_bake(playing) if playing and owns(water, playing, bpy.data.filepath) else []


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
