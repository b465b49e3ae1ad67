"""Makes the maps of fronts: from those that are followed in the solver, or from the analytic sea."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...kernels.compute.fields import DeviceTable, GridField
from ...kernels.compute.grid import Launch
from ...kernels.curl.analytic import analytic_fronts
from ...kernels.curl.maps import BLUR, BLUR_REACH, blur_fronts, describe_fronts, locate_fronts, pool_fronts
from ...kernels.waves.gerstner import SeaParams
from ..core.arrays import resample
from ..core.controls import Controls
from ..flow.level import Level
from ..scene.front_grid import FrontGrid
from ..surface.front_maps import FrontMaps
from ..surface.surface import Surface


class SolvedMaps(FrontMaps):
    def __init__(self, nodes: FrontGrid, level: Level, fronts: Mapping[str, GridField]) -> None:
        super().__init__(nodes, level.ocean, level.grid.device)
        self._fronts, (rows, columns) = fronts, level.domain
        self._cells = dict(first_cell_column=columns.start, first_cell_row=rows.start)
        self._cells |= dict(last_cell_column=columns.stop - 1, last_cell_row=rows.stop - 1)
        self._sums, self._halfway = (
            {f"sum_{name}": GridField(self.grid) for name in (*fronts, "x", "y")} for _ in "ab"
        )
        offsets = np.arange(-BLUR_REACH, BLUR_REACH + 1)
        weights = np.exp(-0.5 * (offsets / BLUR) ** 2)
        self._taps = DeviceTable(self.grid.device, np.column_stack([weights, weights * offsets]) / weights.sum())
        self._ahead = GridField(self.grid)

    def _launches(self) -> Iterator[Launch]:
        grid, sums = self.grid, self._sums
        yield grid.launch(pool_fronts, stride=round(self.nodes.spacing / self.ocean.cell), **self._fronts, **sums)
        passes = (sums, self._halfway, 1, "sum_x"), (self._halfway, sums, self._ahead.view.row, "sum_y")
        for sources, targets, line, moment in passes:
            for name, source in sources.items():
                given = dict(source=source, front=sources["sum_front"], target=targets[name], taps=self._taps)
                yield grid.launch(blur_fronts, **given, line=line, is_moment=int(name == moment))
        moments = {name: sums[name] for name in ("sum_x", "sum_y")}
        shared = {name: sums[name] for name in ("sum_front", "sum_east", "sum_north")}
        yield grid.launch(locate_fronts, **shared, **moments, ahead=self._ahead)
        means = {name: field for name, field in sums.items() if name not in moments}
        yield grid.launch(describe_fronts, ahead=self._ahead, all_ahead=self._ahead, **means, **self.outputs)

    def draw(self, sea: SeaParams, controls: Controls) -> None:
        self.grid.send(self.parameters(controls)._replace(**self._cells))
        self.grid.run(describe_fronts, self._launches)


class AnalyticMaps(FrontMaps):
    def __init__(self, nodes: FrontGrid, surface: Surface, height_map: Any) -> None:
        super().__init__(nodes, ocean := surface.ocean, surface.grid.device)
        found, mesh = ocean.refraction.on(*nodes.axes), surface.layout.axes
        gain = found.gain * (1 if height_map is None else resample(height_map, mesh, nodes.axes))
        maps: dict[str, Any] = dict(
            ground=resample(ocean.seabed.heights, mesh, nodes.axes), delay=found.delay, gain=gain, limit=found.limit
        )
        maps["delay_y"], maps["delay_x"] = np.gradient(found.delay, nodes.spacing)
        self._numbers = DeviceTable(self.grid.device, self.parameters(ocean.at_start))
        self._inputs = {name: surface.inputs[name] for name in ("waves", "long_waves")}
        self._inputs |= {name: GridField(self.grid, values) for name, values in maps.items()}

    def _launches(self) -> Iterator[Launch]:
        yield self.grid.launch(analytic_fronts, **self._inputs, numbers=self._numbers, **self.outputs)

    def draw(self, sea: SeaParams, controls: Controls) -> None:
        self._numbers.set(self.parameters(controls))
        self.grid.send(sea)
        self.grid.run(analytic_fronts, self._launches)
