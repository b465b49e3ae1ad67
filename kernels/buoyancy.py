"""Rigid bodies that float: each is a cloud of small boxes. Runs on the CPU. Water's density is 1."""

import numpy as np
from numpy.typing import NDArray

from .language import helper
from .raster import count_below

Array = NDArray[np.float64]
Vector = tuple[float, float, float]

# Columns of a body's state, of its constants, and of a box.
CENTRE, VELOCITY, SPIN, AXES, STATE_COLUMNS = 0, 3, 6, 9, 18
MASS, VOLUME, INERTIA, DRAG, DAMPING, PACE, GUIDED, LINE, ANCHOR, CONSTANT_COLUMNS = 0, 1, 2, 5, 6, 7, 8, 9, 10, 12
OFFSET, SIZE = 0, 3
ADDED_MASS = 0.5  # of the displaced water


@helper
def turned(state: Array, x: float, y: float, z: float) -> Vector:
    a = AXES
    return (
        state[a] * x + state[a + 1] * y + state[a + 2] * z,
        state[a + 3] * x + state[a + 4] * y + state[a + 5] * z,
        state[a + 6] * x + state[a + 7] * y + state[a + 8] * z,
    )


def place_boxes(states: Array, starts: NDArray[np.int64], boxes: Array, points: Array) -> None:
    for body in range(len(states)):
        for box in range(starts[body], starts[body + 1]):
            arm = turned(states[body], boxes[box, OFFSET], boxes[box, OFFSET + 1], boxes[box, OFFSET + 2])
            for part in range(3):
                points[box, part] = states[body, CENTRE + part] + arm[part]


@helper
def box_force(state: Array, fixed: Array, box: Array, water: Array, level: float, gravity: float, sums: Array) -> None:
    """Add one box's force, torque and displaced volume to `sums`.

    `water` is the level, the normal, the velocity and the ground's height where the box is.
    """
    x, y, z = turned(state, box[OFFSET], box[OFFSET + 1], box[OFFSET + 2])
    up = state[AXES + 6] * box[SIZE], state[AXES + 7] * box[SIZE + 1], state[AXES + 8] * box[SIZE + 2]
    height, volume = np.sqrt(up[0] ** 2 + up[1] ** 2 + up[2] ** 2), box[SIZE] * box[SIZE + 1] * box[SIZE + 2]
    bottom = state[CENTRE + 2] + z - height / 2
    share = min(max((level - bottom) / height, 0.0), 1.0) if level > water[7] else 0.0
    sunk = water[7] - bottom
    if share == 0 and sunk <= 0:
        return
    free = 1 - fixed[GUIDED]
    vx = state[VELOCITY] + state[SPIN + 1] * z - state[SPIN + 2] * y
    vy = state[VELOCITY + 1] + state[SPIN + 2] * x - state[SPIN] * z
    vz = state[VELOCITY + 2] + state[SPIN] * y - state[SPIN + 1] * x
    rx, ry, rz = free * water[4] - vx, free * water[5] - vy, water[6] - vz
    pace, wet = fixed[PACE], share * volume
    quadratic = fixed[DRAG] * np.sqrt(rx * rx + ry * ry + rz * rz) * pace * pace / gravity
    resistance = wet * min(2 * fixed[DAMPING] * pace + quadratic, 3 * pace)
    lean = free * wet * gravity / max(water[3], 0.7)  # the pressure pushes down the water's slope
    fx, fy = 0.3 * resistance * rx + lean * water[1], 0.3 * resistance * ry + lean * water[2]
    fz = resistance * rz + wet * gravity
    if sunk > 0:
        mass = fixed[MASS] * volume / fixed[VOLUME]
        support = max(mass * pace * (30 * pace * min(sunk, height) - 8 * vz), 0.0)
        grip = min(0.6 * support / max(np.sqrt(vx * vx + vy * vy), 1e-9), 12 * mass * pace)
        fx, fy, fz = fx - grip * vx, fy - grip * vy, fz + support
    # Buoyancy acts at the middle of the box's wet part.
    drop = 0.5 * (1 - share) * height / max(height * height, 1e-18) if sunk <= 0 else 0.0
    low = turned(state, up[0] * box[SIZE] * drop, up[1] * box[SIZE + 1] * drop, up[2] * box[SIZE + 2] * drop)
    x, y, z = x - low[0], y - low[1], z - low[2]
    for index, value in enumerate((fx, fy, fz, y * fz - z * fy, z * fx - x * fz, x * fy - y * fx, wet)):
        sums[index] += value


