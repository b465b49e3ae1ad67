"""One grid of drawn vertices on a device."""

from collections.abc import Callable, Iterator
from typing import Any

from ...kernels.compute.binding import View
from ...kernels.compute.fields import OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.surface.draw import draw_surface
from ...kernels.surface.solved import SolverFields
from ..flow.level import Level
from .frame import ATTRIBUTES, Frame


class Drawing:
    """`first` is the level's row and column at the first vertex."""

    inputs: dict[str, Any]

    def __init__(self, grid: Grid, level: Level | None, first: tuple[int, int]) -> None:
        self.grid, self.level, self._first = grid, level, first
        self.outputs = {name: OutputField(grid.device, grid.shape, found.width) for name, found in ATTRIBUTES.items()}

    def _solver_views(self) -> dict[str, View]:
        if self.level is None:
            return dict.fromkeys(SolverFields._fields, self.inputs["ground"].view.unread())
        flow = self.level.flow
        return {name: getattr(flow, name).view.at(*self._first).overlapping() for name in SolverFields._fields}

    def _launches(self) -> Iterator[Launch]:
        outputs = {f"out_{name}": output for name, output in self.outputs.items()}
        yield self.grid.launch(draw_surface, **self.inputs, **self._solver_views(), **outputs)

    def run(self) -> None:
        self.grid.run(draw_surface, self._launches)

    def fetch(self, meanwhile: Callable[[], object] = lambda: None) -> Frame:
        """The frame's arrays are overwritten by the next one. `meanwhile` runs while they are read back."""
        outputs = self.outputs.values()
        fetched = self.grid.device.fetch([output.buffer for output in outputs], meanwhile)
        return Frame(*(output.trimmed(values) for output, values in zip(outputs, fetched, strict=True)))

    def hold(self, frame: Frame) -> None:
        """Take a frame from elsewhere, as if it had been drawn."""
        for output, values in zip(self.outputs.values(), frame, strict=True):
            output.set(values)
