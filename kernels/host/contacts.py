"""Keeps floats out of each other and of obstacles. A float is convex here, and an obstacle is its triangles.

Two solids touch unless one of their axes parts them. They are pushed apart along the axis where they overlap least.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compute.language import helper

Array = NDArray[np.float64]
Vector = tuple[float, float, float]

AXES = 13
MOST_CORNERS = 48
SOLID = np.dtype(
    [
        ("count", np.int64),
        ("axis_count", np.int64),
        ("own_corners", float, (MOST_CORNERS, 3)),
        ("own_axes", float, (AXES, 3)),
        ("bounds", float, (2, 3)),  # in its own space
        ("radius", float),
        ("lightness", float),  # the inverse of its mass: 0 if nothing can push it
        ("nimbleness", float, 3),  # and of its inertia
        ("steered", float, 3),  # the velocity that its animation gives it
        ("corners", float, (MOST_CORNERS, 3)),
        ("axes", float, (AXES, 3)),
    ]
)
# A triangle at the end of the frame, and a float that it is near.
NEARBY = np.dtype([("body", np.int64), ("corners", float, (3, 3)), ("velocity", float, 3)])
BOUNCE, FRICTION = 0.15, 0.25
RUN = 32  # triangles that are bounded together


@helper
def _dot(a: Any, b: Any) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def _cross(a: Any, b: Any) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def _plus(a: Any, b: Any, factor: float) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@helper
def _times(a: Any, factor: float) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@helper
def _row(rows: Any, number: int) -> Vector:
    return rows[number, 0], rows[number, 1], rows[number, 2]


@helper
def _column(rows: Any, number: int) -> Vector:
    return rows[0, number], rows[1, number], rows[2, number]


@helper
def _put(rows: Any, number: int, vector: Vector) -> None:
    rows[number, 0], rows[number, 1], rows[number, 2] = vector


@helper
def _add(values: Any, vector: Any, factor: float) -> None:
    values[0], values[1], values[2] = _plus(values, vector, factor)


@helper
def _unit(vector: Vector) -> Vector:
    return _times(vector, 1 / max(np.sqrt(_dot(vector, vector)), 1e-30))


@helper
def _turned(motion: Any, vector: Vector) -> Vector:
    return _dot(_row(motion.axes, 0), vector), _dot(_row(motion.axes, 1), vector), _dot(_row(motion.axes, 2), vector)


@helper
def _place(motion: Any, solid: Any, left: float) -> None:
    """A steered body is already where it will be when `left` seconds have gone."""
    centre = _plus(motion.centre, solid.steered, -left)
    for n in range(solid.count):
        _put(solid.corners, n, _plus(centre, _turned(motion, _row(solid.own_corners, n)), 1.0))
    for n in range(AXES):
        _put(solid.axes, n, _turned(motion, _row(solid.own_axes, n)))


@helper
def _place_triangle(near: Any, solid: Any, left: float) -> None:
    for n in range(3):
        _put(solid.corners, n, _plus(_row(near.corners, n), near.velocity, -left))
        solid.steered[n] = near.velocity[n]
    a, b, c = _row(solid.corners, 0), _row(solid.corners, 1), _row(solid.corners, 2)
    normal = _unit(_cross(_plus(b, a, -1.0), _plus(c, a, -1.0)))
    _put(solid.axes, 0, normal)
    for n in range(3):
        _put(
            solid.axes,
            n + 1,
            _unit(_cross(normal, _plus(_row(solid.corners, n), _row(solid.corners, (n + 1) % 3), -1.0))),
        )


@helper
def _span(solid: Any, axis: Vector) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for n in range(solid.count):
        along = _dot(_row(solid.corners, n), axis)
        low, high = min(low, along), max(high, along)
    return low, high


@helper
def _least_overlap(owner: Any, other: Any) -> tuple[float, Vector]:
    """Among the first's axes, with the way that the second must go."""
    least, way = np.inf, (0.0, 0.0, 1.0)
    for n in range(owner.axis_count):
        axis = _row(owner.axes, n)
        (low, high), (other_low, other_high) = _span(owner, axis), _span(other, axis)
        ahead, behind = high - other_low, other_high - low
        if min(ahead, behind) < least:
            least, way = min(ahead, behind), _times(axis, np.copysign(1.0, behind - ahead))
            if least <= 0:
                break
    return least, way


@helper
def _touching(motion: Any, owner: Any, other: Any, way: Vector) -> Vector:
    """The middle of the second's corners that have gone into the first."""
    face, total, point = _span(owner, way)[1], 0.0, (0.0, 0.0, 0.0)
    for n in range(other.count):
        weight = max(face - _dot(_row(other.corners, n), way), 0.0)
        total, point = total + weight, _plus(point, _row(other.corners, n), weight)
    point = _times(point, 1 / max(total, 1e-30))
    for part in range(3 * (owner.radius > 0)):
        along = _dot(_plus(point, motion.centre, -1.0), _column(motion.axes, part))
        inside = min(max(along, owner.bounds[0, part]), owner.bounds[1, part])
        point = _plus(point, _column(motion.axes, part), inside - along)
    return point


