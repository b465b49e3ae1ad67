"""Keeps each live water's simulation running, and shows its frames."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...sim.bake.fingerprint import fingerprint
from ...sim.bake.job import Job
from ...sim.core.errors import USER_ERRORS, InputError
from ...sim.core.progress import Watch
from ...sim.playback.player import Player
from ...sim.playback.snapshot import Snapshot
from ...sim.playback.timeline import Timeline
from ..datablocks import layer_images, meshes, wet_ground
from ..datablocks.floats import pose_floats
from ..datablocks.following import follow_visibility
from ..datablocks.hulls import show_hulls
from ..datablocks.sync import apply_time_stretch, build_grid_mesh, sync_water
from ..datablocks.water_object import folder_of
from ..reading.placement import layout_of, metres_per_unit, time_stretch
from ..reading.read_scene import SceneReading, gather_scene
from .change_detection import evaluate_edits, signature
from .sessions import Session, busy, complain, on_main_thread, rendering, session_of
from .start_up import StartUp
from .viewing import follow, follows, shows_materials

ASKS_FIRST = 4_000_000  # vertices. Blender itself stalls for seconds while it takes in a larger mesh
CLASH = "Overrides of this water differ, but share a mesh. Bake it in its library, or make them local."


class _Started(NamedTuple):
    reading: SceneReading
    stale_bake: bool = False
    player: Player | None = None
    made_from: tuple[str, str] | None = None  # the setup's fingerprint, and the choice of device
    is_new: bool = False


def _checking_bake(water: Any, finish: Callable[[], SceneReading]) -> Callable[[Watch], _Started]:
    bake, folder = water.swashline.bake, folder_of(water) or Path()
    model, frames, baked = bake.model, bake.frames, bake.fingerprint

    def work(watch: Watch) -> _Started:
        reading = finish()
        if model == reading.setup.model:
            return _Started(reading, fingerprint(reading.setup, frames) != baked)
        try:
            return _Started(reading, not reading.matches(Job.load(folder).setup, frames))
        except InputError:  # only the frames have been copied here, so there is no telling
            return _Started(reading)

    return work


def _starting(water: Any, finish: Callable[[], SceneReading], frame: float | None) -> Callable[[Watch], _Started]:
    """It takes the session's player, to keep if nothing has changed and otherwise to free first."""
    session, choice = session_of(water), water.swashline.device.lower()
    players, old = [session.player], session.made_from

    def work(watch: Watch) -> _Started:
        reading, player = finish(), players.pop() if players else None
        made_from = fingerprint(reading.setup), choice
        if player and made_from == old:
            return _Started(reading, False, player, made_from)
        device, player = player and player.timeline.device, None  # which keeps a GPU's context open meanwhile
        watch("Laying out the cells", 0.0)
        player = Player(Timeline(reading.setup, choice, watch))
        del device
        if frame is not None:
            player.prepare(frame, watch)
        return _Started(reading, False, player, made_from, is_new=True)

    return work


def _take(water: Any, scene: Any, session: Session, started: _Started) -> None:
    session.shown = session.sea = None
    if started.player and started.is_new:
        sync_water(water, started.reading, started.player.timeline.ocean)
        follow_visibility(water, scene)
        apply_time_stretch(water, time_stretch(scene))
    session.reading, session.stale_bake, session.player, session.made_from, _ = started
    session.differences.clear()
    for problem in started.player.timeline.staging.problems if started.player and started.is_new else ():
        print(f"Swashline: {problem}", flush=True)


def hold(water: Any, reason: str) -> None:
    """Leave a water as it is until its scene changes, the artist presses Start, or a render or a script needs it."""
    session = session_of(water)
    if session.start_up:
        session.start_up.cancelled = True
    session.start_up, session.player, session.held, session.error = None, None, True, reason


def _begin(water: Any, scene: Any, session: Session, wait: bool, confirmed: bool) -> None:
    if session.start_up:
        session.start_up.cancelled = True
    session.start_up, session.held, session.error = None, False, ""
    finish, layout, baked = (
        gather_scene(water, scene, session.evaluations),
        layout_of(water, scene),
        water.swashline.bake.frames,
    )
    if not (wait or confirmed or baked) and math.prod(layout.mesh_shape) > max(ASKS_FIRST, len(water.data.vertices)):
        hold(water, f"{layout.shape[1]} by {layout.shape[0]} cells will be slow. Check the Cell Size, or press Start.")
        return
    work = (
        _checking_bake(water, finish)
        if baked
        else _starting(water, finish, None if wait else scene.frame_current_final)
    )
    session.player = None
    if wait:
        _take(water, scene, session, work(lambda doing, share: None))
    else:
        session.start_up = StartUp(work)


