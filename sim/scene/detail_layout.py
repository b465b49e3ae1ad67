"""Lays detail regions out under their objects: their cells, how they nest, and their ground."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ...kernels.flow.nesting import HELD
from ..core.arrays import Array, resample
from ..core.errors import InputError
from ..core.tracks import changed_frames, settled
from ..terrain.geometry import Geometry
from ..terrain.mesh_layout import MeshLayout, require_grid
from ..terrain.seabed import Seabed
from .body import Body
from .detail import NONE, TILE, Detail, DetailGrid

MOST_REGIONS = 8
LEAST_FINER, USUALLY_FINER, MOST_FINER = 2, 4, 16
FADE_CELLS, FADE_OUTER_CELLS = 16, 3  # the rim is as wide as the larger
MOST_CELLS_ACROSS = 500_000  # the domain. Beyond that, single precision cannot tell cells apart
LEEWAY = 1.001


class _Region(NamedTuple):
    """Bounds are [frame, (y, x)]."""

    body: Body
    carrier: int
    low: Array
    high: Array

    @property
    def size(self) -> Array:
        """A float turns as it likes."""
        size = (self.high - self.low).max(axis=0)
        return size if self.carrier == NONE else np.full(2, np.hypot(*(self.high - self.low)[0]))

    def holds(self, other: "_Region") -> bool:
        return self.carrier == other.carrier and bool((self.low <= other.low).all() and (other.high <= self.high).all())


def _held_to(track: Array, frames: int) -> Array:
    return track.take(np.arange(frames), axis=0, mode="clip")


def _region(body: Body, carrier: int, frames: int) -> _Region:
    matrices = _held_to(body.matrices, frames)
    places = (body.points @ matrices[:, :2, :3].swapaxes(1, 2) + matrices[:, None, :2, 3])[..., ::-1]
    return _Region(body, carrier, places.min(axis=1), places.max(axis=1))


def domain_bounds(layout: MeshLayout) -> tuple[Array, Array]:
    half = np.subtract(layout.shape, 1) * layout.cell / 2
    return -half, half


def usable_bounds(grid: DetailGrid, corner: NDArray[np.int64]) -> tuple[Array, Array]:
    """The part of a region in which another can lie."""
    return grid.origin + (corner + HELD) * grid.cell, grid.origin + (corner + grid.shape - 1 - HELD) * grid.cell


def _cell_for(body: Body, outer: float, layout: MeshLayout) -> float:
    cell = body.settings_at(0).cell_size or outer / USUALLY_FINER
    if not LEAST_FINER / LEEWAY < outer / cell < MOST_FINER * LEEWAY:
        raise InputError(
            f"'{body.name}' has cells of {cell:.3g} m, in water whose cells are {outer:.3g} m. Give it a Cell Size "
            f"from {outer / MOST_FINER:.4g} to {outer / LEAST_FINER:.4g} m. For finer, put it inside another region."
        )
    if max(layout.shape) * layout.cell > MOST_CELLS_ACROSS * cell:
        raise InputError(f"The cells of '{body.name}' are too fine for so large a domain. Raise its Cell Size.")
    return float(f"{cell:.7g}")


def _grid_for(region: _Region, cell: float, outer: float, room: Array, layout: MeshLayout) -> DetailGrid:
    fade = max(FADE_CELLS, round(FADE_OUTER_CELLS * outer / cell))
    rim = 2 * (int(HELD) + fade)
    shape = np.minimum(np.ceil(region.size / cell - 1e-3) + 1 + rim, np.floor(room / cell) - 1).astype(int).tolist()
    require_grid(tuple(shape), cell)
    if min(shape) <= rim:
        raise InputError(f"The water round '{region.body.name}' is too narrow for its rim. Lower its Cell Size.")
    return DetailGrid(shape[0], shape[1], cell, fade, *layout.middle)


def _tiles(grid: DetailGrid, corners: NDArray[np.int64]) -> NDArray[np.int32]:
    """In the order that they are first needed."""
    spans, found = np.hstack([corners // TILE, (corners + grid.shape - 1) // TILE + 1]), dict[tuple[int, int], int]()
    for frame in (0, *changed_frames(spans)):
        low, left, high, right = spans[frame]
        for tile in ((row, column) for row in range(low, high) for column in range(left, right)):
            found.setdefault(tile, frame)
    return np.array([(*tile, frame) for tile, frame in found.items()], np.int32)


def _ground(grid: DetailGrid, tiles: NDArray[np.int32], terrain: Geometry, seabed: Seabed) -> Floats:
    """A row of tiles at a time, with a cell to spare all round so that no wall falls between two."""
    terrain, ground = terrain.thinned(grid.cell), np.empty((len(tiles), TILE, TILE), np.float32)
    for row in np.unique(tiles[:, 0]):
        numbers = np.flatnonzero(tiles[:, 0] == row)
        columns = tiles[numbers, 1] * TILE
        band = grid._replace(rows=TILE + 2, columns=np.ptp(columns) + TILE + 2)
        y, x = band.axes((row * TILE - 1, columns.min() - 1))
        top, bottom = terrain.heights_over(y, x)
        top = np.where(np.isinf(top), resample(seabed.heights, seabed.layout.axes, (y, x)), top)
        terrain.keep_walls(y, x, top, bottom)
        ground[numbers] = [top[1:-1, start : start + TILE] for start in columns - columns.min() + 1]
    return ground


def _places(region: _Region, floats: Sequence[Body]) -> Array:
    matrices = _held_to(region.body.matrices, len(region.low))
    if region.carrier != NONE:
        matrices = np.linalg.inv(_held_to(floats[region.carrier].matrices, len(matrices))) @ matrices
    return settled((matrices @ [*region.body.points.mean(axis=0), 1])[:, :3].round(6) + 0.0)


def lay_out_details(
    bodies: Sequence[tuple[Body, int]], floats: Sequence[Body], terrain: Geometry, seabed: Seabed
) -> list[Detail]:
    """Each body's points are its box, and comes with the number of the float that carries it. Coarsest first."""
    if len(bodies) > MOST_REGIONS:
        raise InputError(f"There are {len(bodies)} detail regions. Use at most {MOST_REGIONS}.")
    layout, frames = seabed.layout, max((len(body.matrices) for body, _ in bodies), default=0)
    regions = sorted((_region(*pair, frames) for pair in bodies), key=lambda region: -math.prod(region.size))
    grids: list[DetailGrid] = []
    corners, parents = list[NDArray[np.int64]](), list[int]()
    for region in regions:
        low, high = domain_bounds(layout)
        if not ((region.high > low) & (region.low < high)).all(axis=1).any():
            raise InputError(f"The detail region '{region.body.name}' is outside the domain. Move it inside.")
        wanted = region.body.settings_at(0).cell_size * LEAST_FINER / LEEWAY
        holders = [n for n, grid in enumerate(grids) if regions[n].holds(region) and grid.cell > wanted]
        parent, outer = min(holders, key=lambda n: grids[n].cell, default=NONE), layout.cell
        if parent != NONE:
            (low, high), outer = usable_bounds(grids[parent], corners[parent]), grids[parent].cell
        room = np.atleast_2d(high - low)[0]
        grids.append(_grid_for(region, _cell_for(region.body, outer, layout), outer, room, layout))
        corners.append(grids[-1].corner_round((region.low + region.high) / 2, low, high))
        parents.append(parent)
    order, details = sorted(range(len(grids)), key=lambda n: -grids[n].cell), []
    for n in order:
        region, tiles = regions[n], _tiles(grids[n], corners[n])
        ground = _ground(grids[n], tiles, terrain, seabed)
        parent = NONE if parents[n] == NONE else order.index(parents[n])
        details.append(Detail(grids[n], _places(region, floats), tiles, ground, parent, region.carrier))
    return details
