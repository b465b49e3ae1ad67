"""What the flow carries and leaves behind: foam and its pattern, the tracer, wet ground."""

from collections.abc import Iterator
from typing import Any

from ..kernels.foam import Ageing, carry_foam, spill_whitecaps
from .arrays import Array
from .chop import Chop
from .controls import Controls
from .grid import Grid
from .ocean import Ocean

CARRIED = ("foam", "tracer", "drift_x", "drift_y")
STATE = (*CARRIED, "wet")
WHITECAP_TICKS = 4  # whitecaps leave foam on one tick in this many


class Foam:
    def __init__(self, grid: Grid, ocean: Ocean, centres: tuple[Array, Array]) -> None:
        self.grid, self.ocean, self._chop = grid, ocean, Chop(ocean, grid.device, *centres)
        self.spilling = False
        grid.add(*STATE, *(f"new_{name}" for name in CARRIED))
        grid.set_rows("y", centres[0])
        grid.set("x", centres[1])

    def prepare(self, tick: float, count: int, waves: Array, clock: float, controls: Controls) -> None:
        """For a tick of this length, with `count` ticks before it, that ends with this table of waves."""
        ocean = self.ocean
        self.spilling = count % WHITECAP_TICKS == 0 and len(ocean.wavenumber) > ocean.long_waves
        if self.spilling:
            self._chop.turn_to(waves)
            self.grid.send(ocean.parameters(clock, controls))
        self.grid.send(
            Ageing(
                dt=tick,
                dx=ocean.cell,
                gravity=controls.gravity,
                film=controls.film,
                lively=ocean.lively(controls),
                foam_rate=1 / controls.foam_life,
                drying_rate=1 / controls.drying_time,
                settling_rate=1 / controls.tracer_life,
                stirring=controls.stirring * 3 / controls.foam_life,
            )
        )

    def launches(self) -> Iterator[Any]:
        yield self.grid.launch(carry_foam)
        self.grid.swap(*CARRIED)
        if self.spilling:
            yield self.grid.launch(spill_whitecaps, **self._chop.arrays)