def refresh(water: Any, scene: Any, wait: bool = True, confirmed: bool = False) -> Session:
    """Bring the session up to date with the scene. A failure is kept in `error`, not raised.

    Without `wait`, a start-up goes on in the background, and a later call takes it in.
    """
    session = session_of(water)
    with busy:
        if not on_main_thread():
            return session
        try:
            now = signature(water, scene)
            if now != session.signature or (session.held and (wait or confirmed)):
                session.signature = now
                _begin(water, scene, session, wait, confirmed)
            if (start_up := session.start_up) and (wait or start_up.result.done()):
                session.start_up = None
                _take(water, scene, session, start_up.result.result())
        except USER_ERRORS as error:
            session.player, session.reading, session.stale_bake = None, None, True
            complain(water, error)
    return session


def snapshot_at(water: Any, scene: Any, frame: float) -> Snapshot:
    if on_main_thread() and not rendering:
        evaluate_edits(scene, of_the_scene_too=True)
    session = refresh(water, scene)
    if not session.player:
        raise InputError(session.error)
    with busy:
        return session.player.at(frame)


def _mark(water: Any, scene: Any, session: Session, needed: bool) -> None:
    """A frozen sea would pass for a real one. One that is only waiting is marked if it is `needed` now."""
    if needed or not (session.start_up or session.held):
        session.shown = None
        meshes.mark_missing(water.data, tuple(side * metres_per_unit(scene) for side in water.swashline.size))


def _put(water: Any, session: Session, frame: float, following: bool, wets: bool) -> None:
    settings, player, reading = water.swashline, session.player, session.reading
    assert player
    assert reading
    layout, ocean = reading.setup.seabed.layout, player.timeline.ocean
    snapshot = player.at(frame) if wets else None
    drops, poses, falls = player.draw(frame) if following or not snapshot else (*snapshot[1:3], snapshot.falls)
    if snapshot and not following:
        if len(water.data.vertices) != math.prod(layout.mesh_shape) or meshes.is_view(water.data):  # or it is edited
            build_grid_mesh(water, reading, ocean)
        meshes.show_frame(water.data, snapshot.frame, reading.setup.clock_at(player.index_of(frame)))
    if drops and settings.spray_object:
        meshes.show_drops(settings.spray_object.data, drops)
    if falls:
        layer_images.show_falls(water, falls)
    if snapshot:
        layer_images.show(water, snapshot)
        if settings.wet_image and tuple(settings.wet_image.size) == layout.mesh_shape[::-1]:
            wet_ground.show(settings.wet_image, snapshot.frame)
    pose_floats(water, poses)


def _wanted(water: Any, scene: Any, for_render: bool) -> tuple[bool, bool]:
    """Whether the mesh follows an eye, and whether the whole grid is fetched, which Solid view can do without."""
    following = not for_render and follows(water, scene)
    return following, not following or shows_materials()


def is_behind(water: Any, scene: Any, for_render: bool = False) -> bool:
    """Whether a live water's mesh shows another frame than the scene's, or shows it in another way."""
    session, (following, wets) = session_of(water), _wanted(water, scene, for_render)
    return (session.shown, session.following) != (scene.frame_current_final, following) or session.wetted < wets


def show(water: Any, scene: Any, again: bool = False, wait: bool = True, for_render: bool = False) -> bool:
    """Put the scene's current frame on a live water's mesh, or leave it for `follow`. Returns whether it did."""
    session, frame = refresh(water, scene, wait), scene.frame_current_final
    if not (session.player or session.start_up or session.held or session.error):
        session.error = "It had not started when the render began. Show it in the viewport first, or bake it."
    following, wets = _wanted(water, scene, for_render)
    if water.mode == "EDIT" or (session.player and not again and not is_behind(water, scene, for_render)):
        return False
    if not session.player:
        _mark(water, scene, session, wait)
        return False
    started = time.perf_counter()
    with busy:
        try:
            _put(water, session, frame, following, wets)
        except USER_ERRORS as error:
            session.player = None
            complain(water, error)
            _mark(water, scene, session, wait)
            return False
    if not for_render:
        show_hulls(water, wets)
    session.is_playing = session.shown == frame - 1  # a warm-up or a jump says nothing about the frame rate
    if session.is_playing:
        session.seconds = [*session.seconds[-11:], time.perf_counter() - started]
    session.shown, session.following, session.wetted, session.seen = frame, following, wets, None
    return True


def show_now(water: Any, scene: Any, again: bool = False, wait: bool = True) -> None:
    """Outside a change of frame, when the camera is already in its place."""
    show(water, scene, again, wait)
    follow(water, scene)


def mark_clashes(waters: list[Any], scene: Any) -> None:
    """Overrides of one water share its mesh, which can show only one sea."""
    for water in waters:
        session, sharing = session_of(water), [session_of(other) for other in waters if other.data == water.data]
        if session.player and len({other.made_from for other in sharing if other.player}) > 1:
            session.error = CLASH
            _mark(water, scene, session, needed=True)
        elif session.error == CLASH:
            session.error = ""
