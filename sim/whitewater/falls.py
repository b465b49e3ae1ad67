"""Waterfalls. Water that goes over a lip leaves the height field, follows an arc, and joins it again where it lands."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.fields import GridField, OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.compute.language import BLOCK
from ...kernels.host import strands
from ...kernels.host.strands import FOAM, LEVEL, STRAND, STRETCHES, Air
from ...kernels.whitewater.falls import BRINK, FACE, STEEP, gauge_ledges
from ..core.arrays import Array
from ..core.controls import Controls
from ..core.parts import Tick
from ..flow.level import Level
from ..scene.ledges import ledges_of
from ..surface.scene_part import Ingredients, ScenePart
from ..terrain.ledges import SMOOTHING, Ledges
from .exchange import Exchange
from .sheet import MEMBERS, ROWS, with_hems

GAUGE_ROW = 256  # the cells that are gauged are laid out as an image this wide
UPSTREAM = 2  # cells from the brink, at which the flow is gauged. In the last cell the solver's depth is erratic
STEADYING = 0.8  # how long an arc takes to follow the water at its lip, in units of sqrt(scale / g)


def _strands(ledges: Ledges, first: Array, cell: float) -> Any:
    found = np.zeros(len(ledges.widths), STRAND)
    (found["y"], found["x"]), (found["out_y"], found["out_x"]) = (ledges.places + first).T * cell, ledges.outward.T
    found["width"], found["drop"], found["slope"] = ledges.widths * cell, ledges.drops, ledges.slopes
    found["along"] = np.cumsum(np.where(ledges.widths, ledges.widths, 0.75)) * cell
    return found


def _leaving(found: Any, brink: Array, approach: Array, flow: Array, controls: Controls) -> Array:
    """How the water leaves each strand's lip. The arrays are what `gauge_ledges` lists."""
    sill, depth = brink[:, 0] - brink[:, 1], approach[:, 1]
    head = np.maximum(np.minimum(approach[:, 0] - sill, 1.5 * depth), np.maximum(brink[:, 1], controls.film))
    velocity, outward = flow[:, :2], np.column_stack([found["out_x"], found["out_y"]])
    towards = (velocity * outward).sum(1)
    # Past the lip the water bears no weight, so what was pressure has become speed.
    speed = np.sqrt(np.maximum(towards, 0) ** 2 + controls.gravity * head)
    level = np.maximum(brink[:, 0], sill + 0.7 * head)
    return np.column_stack([level, sill, velocity + (speed - towards)[:, None] * outward, flow[:, 2]])


def _evened(values: Array, weights: Array, links: Array) -> Array:
    """Smooth columns of values along the lips, and keep the weighted sum of each."""
    per_weight, flows = 1 / np.maximum(weights, 1e-12)[:, None], np.zeros((len(values) + 1, values.shape[1]))
    for _ in range(SMOOTHING):
        flows[1:-1] = links[:, None] / 4 * (values[1:] - values[:-1])
        values = values + (flows[1:] - flows[:-1]) * per_weight
    return values


