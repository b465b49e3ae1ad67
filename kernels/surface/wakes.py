"""What a wake's patch does to a vertex. Nodes run `stirred` too, and the CPU adds it to live vertices and queries."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper, maths, record, sqrt
from ..compute.scalars import mix, ramp
from ..host.wake_waves import FOAM, HEIGHT, RISE, SLICK

Floats = NDArray[np.float32]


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
def stirred(at: Vertex, stir: Stir, cells: float) -> Vertex:
    """`cells` is the mesh's spacing, in the patch's. Waves stay clear of the bed, and a slick shelters the water."""
    share = ramp(-cells, -5.0, -2.0) * at.depth / sqrt(at.depth * at.depth + 2.25 * stir.height * stir.height + 1.0e-12)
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
def _value_at(values: Floats, part: int, x: float, y: float) -> float:
    i, j = int(x), int(y)
    low, high = (
        mix(values[j, i, part], values[j, i + 1, part], x - i),
        mix(values[j + 1, i, part], values[j + 1, i + 1, part], x - i),
    )
    return mix(low, high, y - j)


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
    cell = place[2]
    for n in range(len(position)):
        x, y = (position[n, 0] - place[0]) / cell, (position[n, 1] - place[1]) / cell
        if min(x, y) > 1 and max(x, y) < len(values) - 2:
            stir = Stir(
                _value_at(values, HEIGHT, x, y),
                _value_at(values, RISE, x, y),
                _value_at(values, FOAM, x, y),
                _value_at(values, SLICK, x, y),
                (_value_at(values, HEIGHT, x + 0.5, y) - _value_at(values, HEIGHT, x - 0.5, y)) / cell,
                (_value_at(values, HEIGHT, x, y + 0.5) - _value_at(values, HEIGHT, x, y - 0.5)) / cell,
            )
            at = Vertex(
                position[n, 2], depth[n], normal[n, 0], normal[n, 1], normal[n, 2], velocity[n, 2], foam[n], shelter[n]
            )
            new = stirred(at, stir, spacing[n] / cell)
            position[n, 2], depth[n], normal[n, 0], normal[n, 1], normal[n, 2] = new[:5]
            velocity[n, 2], foam[n], shelter[n] = new.w, new.foam, new.shelter
