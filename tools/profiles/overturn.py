"""A solitary wave overturning on a slope, in potential flow. Gravity and the offshore depth are 1.

The complex potential is analytic in the water, so Cauchy's theorem on its outline gives the stream function on the
surface. Its points then move with the water, and their potential follows Bernoulli.
"""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

FINEST, COARSEST, GRADING = 0.009, 0.4, 0.09  # the spacing of points, and how fast it may change


class Moment(NamedTuple):
    time: float
    points: np.ndarray  # complex, from the open sea to the shore
    velocity: np.ndarray


def arc_lengths(points):
    return np.concatenate([[0], np.cumsum(abs(np.diff(points)))])


def curvature(points):
    """Positive on a crest."""
    curve, arcs = CubicSpline(arc_lengths(points), points), arc_lengths(points)
    return (curve(arcs, 1) * curve(arcs, 2).conj()).imag


def _spread(arcs, spacing):
    """Places along a line, as far apart as is asked where that does not change too fast."""
    spacing = (spacing + GRADING * abs(arcs - arcs[:, None])).min(axis=1)
    counts = np.concatenate([[0], np.cumsum(np.diff(arcs) * 2 / (spacing[1:] + spacing[:-1]))])
    return np.interp(np.linspace(0, counts[-1], round(counts[-1]) + 1), counts, arcs)


def _cauchy_weights(outline):
    """For each point, the weights that sum an analytic function, linear along each side, to zero."""
    offsets = outline - outline[:, None]
    onward = np.roll(offsets, -1, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = onward / offsets
        logs = (np.log(abs(ratio)) + 1j * np.angle(ratio)) / (np.roll(outline, -1) - outline)
    logs[~np.isfinite(logs)] = 0
    weights = onward * logs - np.roll(offsets * logs, 1, axis=1)
    np.fill_diagonal(weights, 0)
    return weights - np.diag(weights.sum(axis=1))


def _rates(state, solid):
    """Of the points and of their potential."""
    points, potential, count = state[0], state[1].real, state.shape[1]
    weights = _cauchy_weights(np.concatenate([points, solid]))
    weights[count:] *= -1j
    matrix = np.hstack([-weights.imag[:, :count], weights.real[:, count:]])
    known = -weights.real[:, :count] @ potential
    for corner in (0, count - 1):  # on a wall, where the stream function is zero
        matrix[corner], known[corner] = np.arange(len(known)) == corner, 0
    stream, arcs = np.linalg.solve(matrix, known)[:count], arc_lengths(points)
    along = CubicSpline(arcs, np.stack([potential + 1j * stream, points], 1))(arcs, 1)
    velocity = (along[:, 0] / along[:, 1]).conj()
    velocity.real[[0, -1]] = 0
    return np.stack([velocity, abs(velocity) ** 2 / 2 - points.imag])


def _solitary_wave(height, x):
    """Serre's, with its potential at the surface."""
    level = height / np.cosh(np.sqrt(0.75 * height / (1 + height)) * x) ** 2
    depth, step = 1 + level, x[1] - x[0]
    flow = np.sqrt(1 + height) * level / depth
    along_surface = flow - np.gradient(depth**3 * np.gradient(flow, step), step) / (3 * depth)
    return level, np.cumsum(along_surface) * step


def _remeshed(state, depth_at):
    points, arcs = state[0], arc_lengths(state[0])
    ahead, bend = points.real - points.real[points.imag.argmax()], gaussian_filter1d(abs(curvature(points)), 1.5)
    spacing = np.minimum(0.1 / (bend + 1e-9), depth_at(points.real) * (0.08 + 0.05 * abs(ahead)))
    if (np.diff(points.real) < 0).any():  # the jet and the face below it come close
        spacing = np.where((ahead > -0.5) & (ahead < 1.3), np.minimum(spacing, 2 * FINEST), spacing)
    state = CubicSpline(arcs, state, axis=1)(_spread(arcs, np.clip(spacing, FINEST, COARSEST)))
    state[:, 3:-3] += np.diff(state, 6) / 128  # takes out the saw-tooth that such methods grow
    return state


def touching(points):
    """The points of the lip and of the face below it that are nearest each other, or None before it overhangs."""
    backward = np.flatnonzero(np.diff(points.real) < 0)
    if len(backward) < 12:
        return None
    lip = np.arange(backward[0] - 8, backward[0] + len(backward) // 3)
    face = np.arange(backward[-1] + 6, len(points))
    on_lip, on_face = np.unravel_index(abs(points[lip, None] - points[face]).argmin(), (len(lip), len(face)))
    return lip[on_lip], face[on_face]


def overturn(height, slope, shelf):
    """Every moment until the lip lands. The slope ends on a shelf of that depth."""

    def depth_at(x):
        return np.clip(1 - slope * x, shelf, 1)

    x = np.linspace(-17, (1 - shelf) / slope + 7, 1500)
    level, potential = _solitary_wave(height, x + 8)
    state, moments, time = np.stack([x + 1j * level, potential]), [], 0.0
    while time < 60:
        if len(moments) % 2 == 0:
            state = _remeshed(state, depth_at)
            ahead = x[::3] - state[0].real[state[0].imag.argmax()]
            bed = _spread(x[::3], np.clip(depth_at(x[::3]) * (0.1 + 0.05 * abs(ahead)), 0.03, COARSEST))
            bed[-1] = x[-1]
            walls = x[-1] - 1j * shelf * np.array([1, 2]) / 3, x[0] - 1j * np.arange(4, 0, -1) / 5
            solid = np.concatenate([walls[0], (bed - 1j * depth_at(bed))[::-1], walls[1]])
        first, points = _rates(state, solid), state[0]
        moments.append(Moment(time, points, first[0]))
        if (pair := touching(points)) and abs(points[pair[0]] - points[pair[1]]) < 1.6 * FINEST:
            return moments
        gaps = abs(np.diff(points))
        step = min(0.08, 0.2 * gaps.min() ** 0.5, (0.25 * gaps / (abs(np.diff(first[0])) + 1e-9)).min())
        step = min(step, 0.01) if pair else step
        second = _rates(state + step / 2 * first, solid)
        third = _rates(state + step / 2 * second, solid)
        state, time = (
            state + step / 6 * (first + 2 * (second + third) + _rates(state + step * third, solid)),
            time + step,
        )
    raise RuntimeError(f"A wave of {height} on a slope of {slope} did not overturn.")


def tube_of(points):
    """The cavity's area, and its width over its length, taking it for a teardrop."""
    first, last = touching(points)
    wall = points[first : last + 1]
    area = abs((wall.conj() * np.roll(wall, -1)).imag.sum()) / 2
    return area, area / (0.4 * 3**0.5 * abs(wall - wall[0]).max() ** 2)
