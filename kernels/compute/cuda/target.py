"""What the PTX is built for, and how a kernel is spread over a GPU's threads."""

from typing import NamedTuple

from ..language import Kernel

ENTRY = "swashline_tile"
COMPILED_FOR = (7, 5)  # the oldest chip that the compiler knows. The kernels use nothing that older ones lack
OLDEST_CHIP = (6, 0)  # Pascal: the GeForce 10 series
OLDEST_DRIVER, PTX_VERSION = 12000, "8.0"  # CUDA 12.0, which is driver 525, and the newest PTX that it reads


class Tile(NamedTuple):
    width: int
    height: int
    threads: int
    run: int = 1  # the cells of a column that a thread computes together, sharing their loads and addresses


def tile_for(kernel: Kernel) -> Tile:
    """What one block computes. A staged kernel's scratch must fit 48 KB of shared memory."""
    return Tile(32, 32, 256, 2) if kernel.stages[1:] else Tile(64, 8, 256)
