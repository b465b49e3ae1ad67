"""The bakes that are under way."""

import time
from typing import Any

import bpy

from ...sim.bake.folder import LOG_FILE
from ...sim.core.devices import open_device
from ...sim.core.errors import InputError
from ...sim.core.progress import Progress, Report
from ..settings.properties import waters
from . import bakes
from .sessions import sessions
from .worker import Worker


class Baking:
    """One bake under way. It holds no Blender data, which undo would pull from under it."""

    def __init__(self, water: Any, scene: Any) -> None:
        if water.swashline.identity in running:
            raise InputError(f"'{water.name}' is being baked. Wait for that, or press Esc.")
        device = water.swashline.device.lower()
        open_device(device)
        self.identity = water.swashline.identity
        self.job, self.reading = bakes.write_job(water, scene)
        sessions.pop(water.session_uid, None)  # the bake needs the memory
        self.worker = Worker(self.job.folder / LOG_FILE, "bake", str(self.job.folder), "--device", device)
        running[self.identity] = self

    @property
    def status(self) -> tuple[float, str]:
        state = self.worker.progress()
        if not state.get("done"):
            return 0.0, "Warming up"
        minutes, seconds = divmod(round(state["seconds_left"]), 60)
        return state["done"] / state["total"], f"{state['done']} of {state['total']}, {minutes}:{seconds:02} left"

    def wait(self, report: Report) -> None:
        """Block until the bake ends, or is interrupted."""
        try:
            going = True
            while going:
                time.sleep(0.02)
                going = self.worker.running
                if state := self.worker.progress():
                    report(Progress(**state))
        finally:
            self.conclude(cancelled=self.worker.running)

    def conclude(self, cancelled: bool = False) -> None:
        """A cancelled or failed bake shows its finished frames, unless an older bake is playing."""
        running.pop(self.identity, None)
        if self.worker.running:
            self.worker.stop()
        water = next((item for item in waters(bpy.data.objects) if item.swashline.identity == self.identity), None)
        if water and self.worker.process.returncode == 0:
            bakes.finish(water, self.job, self.reading)
            return
        done = min(self.worker.progress().get("done", 0), self.job.frames)
        playing = water and bakes.folder_of(water)
        if water and done > (water.swashline.bake.frames if playing else 0) and playing in (None, self.job.folder):
            bakes.attach(water, self.job, self.reading, done)
        if not cancelled:
            raise InputError(self.worker.failure())


running: dict[str, Baking] = {}


def stop_all() -> None:
    while running:
        running.popitem()[1].worker.stop()