class Falls(ScenePart):
    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        ledges = ledges_of(given.setup)
        return cls(given.simulation.level, ledges) if given.simulation and ledges else None

    def __init__(self, level: Level, ledges: Ledges) -> None:
        self.level, self._owners, grid = level, ledges.owners, level.grid
        first = np.array([part.start for part in level.domain])
        self.strands = _strands(ledges, first, level.cell)
        self.brinks = np.zeros((len(self.strands), FOAM + 1))
        self.airborne = np.zeros((len(self.strands), STRETCHES))  # cubic metres
        roles = np.zeros(grid.shape, np.float32)
        roles[tuple((ledges.brinks + first).T)] = BRINK
        roles[tuple((ledges.below + first).T)] = ledges.roles
        self.exchange, self._faces = Exchange(level), roles == FACE
        self.exchange.role.set(roles)
        self._onto, self._used = np.zeros((len(self.exchange.landing), *grid.shape), np.float32), slice(0, 0)
        approaches = np.rint(ledges.brinks + first - UPSTREAM * ledges.outward).clip(0, np.subtract(grid.shape, 1))
        cells = np.concatenate([ledges.brinks + first, approaches, ledges.below + first])
        self._gauges = gauges = Grid(grid.device, (math.ceil(len(cells) / GAUGE_ROW), GAUGE_ROW))
        self._rows, self._columns = (GridField(gauges, np.resize(part, gauges.shape)) for part in cells.T)
        self._gauged = OutputField(grid.device, gauges.shape, 3), OutputField(grid.device, gauges.shape, 3)

    def _air(self) -> Air:
        controls, cell = self.level.controls, self.level.cell
        trickle = 0.1 * controls.film * cell**2
        return Air(*map(float, (cell, controls.gravity, controls.scale, controls.tide, trickle, STEEP)))

    def _on_arcs(self, routine: Any, chosen: Any, *more: Any) -> None:
        from ...kernels.compute.cpu.compiler import serial

        ours = self.strands[chosen], self.brinks[chosen], self.airborne[chosen]
        path = np.zeros((strands.MOST_STEPS, MEMBERS))
        serial(routine)(*ours, self.level.flow.surface.peek(), self._faces, self._air(), path, *more)

    def _land(self, seconds: float) -> None:
        blocks, old = np.zeros_like(self.level.blocks.flooded), self._used
        self._onto[:, old] = 0
        self._on_arcs(strands.descend, slice(None), seconds, self._onto, blocks)
        self.level.blocks.flood(blocks)
        if self.level.overlap:
            self.level.overlap.keep_fine(blocks)
        marked, rows = np.flatnonzero(blocks.any(1)), self.level.grid.shape[0]
        self._used = slice(0, 0)
        if len(marked):
            self._used = slice(max(marked[0] - 1, 0) * BLOCK, min((marked[-1] + 2) * BLOCK, rows))
        for span in (self._used,) if old == self._used else (old, self._used):
            for field, values in zip(self.exchange.landing.values(), self._onto, strict=True):
                if span.stop:
                    field.set_rows(span, values)

    def prepare(self, tick: Tick) -> bool:
        self._land(tick.seconds)
        return self.exchange.prepare(tick)

    def launches(self) -> Iterator[Launch]:
        yield from self.exchange.launches()
        flow = {name: getattr(self.level.flow, name) for name in ("surface", "bed", "u", "v", "foam")}
        gauged = dict(columns=self._columns, rows=self._rows, out_water=self._gauged[0], out_flow=self._gauged[1])
        yield self.level.grid.launch(gauge_ledges, self._gauges.region, **flow, **gauged, caught=self.exchange.caught)

    def ticked(self, tick: Tick) -> None:
        count, controls, cell = len(self.strands), tick.controls, self.level.cell
        water, flow = (output.peek().reshape(-1, 3) for output in self._gauged)
        depths = water[2 * count :][: len(self._owners), 2]
        cells = np.flatnonzero(depths)
        caught = np.bincount(self._owners[cells], depths[cells], count) * cell**2
        is_wet = (water[:count, 1] > controls.min_depth) & (self.strands["width"] > 0)
        fed = np.flatnonzero(is_wet | (caught > 0))  # most lips of a mountain are dry
        now = _leaving(self.strands[fed], water[fed], water[fed + count], flow[fed + count], controls)
        # A lip that has run dry keeps its last arc, for the water that is still in the air.
        is_idle, is_wet = ~self._running(fed), is_wet[fed]
        self.brinks[fed[is_idle]] = now[is_idle]
        self.airborne[fed, -1] += caught[fed] * ~is_wet  # it came from the side, so it has no arc to show
        self._release(fed[is_wet], now[is_wet], caught[fed[is_wet]], tick)

    def _release(self, wet: NDArray[np.intp], now: Array, caught: Array, tick: Tick) -> None:
        """Neighbours share their water and their velocity, or the cells would show as stripes."""
        widths, controls = self.strands["width"][wet], tick.controls
        is_joined = (np.diff(wet) == 1) & (abs(np.diff(now[:, LEVEL])) < STEEP * self.level.cell)
        evened = _evened(
            np.column_stack([now, caught / widths]), widths, np.minimum(widths[:-1], widths[1:]) * is_joined
        )
        self.airborne[wet, 0] += evened[:, -1] * widths
        following = -math.expm1(-tick.seconds * math.sqrt(controls.gravity / controls.scale) / STEADYING)
        self.brinks[wet] += following * (evened[:, :-1] - self.brinks[wet])

    def _running(self, chosen: Any) -> NDArray[np.bool_]:
        return self.airborne[chosen, :-1].sum(1) > self._air().trickle

    def outputs(self) -> dict[str, Any]:
        running = self._running(slice(None))
        points = np.zeros((running.sum(), ROWS, MEMBERS), np.float32)
        self._on_arcs(strands.lay_sheet, running, points)
        points[..., :2] += [axis[0] for axis in self.level.centres[::-1]]
        return {"falls": with_hems(points, running, self.strands)}

    def state(self) -> dict[str, Any]:
        return {"brinks": self.brinks, "airborne": self.airborne}

    def restored(self) -> None:
        self._used = slice(0, self.level.grid.shape[0])
