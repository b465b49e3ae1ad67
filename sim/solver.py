"""The solver's state on a grid, its step, and how long that step may be."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.backends.device import Floats, Region, View, padded
from ..kernels.language import BLOCK
from ..kernels.mass import MASS
from ..kernels.momentum import MOMENTUM
from ..kernels.step import FASTEST_WAVE, WALL, Step
from ..kernels.tally import Limits, tally_blocks, tally_strips
from .controls import Controls
from .grid import Grid
from .regions import grown

COURANT = 0.5  # for the flow
WAVE_COURANT = 0.58  # for the pressure wave, which is stable up to 0.66
FORGETTING = 0.004  # the rate at which the impulse fades, in units of sqrt(g / h) for the deepest water
MOST_STEPS = 8  # in a tick, after which the step's length is chosen again
STATE = ("surface", "u", "v", "flux_x", "flux_y", "rise", "impulse", "pressure", "felt_pressure", "breaking")


class Breaking(NamedTuple):
    """How waves break. One set serves every case; docs/validation.md shows how well."""

    # Rates are in units of sqrt(g / h), and the effects are those at b = 1.
    persistence: float = 0.25  # the share of the onset that keeps a front breaking
    grip: float = 4.5  # 1 over the b from which that holds
    growth: float = 1.0  # of b, on a breaking front
    recovery: float = 0.15  # the fall of b elsewhere
    travel: float = 1.8  # the speed at which b runs down the front, over sqrt(g h)
    pressure_loss: float = 18.0
    rise_loss: float = 2.0
    mixing: float = 0.02  # the eddy viscosity, over h sqrt(g h)


def breaking_for(controls: Controls) -> Breaking:
    """Plain shallow water has no pressure to take a bore's energy, so the eddy viscosity does."""
    return Breaking() if controls.dispersion else Breaking(growth=20.0, mixing=0.2)


