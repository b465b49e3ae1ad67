"""Which blocks of a grid water has come near, and the deepest water and fastest flow in each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Region, padded
from ...kernels.compute.fields import OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.compute.language import BLOCK
from ...kernels.flow.block_maxima import MaximaParams, block_maxima, column_maxima
from ...kernels.flow.step import WALL
from ..core.parts import Part, Tick
from ..core.regions import grown
from .flow_fields import FlowFields


def greatest_in_blocks(cells: NDArray[Any]) -> NDArray[Any]:
    for axis in (1, 0):
        cells = np.maximum.reduceat(cells, np.arange(0, cells.shape[axis], BLOCK), axis)
    return cells


class WetBlocks(Part):
    """It restricts the grid's launches to those blocks and their neighbours. All others are dry land."""

    def __init__(self, grid: Grid, flow: FlowFields) -> None:
        self.grid, self.flow = grid, flow
        rows, columns = (padded(size) // BLOCK for size in grid.shape)
        self._of_columns = OutputField(grid.device, (2 * rows, grid.shape[1]))  # deepest, then fastest
        self._of_blocks = OutputField(grid.device, (2 * rows, columns))
        self._all_blocks = Region((2 * rows, columns))
        self.deepest, self.fastest = np.zeros((2, rows, columns), np.float32)
        self.flooded = np.zeros((rows, columns), bool)
        self._allowed: NDArray[np.bool_] | None = None
        self._restrict()
        grid.send(MaximaParams(last_block=columns - 1))

    def _restrict(self) -> None:
        active = grown(self.flooded)
        self.grid.restrict(Region(self.grid.shape, active, allowed=self._allowed))
        self._active_columns = Region((len(active), self.grid.shape[1]), active, 1, self._allowed)
        self._of_columns.set(0.0)

    def allow(self, blocks: NDArray[np.bool_]) -> None:
        """The others are neither stepped nor measured, wet or not."""
        self._allowed = blocks
        self._restrict()

    def flood(self, blocks: NDArray[np.bool_]) -> None:
        if (blocks > self.flooded).any():
            self.flooded = self.flooded | blocks
            self._restrict()

    def flood_cells(self, cells: NDArray[np.bool_]) -> None:
        self.flood(greatest_in_blocks(cells))

    def prepare(self, tick: Tick) -> bool:
        return True

    def launches(self) -> Iterator[Launch]:
        flow, of_columns = self.flow, self._of_columns
        yield self.grid.launch(
            column_maxima,
            self._active_columns,
            surface=flow.surface.view.every(BLOCK),
            bed=flow.bed.view.every(BLOCK),
            u=flow.u.view.every(BLOCK),
            v=flow.v.view.every(BLOCK),
            w=flow.w.view.every(BLOCK),
            line=flow.bed.view.row,
            deepest=of_columns,
            fastest=of_columns.view.at(len(self.flooded), 0),
        )
        yield self.grid.launch(block_maxima, self._all_blocks, of_columns=of_columns, of_blocks=self._of_blocks)

    def read(self) -> None:
        """Take in what the launches found."""
        self.deepest, self.fastest = self._of_blocks.peek().copy().reshape(2, *self.flooded.shape)
        self.flood(self.deepest > 0)

    def measure(self) -> None:
        self.grid.run(WetBlocks, self.launches)
        self.read()

    def blown_cell(self) -> tuple[int, int] | None:
        """A row and column near where the state has stopped being finite, if it has."""
        if self.deepest.max() < WALL:
            return None
        block = np.unravel_index(self.deepest.argmax(), self.deepest.shape)
        row, column = (
            min(BLOCK * int(at) + BLOCK // 2, size - 1) for at, size in zip(block, self.grid.shape, strict=True)
        )
        return row, column

    def state(self) -> dict[str, Any]:
        return {"flooded": self.flooded, "deepest": self.deepest, "fastest": self.fastest}

    def restored(self) -> None:
        self._restrict()
