"""What the PTX is built for, and how a kernel is spread over a GPU's threads."""

from typing import NamedTuple

from ..language import Kernel

ENTRY = "swashline_tile"
OLDEST_CHIP = (7, 5)


class Tile(NamedTuple):
    width: int
    height: int
    threads: int
    run: int = 1  # the cells of a column that a thread computes together, sharing their loads and addresses


def tile_for(kernel: Kernel) -> Tile:
    """What one block computes. A staged kernel's scratch must fit 48 KB of shared memory."""
    return Tile(32, 32, 256, 2) if kernel.stages[1:] else Tile(64, 8, 256)
