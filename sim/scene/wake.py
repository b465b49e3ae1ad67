"""A wake as plain data: the bodies that make it, and the patches of water that travel with them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

MOST_WAKES = 8
SPLASHES = 8192  # the particles that all wakes share


class WakeGrid(NamedTuple):
    """A square patch."""

    cell: float
    size: int


@dataclass(frozen=True)
class Wake:
    members: tuple[int, ...]  # its bodies' places in the setup's list
    grids: tuple[WakeGrid, ...]  # finest first. The first two share the waves, and a third has only foam and slick
    extent: float  # across all of the bodies, from above

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", tuple(self.members))
        object.__setattr__(self, "grids", tuple(WakeGrid(*grid) for grid in self.grids))


def handover(depth: Any, cell: float) -> Any:
    """How far a body's weight is spread before the solver gets it. The shorter waves are the wake's to make."""
    return np.maximum(0.7 * depth, 1.5 * cell)
