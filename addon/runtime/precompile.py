"""Compiles the kernels in another process the first time, so that Blender's window stays alive."""

from contextlib import suppress
from pathlib import Path

import bpy

from ...kernels.compute.device import DeviceError
from ...sim.doctor import compiled_mark
from .worker import Worker

_worker: Worker | None = None


def ready() -> bool:
    """Whether the kernels are on disk. A script simply waits for them."""
    global _worker
    with suppress(DeviceError):  # the water itself reports a cache folder that cannot be made
        if bpy.app.background or (not _worker and compiled_mark().exists()):
            return True
    _worker = _worker or Worker(Path(bpy.app.tempdir) / "swashline-compile.log", "compile")
    return not _worker.running


def progress() -> float | None:
    """The share that is compiled, while that is going on."""
    if not (_worker and _worker.running):
        return None
    state = _worker.progress()
    return state["done"] / state["total"] if state else 0.0


def wait() -> None:
    if not ready() and _worker:
        _worker.process.wait()


def stop() -> None:
    global _worker
    if _worker and _worker.running:
        _worker.kill()
    _worker = None


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
