"""A fixed budget of spray particles, fed by a simulation."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from ...kernels.compute.fields import GridField, MapField, OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.whitewater.spray import FASTEST_THROW, MOST_TRIES, SprayParams, find_spray, fly_drops
from ..curl.fronts import TRACKED, Fronts
from ..flow.level import Level
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from .falls import Falls

ROW = 512  # particles are laid out as an image this wide
DENSITY = 130  # the particles in a cubic metre of full spray, at life size


class Drops(NamedTuple):
    """Arrays of `ROW` particles a row."""

    position: Any
    velocity: Any
    size: Any  # 0 for those not in the air
    age: Any  # in seconds at life size


def drop_rows(budget: int) -> int:
    return -(-budget // ROW)


class Spray(ScenePart):
    lead_in = 24

    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        setup, falls = given.setup, next((part for part in given.earlier if isinstance(part, Falls)), None)
        if not (given.simulation and setup.drops):
            return None
        fronts = next((part for part in given.earlier if isinstance(part, Fronts)), None)
        return cls(given.simulation.level, setup.drops, setup.spray_amount, falls, fronts)

    def __init__(self, level: Level, budget: int, amount: float, falls: Falls | None, fronts: Fronts | None) -> None:
        self.level, self.amount, device = level, amount, level.grid.device
        self.grid = Grid(device, (drop_rows(budget), ROW))
        self._boil = falls.exchange.landing["boil"] if falls else MapField(level.grid, 0.0)
        self._fronts: dict[str, Any] = fronts.tracked if fronts else dict.fromkeys(TRACKED, MapField(level.grid, 0.0))
        self._drops = {name: GridField(self.grid) for name in ("x", "y", "z", "u", "v", "w", "size", "age")}
        self._shown = Drops(*(OutputField(device, self.grid.shape, width) for width in (3, 3, 1, 1)))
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
            wet=f.wet,
            boil=self._boil,
            front=self._fronts["front"],
            front_age=self._fronts["age"],
            **self._on_water,
        )

    def _fly(self) -> Iterator[Launch]:
        outputs = {f"out_{name}": output for name, output in self._shown._asdict().items()}
        f = self.level.flow
        yield self.grid.launch(fly_drops, surface=f.surface, bed=f.bed, **self._drops, **self._on_water, **outputs)

    def after_frame(self, step: FrameStep) -> None:
        level, index, seconds, controls = self.level, step.number, step.seconds, step.controls
        if not seconds:
            return
        (rows, columns), (y, x) = level.domain, level.centres
        salt = np.random.default_rng([int(level.ocean.sea.seed), abs(index), index < 0]).random(2)
        surf_speed, wind = level.ocean.surf_speed(controls), level.ocean.wind(controls)
        height, shape = level.ocean.surf_height(controls), (rows.stop - rows.start, columns.stop - columns.start)
        # As many are thrown from each rock whatever the budget and the domain, as long as there are enough to try it.
        wanted = self.amount * DENSITY * seconds * math.prod(shape) * level.cell**2 / controls.scale**3
        chance = wanted / math.prod(self.grid.shape)
        tries = min(math.ceil(chance * float(FASTEST_THROW) * surf_speed) or 1, MOST_TRIES)
        parameters = SprayParams(
            dt=seconds,
            cell=level.cell,
            gravity=controls.gravity,
            surf_speed=surf_speed,
            scale=controls.scale,
            film=controls.film,
            amount=chance / tries,
            tries=tries,
            thinness=np.clip(0.5 * controls.scale / level.cell, 0.3, 2),
            ageing=seconds / controls.scale**0.5,
            plume=3 / height,
            churn=index * seconds * 0.3 * surf_speed / height % 289,
            wind_x=wind.real,
            wind_y=wind.imag,
            drag=0.06 * controls.gravity / surf_speed,
            first_x=x[0],
            first_y=y[0],
            left=columns.start,
            bottom=rows.start,
            columns=shape[1],
            rows=shape[0],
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
