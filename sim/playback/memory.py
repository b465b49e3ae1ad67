"""How much memory a scene needs."""

import psutil

from ..core.devices import require_memory
from ..flow.level import BYTES_A_CELL
from ..surface.surface import BYTES_A_VERTEX
from ..terrain.mesh_layout import MeshLayout


def memory_needed(layout: MeshLayout, mode: str) -> int:
    vertices = layout.mesh_shape[0] * layout.mesh_shape[1]
    return vertices * (BYTES_A_VERTEX + (mode == "SIMULATED") * BYTES_A_CELL)


def require_room(layout: MeshLayout, mode: str) -> None:
    """Before any work: whatever the device, a scene's arrays also pass through main memory."""
    require_memory("main memory", psutil.virtual_memory().available, memory_needed(layout, mode), layout.shape)
