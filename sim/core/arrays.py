"""Small array operations that run once a scene."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.compute.interpreter import on_arrays
from ...kernels.compute.sampling import spot_at, value_at
from .errors import InputError

Array = NDArray[np.floating[Any]]


def smoothstep(value: Any, low: float, high: float) -> Any:
    share = np.clip((value - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def blurred(values: Array, radius: int, passes: int = 2) -> Array:
    """Repeated box filters, which approach a Gaussian."""
    for _ in range(2 * passes):
        sums = np.cumsum(np.pad(values, ((radius + 1, radius), (0, 0)), mode="edge"), axis=0)
        values = ((sums[2 * radius + 1 :] - sums[: -2 * radius - 1]) / (2 * radius + 1)).T
    return np.ascontiguousarray(values)


def mean_round(fields: Array, chosen: NDArray[np.bool_], y: Array, x: Array, reach: float) -> Array:
    """For each field, the mean of its chosen values, weighted by a Gaussian round each point of an uneven grid."""
    rows, columns = (
        (np.exp(-0.5 * ((axis[:, None] - axis) / reach).clip(-8, 8) ** 2) * spacing_of(axis, reach).clip(0.01, reach))
        for axis in (y, x)
    )
    sums = rows @ np.where(chosen, [*fields, chosen], 0).astype(float) @ columns.T
    return sums[:-1] / sums[-1]


def first_corners(rows: int, columns: int) -> NDArray[np.int32]:
    """Of each quad between the points of a grid, which are counted along its rows."""
    return np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1].ravel()


def quads_from(first: NDArray[Any], columns: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The corners of each in turn, and their counts, among points in rows of `columns`."""
    corners = first[:, None] + np.array([0, 1, columns + 1, columns], np.int32)
    return corners.astype(np.int32, copy=False).ravel(), np.full(len(first), 4, np.int32)


def spacing_of(axis: Array, cell: float) -> Array:
    """The distance from each vertex to its neighbours. A lone one has `cell`."""
    return np.gradient(axis) if len(axis) > 1 else np.full(1, cell)


def spaced_nodes(axis: Array, spacing: float) -> NDArray[np.int64]:
    """Indices of the vertices that lie about `spacing` apart, or further where the mesh is coarser."""
    _, first = np.unique(np.floor((axis - axis[len(axis) // 2]) / spacing + 1e-6), return_index=True)
    return np.union1d(first, [len(axis) - 1])


def resample(
    values: NDArray[Any], old: tuple[Array, Array], new: tuple[Array, Array], smooth: bool = False
) -> NDArray[np.float32]:
    """Interpolate from the axes `old` (y, x) to `new`: linearly, or with a continuous slope."""
    for axis in (1, 0):
        source, target = old[axis], np.clip(new[axis], old[axis][0], old[axis][-1])
        if len(source) == 1:
            values = np.repeat(values, len(target), axis)
            continue
        index = np.clip(np.searchsorted(source, target, "right") - 1, 0, len(source) - 2)
        shape = (1, -1) if axis else (-1, 1)
        span = np.diff(source)[index].reshape(shape)
        share = ((target - source[index]).reshape(shape) / span).astype(np.float32)
        low, high = values.take(index, axis), values.take(index + 1, axis)
        result = low * (1 - share) + high * share
        if smooth:
            slopes, rise = np.gradient(values, source, axis=axis), high - low
            leaving, arriving = (slopes.take(index + n, axis) * span - rise for n in (0, 1))
            result += share * (1 - share) * (leaving * (1 - share) - arriving * share)
        values = result
    return values.astype(np.float32, copy=False)


def between(values: NDArray[Any], column: Any, row: Any) -> Any:
    """At a list of fractional indices, as the kernels would. A vector's components come first."""
    return on_arrays(value_at)(values, on_arrays(spot_at)(column, row, values.shape[1] - 1, len(values) - 1))


def checked_array(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    try:
        array = np.broadcast_to(np.ma.filled(np.ma.asarray(values, float), np.nan), shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers of the bed's shape, {shape}.") from error
    if not (sound := np.isfinite(array)).all():
        row, column = np.unravel_index(sound.argmin(), shape)
        raise InputError(f"{name} is not finite at row {row}, column {column}. Fill in NaN and infinite values.")
    return array
