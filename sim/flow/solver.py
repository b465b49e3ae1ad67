"""The solver's step, and how long that step may be."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.compute.fields import DeviceTable, swap
from ...kernels.compute.grid import Grid, Launch
from ...kernels.flow.mass import MASS
from ...kernels.flow.momentum import MOMENTUM
from ...kernels.flow.step import FASTEST_WAVE, StepParams
from ..core.controls import Controls
from ..core.parts import Part, Tick
from .flow_fields import FlowFields
from .wet_blocks import WetBlocks

COURANT = 0.5  # for the flow
WAVE_COURANT = 0.58  # for the pressure wave, which is stable up to 0.66
FORGETTING = 0.004  # the rate at which the impulse fades, in units of sqrt(g / h) for the deepest water
MOST_STEPS = 8  # in a tick, after which the step's length is chosen again


class Breaking(NamedTuple):
    """How waves break. One set serves every case; docs/validation.md shows how well."""

    # Rates are in units of sqrt(g / h), and the effects are those at b = 1.
    persistence: float = 0.25  # the share of the onset that keeps a front breaking
    grip: float = 4.5  # 1 over the b from which that holds
    growth: float = 1.0  # of b, on a breaking front
    recovery: float = 0.15  # the fall of b elsewhere
    travel: float = 1.8  # the speed at which b runs down the front, over sqrt(g h)
    pressure_loss: float = 18.0
    w_loss: float = 2.0
    mixing: float = 0.02  # the eddy viscosity, over h sqrt(g h)


def breaking_for(controls: Controls) -> Breaking:
    """Plain shallow water has no pressure to take a bore's energy, so the eddy viscosity does."""
    return Breaking() if controls.dispersion else Breaking(growth=20.0, mixing=0.2)


class Solver(Part):
    def __init__(self, grid: Grid, flow: FlowFields, blocks: WetBlocks, cell: float) -> None:
        self.grid, self.flow, self.blocks, self.cell = grid, flow, blocks, cell
        self.clamped = DeviceTable(grid.device, [0.0])
        self._steps = 0

    def start(self, bed: Floats, surface: Floats, velocity: tuple[Floats, Floats] | None) -> None:
        """`velocity` is at cell centres."""
        flow, surface = self.flow, np.maximum(surface, bed)
        flow.surface.set(surface)
        self.blocks.flood_cells(surface > bed)
        if velocity is None:
            return
        depth, w = surface - bed, np.zeros_like(bed)
        for centred, speed, flux, axis in zip(
            velocity, (flow.u, flow.v), (flow.flux_x, flow.flux_y), (1, 0), strict=True
        ):
            top, sill = (np.maximum(part, np.roll(part, -1, axis)) for part in (surface, bed))
            faces = np.where(top > sill, (centred + np.roll(centred, -1, axis)) / 2, 0)
            np.moveaxis(faces, axis, 0)[-1] = 0
            speed.set(faces)
            flux.set(faces * (depth + np.roll(depth, -1, axis)) / 2)
            climb = faces * (np.roll(bed, -1, axis) - bed)
            w += (climb + np.roll(climb, 1, axis) - depth * (faces - np.roll(faces, 1, axis))) / (2 * self.cell)
        flow.w.set(w)

    def plan(self, seconds: float, longest_tick: float, controls: Controls) -> tuple[int, float]:
        """The steps of the next tick, and their length: equal ones that land on `seconds`."""
        stiffness = FASTEST_WAVE if controls.dispersion else 2
        waves = np.sqrt(np.float32(stiffness * controls.gravity) * self.blocks.deepest) + self.blocks.fastest
        flow = float(self.blocks.fastest.max())
        # The last two leave a sheet of water room to gather speed during the tick.
        signal = max(
            float(waves.max()) * COURANT / WAVE_COURANT, 2 * flow, math.sqrt(MOST_STEPS * controls.gravity * self.cell)
        )
        total = max(math.ceil(seconds * signal / (COURANT * self.cell) - 1e-9), 1)
        dt = seconds / total
        longest = min(longest_tick, self.cell / max(flow, 1e-9))  # foam is carried a cell at most
        ticks = math.ceil(total / min(max(int(longest / dt + 1e-9), 1), MOST_STEPS))
        return math.ceil(total / ticks), dt

    def prepare(self, tick: Tick) -> int:
        self._steps, dt, controls = tick.steps, tick.dt, tick.controls
        fastest, deepest = COURANT * self.cell / dt, max(float(self.blocks.deepest.max()), self.cell)
        self.grid.send(
            StepParams(
                dt=dt,
                dx=self.cell,
                ratio=dt / self.cell,
                gravity=controls.gravity,
                min_depth=controls.min_depth,
                dispersive_depth=10 * controls.min_depth if controls.dispersion else math.inf,
                drag=dt * controls.gravity * controls.friction**2,
                max_kick=dt * controls.max_acceleration,
                max_speed=min(controls.max_speed or fastest, fastest),
                memory=1 - FORGETTING * dt * math.sqrt(controls.gravity / deepest),
                onset=controls.breaking_onset,
                **breaking_for(controls)._asdict(),
            )
        )
        return self._steps

    def launches(self) -> Iterator[Launch]:
        f = self.flow
        both = dict(surface=f.surface, bed=f.bed, u=f.u, v=f.v, w=f.w, impulse=f.impulse, breaking=f.breaking)
        for _ in range(self._steps):
            yield self.grid.launch(
                MOMENTUM,
                **both,
                head=f.head,
                roller=f.roller,
                friction_map=f.friction_map,
                flux_x=f.flux_x,
                flux_y=f.flux_y,
                predicted_pressure=f.predicted_pressure,
                new_u=f.u.next,
                new_v=f.v.next,
                new_w=f.w.next,
                new_impulse=f.impulse.next,
                clamped=self.clamped,
            )
            swap(f.u, f.v, f.w, f.impulse)
            yield self.grid.launch(
                MASS,
                **both,
                pressure=f.pressure,
                new_surface=f.surface.next,
                new_flux_x=f.flux_x,
                new_flux_y=f.flux_y,
                new_pressure=f.pressure.next,
                new_predicted_pressure=f.predicted_pressure,
                new_breaking=f.breaking.next,
            )
            swap(f.surface, f.pressure, f.breaking)
