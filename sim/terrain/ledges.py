"""Finds the lips from which water would fall, and the cliffs under them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.whitewater.falls import FACE, FOOT, STEEP, STEP
from ..core.arrays import Array

Indices = NDArray[np.intp]
SIDES = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])  # rows and columns to each neighbour
SMOOTHING = 3  # passes along a lip, which turn a staircase of cells into a line


class Ledges(NamedTuple):
    """A fall is made of strands, one for each side of a cell on its lip. They are listed in order along the lips.

    Each lip has a strand of no width at both ends. Places are rows and columns of the bed.
    """

    brinks: Indices  # the cell that each strand leaves
    places: Array  # of its lip
    outward: Array
    widths: Array  # in cells
    drops: Array  # to the foot of its cliff
    slopes: Array  # of the bed as it comes to the lip
    below: Indices  # the cells of the cliffs, and those at their feet
    roles: Array  # `FACE` or `FOOT`, for each of those
    owners: Indices  # and the strand that it lies under


class _Relief(NamedTuple):
    """Cells are numbered row after row."""

    heights: Array
    descents: Array  # towards each side, as slopes. They are 0 on the rim, so that no walk leaves the bed
    offsets: Indices
    steep: NDArray[np.bool_]  # the ground falls away from it
    approach: Array  # the slope that leads down to it, in the direction that it falls away

    @property
    def on_face(self) -> NDArray[np.bool_]:
        return self.steep & (self.approach > 0.7 * STEEP)


def _relief(bed: Array, cell: float) -> _Relief:
    descents = np.zeros((4, *bed.shape), np.float32)
    for side, shift in enumerate(SIDES):
        descents[side, 1:-1, 1:-1] = (bed - np.roll(bed, -shift, (0, 1)))[1:-1, 1:-1] / cell
    descents = descents.reshape(4, -1)
    down, behind = np.maximum(descents[:2], descents[2:]).clip(0), -np.minimum(descents[:2], descents[2:])
    slope = np.hypot(*down)
    approach = (down * behind).sum(0) / np.maximum(slope, 1e-9)
    return _Relief(bed.ravel(), descents, SIDES @ (bed.shape[1], 1), slope > STEEP, approach)


def _feet(relief: _Relief, cells: Indices) -> Indices:
    """Where the steepest way down from each cell eases."""
    cells, going = cells.copy(), np.arange(len(cells))
    while len(going := going[relief.steep[cells[going]]]):
        cells[going] += relief.offsets[relief.descents[:, cells[going]].argmax(0)]
    return cells


def _lips(relief: _Relief, least_drop: float, lowest: float) -> tuple[Indices, Indices, Array]:
    """The cell above each, the side of it, and the drop."""
    on_face = relief.on_face
    over_face = np.stack([np.roll(on_face, -offset) for offset in relief.offsets]) & (relief.descents > 0)
    leaving = (over_face | (relief.steep & (relief.descents > STEP))) & ~on_face & (relief.heights > lowest)
    sides, cells = np.nonzero(leaving)
    drops = relief.heights[cells] - relief.heights[_feet(relief, cells + relief.offsets[sides])]
    return cells[drops > least_drop], sides[drops > least_drop], drops[drops > least_drop]


def _chains(starts: Indices, ends: Indices) -> list[list[int]]:
    """Join lines that run from one numbered corner to another. Those with a free start come first, and then rings."""
    leaving: dict[int, list[int]] = {}
    for number, corner in enumerate(starts.tolist()):
        leaving.setdefault(corner, []).append(number)
    chains, following = [], ends.tolist()
    for corner in starts[np.argsort(np.isin(starts, ends), kind="stable")].tolist():
        chain = []
        while leaving.get(corner):
            chain.append(leaving[corner].pop())
            corner = following[chain[-1]]
        chains += [chain] if chain else []
    return chains


def _owners(relief: _Relief, cells: Indices, strands: Indices) -> Indices:
    """Spread each strand's number down the cliff from its first cell. Elsewhere it is -1."""
    owners, on_face = np.full(len(relief.heights), -1), relief.on_face
    while len(cells):
        cells, first = np.unique(cells, return_index=True)
        owners[cells] = strands[first]
        cells = cells[on_face[cells]]
        # The steepest steps are listed first, so that a strand keeps to its own line.
        sides, sources = np.nonzero(relief.descents[:, cells] > 0)
        order = np.argsort(-relief.descents[sides, cells[sources]], kind="stable")
        sides, sources = sides[order], cells[sources[order]]
        lower = sources + relief.offsets[sides]
        fresh = (owners[lower] < 0) & (on_face[lower] | (relief.descents[sides, sources] > STEP))
        cells, strands = lower[fresh], owners[sources[fresh]]
    return owners


def _smoothed(values: Any, is_end: NDArray[np.bool_]) -> Any:
    inner = np.flatnonzero(~is_end)
    for _ in range(SMOOTHING):
        values[inner] = (values[inner - 1] + 2 * values[inner] + values[inner + 1]) / 4
    return values


def find_ledges(bed: Array, cell: float, least_drop: float, lowest: float) -> Ledges | None:
    """Lips under `lowest` are left out."""
    relief, columns = _relief(bed, cell), bed.shape[1]
    cells, sides, drops = _lips(relief, least_drop, lowest)
    if not len(cells):
        return None
    brinks, along = np.stack(np.divmod(cells, columns), -1), SIDES[(sides + 1) % 4]
    middles = brinks + SIDES[sides] / 2
    starts, ends = ((middles + sign * along / 2 + 0.5).astype(int) @ (columns + 1, 1) for sign in (-1, 1))
    chains = _chains(starts, ends)
    order = np.concatenate([[chain[0], *chain, chain[-1]] for chain in chains])
    past = np.concatenate([[-1, *[0] * len(chain), 1] for chain in chains])
    is_end, cells = past != 0, cells[order]
    places = _smoothed(middles[order] + past[:, None] * along[order] * 0.75, is_end)
    outward = _smoothed(SIDES[sides[order]].astype(float), is_end)
    outward /= np.maximum(np.hypot(*outward.T), 1e-9)[:, None]
    widths = np.hypot(*np.gradient(places, axis=0).T).clip(0.3) * ~is_end
    owners = _owners(relief, (cells + relief.offsets[sides[order]])[~is_end], np.flatnonzero(~is_end))
    below = np.flatnonzero(owners >= 0)
    behind = relief.descents[(sides[order] + 2) % 4, cells]
    return Ledges(
        brinks[order],
        places,
        outward,
        widths,
        drops[order],
        _smoothed(-behind.clip(-STEEP, 0), is_end),
        np.stack(np.divmod(below, columns), -1),
        np.where(relief.on_face[below], FACE, FOOT),
        owners[below],
    )
