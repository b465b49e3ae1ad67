"""What the flow carries and leaves behind: foam and its pattern, the tracer, wet ground."""

from collections.abc import Iterator
from typing import Any

from ..kernels.foam import Ageing, carry_foam
from .controls import Controls
from .grid import Grid
from .ocean import Ocean

CARRIED = ("foam", "tracer", "drift_x", "drift_y", "roller")
STATE = (*CARRIED, "wet")
HEAVIEST_ROLLER = 0.045  # over the depth


class Foam:
    def __init__(self, grid: Grid, ocean: Ocean) -> None:
        self.grid, self.ocean = grid, ocean
        grid.add(*STATE, *(f"new_{name}" for name in CARRIED))

    def prepare(self, tick: float, controls: Controls) -> None:
        self.grid.send(
            Ageing(
                dt=tick,
                dx=self.ocean.cell,
                gravity=controls.gravity,
                roller=HEAVIEST_ROLLER * controls.dispersion,
                film=controls.film,
                lively=self.ocean.lively(controls),
                foam_rate=1 / controls.foam_life,
                drying_rate=1 / controls.drying_time,
                settling_rate=1 / controls.tracer_life,
                stirring=controls.stirring * 3 / controls.foam_life,
            )
        )

    def launches(self) -> Iterator[Any]:
        yield self.grid.launch(carry_foam)
        self.grid.swap(*CARRIED)
