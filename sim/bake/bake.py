"""Runs a job: frames are simulated in order, and compressed and written alongside."""

import itertools
import os
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.arrays import smoothstep
from ..core.checkpoints import MisfitError
from ..core.errors import InputError
from ..core.progress import CancelledError, Progress, Report, Watch
from ..core.versions import CHECKPOINT, MODEL
from ..playback.snapshot import Snapshot
from ..playback.timeline import Timeline
from ..whitewater.spray import Drops
from .fingerprint import fingerprint
from .folder import (
    JOB_FILE,
    RESUME_FILE,
    own_files,
    read_editions,
    remove_drafts,
    write_edition,
    write_poses,
)
from .frame_format import LEAD
from .job import Job
from .packing import ImageBuffers, Images, Packer

CHECKPOINT_SECONDS = 20.0
REPORT_SECONDS = 0.25
QUEUE_BYTES = 4 << 30


class OtherWaterError(InputError):
    """Simulating a bake's frames again has not given the same water."""

    status = 3  # of the command line


def _watching(progress: Progress, report: Report, cancelled: Callable[[], bool]) -> Watch:
    """For what comes before the frames."""
    told = time.monotonic()

    def watch(_: str, share: float) -> None:
        nonlocal told
        if time.monotonic() - told > REPORT_SECONDS:
            told = time.monotonic()
            report(progress._replace(warm_up=share))
            if cancelled():
                raise CancelledError

    return watch


