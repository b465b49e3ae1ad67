"""The ground under the whole drawn sea: a uniform domain, and a ring stretching to the horizon."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..kernels.language import BLOCK
from .arrays import Array, smoothstep
from .errors import InputError, require_positive

SIDES = ("west", "east", "south", "north")  # -x, +x, -y, +y
APRON = 16  # uniform cells beyond the domain, over which the solver fades into the analytic sea
HORIZON = 30_000.0
LONGEST_SIDE = 16_384
HIGHEST = 2.0e4


def _ring(cell: float) -> Array:
    """Distances beyond the domain. Cells grow gently while they can still show the swell."""
    steps = [cell] * APRON
    while sum(steps) < HORIZON:
        steps.append(steps[-1] * (1.07 if steps[-1] < 16 * cell else 1.25))
    return np.cumsum(steps)


def stretched_axis(count: int, cell: float, rings: tuple[bool, bool]) -> tuple[Array, int]:
    """Vertex coordinates about the domain's centre, and the index where the domain starts."""
    inner = (np.arange(count) - (count - 1) / 2) * cell
    low, high = (_ring(cell) if wanted else np.empty(0) for wanted in rings)
    # Rows that fill whole blocks go to Blender with no copy, so the outermost cell is split up.
    spare = -(count + len(low) + len(high)) % BLOCK
    if rings[1]:
        high = np.concatenate([high[:-2], np.linspace(high[-2], high[-1], spare + 2)])
    return np.concatenate([inner[0] - low[::-1], inner, inner[-1] + high]), len(low)


def require_grid(shape: tuple[int, ...], cell_size: float) -> None:
    require_positive("The cell size", cell_size)
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"The bed has shape {shape}. Give a 2-D array, [y, x].")
    if max(shape) > LONGEST_SIDE:
        raise InputError(
            f"The grid is {shape[1]} by {shape[0]} cells, too large for memory: the limit is "
            f"{LONGEST_SIDE} a side. Raise the cell size or shrink the domain."
        )


def checked_array(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    try:
        array = np.broadcast_to(np.ma.filled(np.ma.asarray(values, float), np.nan), shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers of the bed's shape, {shape}.") from error
    if not (sound := np.isfinite(array)).all():
        row, column = np.unravel_index(sound.argmin(), shape)
        raise InputError(f"{name} is not finite at row {row}, column {column}. Fill in NaN and infinite values.")
    return array


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the mesh's vertices rest. Those in the domain are the solver's cells."""

    shape: tuple[int, int]  # of the domain: rows, columns
    cell: float
    walls: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_grid(self.shape, self.cell)

    def _axis(self, count: int, sides: Collection[str]) -> tuple[Array, slice]:
        low, high = (side not in self.walls for side in sides)
        axis, start = stretched_axis(count, self.cell, (low, high))
        return axis, slice(start, start + count)

    @cached_property
    def x(self) -> Array:
        return self._axis(self.shape[1], SIDES[:2])[0]

    @cached_property
    def y(self) -> Array:
        return self._axis(self.shape[0], SIDES[2:])[0]

    @cached_property
    def domain(self) -> tuple[slice, slice]:
        return self._axis(self.shape[0], SIDES[2:])[1], self._axis(self.shape[1], SIDES[:2])[1]

    @property
    def mesh_shape(self) -> tuple[int, int]:
        return len(self.y), len(self.x)

    @cached_property
    def rest(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The x and y that a bake measures each vertex's shift from, ready to broadcast."""
        return self.x.astype(np.float32), self.y.astype(np.float32)[:, None]

    def inset(self, side: str) -> Array:
        """How far inside a side each column or row lies: negative beyond it."""
        axis, part = (self.x, self.domain[1]) if side in SIDES[:2] else (self.y, self.domain[0])
        return axis - axis[part.start] if side in SIDES[::2] else axis[part.stop - 1] - axis

    def insets(self) -> tuple[Array, Array]:
        """The same for each row and each column, from the nearest side that is open."""
        west, east, south, north = (self.inset(side) + HORIZON * (side in self.walls) for side in SIDES)
        return np.minimum(south, north), np.minimum(west, east)

    def extrude(self, inner: NDArray[np.floating]) -> NDArray[np.float32]:
        """Carry an array of the domain's shape straight outward over the ring."""
        pads = [(part.start, size - part.stop) for part, size in zip(self.domain, self.mesh_shape, strict=True)]
        return np.pad(inner.astype(np.float32), pads, mode="edge")


@dataclass(frozen=True, eq=False)
class Seabed:
    layout: Layout
    heights: NDArray[np.float32]  # above sea level, at every vertex

    def __post_init__(self) -> None:
        if not abs(self.heights).max() < HIGHEST:
            raise InputError(
                f"The bed lies more than {HIGHEST / 1000:g} km from sea level. Replace no-data values, "
                "and check the sea level and the units."
            )

    def rim(self, side: str) -> NDArray[np.float32]:
        return edge_of(self.heights, side)

    @property
    def open_depth(self) -> float:
        """The depth of the open sea, where the sea state holds as given. A tank or a lake gives its deepest."""
        depths = [-float(self.rim(side).min()) for side in SIDES if side not in self.layout.walls]
        return max([*depths, 0.0]) or max(-float(self.heights.min()), 0.0)


def edge_of(array: NDArray[Any], side: str) -> NDArray[Any]:
    return {"west": array[:, 0], "east": array[:, -1], "south": array[0], "north": array[-1]}[side]


def continued(bed: Array, layout: Layout) -> Seabed:
    """A bed with nothing known beyond it. Coasts run straight on; seaward sides level off."""
    heights = layout.extrude(bed)
    edges = {side: -edge_of(bed, side) for side in SIDES if side not in layout.walls}
    deepest = max((float(depths.max()) for depths in edges.values()), default=0.0)
    typical = {side: float(np.mean(depths)) for side, depths in edges.items()}
    for side, depths in edges.items():
        if deepest > 0 and typical[side] >= 0.8 * max(typical.values()) and np.mean(depths > 0) > 0.9:
            beyond, lines = -layout.inset(side), heights.T if side in SIDES[:2] else heights
            share = smoothstep(beyond[beyond > 0], 0, max(12 * deepest, 2 * APRON * layout.cell))
            lines[beyond > 0] += share[:, None] * (-deepest - lines[beyond > 0])
    return Seabed(layout, heights)
