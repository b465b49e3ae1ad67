"""Curls a frame's water on the host, to answer queries."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.interpreter import on_arrays
from ...kernels.curl.bending import APART, BAND, Curled, Front, Plain, Style, curled
from ..core.arrays import Array, between
from ..terrain.mesh_layout import MeshLayout
from ..waves.profiles import profile_table
from ..waves.tile import tile_table
from .frame import Frame, FrontFrame

ACROSS = np.linspace(-1.2 * BAND, 1.2 * BAND, 193)[:, None]  # in heights


class Curling(NamedTuple):
    fronts: FrontFrame
    curl: float = 1.0
    roundness: float = 1.0
    spacing: float = 0.0  # of the mesh

    def front_at(self, x: Any, y: Any) -> Front:
        nodes = self.fronts.grid
        column, row = (x - nodes.first_x) / nodes.spacing, (y - nodes.first_y) / nodes.spacing
        return Front(*between(self.fronts.values, column, row))

    def at_rest(self, frame: Frame, layout: MeshLayout, x: Any, y: Any) -> Curled:
        """The vertices that rest at these places. Their `bed` means nothing."""
        column, row = (np.interp(at, line, np.arange(len(line))) for at, line in ((x, layout.x), (y, layout.y)))
        (east, north, level), *others = (between(values, column, row) for values in frame[:3])
        foam, nodes = between(frame.foam, column, row), self.fronts.grid
        plain = Plain._make([x, y, 0.0, east - x, north - y, level, *others[0], *others[1], foam, self.spacing])
        apart, style = float(APART) * nodes.spacing, Style(self.curl, self.roundness, nodes.size, nodes.gravity)
        fronts = self.front_at(x, y), self.front_at(x + apart, y), self.front_at(x, y + apart)
        return on_arrays(curled)(profile_table(), tile_table(), *fronts, apart, style, plain)

    def raise_to_top(self, frame: Frame, layout: MeshLayout, points: Array, found: NDArray[Any]) -> None:
        """Change `PROBED` records to the highest water over each point: that is the lip, over a tube."""
        near = np.flatnonzero(np.asarray(self.front_at(*points.T[:2]).weight) * self.curl > 0)
        (x, y, _), columns = points[near].T, np.arange(len(near))
        front = self.front_at(x, y)
        offsets = ACROSS * front.height - front.distance
        rests = [(at + offsets * way).ravel() for at, way in ((x, front.east), (y, front.north))]
        line = np.reshape(
            np.broadcast_arrays(*self.at_rest(frame, layout, *rests)), (len(Curled._fields), *offsets.shape)
        )
        ahead = (line[0] - x) * front.east + (line[1] - y) * front.north
        crosses = (ahead[:-1] <= 0) & (ahead[1:] > 0)
        top = np.where(crosses, line[2, :-1], -np.inf).argmax(axis=0)
        before, after = ahead[top, columns], ahead[top + 1, columns]
        share = np.clip(before / np.minimum(before - after, -1e-9), 0, 1)
        there: Any = Curled(*(line[:, top, columns] * (1 - share) + line[:, top + 1, columns] * share))
        taken = np.minimum(2 * there.share, 1) * crosses.any(axis=0)
        for name, values in (("level", there.level), ("normal", there[3:6]), ("velocity", there[6:9])):
            found[name][near] += ((values - found[name][near].T) * taken).T
