"""A detail region: finer cells under an object, with the ground that they pass over."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ...kernels.flow.nesting import Window
from ..core.arrays import Array, resample
from ..core.tracks import Track
from ..terrain.seabed import Seabed

TILE = 64  # cells along a tile of ground
NONE = -1
Corner = tuple[int, int]  # a region's first row and column, counted from its origin


class DetailGrid(NamedTuple):
    """What stays the same as a region travels."""

    rows: int
    columns: int
    cell: float
    fade: int
    origin_y: float
    origin_x: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def origin(self) -> Array:
        return np.array([self.origin_y, self.origin_x])

    def axes(self, corner: Corner) -> tuple[Array, Array]:
        y, x = (self.origin[n] + (corner[n] + np.arange(self.shape[n])) * self.cell for n in (0, 1))
        return y, x

    def window(self, corner: Any) -> Window:
        """The corner may be of arrays, or of nodes."""
        first = corner[1] * self.cell + self.origin_x, corner[0] * self.cell + self.origin_y
        return Window(*first, self.cell, self.columns - 1, self.rows - 1, self.fade)

    def corner_round(self, place: Array, low: Array, high: Array) -> NDArray[np.int64]:
        """As near to centred on a place as it can be, between two others. All three end in (y, x)."""
        last = np.subtract(self.shape, 1)
        wanted, least, most = ((part - self.origin) / self.cell for part in (place, low, high))
        return np.clip(np.round(wanted - last / 2), np.ceil(least), np.floor(most) - last).astype(np.int64)


@dataclass(eq=False)
class Detail:
    grid: DetailGrid
    places: Track  # its centre: in the water's space, or in that of the float which carries it
    tiles: NDArray[np.int32]  # each one's row and column, and the first frame that needs it
    ground: Floats  # [tile, row, column]
    parent: int = NONE  # the earlier region that feeds it
    carrier: int = NONE  # among the floats

    def ground_at(self, corner: Corner, seabed: Seabed) -> tuple[Floats, Floats]:
        """Its heights, and the seabed's. A float may drift to where there are no tiles, and then the two agree."""
        coarse = resample(seabed.heights, seabed.layout.axes, self.grid.axes(corner))
        fine, starts = coarse.copy(), self.tiles[:, :2] * TILE - corner
        for number in np.flatnonzero(((starts > -TILE) & (starts < self.grid.shape)).all(axis=1)):
            row, column = starts[number]
            part = fine[max(row, 0) : row + TILE, max(column, 0) : column + TILE]
            part[:] = self.ground[number, max(-row, 0) :, max(-column, 0) :][: len(part), : part.shape[1]]
        return fine, coarse
