"""The strands of a waterfall: their arcs, the water on its way down them, and where that lands. Runs on the CPU.

Places are metres from the first cell's centre.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compute.language import BLOCK, helper

Array = NDArray[np.float64]
Floats = NDArray[np.float32]

STRAND = np.dtype([(name, float) for name in ("x", "y", "out_x", "out_y", "width", "drop", "slope", "along")])
LEVEL, SILL, LAUNCH_X, LAUNCH_Y, FOAM = range(5)  # of a strand's brink
PLACE, FLOW, VELOCITY, AGE, ALONG, RUNNING, FROTH, DROP = 0, 3, 4, 7, 8, 9, 10, 11  # of a point on the sheet
POURED, PUSH_X, PUSH_Y, BOIL, SOAKED = range(5)
LEAD_ROWS, ARC_ROWS = 2, 22  # points of a strand on the river, and then from the lip to the landing
STRETCHES = 16  # of an arc, which hand the water on
STEPS_A_DROP, MOST_STEPS = 32, 160
BOILING = 0.02  # the flow, in square metres a second at life size, that makes the thickest foam
ROCK_DRAG = 0.2  # a metre, at life size, so that water slides down a face at no more than 7 m/s


class Air(NamedTuple):
    cell: float
    gravity: float
    scale: float
    tide: float
    trickle: float  # less water than this waits at its lip, since it is not worth an arc
    steep: float  # the slope from which water leaves the ground


@helper
def ground_at(surface: Floats, x: float, y: float, cell: float) -> tuple[float, float, float]:
    """The height of the water or the dry ground, and its slope along x and y."""
    column, row = min(max(x / cell, 0.0), surface.shape[1] - 1.001), min(max(y / cell, 0.0), len(surface) - 1.001)
    i, j = int(column), int(row)
    right, up = column - i, row - j
    low, high = surface[j, i + 1] - surface[j, i], surface[j + 1, i + 1] - surface[j + 1, i]
    below, above = surface[j, i] + right * low, surface[j + 1, i] + right * high
    return below + up * (above - below), (low + up * (high - low)) / cell, (above - below) / cell


@helper
def nearest(surface: Floats, x: float, y: float, cell: float) -> tuple[int, int]:
    """A cell that has all its neighbours."""
    return min(max(round(y / cell), 1), len(surface) - 2), min(max(round(x / cell), 1), surface.shape[1] - 2)


@helper
def holds_water(surface: Floats, faces: NDArray[np.bool_], j: int, i: int, air: Air) -> bool:
    """The face of a cliff does so only under a pool."""
    lowest = min(surface[j, i - 1], surface[j, i + 1], surface[j - 1, i], surface[j + 1, i])
    return not faces[j, i] or surface[j, i] - lowest < 0.4 * air.steep * air.cell


@helper
def mix_points(first: Any, second: Any, share: float, mixed: Any) -> None:
    for member in range(len(first)):
        mixed[member] = first[member] + share * (second[member] - first[member])


@helper
def trace(strand: Any, brink: Array, surface: Floats, faces: NDArray[np.bool_], air: Air, path: Array) -> int:
    """Fill `path` with points of the sheet, from the lip on. Returns the index of the last, where it lands."""
    dt = np.sqrt(2 * strand.drop / air.gravity) / STEPS_A_DROP
    x, y, z, sill = strand.x, strand.y, brink[LEVEL] - 0.5 * air.cell * strand.slope, brink[SILL]
    u, v, froth = brink[LAUNCH_X], brink[LAUNCH_Y], brink[FOAM] ** 2
    w = -strand.slope * (u * strand.out_x + v * strand.out_y)
    for step in range(MOST_STEPS):
        point = path[step]
        point[PLACE], point[PLACE + 1], point[PLACE + 2], point[AGE] = x, y, z, step * dt
        point[VELOCITY], point[VELOCITY + 1], point[VELOCITY + 2], point[FROTH] = u, v, w, froth
        j, i = nearest(surface, x, y, air.cell)
        has_left = surface[j, i] < sill or np.hypot(x - strand.x, y - strand.y) > air.cell  # its own brink
        if step and has_left and z <= surface[j, i] and holds_water(surface, faces, j, i, air):
            under = min((surface[j, i] - z) / max(path[step - 1, PLACE + 2] - z, 1e-9), 1.0)
            mix_points(point, path[step - 1], under, point)
            return step
        x, y, z, w = x + dt * u, y + dt * v, z + dt * (w - 0.5 * air.gravity * dt), w - air.gravity * dt
        height, east, north = ground_at(surface, x, y, air.cell)
        length = np.sqrt(1 + east * east + north * north)
        sunk = (height - z) / length + 0.15 * air.cell
        j, i = nearest(surface, x, y, air.cell)
        if sunk > 0 and (length > air.steep or not has_left):
            # It glances off the rock, and the blow whitens it.
            blow = max((u * east + v * north - w) / length, 0.0)
            u, v, w = u - blow * east / length, v - blow * north / length, w + blow / length
            x, y, z = x - sunk * east / length, y - sunk * north / length, z + sunk / length
            kept = 1 / (1 + dt * ROCK_DRAG * np.sqrt(u * u + v * v + w * w) / air.scale)
            u, v, w = kept * u, kept * v, kept * w
            froth = min(froth + blow / np.sqrt(0.6 * air.gravity * air.scale), 1.0)
    return MOST_STEPS - 1


@helper
def pour(volume: float, vigour: float, end: Array, ground: tuple[Floats, Any], air: Air, onto: Floats) -> None:
    """Spread a volume round the end of an arc, within a wider boil."""
    (surface, faces), x, y = ground, end[PLACE], end[PLACE + 1]
    row, column = nearest(surface, x, y, air.cell)
    fallen = 0.5 * end[VELOCITY + 2] ** 2 / air.gravity
    near = min(max(1.5 * air.cell, 0.08 * fallen), 6 * air.cell)
    far = min(near + 0.35 * fallen * vigour, (BLOCK - 2) * air.cell)
    reach, total = int(far / air.cell) + 1, 0.0
    for is_pouring in (False, True):  # the first pass adds up the weights
        for j in range(max(row - reach, 1), min(row + reach + 1, len(surface) - 1)):
            for i in range(max(column - reach, 1), min(column + reach + 1, surface.shape[1] - 1)):
                apart, is_middle = np.hypot(i * air.cell - x, j * air.cell - y), j == row and i == column
                is_level = abs(surface[j, i] - surface[row, column]) < air.cell + 0.3 * apart
                if not (is_middle or (apart < far and is_level and holds_water(surface, faces, j, i, air))):
                    continue
                weight = max(1 - apart / near, 0.0) + 1e-3 * is_middle
                if is_pouring:
                    depth = volume * weight / (total * air.cell**2)
                    onto[POURED, j, i] += depth
                    onto[PUSH_X, j, i] += depth * end[VELOCITY]
                    onto[PUSH_Y, j, i] += depth * end[VELOCITY + 1]
                    onto[BOIL, j, i] = max(onto[BOIL, j, i], vigour * min(2 - 2 * apart / far, 1.0))
                else:
                    total += weight


def descend(
    strands: Any,
    brinks: Array,
    airborne: Array,
    surface: Floats,
    faces: NDArray[np.bool_],
    air: Air,
    path: Array,
    seconds: float,
    onto: Floats,
    blocks: NDArray[np.bool_],
) -> None:
    """Move each strand's water down its arc. What lands goes `onto` cells in or beside the `blocks` that it marks."""
    for number in range(len(strands)):
        held = airborne[number]
        if held.sum() < air.trickle:
            continue
        last = trace(strands[number], brinks[number], surface, faces, air, path)
        stretches = min(seconds * STRETCHES / max(path[last, AGE], 1e-9), STRETCHES)
        turns, landed = int(stretches) + 1, 0.0
        for _ in range(turns):
            entering = 0.0
            for stretch in range(STRETCHES):
                leaving = held[stretch] * stretches / turns
                held[stretch] += entering - leaving
                entering = leaving
            landed += entering
        flow = held[STRETCHES - 2] * stretches / (seconds * strands[number].width)  # of what came down the arc
        pour(landed, min(np.sqrt(flow / (BOILING * air.scale**1.5)), 1.0), path[last], (surface, faces), air, onto)
        for step in range(last + 1):
            j, i = nearest(surface, path[step, PLACE], path[step, PLACE + 1], air.cell)
            top = path[step, PLACE + 2] - air.tide if flow > 0.1 * BOILING * air.scale**1.5 else 0.0
            for cell in ((j, i), (j - 1, i), (j + 1, i), (j, i - 1), (j, i + 1)):
                onto[SOAKED][cell] = max(onto[SOAKED][cell], top)
            blocks[j // BLOCK, i // BLOCK] = True


@helper
def lay_strand(strand: Any, held: Array, path: Array, surface: Floats, air: Air, points: Floats) -> None:
    """`path` ends at the landing."""
    flight, speed = max(path[-1, AGE], 1e-9), np.hypot(path[0, VELOCITY], path[0, VELOCITY + 1])
    for row in range(ARC_ROWS):
        share = row / (ARC_ROWS - 1)
        step = min(int(share * flight / path[1, AGE]), len(path) - 2) if path[1, AGE] else 0
        part = (share * flight - path[step, AGE]) / max(path[step + 1, AGE] - path[step, AGE], 1e-9)
        mix_points(path[step], path[step + 1], part, points[LEAD_ROWS + row])
        # The last stretch also takes what was caught under a dry lip.
        points[LEAD_ROWS + row, FLOW] = held[min(int(share * STRETCHES), STRETCHES - 2)]
        points[LEAD_ROWS + row, FLOW] *= STRETCHES / (flight * strand.width)
    for row in range(LEAD_ROWS):
        back, point = (LEAD_ROWS - row - 0.5) * air.cell, points[row]
        mix_points(points[LEAD_ROWS], point, 0.0, point)
        point[PLACE], point[PLACE + 1] = strand.x - back * strand.out_x, strand.y - back * strand.out_y
        level = ground_at(surface, point[PLACE], point[PLACE + 1], air.cell)[0]
        point[PLACE + 2] = min(max(level, point[PLACE + 2]), point[PLACE + 2] + air.steep * back)
        point[AGE] = -back / max(speed, 1e-9)
    points[:, RUNNING], points[:, DROP] = 1.0, strand.drop


def lay_sheet(
    strands: Any,
    brinks: Array,
    airborne: Array,
    surface: Floats,
    faces: NDArray[np.bool_],
    air: Air,
    path: Array,
    sheet: Floats,
) -> None:
    """Fill in the points of strands that are all running."""
    for number in range(len(strands)):
        last = trace(strands[number], brinks[number], surface, faces, air, path)
        lay_strand(strands[number], airborne[number], path[: last + 1], surface, air, sheet[number])