@helper
def _spun(motion: Any, solid: Any, point: Vector, way: Vector) -> Vector:
    """By a unit of impulse."""
    torque, spin = _cross(_plus(point, motion.centre, -1.0), way), (0.0, 0.0, 0.0)
    for part in range(3):
        axis = _column(motion.axes, part)
        spin = _plus(spin, axis, _dot(axis, torque) * solid.nimbleness[part])
    return spin


@helper
def _give(motion: Any, solid: Any, point: Vector, way: Vector) -> float:
    return solid.lightness + _dot(_cross(_spun(motion, solid, point, way), _plus(point, motion.centre, -1.0)), way)


@helper
def _velocity_at(motion: Any, solid: Any, point: Vector) -> Vector:
    turning = _cross(motion.spin, _plus(point, motion.centre, -1.0))
    return _plus(_plus(motion.velocity, solid.steered, 1.0), turning, 1.0)


@helper
def _kick(motion: Any, solid: Any, point: Vector, way: Vector, impulse: float) -> None:
    _add(motion.velocity, way, impulse * solid.lightness)
    _add(motion.spin, _spun(motion, solid, point, way), impulse)


@helper
def _shove(motion: Any, solid: Any, way: Vector, distance: float) -> None:
    _add(motion.centre, way, distance)
    for n in range(solid.count):
        _put(solid.corners, n, _plus(_row(solid.corners, n), way, distance))


@helper
def _part_two(first: Any, a: Any, second: Any, b: Any, gentle: float, dt: float) -> None:
    """Solids that start in each other are eased apart, at the speed `gentle`."""
    depth, way = _least_overlap(a, b)
    if depth <= 0:
        return
    other_depth, other_way = _least_overlap(b, a)
    if other_depth <= 0:
        return
    if other_depth < depth:
        depth, way, point = other_depth, _times(other_way, -1.0), _touching(second, b, a, other_way)
    else:
        point = _touching(first, a, b, way)
    relative = _plus(_velocity_at(second, b, point), _velocity_at(first, a, point), -1.0)
    closing = max(-_dot(relative, way), 0.0)
    impulse = (1 + BOUNCE) * closing / (_give(first, a, point, way) + _give(second, b, point, way))
    slide = _unit(_plus(relative, way, -_dot(relative, way)))
    grip = _dot(relative, slide) / (_give(first, a, point, slide) + _give(second, b, point, slide))
    for direction, amount in ((way, impulse), (slide, -min(grip, FRICTION * impulse))):
        _kick(first, a, point, direction, -amount)
        _kick(second, b, point, direction, amount)
    apart = min(depth, (2 * closing + gentle) * dt) / (a.lightness + b.lightness)
    _shove(first, a, way, -apart * a.lightness)
    _shove(second, b, way, apart * b.lightness)


def collide(motions: Any, solids: Any, nearby: Any, still: Any, gravity: float, dt: float, left: float) -> None:
    """`solids` has one more than `motions`, for each triangle in turn. `still` holds its motion."""
    triangle = solids[len(motions)]
    for body in range(len(motions)):
        _place(motions[body], solids[body], left)
    for _ in range(2):
        for body in range(len(motions)):
            for other in range(body):
                a, b = solids[body], solids[other]
                gap = _plus(motions[body].centre, motions[other].centre, -1.0)
                reach = a.radius + b.radius + left * np.sqrt(_dot(a.steered, a.steered) + _dot(b.steered, b.steered))
                if a.lightness + b.lightness > 0 and _dot(gap, gap) < reach * reach:
                    _part_two(motions[body], a, motions[other], b, np.sqrt(gravity * min(a.radius, b.radius)), dt)
        for near in nearby:
            _place_triangle(near, triangle, left)
            a = solids[near.body]
            _part_two(still[0], triangle, motions[near.body], a, np.sqrt(gravity * a.radius), dt)


def find_nearby(points: Array, speeds: Array, triangles: NDArray[np.int32], boxes: Array, out: Any, count: int) -> int:
    """Add to `out` each triangle that reaches into a float's box, as far as there is room. Returns the new count."""
    bounds = np.empty((RUN + 1, 2, 3))
    for start in range(0, len(triangles), RUN):
        run = triangles[start : start + RUN]
        bounds[RUN, 0], bounds[RUN, 1] = np.inf, -np.inf
        for n in range(len(run)):
            for part in range(3):
                a, b, c = points[run[n, 0], part], points[run[n, 1], part], points[run[n, 2], part]
                bounds[n, 0, part], bounds[n, 1, part] = min(a, b, c), max(a, b, c)
                bounds[RUN, 0, part] = min(bounds[RUN, 0, part], a, b, c)
                bounds[RUN, 1, part] = max(bounds[RUN, 1, part], a, b, c)
        for body in range(len(boxes)):
            for n in range(len(run) if _meet(bounds, RUN, boxes, body) else 0):
                if _meet(bounds, n, boxes, body):
                    if count < len(out):
                        out[count].body = body
                        for corner in range(3):
                            _put(out[count].corners, corner, _row(points, run[n, corner]))
                            out[count].velocity[corner] = speeds[min(run[n, 0], len(speeds) - 1), corner]
                    count += 1
    return count


@helper
def _meet(first: Array, a: int, second: Array, b: int) -> bool:
    gap = -np.inf
    for part in range(3):
        gap = max(gap, first[a, 0, part] - second[b, 1, part], second[b, 0, part] - first[a, 1, part])
    return gap < 0
