"""Rigid bodies that float: each is a cloud of small boxes. Water's density is 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper
from .raster import count_below

Array = NDArray[np.float64]
Vector = tuple[float, float, float]

MOTION = np.dtype([("centre", float, 3), ("velocity", float, 3), ("spin", float, 3), ("axes", float, (3, 3))])
HULL = np.dtype(
    [
        ("mass", float),
        ("volume", float),
        ("inertia", float, 3),
        ("drag", float),
        ("damping", float),
        ("bobbing", float),  # its natural frequency, rad/s
        ("guided", float),  # 1 if its animation gives its place and heading
        ("line", float),
        ("anchor", float, 2),
    ]
)
BOX = np.dtype([("offset", float, 3), ("size", float, 3)])
LOAD = np.dtype([("force", float, 3), ("torque", float, 3), ("displaced", float)])
ADDED_MASS = 0.5  # of the displaced water


@helper
def turned(motion: Any, x: float, y: float, z: float) -> Vector:
    axes = motion.axes
    return (
        axes[0, 0] * x + axes[0, 1] * y + axes[0, 2] * z,
        axes[1, 0] * x + axes[1, 1] * y + axes[1, 2] * z,
        axes[2, 0] * x + axes[2, 1] * y + axes[2, 2] * z,
    )


def place_boxes(motions: Any, starts: NDArray[np.int64], boxes: Any, points: Array) -> None:
    for body in range(len(motions)):
        for box in range(starts[body], starts[body + 1]):
            offset = boxes[box].offset
            arm = turned(motions[body], offset[0], offset[1], offset[2])
            for part in range(3):
                points[box, part] = motions[body].centre[part] + arm[part]


@helper
def box_force(motion: Any, hull: Any, box: Any, water: Any, level: float, gravity: float, load: Any) -> None:
    """Add one box's force, torque and displaced volume to `load`. `water` is what was probed at the box."""
    x, y, z = turned(motion, box.offset[0], box.offset[1], box.offset[2])
    size, velocity, spin = box.size, motion.velocity, motion.spin
    up = motion.axes[2, 0] * size[0], motion.axes[2, 1] * size[1], motion.axes[2, 2] * size[2]
    height, volume = np.sqrt(up[0] ** 2 + up[1] ** 2 + up[2] ** 2), size[0] * size[1] * size[2]
    bottom = motion.centre[2] + z - height / 2
    share = min(max((level - bottom) / height, 0.0), 1.0) if level > water.ground else 0.0
    sunk = water.ground - bottom
    if share == 0 and sunk <= 0:
        return
    free = 1 - hull.guided
    vx = velocity[0] + spin[1] * z - spin[2] * y
    vy = velocity[1] + spin[2] * x - spin[0] * z
    vz = velocity[2] + spin[0] * y - spin[1] * x
    rx, ry, rz = free * water.velocity[0] - vx, free * water.velocity[1] - vy, water.velocity[2] - vz
    pace, wet = hull.bobbing, share * volume
    quadratic = hull.drag * np.sqrt(rx * rx + ry * ry + rz * rz) * pace * pace / gravity
    resistance = wet * min(2 * hull.damping * pace + quadratic, 3 * pace)
    lean = free * wet * gravity / max(water.normal[2], 0.7)  # the pressure pushes down the water's slope
    fx, fy = 0.3 * resistance * rx + lean * water.normal[0], 0.3 * resistance * ry + lean * water.normal[1]
    fz = resistance * rz + wet * gravity
    if sunk > 0:
        mass, (east, north) = hull.mass * volume / hull.volume, water.ground_slope
        nz = 1 / np.sqrt(1 + free * (east * east + north * north))
        nx, ny = -free * east * nz, -free * north * nz
        support = max(mass * pace * (30 * pace * min(sunk * nz, height) - 8 * (vx * nx + vy * ny + vz * nz)), 0.0)
        grip = min(0.6 * support / max(np.sqrt(vx * vx + vy * vy), 1e-9), 12 * mass * pace)
        fx, fy, fz = fx + support * nx - grip * vx, fy + support * ny - grip * vy, fz + support * nz
    # Buoyancy acts at the middle of the box's wet part.
    drop = 0.5 * (1 - share) * height / max(height * height, 1e-18) if sunk <= 0 else 0.0
    low = turned(motion, up[0] * size[0] * drop, up[1] * size[1] * drop, up[2] * size[2] * drop)
    x, y, z = x - low[0], y - low[1], z - low[2]
    force, torque = (fx, fy, fz), (y * fz - z * fy, z * fx - x * fz, x * fy - y * fx)
    for part in range(3):
        load.force[part] += force[part]
        load.torque[part] += torque[part]
    load.displaced += wet


