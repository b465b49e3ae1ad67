"""What is known of each water while its file is open."""

import threading
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...sim.playback.player import Player
from ..reading.read_scene import SceneReading

busy = threading.RLock()  # renders call from a thread of their own


@dataclass
class Session:
    """What is known of one water. None of it is saved."""

    signature: Any = None
    edits: int = 0  # to the meshes and objects that it depends on
    reading: SceneReading | None = None
    fingerprint: str = ""
    player: Player | None = None
    device_choice: str = ""
    shown: float | None = None
    error: str = ""
    stale_bake: bool = False
    display: Any = None
    seconds: list[float] = field(default_factory=list)  # that the last frames took


sessions: dict[int, Session] = {}


def on_main_thread() -> bool:
    """Reading a scene makes and removes data blocks, which crashes Blender from a render's thread."""
    return threading.current_thread() is threading.main_thread()


def session_of(water: Any) -> Session:
    return sessions.setdefault(water.session_uid, Session())


def complain(water: Any, error: Exception) -> None:
    session_of(water).error = str(error)
    print(f"Swashline: '{water.name}': {error}", flush=True)


def forget_missing() -> None:
    """Deleted waters give their memory back."""
    present = {item.session_uid for item in bpy.data.objects if item.users_collection}
    for key in set(sessions) - present:
        del sessions[key]
