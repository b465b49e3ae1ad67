"""Runs a job: frames are simulated in order, and compressed and written alongside."""

import os
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from ..core.arrays import smoothstep
from ..core.checkpoints import MisfitError
from ..core.errors import InputError
from ..core.progress import Progress, Report
from ..core.versions import CHECKPOINT, MODEL
from ..playback.snapshot import Snapshot
from ..playback.timeline import Timeline
from ..surface.frame import Frame
from ..whitewater.spray import Drops
from .fingerprint import fingerprint
from .folder import JOB_FILE, RESUME_FILE, own_files, read_arrays, remove_drafts, write_arrays, write_poses
from .frame_format import LEAD
from .job import Job
from .packing import ImageBuffers, Packer

CHECKPOINT_SECONDS = 20.0
QUEUE_BYTES = 4 << 30


class Baker:
    def __init__(self, job: Job, device: str = "auto") -> None:
        self.job, self.cache, self.timeline = job, job.cache, Timeline(job.setup, device)
        # A loop runs on past its end, and those frames fade into its first ones.
        self.overlap = min(job.frames // 2, round(4 * job.setup.fps)) if job.setup.loop_frames else 0
        self.total = job.frames + self.overlap
        self.poses = np.zeros((self.total, len(job.setup.with_role("FLOAT")), 4, 4))
        self._writing: deque[Future[ImageBuffers]] = deque()
        self._spare: list[ImageBuffers] = []
        self._packer = Packer(self.timeline.surface, job.layers)

    def _first_to_do(self) -> int:
        """Resume after the last checkpoint, if it fits and every frame up to it is sound."""
        job, path = self.job, self.job.folder / RESUME_FILE
        sound = job.sound_frames()
        if not self.timeline.has_memory and not self.overlap:
            return sound
        try:
            state = read_arrays(path)
        except (InputError, FileNotFoundError):
            return 0
        CHECKPOINT.require_known(path, state.get("version", [1])[0])
        done = len(state.get("poses", ()))
        if not done or min(done, job.frames) > sound or state["fingerprint"] != fingerprint(job.setup, done):
            return 0
        try:
            self.timeline.restore(state)
        except MisfitError:
            return 0
        self.poses[:done] = state["poses"][: self.total]
        return min(done, self.total)

    def _drain(self, keep: int) -> None:
        while len(self._writing) > keep or (self._writing and self._writing[0].done()):
            self._spare.append(self._writing.popleft().result())

    def _checkpoint(self, done: int) -> None:
        self._drain(0)
        folder, frames = self.job.folder, self.job.frames
        if self.poses.size:
            poses = self.poses[: min(done, frames)].copy()
            for index in range(done - frames):
                poses[index] += (1 - self._share(index)) * (self.poses[frames + index] - poses[index])
            write_poses(folder, poses)
        if self.timeline.has_memory or self.overlap:
            extras = {"poses": self.poses[:done], "fingerprint": np.array(fingerprint(self.job.setup, done))}
            write_arrays(folder / RESUME_FILE, self.timeline.save() | extras)

    def _share(self, index: int) -> float:
        return float(smoothstep(index + 1, 0, self.overlap + 1))

    def _blended(self, index: int, snapshot: Snapshot) -> tuple[Frame, Drops | None]:
        """A snapshot of a loop's overrun, fading into one of its first frames."""
        (frame, drops, _), share = snapshot, self._share(index)
        frame = frame.towards(self.cache.read(index, LEAD), share)
        self.timeline.surface.hold(frame)
        if drops:
            handed_over = np.arange(drops.size.size).reshape(drops.size.shape) * 0.618034 % 1 < share
            pairs = zip(self.cache.read_drops(index, LEAD), drops, strict=True)
            drops = Drops(*(np.where(handed_over.T, lead.T, tail.T).T for lead, tail in pairs))
        return frame, drops

    def _submit(self, pool: ThreadPoolExecutor, number: int) -> None:
        snapshot, index = self.timeline.snapshot(number), number % self.job.frames
        self.poses[number] = snapshot.poses
        buffers = self._spare.pop() if self._spare else self._packer.new_buffers()
        images = self._packer.pack(*(snapshot[:2] if number == index else self._blended(index, snapshot)), buffers)

        def write() -> ImageBuffers:
            for prefix in (LEAD, "") if number < self.overlap else ("",):
                self.cache.write(index, images, self.job.setup.clock_at(index), prefix)
            return buffers

        self._writing.append(pool.submit(write))

    def run(self, report: Report, cancelled: Callable[[], bool]) -> bool:
        remove_drafts(self.job.folder)
        done = first = self._first_to_do()
        vertices = np.prod(self.job.setup.seabed.layout.mesh_shape)
        workers = int(np.clip(QUEUE_BYTES // (60 * vertices), 1, os.cpu_count() or 1))
        saved = started = time.monotonic()
        report(Progress(done, self.total, 0.0, self.timeline.device.name))
        with ThreadPoolExecutor(workers) as pool:
            while done < self.total and not cancelled():
                self._drain(0 if done == self.job.frames else workers)
                self._submit(pool, done)
                done += 1
                now = time.monotonic()
                if done == first + 1:  # the warm-up says nothing about the pace
                    started = now
                if now - saved > CHECKPOINT_SECONDS:
                    self._checkpoint(done)
                    saved = time.monotonic() + 10 * (time.monotonic() - now)
                pace = (now - started) / max(done - first - 1, 1)
                report(
                    Progress(
                        done - len(self._writing), self.total, pace * (self.total - done), self.timeline.device.name
                    )
                )
            if done > first:
                self._checkpoint(done)
        report(Progress(done, self.total, 0.0, self.timeline.device.name))
        return done == self.total


def _adopted(job: Job) -> Job:
    """Another release's job becomes this one's, unless that would put two kinds of water in one bake."""
    if any(path.suffix == ".exr" for path in own_files(job.folder)):
        raise InputError(
            f"The bake in {job.folder} was begun by another version of Swashline, whose water differs, and its "
            f"frames are left as they are. Finish it with that version, or bake a copy of {JOB_FILE} in a new folder."
        )
    job = replace(job, setup=replace(job.setup, model=MODEL))
    job.save()
    return job


def bake(
    job: Job,
    device: str = "auto",
    report: Report = lambda progress: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> bool:
    """Write whatever frames the job still lacks. False if it was cancelled first."""
    if job.setup.model != MODEL:
        if job.sound_frames() == job.frames:
            report(Progress(job.frames, job.frames, 0.0, device))
            return True
        job = _adopted(job)
    return Baker(job, device).run(report, cancelled)
