"""What a wake's patch does to a vertex. Nodes run `stirred` too, and the CPU adds it to live vertices and queries."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper, maths, record, sqrt
from ..compute.scalars import mix, ramp
from ..host.wake_waves import FOAM, HEIGHT, RISE, SLICK

Floats = NDArray[np.float32]
UNSEEN = 1e-4


@record
class Stir(NamedTuple):
    """A patch at one place."""

    height: float
    rise: float
    foam: float
    slick: float
    slope_x: float
    slope_y: float


@record
class Vertex(NamedTuple):
    level: float
    depth: float
    normal_x: float
    normal_y: float
    normal_z: float
    w: float
    foam: float
    shelter: float


@maths
def resolved(cells: float) -> float:
    """`cells` is the mesh's spacing, in the patch's."""
    return ramp(-cells, -5.0, -2.0)


@maths
def stirred(at: Vertex, stir: Stir, cells: float) -> Vertex:
    """Waves stay clear of the bed, and a slick shelters the water."""
    share = resolved(cells) * at.depth / sqrt(at.depth * at.depth + 2.25 * stir.height * stir.height + 1.0e-12)
    east, north = at.normal_x - at.normal_z * share * stir.slope_x, at.normal_y - at.normal_z * share * stir.slope_y
    unit, lift = 1.0 / sqrt(east * east + north * north + at.normal_z * at.normal_z + 1.0e-12), share * stir.height
    return Vertex(
        at.level + lift,
        at.depth + lift,
        unit * east,
        unit * north,
        unit * at.normal_z,
        at.w + share * stir.rise,
        min(at.foam + stir.foam, max(at.foam, 1.0)),
        mix(at.shelter, 0.95, stir.slick),
    )


@helper
def _value_at(values: Floats, part: int, i: Any, j: Any, right: Any, up: Any) -> Any:
    low = mix(values[j, i, part], values[j, i + 1, part], right)
    return mix(low, mix(values[j + 1, i, part], values[j + 1, i + 1, part], right), up)


def stir_vertices(
    values: Floats,
    place: NDArray[np.float64],
    position: Floats,
    normal: Floats,
    velocity: Floats,
    depth: Floats,
    foam: Floats,
    shelter: Floats,
    spacing: Floats,
) -> None:
    """`place` is the x and y of the patch's first cell, and its cell size."""
    first_x, first_y, per_cell = np.float32(place[0]), np.float32(place[1]), np.float32(1 / place[2])
    for n in range(len(position)):
        x, y = (position[n, 0] - first_x) * per_cell, (position[n, 1] - first_y) * per_cell
        if min(x, y) > 1 and max(x, y) < len(values) - 2:
            i, j = np.uint32(x), np.uint32(y)
            right, up = x - np.float32(i), y - np.float32(j)
            height, slick = _value_at(values, HEIGHT, i, j, right, up), _value_at(values, SLICK, i, j, right, up)
            if max(abs(height) * per_cell, slick, values[j, i, FOAM]) < UNSEEN:
                continue
            east = _value_at(values, HEIGHT, i + 1, j, right, up) - _value_at(values, HEIGHT, i - 1, j, right, up)
            north = _value_at(values, HEIGHT, i, j + 1, right, up) - _value_at(values, HEIGHT, i, j - 1, right, up)
            rise, white = _value_at(values, RISE, i, j, right, up), _value_at(values, FOAM, i, j, right, up)
            stir = Stir(height, rise, white, slick, 0.5 * east * per_cell, 0.5 * north * per_cell)
            nx, ny, nz = normal[n, 0], normal[n, 1], normal[n, 2]
            deep = np.float64(depth[n])  # only double precision has a serial root
            at = Vertex(position[n, 2], deep, nx, ny, nz, velocity[n, 2], foam[n], shelter[n])
            new = stirred(at, stir, spacing[n] * per_cell)
            position[n, 2], depth[n] = new.level, new.depth
            normal[n, 0], normal[n, 1], normal[n, 2] = new.normal_x, new.normal_y, new.normal_z
            velocity[n, 2], foam[n], shelter[n] = new.w, new.foam, new.shelter
