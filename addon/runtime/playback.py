"""Keeps each live water's simulation running, and shows its frames."""

import time
from pathlib import Path
from typing import Any

from ...sim.bake.fingerprint import fingerprint
from ...sim.bake.job import Job
from ...sim.core.errors import USER_ERRORS, InputError
from ...sim.playback.player import Player
from ...sim.playback.snapshot import Snapshot
from ...sim.playback.timeline import Timeline
from ..datablocks import meshes, wet_ground
from ..datablocks.floats import pose_floats
from ..datablocks.sync import sync_water
from ..datablocks.water_object import folder_of
from ..reading.read_scene import SceneReading, read_scene
from .change_detection import signature
from .sessions import Session, busy, complain, on_main_thread, session_of


def _is_stale(water: Any, reading: SceneReading) -> bool:
    bake = water.swashline.bake
    if bake.model == reading.setup.model:
        return bool(fingerprint(reading.setup, bake.frames) != bake.fingerprint)
    try:
        return not reading.matches(Job.load(folder_of(water) or Path()).setup, bake.frames)
    except InputError:  # only the frames have been copied here, so there is no telling
        return False


def _reconsider(water: Any, scene: Any, session: Session) -> None:
    settings, bake = water.swashline, water.swashline.bake
    session.reading = reading = read_scene(water, scene)
    setup = reading.setup
    if bake.frames:
        session.player, session.fingerprint = None, ""
        session.stale_bake = _is_stale(water, reading)
    elif (fingerprint(setup), settings.device) != (session.fingerprint, session.device_choice) or not session.player:
        session.player = session.shown = None  # frees the old memory first
        timeline = Timeline(setup, settings.device.lower())
        sync_water(water, reading, timeline.ocean)
        session.player, session.fingerprint, session.device_choice = (
            Player(timeline),
            fingerprint(setup),
            settings.device,
        )


def refresh(water: Any, scene: Any) -> Session:
    """Bring the session up to date with the scene. A failure is kept in `error`, not raised."""
    session = session_of(water)
    with busy:
        if on_main_thread() and (now := signature(water, scene)) != session.signature:
            session.signature, session.error = now, ""
            try:
                _reconsider(water, scene, session)
            except USER_ERRORS as error:
                session.player, session.reading, session.stale_bake = None, None, True
                complain(water, error)
    return session


def snapshot_at(water: Any, scene: Any, frame: float) -> Snapshot:
    session = refresh(water, scene)
    if not session.player:
        raise InputError(session.error)
    with busy:
        return session.player.at(frame)


def show(water: Any, scene: Any, again: bool = False) -> None:
    """Put the scene's current frame on a live water's mesh."""
    session, frame, settings = refresh(water, scene), scene.frame_current_final, water.swashline
    if not session.player or (frame == session.shown and not again) or water.mode == "EDIT":
        return
    setup, started = session.player.timeline.setup, time.perf_counter()
    with busy:
        try:
            snapshot = session.player.at(frame)
        except USER_ERRORS as error:
            session.player = None
            complain(water, error)
            return
        if len(water.data.vertices) != snapshot.frame.foam.size and session.reading:  # it has been edited
            sync_water(water, session.reading, session.player.timeline.ocean)
        meshes.show_frame(water.data, snapshot.frame, setup.clock_at(session.player.index_of(frame)))
        if snapshot.drops and settings.spray_object:
            meshes.show_drops(settings.spray_object.data, snapshot.drops)
        if settings.wet_image:
            wet_ground.show(settings.wet_image, snapshot.frame)
        pose_floats(water, snapshot.poses)
    if session.shown == frame - 1:  # a warm-up or a jump says nothing about the frame rate
        session.seconds = [*session.seconds[-11:], time.perf_counter() - started]
    session.shown = frame
