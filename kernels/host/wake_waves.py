"""The short waves of a wake. What a body displaces joins the surface, and linear theory then spreads it exactly.

A patch's water is one complex field: the height, and the potential in the same units. So each of its Fourier modes
only turns, at its own frequency.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper
from ..compute.scalars import mix, ramp

Array = NDArray[np.float64]
Floats = NDArray[np.float32]
Waves = NDArray[np.complex64]

HEIGHT, RISE, FOAM, SLICK = range(4)  # what is drawn of a patch
STEEPEST = 0.3  # the slope at which a wave starts to break
SETTLING = np.dtype(
    [(name, np.float32) for name in ("dt", "cell", "breaking", "froth", "spreading", "foam_loss", "slick_loss")]
)
# Of each row or column of a patch.
LINE = np.dtype([("kept", np.float32), ("shown", np.float32), ("finer", np.float32), ("vertex", np.int32)])


@helper
def _share_out(layers: Array, depth: float, weight: float) -> None:
    below = min(int(depth), len(layers) - 2)
    layers[below] += weight * (below + 1 - depth)
    layers[below + 1] += weight * (depth - below)


def displace(top: Array, bottom: Array, place: Array, decay: float, thickness: float, out: Any, layers: Array) -> None:
    """Add a body's columns to a map, the deep ones less. `place` is the first one's x and y, and their step, in cells.

    `layers` gets the area of its tops less that of its bottoms, at depths that are `thickness` apart.
    """
    area = place[2] * place[2]
    for j in range(top.shape[0]):
        for i in range(top.shape[1]):
            x, y = place[0] + i * place[2], place[1] + j * place[2]
            if top[j, i] > bottom[j, i] and min(x, y) >= 0 and max(x, y) < len(out) - 1:
                amount = area * (np.exp(decay * top[j, i]) - np.exp(decay * bottom[j, i]))
                row, column = int(y), int(x)
                for up in range(2):
                    for right in range(2):
                        out[row + up, column + right] += (
                            amount * (1 - abs(y - row - up)) * (1 - abs(x - column - right))
                        )
                _share_out(layers, -top[j, i] / thickness, area)
                _share_out(layers, -bottom[j, i] / thickness, -area)


def advance(
    spectrum: Waves,
    displaced: Waves,
    shape: Waves,
    rings: NDArray[np.int32],
    turns: Waves,
    gains: Floats,
    slides: Waves,
    heading: Floats,
) -> None:
    """`turns`, for half a step, and `gains` are by ring. `slides` move the patch, along y and then x.

    `heading` is the body's, and then the factors on the waves that travel with it and across it.
    """
    size = len(spectrum)
    for j in range(size):
        north = np.float32(j - size * (2 * j > size))
        for i in range(size):
            gain, turn, slide = gains[rings[j, i]], turns[rings[j, i]], slides[0, j] * slides[1, i]
            if heading[2] != 1 or heading[3] != 1:
                east = np.float32(i - size * (2 * i > size))
                across = (east * heading[1] - north * heading[0]) ** 2 / max(east * east + north * north, 1)
                gain *= np.float32(mix(heading[2], heading[3], ramp(across, 0.2, 0.45)))
            now = shape[j, i] * gain
            spectrum[j, i] = ((spectrum[j, i] * turn - displaced[j, i]) * slide + now) * turn
            displaced[j, i] = now


def settle(
    waves: Waves, before: Floats, marks: Floats, lines: Any, level: Floats, ground: Floats, p: Any, out: Floats
) -> None:
    """Let waves break, and die at the patch's rim and on land, and age its foam and slick.

    `before` holds those two and the height, as they were. `marks` gets them as they are now.
    """
    one, size, s = np.float32(1), len(waves), p[0]
    per_slope, per_second = np.float32(0.25 / (s.cell * STEEPEST) ** 2), one / s.dt
    for j in range(1, size - 1):
        row = lines[0, j]
        for i in range(1, size - 1):
            column = lines[1, i]
            kept = row.kept * column.kept
            if level[row.vertex, column.vertex, 2] <= ground[row.vertex, column.vertex]:
                kept *= np.float32(0.7)
            east, north = waves[j, i + 1].real - waves[j, i - 1].real, waves[j + 1, i].real - waves[j - 1, i].real
            excess = min(max((east * east + north * north) * per_slope - one, np.float32(0)), one)
            marks[2, j, i] = kept * (one - excess * s.breaking)
            for part in range(2):
                round_it = before[part, j, i - 1] + before[part, j, i + 1] + before[part, j - 1, i]
                round_it += before[part, j + 1, i] - np.float32(4) * before[part, j, i]
                marks[part, j, i] = (before[part, j, i] + s.spreading * round_it) * kept
            foam = marks[0, j, i]
            foam /= one + s.foam_loss * (np.float32(0.4) + np.float32(4) * foam * foam)  # a blanket soon opens
            foam = max(foam, excess * s.froth) if waves[j, i].real > 0 else foam
            marks[0, j, i], marks[1, j, i] = foam, marks[1, j, i] * (one - s.slick_loss)
            shown = row.shown * column.shown
            own = shown * (one - row.finer * column.finer)
            out[j, i, FOAM], out[j, i, SLICK] = own * foam, own * min(np.float32(2.5) * marks[1, j, i], one)
    for j in range(size):
        for i in range(size):
            waves[j, i] *= marks[2, j, i] if min(j, i) > 0 and max(j, i) < size - 1 else np.float32(0)
            shown, marks[2, j, i] = lines[0, j].shown * lines[1, i].shown, waves[j, i].real
            out[j, i, HEIGHT] = shown * marks[2, j, i]
            out[j, i, RISE] = shown * (marks[2, j, i] - before[2, j, i]) * per_second
