"""Which grid points hang together, and which is nearest. Run on the CPU, once a scene."""

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper

Array = NDArray[np.float64]
Indices = NDArray[np.int32]


@helper
def _first_member(parents: Indices, index: int) -> int:
    while parents[index] != index:
        parents[index] = parents[parents[index]]
        index = parents[index]
    return index


def label_regions(chosen: NDArray[np.bool_], labels: Indices) -> None:
    """Give chosen points that touch along a row or a column one label: the flat index of the first of them."""
    rows, columns = chosen.shape
    for j in range(rows):
        for i in range(columns):
            index, joins_left = j * columns + i, i > 0 and chosen[j, i - 1]
            labels[index] = -1 if not chosen[j, i] else labels[index - 1] if joins_left else index
            if chosen[j, i] and j > 0 and chosen[j - 1, i] and not (joins_left and chosen[j - 1, i - 1]):
                ours, theirs = _first_member(labels, index), _first_member(labels, index - columns)
                labels[max(ours, theirs)] = min(ours, theirs)
    for index in range(rows * columns):
        if labels[index] >= 0:
            labels[index] = labels[labels[index]]


def spread_nearest(rows: Indices, columns: Indices, squared: Array, x: Array, y: Array) -> None:
    """Hand each point's nearest source on to its neighbours. `squared` starts at 0 on sources, else infinite."""
    for sweep in range(4):
        right, up = 1 - 2 * (sweep & 1), 1 - (sweep & 2)
        for down in range(len(y)):
            j = down if up > 0 else len(y) - 1 - down
            for across in range(len(x)):
                i = across if right > 0 else len(x) - 1 - across
                for jj, ii in ((j, i - right * (across > 0)), (j - up * (down > 0), i)):
                    if squared[jj, ii] < np.inf:
                        row, column = rows[jj, ii], columns[jj, ii]
                        distance = (x[i] - x[column]) ** 2 + (y[j] - y[row]) ** 2
                        if distance < squared[j, i]:
                            rows[j, i], columns[j, i], squared[j, i] = row, column, distance
