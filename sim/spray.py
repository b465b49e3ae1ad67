"""A fixed budget of spray particles, fed by a simulation."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.backends.device import Floats
from ..kernels.spray import Spraying, find_spray, fly_drops
from .grid import Grid
from .simulation import Simulation

ROW = 512  # particles are laid out as an image this wide
STATE = ("x", "y", "z", "u", "v", "w", "size")
SHARED = ("splash", "emission", "throw_x", "throw_y", "throw_z")


class Drops(NamedTuple):
    position: Floats
    velocity: Floats
    size: Floats  # 0 for those not in the air


def drop_rows(budget: int) -> int:
    return -(-budget // ROW)


class Spray:
    def __init__(self, simulation: Simulation, budget: int, amount: float) -> None:
        self.simulation, self.amount = simulation, amount
        self.grid = Grid(simulation.device, (drop_rows(budget), ROW))
        self.grid.add(*STATE)
        simulation.grid.add(*SHARED)
        simulation.also_saved += ["splash", "emission"]
        widths = {"out_position": (3,), "out_velocity": (3,), "out_size": ()}
        self._outputs = {name: simulation.device.zeros(*self.grid.shape, *width) for name, width in widths.items()}

    def fly(self, seconds: float, index: int) -> None:
        simulation, main, controls = self.simulation, self.simulation.grid, self.simulation.controls
        (rows, columns), (y, x) = simulation.domain, simulation.centres
        salt = np.random.default_rng([int(simulation.ocean.sea.seed), abs(index), index < 0]).random(2)
        lively = simulation.ocean.lively(controls)
        parameters = Spraying(
            dt=seconds,
            cell=simulation.cell_size,
            gravity=controls.gravity,
            lively=lively,
            scale=controls.scale,
            film=controls.film,
            amount=self.amount * min(seconds * controls.gravity / lively * 4, 1),
            wind_x=controls.wind_x,
            wind_y=controls.wind_y,
            drag=0.06 * controls.gravity / lively,
            first_x=x[0],
            first_y=y[0],
            left=columns.start,
            bottom=rows.start,
            columns=columns.stop - columns.start,
            rows=rows.stop - rows.start,
            salt_x=salt[0],
            salt_y=salt[1],
        )
        main.send(parameters)
        self.grid.send(parameters)
        main.run("spray", lambda: [main.launch(find_spray)])
        shared = {name: main.view(name) for name in ("surface", *SHARED)}
        self.grid.run(shared["surface"], lambda: [self.grid.launch(fly_drops, **shared, **self._outputs)])

    def drops(self) -> Drops:
        return Drops(*map(self.grid.device.peek, self._outputs.values()))

    def _buffers(self) -> dict[str, Any]:
        return {f"spray_{name}": buffer for name, buffer in (self.grid.planes | self._outputs).items()}

    def save(self) -> dict[str, NDArray[Any]]:
        return {name: self.grid.device.read(buffer) for name, buffer in self._buffers().items()}

    def restore(self, state: dict[str, NDArray[Any]]) -> None:
        for name, buffer in self._buffers().items():
            self.grid.device.write(buffer, state[name])
