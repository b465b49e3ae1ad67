"""A fixed budget of spray particles, fed by a simulation."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from ...kernels.compute.fields import GridField, OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.whitewater.spray import SprayParams, find_spray, fly_drops
from ..flow.level import Level
from ..surface.scene_part import FrameStep, Ingredients, ScenePart

ROW = 512  # particles are laid out as an image this wide


class Drops(NamedTuple):
    """Arrays of `ROW` particles a row."""

    position: Any
    velocity: Any
    size: Any  # 0 for those not in the air


def drop_rows(budget: int) -> int:
    return -(-budget // ROW)


class Spray(ScenePart):
    lead_in = 24

    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        setup = given.setup
        return (
            cls(given.simulation.level, setup.drops, setup.spray_amount) if given.simulation and setup.drops else None
        )

    def __init__(self, level: Level, budget: int, amount: float) -> None:
        self.level, self.amount, device = level, amount, level.grid.device
        self.grid = Grid(device, (drop_rows(budget), ROW))
        self._drops = {name: GridField(self.grid) for name in ("x", "y", "z", "u", "v", "w", "size")}
        self._shown = Drops(*(OutputField(device, self.grid.shape, width) for width in (3, 3, 1)))
        self._on_water = {
            name: GridField(level.grid) for name in ("splash", "emission", "throw_x", "throw_y", "throw_z")
        }

    def _find(self) -> Iterator[Launch]:
        f = self.level.flow
        yield self.level.grid.launch(
            find_spray,
            surface=f.surface,
            bed=f.bed,
            head=f.head,
            u=f.u,
            v=f.v,
            flux_x=f.flux_x,
            flux_y=f.flux_y,
            breaking=f.breaking,
            foam=f.foam,
            **self._on_water,
        )

    def _fly(self) -> Iterator[Launch]:
        outputs = {f"out_{name}": output for name, output in self._shown._asdict().items()}
        yield self.grid.launch(fly_drops, surface=self.level.flow.surface, **self._drops, **self._on_water, **outputs)

    def after_frame(self, step: FrameStep) -> None:
        level, index, seconds, controls = self.level, step.number, step.seconds, step.controls
        if not seconds:
            return
        (rows, columns), (y, x) = level.domain, level.centres
        salt = np.random.default_rng([int(level.ocean.sea.seed), abs(index), index < 0]).random(2)
        surf_speed = level.ocean.surf_speed(controls)
        parameters = SprayParams(
            dt=seconds,
            cell=level.cell,
            gravity=controls.gravity,
            surf_speed=surf_speed,
            scale=controls.scale,
            film=controls.film,
            amount=self.amount * min(seconds * controls.gravity / surf_speed * 4, 1),
            wind_x=controls.wind_x,
            wind_y=controls.wind_y,
            drag=0.06 * controls.gravity / surf_speed,
            first_x=x[0],
            first_y=y[0],
            left=columns.start,
            bottom=rows.start,
            columns=columns.stop - columns.start,
            rows=rows.stop - rows.start,
            salt_x=salt[0],
            salt_y=salt[1],
        )
        level.grid.send(parameters)
        self.grid.send(parameters)
        level.grid.run(find_spray, self._find)
        self.grid.run(fly_drops, self._fly)

    def outputs(self) -> dict[str, Any]:
        return {"drops": Drops(*(output.peek() for output in self._shown))}

    def state(self) -> dict[str, Any]:
        shown = {f"shown_{name}": output for name, output in self._shown._asdict().items()}
        return self._drops | shown | {name: self._on_water[name] for name in ("splash", "emission")}
