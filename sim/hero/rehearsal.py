"""Runs a scene a few times, and mends each hero wave's size, timing and reef until it pitches on cue."""

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...kernels.curl.bending import Front
from ..core.arrays import Array, resample
from ..core.progress import Watch
from ..scene.front_grid import front_grid
from ..scene.setup import MOST_FRAMES, Setup
from ..surface.curl_query import Curling
from ..surface.frame import FrontFrame
from ..terrain.seabed import Seabed
from ..waves.groups import WaveGroup
from ..waves.ocean import Ocean
from .cue import BREAKING_DEPTH, Cue, cue_of

FRAMES, METRES, SHARE = 3, 2.0, 0.1  # what counts as on cue, at life size
GOOD_ENOUGH, MOST_RUNS = 0.5, 8  # of those
WATCHED = 0.45  # periods to each side of a cue
EDGE_NODES = 6
# Of the crest's lateness, of where it pitches and of its height, to each of an attempt's settings.
FIRST_ANSWERS = np.array([[1.2, 0, -3], [0, 1, -8], [0, 0, 1]])
LEEWAY_BELOW = np.array([[0.6, 0.3, 6], [0.5, 0.6, 15], [0.08, 0.03, 0.5]])
LEEWAY_ABOVE = np.array([[1.3, 0.3, 4], [0.5, 0.4, 5], [0.08, 0.03, 0.6]])
LONGEST_STEPS, GROWTH = np.array([8, 6, 0.4]), 0.22


class Staging(NamedTuple):
    """What is added to a scene for its hero waves."""

    seabed: Seabed
    groups: tuple[WaveGroup, ...] = ()
    problems: tuple[str, ...] = ()


Play = Callable[[Staging], Callable[[int], FrontFrame]]  # starts a run, whose frames are then asked for in order


class Pitch(NamedTuple):
    moment: float  # in frames from the first
    ahead: float  # of the marker
    height: float


@dataclass
class _Attempt:
    """Broyden's method, from a rough idea of how the errors answer to the settings."""

    cue: Cue
    speed: float  # of the crest, in metres a frame
    settings: Array  # how much later the group is, and how far ahead the reef, both in heights; and its log amplitude
    answers: Array = field(default_factory=FIRST_ANSWERS.copy)
    last: tuple[Array, Array] | None = None  # settings, and their errors
    seen: Pitch | None = None

    @property
    def frame(self) -> float:
        """At which the group's crests meet."""
        return self.cue.number + self.settings[0] * self.cue.height / self.speed

    def miss(self, scale: float) -> float:
        """1 at the edge of what counts as on cue."""
        if not self.seen:
            return math.inf
        moment, ahead, height = self.seen
        late, taller = moment - self.cue.number, height / self.cue.height - 1
        return max(abs(late) / FRAMES, abs(ahead) / (METRES * scale), abs(taller) / SHARE)

    def mended(self) -> "_Attempt":
        if not self.seen:
            return replace(self, settings=self.settings + np.array([0, 0, GROWTH]))
        (moment, ahead, height), wanted, answers = self.seen, self.cue.height, self.answers
        errors = np.array(
            [((moment - self.cue.number) * self.speed - ahead) / wanted, ahead / wanted, math.log(height / wanted)]
        )
        if self.last:
            step = self.settings - self.last[0]
            weighed = step / LONGEST_STEPS**2
            answers = answers + np.outer(errors - self.last[1] - answers @ step, weighed) / (step @ weighed + 1e-9)
            # One wave can be taken for another, so no gain strays far from what is usual.
            answers = np.clip(answers, FIRST_ANSWERS - LEEWAY_BELOW, FIRST_ANSWERS + LEEWAY_ABOVE)
        step = np.clip(np.linalg.lstsq(answers, -errors, rcond=1e-4)[0], -LONGEST_STEPS, LONGEST_STEPS)
        return _Attempt(self.cue, self.speed, self.settings + step, answers, (self.settings, errors))


