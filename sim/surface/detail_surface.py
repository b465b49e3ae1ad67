"""Draws a detail region's finer water, with the same chop as the surface round it."""

from typing import Any

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.compute.fields import GridField, MapField, OutputField, RowField
from ...kernels.compute.grid import Grid
from ...kernels.waves.gerstner import SeaParams
from ..core.arrays import Array, resample
from ..flow.level import Level
from ..scene.detail import Corner, DetailGrid
from ..waves.chop import Chop
from ..waves.ocean import Ocean
from .drawing import Drawing
from .frame import DetailFrame


class DetailSurface(Drawing):
    """`ocean`, `inputs` and `shelter` are the surface's."""

    def __init__(self, level: Level, detail: DetailGrid, ocean: Ocean, inputs: dict[str, Any], shelter: Floats) -> None:
        super().__init__(Grid(level.grid.device, detail.shape), level, (0, 0))
        self.detail, self._ocean, self._all_shelter = detail, ocean, shelter
        grid, cell = self.grid, ocean.cell
        self._chop = Chop(self._ocean, grid.device, *detail.axes((0, 0)), spacing=cell)
        same = dict(dx=cell, inset_x=1e6, hollow=0.0, delay=0.0, gain=0.0, limit=0.0, height_map=1.0)
        self.inputs = inputs | self._chop.inputs
        self.inputs |= {name: MapField(grid, value, None) for name, value in (same | dict(x=0.0, shelter=0.0)).items()}
        self.inputs |= {name: RowField(grid, value) for name, value in dict(y=0.0, dy=cell, inset_y=1e6).items()}
        self.inputs["ground"] = GridField(grid, outside=None)
        self.relief = OutputField(grid.device, detail.shape)
        self._place: Any = None  # the corner and the relief of the simulation
        self.shown: Any = None  # and of the frame that the device holds

    def move_to(self, corner: Corner, ground: Floats, relief: Floats) -> None:
        (y, x), shelter = self.detail.axes(corner), self._all_shelter
        if shelter.ndim:
            shelter = resample(shelter, self._ocean.seabed.layout.axes, (y, x))
        for name, values in dict(x=x, y=y, ground=ground, shelter=shelter).items():
            self.inputs[name].set(values)
        self._chop.move_to(y, x)
        self._place = corner, relief

    def _show_place(self, place: Any) -> None:
        if place is not self.shown:
            self.shown = place
            self.relief.set(place[1])

    def draw(self, sea: SeaParams, waves: Array) -> None:
        self.grid.send(sea._replace(cell=self.detail.cell, lean=sea.lean * self.detail.cell / sea.cell))
        self._chop.turn_to(waves)
        self._show_place(self._place)
        self.run()

    def fetch_detail(self) -> DetailFrame:
        return DetailFrame(self.fetch(), self.shown[1], self.shown[0], self.detail)

    def hold_detail(self, shown: DetailFrame) -> None:
        self.hold(shown.frame)
        self._show_place((shown.corner, np.asarray(shown.relief)))
