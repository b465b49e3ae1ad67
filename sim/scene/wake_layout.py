"""Chooses which bodies have wakes, which of them share one, and the cells that suit their size and speed."""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, resample
from ..terrain.footprint import heights_over
from .body import UNMOORED, Body, placed
from .setup import Setup
from .wake import MOST_WAKES, Wake, WakeGrid

SIZE, SMALL_SIZE = 192, 128
FINEST = 0.02  # at life size. A finer patch would end before the rings do
STRIDE = 3  # frames


class _Course(NamedTuple):
    number: int
    bounds: Array  # [sample, low or high, axis]
    is_driven: bool  # whether its animation says where it goes
    is_held: bool  # against a current

    @property
    def centres(self) -> Array:
        return self.bounds.mean(axis=1)

    @property
    def size(self) -> float:
        return float(np.ptp(self.bounds, axis=1).max())


def _corners(points: Array) -> Array:
    return np.stack(np.meshgrid(*np.column_stack([points.min(axis=0), points.max(axis=0)])), -1).reshape(-1, 3)


def _bounds(body: Body, frames: range) -> Array:
    """Round its own box, turned. While it has no faces, that is its first shape's."""
    first, found = _corners(body.points), []
    for index in frames:
        points = body.shape_at(index)[0]
        box = placed(_corners(points) if body.shapes and len(points) else first, body.matrix_at(index))
        found.append((box.min(axis=0), box.max(axis=0)))
    return np.array(found)


def wades(body: Body, setup: Setup) -> bool:
    """Whether the water flows round it though it walks on the bed, as it does round legs and not round a gate."""
    layout, scale = setup.seabed.layout, setup.controls_at(0).scale
    points = body.placed(int(abs(np.linalg.det(body.matrices)).round(4).argmax()))  # it may grow from nothing
    (low, high), width = (points.min(axis=0), points.max(axis=0)), np.ptp(points[:, :2], axis=0).max()
    if math.isinf(body.first_change) or width > scale * (4 if body.shapes else 0.6):
        return False
    if width < min(0.6 * scale, 0.25 * layout.cell * min(layout.shape)):
        return True
    bottom = heights_over(points, body.triangles, *(np.linspace(low[n], high[n], 32) for n in (1, 0)))[1]
    return bool(body.shapes and (bottom < low[2] + 0.05 * (high - low)[2]).sum() < 0.6 * np.isfinite(bottom).sum())


def _stands(body: Body, setup: Setup) -> bool:
    points, layout = body.placed(0), setup.seabed.layout
    x, y, z = points[points[:, 2] <= points[:, 2].min() + 1e-6].mean(axis=0)
    ground = resample(setup.seabed.heights, layout.axes, (np.array([y]), np.array([x]))).item()
    return bool(z < ground + max(0.05 * setup.controls_at(0).scale, 0.1 * layout.cell))


def _courses(setup: Setup, frames: range, has_current: bool) -> list[_Course]:
    inland = setup.with_role("SOURCE") or setup.with_role("VOLUME") or np.any(setup.controls.get("rain", 0))
    highest = math.inf if inland else np.max(setup.controls.get("tide", 0)) + setup.sea.size
    found = []
    for number, body in enumerate(setup.bodies):
        settings = body.settings_at(0)
        if body.role == "FLOAT":
            bounds = _bounds(body, frames if settings.guided else frames[:1])
            found.append(_Course(number, bounds, bool(settings.guided), settings.line < 0.5 * UNMOORED))
        elif body.role == "OBSTACLE" and (len(body.matrices) > 1 or body.shapes or has_current):
            bounds, is_solved = _bounds(body, frames), setup.mode == "SIMULATED" and not wades(body, setup)
            # The solver makes all the waves of a gate or a paddle.
            if bounds[:, 0, 2].min() < highest and not (is_solved and _stands(body, setup)):
                found.append(_Course(number, bounds, True, True))
    return found


def _rank(course: _Course) -> tuple[object, ...]:
    """What travels comes first, then what is moored or dropped, and then the larger."""
    travels, drops = np.ptp(course.centres, axis=0).max() > 0.5 * course.size, course.bounds[0, 0, 2] > 0
    return not travels, not (course.is_driven or course.is_held or drops), -course.size, course.bounds[0].tolist()


def _together(first: _Course, other: _Course) -> bool:
    apart = np.linalg.norm((first.centres - other.centres)[:, :2], axis=1).max()
    return first.is_driven and other.is_driven and bool(apart < 0.6 * max(first.size, other.size))


def _rounded(length: float) -> float:
    """Up, in steps, so that most edits leave a wake's cells as they are."""
    return float(f"{2.0 ** (math.ceil(4 * math.log2(length)) / 4):.3g}")


def _wake(group: list[_Course], setup: Setup, current: float) -> Wake:
    controls, first = setup.controls_at(0), group[0]
    bounds = np.array([course.bounds[..., :2] for course in group])
    spans = bounds[:, :, 1].max(axis=0) - bounds[:, :, 0].min(axis=0)
    extent, numbers = _rounded(max(spans.max(), 1e-3)), tuple(sorted(course.number for course in group))
    finest = FINEST * controls.scale
    if not (first.is_driven or first.is_held):
        return Wake(numbers, (WakeGrid(max(extent / 12, finest), SMALL_SIZE),), extent)
    velocities = np.diff(first.centres, axis=0) * setup.fps / (STRIDE * (controls.time_scale or 1))
    speed, sailing = (current + np.linalg.norm(part, axis=1).max(initial=0) for part in (velocities, velocities[:, :2]))
    longest = math.tau * speed**2 / controls.gravity  # the waves that keep up with it
    travels = sailing > 0.05 * math.sqrt(controls.gravity * extent)
    near = _rounded(max(np.clip(longest / 80, extent / 100, extent / 56), finest))
    ratio = np.clip(round(min(longest / 16 if travels else math.inf, extent / 7) / near), 3, 6)
    grids = [WakeGrid(near, SIZE), WakeGrid(round(near * int(ratio), 9), SIZE)]
    return Wake(numbers, (*grids, *[WakeGrid(round(grids[1].cell * 5, 9), SMALL_SIZE)] * int(travels)), extent)


def lay_out_wakes(setup: Setup) -> tuple[Wake, ...]:
    tracks = (track for body in setup.bodies for track in (body.matrices, body.shapes.spans if body.shapes else ()))
    frames = range(0, max(map(len, tracks), default=1) + STRIDE - 1, STRIDE)
    current = math.hypot(*(np.abs(setup.controls.get(f"current_{axis}", 0)).max() for axis in "xy"))
    groups: list[list[_Course]] = []
    for course in sorted(_courses(setup, frames, bool(current)), key=_rank):
        if group := next((group for group in groups if _together(group[0], course)), None):
            group.append(course)
        elif len(groups) < MOST_WAKES:
            groups.append([course])
    return tuple(_wake(group, setup, current) for group in groups)