def _crossing(fronts: FrontFrame, cue: Cue, expected: float) -> tuple[float, Front] | None:
    """The front on the marker's ray that is nearest to where it is expected."""
    nodes = fronts.grid
    ahead = expected + np.arange(-40, 41) * 0.2 * max(nodes.spacing, cue.height)
    at = cue.place + ahead * cue.heading
    found = Curling(fronts).front_at(at.real, at.imag)
    distance, whole = np.asarray(found.distance), np.hypot(found.east, found.north) > 0.95
    crossings = np.flatnonzero((distance[:-1] < 0) & (distance[1:] >= 0) & whole[:-1] & whole[1:])
    if not len(crossings):
        return None
    n = crossings[abs(ahead[crossings] - expected).argmin()]
    return float(ahead[n] - distance[n]), Front(*np.transpose(found)[n])


def watch_for_pitch(frames: Iterator[tuple[int, FrontFrame]], cue: Cue, speed: float) -> Pitch | None:
    """When and where the wave's age passes 0. One that is older when it is first seen is traced back."""
    before: tuple[float, Pitch] | None = None
    for index, fronts in frames:
        if seen := _crossing(fronts, cue, before[1].ahead + speed if before else (index - cue.number) * speed):
            now, age = Pitch(index, seen[0], seen[1].height), seen[1].age
            if age >= 0 and before:
                share = before[0] / (before[0] - age)
                return Pitch(*(a + (b - a) * share for a, b in zip(before[1], now, strict=True)))
            if age >= 0:
                back = 1.4 * age * now.height
                return Pitch(index - back / speed, now.ahead - back, now.height)
            before = age, now
    return None


def _depth_at(setup: Setup, place: complex, index: int) -> float:
    bed = resample(setup.seabed.heights, setup.seabed.layout.axes, (np.array([place.imag]), np.array([place.real])))
    return setup.controls_at(index).tide - bed.item()


def _why_never(cue: Cue, setup: Setup, ocean: Ocean) -> str:
    nodes, layout = front_grid(setup), setup.seabed.layout
    if not (nodes and ocean.long_waves):
        return "needs a swell to ride in. Raise the Wave Height above 0, in a domain that is open to the sea"
    room = (
        np.array(layout.shape) * layout.cell / 2
        - EDGE_NODES * nodes.spacing
        - abs(np.array([cue.place.imag, cue.place.real]))
    )
    if room.min() < 0:
        return f"is too near the domain's edge. Move it {-room.min():.0f} m further in, or enlarge the domain"
    if not 0 <= cue.number < (setup.loop_frames or MOST_FRAMES):
        return f"has a frame that the water never plays. The first is {setup.first_frame}"
    if _depth_at(setup, cue.place, cue.number) <= 0:
        return "is on dry land. Move it out to sea"
    return ""


def _too_tall(cue: Cue, setup: Setup, needed: float) -> str:
    """`needed` is the depth in which it would break."""
    depth = _depth_at(setup, cue.place, cue.number)
    out = np.arange(1, 200) * cue.height / 2
    deep = [far for far in out if _depth_at(setup, cue.place - far * cue.heading, cue.number) > needed]
    move = f", or move it {deep[0]:.0f} m out to sea" if deep else ""
    return f"is too tall for {depth:.2g} m of water. Lower it to {cue.height * depth / needed:.2g} m{move}"


def _why_missed(attempt: _Attempt, setup: Setup) -> str:
    cue, seen = attempt.cue, attempt.seen
    depth = _depth_at(setup, cue.place, cue.number)
    broke_in = (
        _depth_at(setup, cue.place + seen.ahead * cue.heading, cue.number) * cue.height / seen.height if seen else 0
    )
    if seen and seen.ahead < 0 and depth < broke_in < 3 * cue.height:
        return _too_tall(cue, setup, broke_in)
    if not seen:
        return "never pitches. Something may shelter it, or it may be too small for the cells. Move it, or raise it"
    return (
        f"comes no nearer than {seen.height:.2g} m tall, on frame {setup.first_frame + seen.moment:.0f}, "
        f"{abs(seen.ahead):.1f} m away. Move it clear of shallows and other heroes, or try another Seed"
    )


