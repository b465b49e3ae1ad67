"""Where the mesh's vertices rest: one for each cell of the domain, and rings that stretch to the horizon."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.language import BLOCK
from ..core.arrays import Array
from ..core.errors import InputError, require_positive
from ..core.sides import ENDS, SIDES, Side

APRON = 16  # uniform cells beyond the domain, over which the solver fades into the analytic sea
HORIZON = 30_000.0
LONGEST_SIDE = 16_384
COAST_CELLS, MOST_COAST_LINES = 4, 400  # the spacing of the rings along a long coast, unless it takes more lines
Rings = tuple[tuple[float, ...], ...]  # for each side, its vertices' distances beyond the domain


class RingRule(NamedTuple):
    """Cells grow gently while they can still show the swell, and quickly after that."""

    apron: int = APRON
    horizon: float = HORIZON
    gentle: float = 1.07
    gentle_to: float = 16  # cells
    quick: float = 1.25
    multiple: int = BLOCK  # rows that fill whole blocks go to Blender with no copy

    def _ring(self, cell: float, reach: float) -> Array:
        steps, widest = [cell] * self.apron, max(COAST_CELLS * cell, reach / MOST_COAST_LINES)
        total = sum(steps)
        while total < self.horizon:
            step = steps[-1] * (self.gentle if steps[-1] < self.gentle_to * cell else self.quick)
            steps.append(min(step, widest) if total < reach else step)
            total += steps[-1]
        return np.cumsum(steps)

    def rings(
        self, shape: tuple[int, int], cell: float, walls: Collection[str], reach: Sequence[float] = (0.0,) * 4
    ) -> Rings:
        """For `reach` beyond each side, cells stay small enough to show surf."""
        found = {
            side: np.empty(0) if side in walls else self._ring(cell, far)
            for side, far in zip(SIDES, reach, strict=True)
        }
        for count, (low, high) in zip(shape, ENDS, strict=True):
            if len(ring := found[high]):  # the outermost cell is split up, to make up the multiple
                spare = -(count + len(found[low]) + len(ring)) % self.multiple
                found[high] = np.concatenate([ring[:-2], np.linspace(ring[-2], ring[-1], spare + 2)])
        return tuple(tuple(found[side].tolist()) for side in SIDES)


def require_grid(shape: tuple[int, ...], cell_size: float) -> None:
    require_positive("The cell size", cell_size)
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"The bed has shape {shape}. Give a 2-D array, [y, x].")
    if max(shape) > LONGEST_SIDE:
        raise InputError(
            f"The grid is {shape[1]} by {shape[0]} cells, too large for memory: the limit is "
            f"{LONGEST_SIDE} a side. Raise the cell size or shrink the domain."
        )


@dataclass(frozen=True)
class MeshLayout:
    """A stored layout brings its own rings, so a bake does not depend on how this release would choose them."""

    shape: tuple[int, int]  # of the domain: rows, columns
    cell: float
    walls: tuple[str, ...] = ()
    rings: Rings = field(default=(), repr=False)

    def __post_init__(self) -> None:
        require_grid(self.shape, self.cell)
        object.__setattr__(self, "shape", tuple(self.shape))
        object.__setattr__(self, "walls", tuple(self.walls))
        rings = self.rings or RingRule().rings(self.shape, self.cell, self.walls)
        object.__setattr__(self, "rings", tuple(map(tuple, rings)))

    def _ring(self, side: Side) -> Array:
        return np.array(self.rings[SIDES.index(side)])

    def _axis(self, axis: int) -> Array:
        count, (low, high) = self.shape[axis], map(self._ring, ENDS[axis])
        inner = (np.arange(count) - (count - 1) / 2) * self.cell
        return np.concatenate([inner[0] - low[::-1], inner, inner[-1] + high])

    @cached_property
    def y(self) -> Array:
        return self._axis(0)

    @cached_property
    def x(self) -> Array:
        return self._axis(1)

    @property
    def axes(self) -> tuple[Array, Array]:
        return self.y, self.x

    @cached_property
    def domain(self) -> tuple[slice, slice]:
        row, column = (len(self._ring(low)) for low, _ in ENDS)
        return slice(row, row + self.shape[0]), slice(column, column + self.shape[1])

    @property
    def middle(self) -> tuple[float, float]:
        """The y and x of the vertex that finer lattices are counted from."""
        y, x = (line[(part.start + part.stop) // 2] for line, part in zip(self.axes, self.domain, strict=True))
        return float(y), float(x)

    @property
    def mesh_shape(self) -> tuple[int, int]:
        return len(self.y), len(self.x)

    @property
    def open_sides(self) -> list[Side]:
        return [side for side in SIDES if side not in self.walls]

    @cached_property
    def rest(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The x and y that a bake measures each vertex's shift from, ready to broadcast."""
        return self.x.astype(np.float32), self.y.astype(np.float32)[:, None]

    def inset(self, side: Side) -> Array:
        """How far inside a side each column or row lies: negative beyond it."""
        axis, part = self.axes[side.axis], self.domain[side.axis]
        return axis - axis[part.start] if side.inward > 0 else axis[part.stop - 1] - axis

    def insets(self) -> tuple[Array, Array]:
        """The same for each row and each column, from the nearest side that is open."""
        rows, columns = (
            np.minimum(*(self.inset(side) + HORIZON * (side in self.walls) for side in ends)) for ends in ENDS
        )
        return rows, columns

    def extrude(self, inner: NDArray[np.floating]) -> NDArray[np.float32]:
        """Carry an array of the domain's shape straight outward over the rings."""
        pads = [(part.start, size - part.stop) for part, size in zip(self.domain, self.mesh_shape, strict=True)]
        return np.pad(inner.astype(np.float32), pads, mode="edge")