class Baker:
    """`number` counts the frames that it simulates. A loop runs on past its end, and fades into its first frames."""

    def __init__(self, job: Job, device: str = "auto", watch: Watch = lambda doing, share: None) -> None:
        self.job, self.cache, self.timeline = job, job.cache, Timeline(job.setup, device, watch)
        self.overlap, self.total = job.overlap, job.frames + job.overlap
        self.poses = np.zeros((self.total, len(job.setup.with_role("FLOAT")), 4, 4))
        self._sound = [not self.cache.fault(*self._place(number)) for number in range(self.total)]
        self._in_order = self.timeline.has_memory or self.overlap > 0
        self._writing: deque[Future[ImageBuffers]] = deque()
        self._spare: list[ImageBuffers] = []
        self._unconfirmed: list[Path] = []  # written since the last frame that could be checked
        self._packer = Packer(self.timeline.surface, job.layers)

    def _place(self, number: int) -> tuple[int, str]:
        """The index and the prefix of its files."""
        return number % self.job.frames, LEAD if number < self.overlap else ""

    def _resume(self) -> int:
        """Go to the last checkpoint that fits, and up to which every frame is sound. Returns the next number."""
        path, sound = self.job.folder / RESUME_FILE, [*self._sound, False].index(False)
        for state in read_editions(path):
            CHECKPOINT.require_known(path, state.get("version", [1])[0])
            done = len(state.get("poses", ()))
            if 0 < done <= sound and state["fingerprint"] == fingerprint(self.job.setup, done):
                with suppress(MisfitError):
                    self.timeline.restore(state)
                    self.poses[:done] = state["poses"]
                    return done
        return 0

    def _drain(self, keep: int) -> None:
        while len(self._writing) > keep or (self._writing and self._writing[0].done()):
            self._spare.append(self._writing.popleft().result())

    def _checkpoint(self, done: int) -> None:
        self._drain(0)
        folder, frames = self.job.folder, self.job.frames
        if self.poses.size and (done == self.total or not self.overlap):
            poses = self.poses[: min(done, frames)].copy()
            for index in range(done - frames):
                poses[index] += (1 - self._share(index)) * (self.poses[frames + index] - poses[index])
            write_poses(folder, poses)
        if self._in_order:
            extras = {"poses": self.poses[:done], "fingerprint": np.array(fingerprint(self.job.setup, done))}
            write_edition(folder / RESUME_FILE, self.timeline.save() | extras)

    def _share(self, index: int) -> float:
        return float(smoothstep(index + 1, 0, self.overlap + 1))

    def _blended(self, index: int, snapshot: Snapshot) -> Snapshot:
        """A snapshot of a loop's overrun, fading into one of its first frames."""
        (frame, drops, poses, details, fronts, falls, wakes), share = snapshot, self._share(index)
        frame = frame.towards(self.cache.read(index, LEAD), share)
        self.timeline.surface.hold(frame)
        if drops:
            handed_over = np.arange(drops.size.size).reshape(drops.size.shape) * 0.618034 % 1 < share
            pairs = zip(self.cache.read_drops(index, LEAD), drops, strict=True)
            drops = Drops(*(np.where(handed_over.T, lead.T, tail.T).T for lead, tail in pairs))
        leads = self.cache.read_details(index, [detail.grid for detail in details], LEAD)
        details = tuple(detail.towards(lead, share) for detail, lead in zip(details, leads, strict=True))
        lead = self.cache.read_fronts(index, fronts and fronts.grid, LEAD)
        fronts, first_falls = fronts and lead and fronts.fading_into(lead, share), self.cache.read_falls(index, LEAD)
        falls, first_wakes = (
            falls and first_falls and falls.towards(first_falls, share),
            self.cache.read_wakes(index, self.job.setup.wake_grids, LEAD),
        )
        wakes = tuple(wake.towards(first, share) for wake, first in zip(wakes, first_wakes, strict=True))
        return Snapshot(frame, drops, poses, details, fronts, falls, wakes)

    def _require_same(self, number: int, images: Images) -> None:
        """Another device rounds differently, and surf soon magnifies that. Its frames would not join up."""
        index, prefix = self._place(number)
        self._drain(0)
        if self.cache.differs(index, images, prefix):
            for path in self._unconfirmed:
                path.unlink()
            raise OtherWaterError(
                f"Frame {index + 1} in {self.job.folder} is not the water that {self.timeline.device.name} gives, and "
                f"is left as it is. Use the device that began the bake, or bake a copy of {JOB_FILE} in a new folder."
            )
        self._unconfirmed.clear()

    def _submit(self, pool: ThreadPoolExecutor, number: int) -> None:
        snapshot, (index, prefix) = self.timeline.snapshot(number), self._place(number)
        self.poses[number] = snapshot.poses
        buffers = self._spare.pop() if self._spare else self._packer.new_buffers()
        images = self._packer.pack(snapshot if number == index else self._blended(index, snapshot), buffers)
        if self._in_order and self.cache.has_any(index, prefix):
            self._require_same(number, images())

        def write() -> ImageBuffers:
            self._unconfirmed += self.cache.write(index, images(), self.job.setup.clock_at(index), prefix)
            return buffers

        self._writing.append(pool.submit(write))

    def run(self, report: Report, cancelled: Callable[[], bool]) -> bool:
        remove_drafts(self.job.folder)
        # Frames that depend on no other are made only where they are lacking.
        numbers = (
            range(self._resume(), self.total) if self._in_order else np.flatnonzero(~np.array(self._sound)).tolist()
        )
        done = first = self.total - len(numbers)
        device = self.timeline.device
        name = f"{device.name} (the GPU is full)" if device.note else device.name
        report(Progress(done, self.total, 0.0, name))
        try:
            self.timeline.start(_watching(Progress(done, self.total, 0.0, name), report, cancelled))
        except CancelledError:
            return False
        vertices = np.prod(self.job.setup.seabed.layout.mesh_shape)
        workers = int(np.clip(QUEUE_BYTES // (60 * vertices), 1, os.cpu_count() or 1))
        saved = started = time.monotonic()
        with ThreadPoolExecutor(workers) as pool:
            for number in itertools.takewhile(lambda _: not cancelled(), numbers):
                self._drain(0 if number == self.job.frames else workers)
                self._submit(pool, number)
                done, now = done + 1, time.monotonic()
                if now - saved > CHECKPOINT_SECONDS:
                    self._checkpoint(done)
                    saved = time.monotonic() + 10 * (time.monotonic() - now)
                left = (now - started) / (done - first) * (self.total - done)
                report(Progress(done - len(self._writing), self.total, left, name))
            self._checkpoint(done)
        report(Progress(done, self.total, 0.0, name))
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
    """Write whatever frames the job still lacks, and never one that it has. False if it was cancelled first."""
    if job.is_finished():
        report(Progress(job.frames, job.frames, 0.0, device))
        return True
    rehearsing = _watching(Progress(0, job.frames + job.overlap, 0.0, device), report, cancelled)
    try:
        baker = Baker(job if job.setup.model == MODEL else _adopted(job), device, rehearsing)
    except CancelledError:
        return False
    return baker.run(report, cancelled)
