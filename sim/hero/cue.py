"""What the artist asks of one hero wave, and the hidden reef that makes it break there."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Array, smoothstep
from ..scene.body import Body
from ..scene.setup import Setup
from ..terrain.mesh_layout import MeshLayout

PEEL_ANGLES = np.radians((25, 62))  # between the crest and the line that the break runs along
# Lengths are in wave heights.
BREAKING_DEPTH, REEF_DEPTH, STEEP_FROM = 1.15, 0.75, 2.6
RIDE, REEF_LENGTH, ROUNDING = 22.0, 12.0, 2.0
SLOPE, STEEP_SLOPE = 0.1, 0.3


class Cue(NamedTuple):
    """Places and directions are complex: x + iy."""

    name: str
    number: int  # the index of its frame
    height: float
    place: complex
    heading: complex  # of the waves there
    path: Array  # that the break is to run along: how far ahead, and how far to the left

    def reef(self, layout: MeshLayout, tide: float, ahead: float) -> Array:
        """Its height at each vertex, when its peak is moved that far ahead of the marker."""
        own = (layout.x + 1j * layout.y[:, None] - self.place) / self.heading / self.height
        along, left = self.path.T / self.height
        side, gaps = np.sign(left[-1]), abs(np.diff(left)) + 1e-9
        widths = np.append(0, np.cumsum(gaps))
        edge = np.append(0, np.cumsum(gaps * np.clip(np.diff(along) / gaps, *np.tan(PEEL_ANGLES))))
        across = side * own.imag
        out = np.hypot(across, ROUNDING) - ROUNDING
        beyond = np.where(across > 0, np.maximum(out - widths[-1], 0), np.maximum(out - 2, 0))
        onto = own.real - ahead / self.height - np.where(across > 0, np.interp(out, widths, edge), out)
        depth = np.maximum(BREAKING_DEPTH - SLOPE * onto, REEF_DEPTH) + 2 * SLOPE * beyond * smoothstep(beyond, 0, 4)
        depth += SLOPE * np.maximum(onto - REEF_LENGTH, 0)
        depth += (STEEP_SLOPE / SLOPE - 1) * np.maximum(depth - STEEP_FROM, 0)
        return tide - self.height * depth


def cue_of(body: Body, setup: Setup, heading: complex) -> Cue:
    """A marker's two points give only a direction."""
    settings, points = body.settings_at(0), body.placed(0) @ np.array([1, 1j, 0])
    path = (points - points[0]) / heading
    if len(path) == 2:
        angle = np.clip(np.arctan2(abs(path[1].real), abs(path[1].imag)), *PEEL_ANGLES)
        side = -1 if path[1].imag < -1e-4 * abs(path[1]) else 1
        path = np.array([0, RIDE * settings.height * complex(np.sin(angle), side * np.cos(angle))])
    number, path = round(settings.frame) - setup.first_frame, np.column_stack([path.real, path.imag + 1e-9])
    return Cue(body.name, number, settings.height, complex(points[0]), heading, path)