@helper
def move_body(motion: Any, hull: Any, load: Any, gravity: float, dt: float) -> None:
    centre, velocity, spin, axes = motion.centre, motion.velocity, motion.spin, motion.axes
    force, torque, mass = load.force, load.torque, hull.mass + ADDED_MASS * load.displaced
    east, north = centre[0] - hull.anchor[0], centre[1] - hull.anchor[1]
    distance = np.sqrt(east * east + north * north)
    if distance > hull.line:
        outward = (velocity[0] * east + velocity[1] * north) / distance
        pull = mass * hull.bobbing * max(hull.bobbing * (distance - hull.line) + outward, 0.0) / distance
        force[0] -= pull * east
        force[1] -= pull * north
    force[2] -= hull.mass * gravity
    for part in range(3):
        if part == 2 or not hull.guided:
            velocity[part] += dt * force[part] / mass
        centre[part] += dt * velocity[part]
        ax, ay, az = axes[0, part], axes[1, part], axes[2, part]
        gain = dt * (ax * torque[0] + ay * torque[1] + az * torque[2]) * hull.mass / (mass * hull.inertia[part])
        spin[0] += gain * ax
        spin[1] += gain * ay
        spin[2] += gain * az * (1 - hull.guided)
    # The Cayley transform turns the axes and keeps them orthonormal.
    wx, wy, wz = dt / 2 * spin[0], dt / 2 * spin[1], dt / 2 * spin[2]
    scale = 2 / (1 + wx * wx + wy * wy + wz * wz)
    for part in range(3):
        ax, ay, az = axes[0, part], axes[1, part], axes[2, part]
        cx, cy, cz = wy * az - wz * ay, wz * ax - wx * az, wx * ay - wy * ax
        axes[0, part] += scale * (cx + wy * cz - wz * cy)
        axes[1, part] += scale * (cy + wz * cx - wx * cz)
        axes[2, part] += scale * (cz + wx * cy - wy * cx)


def float_bodies(
    motions: Any, hulls: Any, starts: NDArray[np.int64], boxes: Any, water: Any, gravity: float, dt: float, left: float
) -> None:
    """Advance every body by `dt`. `water` holds each box's surroundings `left` seconds after that."""
    loads = np.zeros(2, LOAD)
    for body in range(len(motions)):
        motion, hull = motions[body], hulls[body]
        steps = min(int(dt * hull.bobbing / 0.12) + 1, 200)
        for step in range(steps):
            loads[0] = loads[1]  # which stays zero
            for box in range(starts[body], starts[body + 1]):
                level = water[box].level - water[box].velocity[2] * (left + dt * (1 - step / steps))
                box_force(motion, hull, boxes[box], water[box], level, gravity, loads[0])
            move_body(motion, hull, loads[0], gravity, dt / steps)


def press_hulls(points: Array, reaches: Array, displaced: Array, x: Array, y: Array, head: NDArray[np.float32]) -> None:
    """Spread each box's displaced water over the cells round it, as a height."""
    for box in range(len(points)):
        wet, reach = displaced[box], reaches[box]
        east, north = points[box, 0], points[box, 1]
        if wet > 0:
            for j in range(count_below(y, north - reach), count_below(y, north + reach)):
                share = wet * (reach - abs(y[j] - north)) / reach**4
                for i in range(count_below(x, east - reach), count_below(x, east + reach)):
                    head[j, i] += share * (reach - abs(x[i] - east))
