"""Connected parts of a grid, and distances across it."""

import numpy as np
from numpy.typing import NDArray

from ...kernels.host import regions
from .arrays import Array

Mask = NDArray[np.bool_]


def labelled(chosen: Mask) -> NDArray[np.int32]:
    """A number for each connected part of the chosen points, and -1 for the rest."""
    from ...kernels.compute.cpu.compiler import serial

    labels = np.empty(chosen.size, np.int32)
    serial(regions.label_regions)(np.ascontiguousarray(chosen), labels)
    return labels.reshape(chosen.shape)


def connected(chosen: Mask, seeds: Mask) -> Mask:
    """The chosen points that can be reached from a seed without leaving them."""
    labels, reached = labelled(chosen), np.zeros(chosen.size + 1, bool)
    reached[labels[seeds & chosen]] = True
    return reached[labels]


def border(shape: tuple[int, ...]) -> Mask:
    outermost = np.ones(shape, bool)
    outermost[1:-1, 1:-1] = False
    return outermost


def grown(chosen: Mask) -> Mask:
    """The chosen points and their eight neighbours."""
    wide = np.pad(chosen, 1)
    rows = wide[:-2] | wide[1:-1] | wide[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]


def nearest(sources: Mask, y: Array, x: Array) -> tuple[tuple[NDArray[np.int32], NDArray[np.int32]], Array]:
    """The row and column of each point's nearest source, and its distance."""
    from ...kernels.compute.cpu.compiler import serial

    index, squared = np.indices(sources.shape, np.int32), np.where(sources, 0, np.inf)
    rows, columns = index[0], index[1]
    serial(regions.spread_nearest)(rows, columns, squared, np.ascontiguousarray(x), np.ascontiguousarray(y))
    return (rows, columns), np.sqrt(squared)
