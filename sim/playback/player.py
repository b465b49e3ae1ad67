"""Plays a timeline in any order: scrubbing, jumping and motion blur give what playing would."""

import math
from collections import OrderedDict
from functools import cached_property

from ..bodies.keels import Keels
from ..core.arrays import Array
from ..core.checkpoints import Checkpoint
from ..core.progress import Watch
from ..surface.lattice import plan_for
from ..surface.view import View
from ..whitewater.sheet import Sheet
from ..whitewater.spray import Drops
from .snapshot import Snapshot, between
from .timeline import Timeline

CHECKPOINT_BYTES = 1 << 30
SPACINGS = {"cpu": 24, "cuda": 240}  # frames. A GPU simulates 70 in the time that it takes to copy one state
RECENT = 3  # motion blur asks for the frames on both sides, in any order


class Player:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._checkpoints: dict[int, Checkpoint] = {}
        self._spacing = SPACINGS[timeline.device.kind]
        self._view: View | None = None
        self._latest: tuple[int, Snapshot] | None = None
        self._recent: OrderedDict[int, Snapshot] = OrderedDict()

    def _keep(self) -> None:
        """Checkpoints thin out as they fill their budget, so memory stays bounded."""
        state = self._checkpoints[self.timeline.index] = self.timeline.save()
        room = max(CHECKPOINT_BYTES // sum(part.nbytes for part in state.values()), 2)
        while len(self._checkpoints) > room:
            self._spacing *= 2
            self._checkpoints = {at: kept for at, kept in self._checkpoints.items() if at % self._spacing == 0}

    def _reach(self, index: int) -> None:
        timeline = self.timeline
        if not self._checkpoints:
            timeline.seek(0)
            self._keep()
        nearest = max(at for at in self._checkpoints if at <= index)
        if not nearest <= timeline.index <= index:
            timeline.restore(self._checkpoints[nearest])
        while True:
            if timeline.index % self._spacing == 0 and timeline.index not in self._checkpoints:
                self._keep()
            if timeline.index == index:
                return
            timeline.seek(min((timeline.index // self._spacing + 1) * self._spacing, index))

    def _whole(self, index: int) -> Snapshot:
        timeline = self.timeline
        if index in self._recent:
            return self._recent[index]
        if self._latest and self._latest[0] == index:
            return self._latest[1]
        playing, self._latest = bool(self._latest and self._latest[0] == index - 1), None
        if timeline.has_memory:
            self._reach(index)
        # A GPU can step while it copies. A part that reads each frame needs it before the next can start.
        step_on = playing and timeline.device.kind == "cuda" and not timeline.reads_surface
        self._latest = index, timeline.snapshot(index, step_on)
        return self._latest[1]

    def _kept(self, index: int) -> Snapshot:
        if index not in self._recent:
            self._recent[index] = self._whole(index).copy()
            if len(self._recent) > RECENT:
                self._recent.popitem(last=False)
        self._recent.move_to_end(index)
        return self._recent[index]

    def index_of(self, frame: float) -> float:
        """Before its first frame, a simulation waits."""
        index = frame - self.timeline.setup.first_frame
        return max(index, 0) if self.timeline.has_memory else index

    def at(self, frame: float) -> Snapshot:
        """The water at a frame or subframe of the scene."""
        setup, index = self.timeline.setup, self.index_of(frame)
        if self.timeline.has_memory:
            self.timeline.require_reachable(math.ceil(index))
        whole = math.floor(index)
        if index == whole:
            return self._whole(whole)
        seconds = setup.controls_at(whole).time_scale / setup.fps
        return between(self._kept(whole), self._kept(whole + 1), index - whole, seconds)

    def draw(self, frame: float) -> tuple[Drops | None, Array, Sheet | None]:
        """Leave the water on the surface's device, for a `View`. Returns the spray, the floats' poses and the falls."""
        timeline, index = self.timeline, self.index_of(frame)
        if index % 1:
            snapshot = self.at(frame)
            outputs = snapshot._asdict()
            timeline.hold(snapshot, index)
        else:
            if timeline.has_memory:
                timeline.require_reachable(int(index))
                self._reach(int(index))
            outputs = Snapshot._field_defaults | timeline.draw(int(index))
        self._latest, timeline.surface.wakes = None, outputs["wakes"]
        return outputs["drops"], outputs["poses"], outputs["falls"]

    @cached_property
    def keels(self) -> Keels:
        return Keels(self.timeline.setup)

    def view(self, to_horizon: bool) -> View:
        timeline = self.timeline
        self._view = self._view or View(timeline.surface, plan_for(timeline.setup, to_horizon), timeline.setup.seabed)
        return self._view

    def prepare(self, frame: float, watch: Watch) -> None:
        """Do the long part of reaching a frame for the first time, so that `at` is then quick."""
        timeline, last = self.timeline, math.floor(self.index_of(frame))
        timeline.start(watch)
        if timeline.has_memory:
            timeline.require_reachable(last)
            for index in range(timeline.index, last + 1):
                watch(f"Simulating to frame {frame:.0f}", index / max(last, 1))
                self._reach(index)