def _staged(setup: Setup, attempts: Sequence[_Attempt]) -> Staging:
    layout, heights, groups = setup.seabed.layout, setup.seabed.heights, []
    for attempt in attempts:
        cue = attempt.cue
        heights = np.maximum(
            heights, cue.reef(layout, setup.controls_at(cue.number).tide, attempt.settings[1] * cue.height)
        )
        groups.append(
            WaveGroup(cue.place.real, cue.place.imag, setup.clock_at(attempt.frame), math.exp(attempt.settings[2]))
        )
    return Staging(Seabed(layout, heights.astype(np.float32)), tuple(groups))


def _first_attempts(setup: Setup, ocean: Ocean) -> tuple[list[_Attempt], list[str]]:
    attempts, problems, swell = [], [], ocean.swell
    for body in setup.with_role("HERO"):
        (x, y, _), step = body.placed(0)[0], np.array([-1, 0, 1]) * swell.length / 8
        around = ocean.refraction.on(y + step, x + step)
        slowness = cmath.rect(ocean.period / swell.length, swell.direction)
        slowness += complex(*(np.gradient(around.delay, step[2], axis=axis)[1, 1] for axis in (1, 0)))
        cue = cue_of(body, setup, slowness / abs(slowness))
        if problem := _why_never(cue, setup, ocean):
            problems.append(f"'{cue.name}' {problem}.")
        else:
            if (room := _depth_at(setup, cue.place, cue.number) / BREAKING_DEPTH) < 0.85 * cue.height:
                problems.append(f"'{cue.name}' {_too_tall(cue, setup, BREAKING_DEPTH * cue.height)}.")
                cue = cue._replace(height=0.85 * room)  # the nearest that can be had
            controls = setup.controls_at(cue.number)
            # A tall crest outruns the small waves that the group is timed by.
            lead = (
                (0.17 if setup.mode == "SIMULATED" else 0.07)
                * ocean.period
                * (1.7 * controls.gravity / cue.height) ** 0.5
            )
            speed = (1.7 * controls.gravity * cue.height) ** 0.5 * controls.time_scale / setup.fps
            attempts.append(
                _Attempt(cue, max(speed, 1e-3 * cue.height), np.array([lead, 0, math.log(0.38 * cue.height)]))
            )
    return sorted(attempts, key=lambda attempt: attempt.cue.number), problems


def rehearse(setup: Setup, ocean: Ocean, play: Play, watch: Watch) -> Staging:
    """The best of its runs. `ocean` is the scene's own, with no heroes."""
    (attempts, problems), scale = _first_attempts(setup, ocean), setup.controls_at(0).scale
    runs: list[list[_Attempt]] = []
    for run in range(MOST_RUNS if attempts else 0):
        fronts_at, seen = play(_staged(setup, attempts)), dict[int, FrontFrame]()
        spans = [
            round(WATCHED * ocean.period / max(np.diff([setup.clock_at(one.cue.number + n) for n in (0, 1)])[0], 1e-3))
            for one in attempts
        ]
        windows = [
            range(max(one.cue.number - span, 0), one.cue.number + span)
            for one, span in zip(attempts, spans, strict=True)
        ]
        for index in range(max(window.stop for window in windows)):
            watch("Rehearsing the hero wave", run / MOST_RUNS)
            if any(index in window for window in windows):
                seen[index] = fronts_at(index)
            elif index % 8 == 0:  # so that a long way there can be cancelled
                fronts_at(index)
        for attempt, window in zip(attempts, windows, strict=True):
            attempt.seen = watch_for_pitch(((index, seen[index]) for index in window), attempt.cue, attempt.speed)
        runs.append(attempts)
        if max(attempt.miss(scale) for attempt in attempts) < GOOD_ENOUGH:
            break
        attempts = [attempt.mended() for attempt in attempts]
    best = min(runs, key=lambda run: sum(min(attempt.miss(scale), 50) for attempt in run), default=[])
    problems += [f"'{one.cue.name}' {_why_missed(one, setup)}." for one in best if one.miss(scale) > 1]
    return _staged(setup, best)._replace(problems=tuple(problems))
