"""What is known of each water while its file is open."""

import threading
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...sim.playback.player import Player
from ..nodes.sea_state import NodeSea
from ..reading.evaluate import Evaluations
from ..reading.read_scene import SceneReading
from .start_up import StartUp

busy = threading.RLock()  # renders call from a thread of their own


@dataclass
class Session:
    """What is known of one water. None of it is saved."""

    signature: Any = None
    edits: int = 0  # to the meshes and objects that it depends on
    values: Any = None  # its settings, and its bodies'
    cast: dict[str, Any] = field(default_factory=dict)  # which objects act on it
    inputs: dict[str, Any] = field(default_factory=dict)  # that each group of evaluations was made with
    evaluations: Evaluations = field(default_factory=Evaluations)
    collections: set[int] | None = None  # that it was last seen in
    reading: SceneReading | None = None
    player: Player | None = None
    made_from: tuple[str, str] | None = None  # the player's fingerprint, and the choice of device
    sea: NodeSea | None = None  # kept for queries
    start_up: StartUp | None = None
    held: bool = False  # it waits for the artist to press Start
    shown: float | None = None
    following: bool = False  # that frame is left on the device, for `viewing.follow` to put on the mesh
    seen: Any = None  # the frame and the eye that it last did so for
    wetted: bool = False  # whether the wet ground shows that frame
    error: str = ""
    stale_bake: bool = False
    display: Any = None
    is_playing: bool = False  # whether the frame that is shown followed the one before
    seconds: list[float] = field(default_factory=list)  # that the last frames took
    differences: dict[Any, list[str]] = field(default_factory=dict)  # of each earlier bake from the reading


sessions: dict[int, Session] = {}
rendering: set[int] = set()  # the scenes that are being rendered


def on_main_thread() -> bool:
    """Reading a scene makes and removes data blocks, which crashes Blender from a render's thread."""
    return threading.current_thread() is threading.main_thread()


def session_of(water: Any) -> Session:
    return sessions.setdefault(water.session_uid, Session())


def complain(water: Any, error: Exception) -> None:
    session_of(water).error = str(error)
    print(f"Swashline: '{water.name}': {error}", flush=True)


def _close(session: Session | None) -> None:
    if session and session.start_up:
        session.start_up.cancelled = True


def forget(water: Any) -> None:
    _close(sessions.pop(water.session_uid, None))


def forget_all() -> None:
    while sessions:
        _close(sessions.popitem()[1])


def forget_missing() -> None:
    """Deleted waters give their memory back."""
    present = {item.session_uid for item in bpy.data.objects if item.session_uid in sessions and item.users_collection}
    for key in set(sessions) - present:
        _close(sessions.pop(key))
