"""Turns an elevation file into a mesh in metres, about its middle, with north along y."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from ..core.errors import InputError, require_choice, require_number
from ..core.regions import grown
from ..terrain.waterline import flat_sea
from .geotiff import read_tiff
from .heights import ENCODINGS, decoder
from .pictures import read_image, read_raw
from .raster import Raster
from .text_grids import read_asc, read_xyz
from .thinning import Faces, thinned, whole

MOST_VERTICES = 2_000_000
OVERVIEW = 2048  # pixels a side, at most
READERS = {".tif": read_tiff, ".tiff": read_tiff, ".asc": read_asc, ".xyz": read_xyz, ".csv": read_xyz}
RAW = (".r16", ".r32", ".raw")


class Wishes(NamedTuple):
    encoding: str = "AUTO"
    low: float = -10.0  # the heights of black and white, where the values are a range
    high: float = 40.0
    width: float = 500.0
    keeps_size: bool = True  # the file's own, if it has one
    columns: int = 0  # of a raw file that is not square
    most_vertices: int = MOST_VERTICES


class MapMesh(NamedTuple):
    points: NDArray[np.float32]
    corners: NDArray[np.int32]
    sizes: NDArray[np.int32]
    notes: list[str]  # on what the file left open, or was left out


def _read(path: Path, columns: int) -> Raster:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Choose a height map.")
    suffix = path.suffix.lower()
    return read_raw(path, columns) if suffix in RAW else READERS.get(suffix, read_image)(path)


def _kept(faces: Faces, heights: Array, at_sea: NDArray[np.bool_]) -> Faces:
    """Without the faces that lack data or lie on the sea, and the vertices that only those have."""
    starts = np.cumsum(faces.sizes) - faces.sizes
    keeps = np.logical_and.reduceat(np.isfinite(heights)[faces.corners], starts)
    keeps &= ~np.logical_and.reduceat(at_sea[faces.corners], starts)
    corners, used = faces.corners[np.repeat(keeps, faces.sizes)], np.zeros(len(heights), bool)
    used[corners] = True
    return Faces(np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[corners], faces.sizes[keeps])


def read_terrain(path: Path, wishes: Wishes) -> MapMesh:
    require_choice("Values", wishes.encoding, ENCODINGS)
    require_number("The number of vertices", wishes.most_vertices, 1000)
    raster, notes = _read(path, wishes.columns), []
    (rows, columns), stride = raster.values.shape, -(-max(raster.values.shape) // OVERVIEW)
    sample = raster.values[::stride, ::stride].copy()
    decode, is_true = decoder(raster, path, sample, wishes.encoding, wishes.low, wishes.high)
    overview = decode(sample)
    is_large = rows * columns > wishes.most_vertices
    faces = thinned((rows, columns), overview, stride, wishes.most_vertices) if is_large else whole((rows, columns))
    heights, steps = decode(raster.values.ravel()[faces.pixels]), raster.steps
    del raster
    sea, (row, column) = grown(flat_sea(overview, 0.0)) & is_true, np.divmod(faces.pixels, columns)
    chosen, corners, sizes = _kept(faces, heights, sea[row // stride, column // stride] & (heights == 0))
    if not len(sizes):
        raise InputError(f"{path.name} has no heights: all of it is marked as no data. Choose another part of the map.")
    if wishes.encoding == "AUTO" and not np.ptp(heights[chosen]):
        raise InputError(f"{path.name} has the same value in every pixel. Export it again, or set Values to use it so.")

    if is_true and steps is None and wishes.keeps_size:
        notes.append(
            f"{path.name} does not give its size, so it is {wishes.width:g} m wide. Set Width to the true one."
        )
    if steps is None or not wishes.keeps_size:
        steps = np.diag([1.0, -1.0]) if steps is None else steps
        steps = steps * wishes.width / (np.hypot(*steps[0]) * (columns - 1))
    if is_large:
        notes.append(
            f"{path.name} is {columns} by {rows} pixels, and was thinned to {len(chosen):,} vertices, "
            "densest at the shore."
        )
    if sea.any():
        notes.append("Its flat sea was left out. Add Water makes a seabed there.")
    places = np.column_stack([column[chosen] - (columns - 1) / 2, row[chosen] - (rows - 1) / 2]) @ steps
    if np.linalg.det(steps) > 0:  # its rows run north, so its faces would look down
        corners, sizes = corners[::-1], sizes[::-1]
    return MapMesh(np.column_stack([places, heights[chosen]]).astype(np.float32), corners, sizes, notes)
