"""The bakes that are under way."""

import shutil
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...sim.bake.bake import OtherWaterError
from ...sim.bake.folder import LOG_FILE, OWNER_FILE
from ...sim.bake.job import Job
from ...sim.core.devices import open_device
from ...sim.core.errors import InputError
from ...sim.core.progress import Progress, Report
from ..settings.properties import waters
from . import bakes
from .bake_folders import adopt, sibling
from .sessions import forget
from .worker import Worker

STOP_SECONDS = 60  # that a worker gets to save its place, when Blender cannot go on without it


class Baking:
    """One bake under way. It holds no Blender data, which undo would pull from under it."""

    def __init__(self, water: Any, scene: Any) -> None:
        if water.swashline.identity in running:
            raise InputError(f"'{water.name}' is being baked. Wait for that, or press Esc.")
        self.identity, self.device = water.swashline.identity, water.swashline.device.lower()
        if self.device == "cuda":
            open_device(self.device)  # so that its error comes before any file is written
        self.job, self.reading = bakes.write_job(water, scene)
        forget(water)  # the bake needs the memory
        # Windows has no signal that asks a process to stop, so the worker watches for this file.
        self._stop_file = Path(tempfile.gettempdir()) / f"swashline-stop-{uuid.uuid4().hex}"
        self.cancelled = False
        self.worker = self._start_worker()
        running[self.identity] = self

    def _start_worker(self) -> Worker:
        options = f"--device={self.device}", f"--frames={self.job.frames}", f"--stop-file={self._stop_file}"
        return Worker(self.job.folder / LOG_FILE, "bake", str(self.job.folder), *options)

    def poll(self) -> bool:
        """Whether it is still going. A bake that this device cannot continue starts again in a new folder."""
        if not self.worker.running and self.worker.process.returncode == OtherWaterError.status and not self.cancelled:
            old = self.job.folder
            self.job = Job(sibling(old), self.job.setup, self.job.frames)
            self.job.folder.mkdir()
            shutil.copy(old / OWNER_FILE, self.job.folder)
            self.job.save()
            self.worker = self._start_worker()
        return self.worker.running

    @property
    def status(self) -> tuple[float, str]:
        state = self.worker.progress()
        if self.cancelled:
            return 0.0, "Saving its place"
        if state.get("warm_up", 0) < 1 or not state["done"]:
            return state.get("warm_up", 0) % 1, "Warming up"
        minutes, seconds = divmod(round(state["seconds_left"]), 60)
        return state["done"] / state["total"], f"{state['done']} of {state['total']}, {minutes}:{seconds:02} left"

    def cancel(self) -> None:
        """It finishes the frame in hand and saves its place. Asked twice, or before it has begun, it ends at once."""
        if self.cancelled or not self.worker.progress():
            self.worker.kill()
        self.cancelled = True
        self._stop_file.touch()

    def stop(self) -> None:
        """Cancel it, and wait."""
        running.pop(self.identity, None)
        if self.worker.running:
            self.cancel()
            with suppress(subprocess.TimeoutExpired):
                self.worker.process.wait(STOP_SECONDS)
            self.worker.kill()
        self._stop_file.unlink(missing_ok=True)

    def wait(self, report: Report) -> None:
        """Block until the bake ends, or is interrupted."""
        try:
            going = True
            while going:
                time.sleep(0.02)
                going = self.poll()
                if state := self.worker.progress():
                    report(Progress(**state))
        finally:
            self.conclude()

    def conclude(self) -> None:
        """A cancelled or failed bake plays its finished frames, unless another bake is playing."""
        self.stop()
        finished = self.worker.process.returncode == 0
        failure = "" if finished or self.cancelled else self.worker.failure()
        if water := next((item for item in waters(bpy.data.objects) if item.swashline.identity == self.identity), None):
            job = replace(self.job, folder=adopt(water, self.job.folder))  # the file may have been saved elsewhere
            frames, bake = job.frames if finished else job.sound_frames(), water.swashline.bake
            if finished or (frames > bake.frames and (not bake.frames or bake.stamp == job.stamp)):
                bakes.attach(water, job, self.reading, frames)
        if failure:
            raise InputError(failure)


running: dict[str, Baking] = {}


def stop_all() -> None:
    for baking in list(running.values()):
        baking.stop()
