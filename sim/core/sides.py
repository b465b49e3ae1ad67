"""The four sides of a domain."""

from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Side(StrEnum):
    WEST = "west"  # -x
    EAST = "east"
    SOUTH = "south"  # -y
    NORTH = "north"

    @property
    def axis(self) -> int:
        """The axis of a [y, x] array that ends at this side."""
        return int(self in (Side.WEST, Side.EAST))

    @property
    def inward(self) -> int:
        """1 if that axis runs into the domain from here, otherwise -1."""
        return 1 if self in (Side.WEST, Side.SOUTH) else -1

    def edge(self, array: NDArray[Any]) -> NDArray[Any]:
        """An array's outermost row or column, as a view."""
        return np.moveaxis(array, self.axis, 0)[0 if self.inward > 0 else -1]


SIDES = tuple(Side)
ENDS = (Side.SOUTH, Side.NORTH), (Side.WEST, Side.EAST)  # of each axis