class Solver:
    def __init__(self, grid: Grid, bed: Floats, cell: float) -> None:
        self.grid, self.cell = grid, cell
        device, (rows, columns) = grid.device, grid.shape
        grid.add(*STATE[1:], "new_u", "new_v", "new_rise", "new_impulse", "new_pressure", "new_breaking")
        grid.set("bed", bed, WALL)
        grid.set("head", 0.0)
        grid.set("friction_map", 1.0)
        grid.planes["clamped"] = device.zeros(1, 1)

        blocks = padded(rows) // BLOCK, padded(columns) // BLOCK
        self._strips = device.zeros(2 * blocks[0], padded(columns))  # deepest, then fastest
        self._blocks = device.zeros(2 * blocks[0], padded(blocks[1]))
        self._all_blocks = Region((2 * blocks[0], blocks[1]))
        self.deepest, self.fastest = np.zeros((2, *blocks), np.float32)
        self.flooded = np.zeros(blocks, bool)
        self.cover(self.flooded)
        grid.send(Limits(last_block=blocks[1] - 1))

    def start(self, bed: Floats, surface: Floats, velocity: tuple[Floats, Floats] | None) -> None:
        grid = self.grid
        surface = np.maximum(surface, bed)
        grid.set("surface", surface, WALL)
        grid.set("new_surface", surface, WALL)
        self.flood(self.greatest_in_blocks(surface > bed))
        if velocity is None:
            return
        depth, rise = surface - bed, np.zeros_like(bed)
        for centred, name, flux, axis in zip(velocity, "uv", ("flux_x", "flux_y"), (1, 0), strict=True):
            top, sill = (np.maximum(part, np.roll(part, -1, axis)) for part in (surface, bed))
            faces = np.where(top > sill, (centred + np.roll(centred, -1, axis)) / 2, 0)
            np.moveaxis(faces, axis, 0)[-1] = 0
            grid.set(name, faces)
            grid.set(flux, faces * (depth + np.roll(depth, -1, axis)) / 2)
            climb = faces * (np.roll(bed, -1, axis) - bed)
            rise += (climb + np.roll(climb, 1, axis) - depth * (faces - np.roll(faces, 1, axis))) / (2 * self.cell)
        grid.set("rise", rise)

    def centred_velocity(self) -> tuple[Floats, Floats]:
        u, v = self.grid.get("u"), self.grid.get("v")
        return (u + np.pad(u, ((0, 0), (1, 0)))[:, :-1]) / 2, (v + np.pad(v, ((1, 0), (0, 0)))[:-1]) / 2

    @staticmethod
    def greatest_in_blocks(cells: NDArray[Any]) -> NDArray[Any]:
        for axis in (1, 0):
            cells = np.maximum.reduceat(cells, np.arange(0, cells.shape[axis], BLOCK), axis)
        return cells

    def flood(self, blocks: NDArray[np.bool_]) -> None:
        """From now on, compute these blocks and their neighbours. All others are dry land."""
        if (blocks > self.flooded).any():
            self.cover(self.flooded | blocks)

    def cover(self, flooded: NDArray[np.bool_]) -> None:
        self.flooded, active = flooded, grown(flooded)
        self.grid.restrict(Region(self.grid.shape, active))
        self._active_strips = Region((len(active), self.grid.shape[1]), active, block_rows=1)
        self.grid.device.write(self._strips, np.zeros(self._strips.shape, np.float32))

    def step_launches(self, steps: int) -> Iterator[Any]:
        grid = self.grid
        for _ in range(steps):
            yield grid.launch(MOMENTUM)
            grid.swap("u", "v", "rise", "impulse")
            in_place = {f"new_{name}": grid.view(name) for name in ("flux_x", "flux_y", "felt_pressure")}
            yield grid.launch(MASS, **in_place)
            grid.swap("surface", "pressure", "breaking")

    def tally_launches(self) -> Iterator[Any]:
        grid, strips = self.grid, self._strips
        tall = {name: View(view.address, view.row * BLOCK) for name, view in grid.views(tally_strips).items()}
        fastest = View(strips.address + strips.nbytes // 2, strips.view.row)
        line = grid.view("bed").row
        yield grid.launch(tally_strips, self._active_strips, line=line, deepest=strips, fastest=fastest, **tall)
        yield grid.launch(tally_blocks, self._all_blocks, strips=strips, greatest=self._blocks)

    def read_tally(self) -> None:
        tally = self.grid.device.peek(self._blocks)[:, : self.flooded.shape[1]]
        self.deepest, self.fastest = tally.reshape(2, *self.flooded.shape).copy()
        self.flood(self.deepest > 0)

    def measure(self) -> None:
        self.grid.run("tally", self.tally_launches)
        self.read_tally()

    def blown_cell(self) -> tuple[int, int] | None:
        """A row and column near where the state has stopped being finite, if it has."""
        if self.deepest.max() < WALL:
            return None
        block = np.unravel_index(self.deepest.argmax(), self.deepest.shape)
        row, column = (
            min(BLOCK * int(at) + BLOCK // 2, size - 1) for at, size in zip(block, self.grid.shape, strict=True)
        )
        return row, column

    def plan(self, seconds: float, longest_tick: float, controls: Controls) -> tuple[int, float]:
        """The steps of the next tick, and their length: equal ones that land on `seconds`."""
        stiffness = FASTEST_WAVE if controls.dispersion else 2
        waves = np.sqrt(np.float32(stiffness * controls.gravity) * self.deepest) + self.fastest
        flow = float(self.fastest.max())
        # The last two leave a sheet of water room to gather speed during the tick.
        signal = max(
            float(waves.max()) * COURANT / WAVE_COURANT, 2 * flow, math.sqrt(MOST_STEPS * controls.gravity * self.cell)
        )
        total = max(math.ceil(seconds * signal / (COURANT * self.cell) - 1e-9), 1)
        dt = seconds / total
        longest = min(longest_tick, self.cell / max(flow, 1e-9))  # foam is carried a cell at most
        ticks = math.ceil(total / min(max(int(longest / dt + 1e-9), 1), MOST_STEPS))
        return math.ceil(total / ticks), dt

    def prepare(self, dt: float, controls: Controls) -> None:
        fastest = COURANT * self.cell / dt
        self.grid.send(
            Step(
                dt=dt,
                dx=self.cell,
                ratio=dt / self.cell,
                gravity=controls.gravity,
                min_depth=controls.min_depth,
                dispersive_depth=10 * controls.min_depth if controls.dispersion else math.inf,
                drag=dt * controls.gravity * controls.friction**2,
                max_kick=dt * controls.max_acceleration,
                max_speed=min(controls.max_speed or fastest, fastest),
                memory=1 - FORGETTING * dt * math.sqrt(controls.gravity / max(float(self.deepest.max()), self.cell)),
                onset=controls.breaking_onset,
                **breaking_for(controls)._asdict(),
            )
        )