@helper
def move_body(state: Array, fixed: Array, sums: Array, gravity: float, dt: float) -> None:
    mass = fixed[MASS] + ADDED_MASS * sums[6]
    east, north = state[CENTRE] - fixed[ANCHOR], state[CENTRE + 1] - fixed[ANCHOR + 1]
    distance = np.sqrt(east * east + north * north)
    if distance > fixed[LINE]:
        outward = (state[VELOCITY] * east + state[VELOCITY + 1] * north) / distance
        pull = mass * fixed[PACE] * max(fixed[PACE] * (distance - fixed[LINE]) + outward, 0.0) / distance
        sums[0] -= pull * east
        sums[1] -= pull * north
    sums[2] -= fixed[MASS] * gravity
    for part in range(3):
        if part == 2 or not fixed[GUIDED]:
            state[VELOCITY + part] += dt * sums[part] / mass
        state[CENTRE + part] += dt * state[VELOCITY + part]
        ax, ay, az = state[AXES + part], state[AXES + 3 + part], state[AXES + 6 + part]
        gain = dt * (ax * sums[3] + ay * sums[4] + az * sums[5]) * fixed[MASS] / (mass * fixed[INERTIA + part])
        state[SPIN] += gain * ax
        state[SPIN + 1] += gain * ay
        state[SPIN + 2] += gain * az * (1 - fixed[GUIDED])
    # The Cayley transform turns the axes and keeps them orthonormal.
    wx, wy, wz = dt / 2 * state[SPIN], dt / 2 * state[SPIN + 1], dt / 2 * state[SPIN + 2]
    scale = 2 / (1 + wx * wx + wy * wy + wz * wz)
    for part in range(3):
        ax, ay, az = state[AXES + part], state[AXES + 3 + part], state[AXES + 6 + part]
        cx, cy, cz = wy * az - wz * ay, wz * ax - wx * az, wx * ay - wy * ax
        state[AXES + part] += scale * (cx + wy * cz - wz * cy)
        state[AXES + 3 + part] += scale * (cy + wz * cx - wx * cz)
        state[AXES + 6 + part] += scale * (cz + wx * cy - wy * cx)


def float_bodies(
    states: Array, constants: Array, starts: NDArray[np.int64], boxes: Array, water: Array, gravity: float, dt: float
) -> None:
    """Advance every body by `dt`. `water` holds each box's surroundings at the end of that time."""
    sums = np.zeros(7)
    for body in range(len(states)):
        state, fixed = states[body], constants[body]
        steps = min(int(dt * fixed[PACE] / 0.12) + 1, 200)
        for step in range(steps):
            sums[:] = 0
            for box in range(starts[body], starts[body + 1]):
                level = water[box, 0] - water[box, 6] * dt * (1 - step / steps)
                box_force(state, fixed, boxes[box], water[box], level, gravity, sums)
            move_body(state, fixed, sums, gravity, dt / steps)


def press_hulls(points: Array, boxes: Array, displaced: Array, x: Array, y: Array, head: NDArray[np.float32]) -> None:
    """Spread each box's displaced water over the cells round it, as a height."""
    cell = x[1] - x[0]
    for box in range(len(points)):
        wet = displaced[box]
        reach = max(1.5 * cell, boxes[box, SIZE], boxes[box, SIZE + 1])
        east, north = points[box, 0], points[box, 1]
        if wet > 0:
            for j in range(count_below(y, north - reach), count_below(y, north + reach)):
                share = wet * (reach - abs(y[j] - north)) / reach**4
                for i in range(count_below(x, east - reach), count_below(x, east + reach)):
                    head[j, i] += share * (reach - abs(x[i] - east))
