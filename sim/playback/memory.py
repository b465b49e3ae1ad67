"""How much memory a scene needs."""

import math
from collections.abc import Iterable

import psutil

from ..core.devices import require_memory
from ..flow.level import BYTES_A_CELL
from ..flow.nest import BYTES_A_NESTED_CELL
from ..surface.surface import BYTES_A_VERTEX
from ..terrain.mesh_layout import MeshLayout


def memory_needed(layout: MeshLayout, mode: str, details: Iterable[tuple[int, int]] = ()) -> int:
    """`details` are the shapes of the detail regions."""
    finer = sum(map(math.prod, details)) * (BYTES_A_VERTEX + BYTES_A_CELL + BYTES_A_NESTED_CELL)
    vertices = layout.mesh_shape[0] * layout.mesh_shape[1]
    return finer + vertices * (BYTES_A_VERTEX + (mode == "SIMULATED") * BYTES_A_CELL * 4 // 3)  # coarser levels


def require_room(layout: MeshLayout, mode: str) -> None:
    """Before any work: whatever the device, a scene's arrays also pass through main memory."""
    require_memory("main memory", psutil.virtual_memory().available, memory_needed(layout, mode), layout.shape)
