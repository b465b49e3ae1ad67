"""What the nodes need to know of a sea, to add the waves that its grid does not hold."""

from typing import Any, NamedTuple

import numpy as np

from ...kernels.surface.added import Afloat
from ...kernels.waves.cascades import Wind
from ...sim.scene.setup import Setup
from ...sim.waves.cascades import Cascades
from ...sim.waves.ocean import Ocean
from .builder import Tree, Wire

MOST_POINTS = 64  # of the curve of a keyframed wave height


class NodeSea(NamedTuple):
    setup: Setup
    ocean: Ocean
    cascades: Cascades

    @property
    def source(self) -> Any:
        """Plain values, which differ whenever the nodes would."""
        setup, cascades = self.setup, self.cascades
        scales = setup.controls.get("wave_scale", np.ones(1)).tolist()
        clocks = [setup.clock_at(frame) for frame in np.linspace(0, len(scales) - 1, MOST_POINTS)]
        listed = self.ocean.wavenumber.tolist(), self.ocean.waves.omega.tolist()
        return self.ocean.sea, listed, cascades.shaping, cascades.ripples, cascades.wind, scales, clocks

    def wind(self, tree: Tree, clock: Wire) -> Wind:
        """A keyframed wave height becomes a curve, which plays without the extension."""
        scales = self.setup.controls.get("wave_scale", np.ones(1))
        span = self.setup.clock_at(len(scales) - 1)
        if not (span and np.ptp(scales)):
            return self.cascades.wind._replace(scale=float(scales[0]))
        frames = np.unique(np.linspace(0, len(scales) - 1, MOST_POINTS).round().astype(int))
        factor: Any = tree.node("ShaderNodeFloatCurve", 1.0, tree.remap(clock, 0, span))
        mapping, top = factor.socket.node.mapping, float(scales.max())
        points = mapping.curves[0].points
        points[0].location.y, points[1].location.y = scales[[0, -1]] / top
        for frame in frames[1:-1]:
            points.new(self.setup.clock_at(frame) / span, scales[frame] / top)
        for point in points:
            point.handle_type = "VECTOR"
        mapping.update()
        return self.cascades.wind._replace(scale=factor * top)


def afloat(tree: Tree, level: Wire) -> Afloat:
    """From the mesh's attributes."""
    (x, y, bed), (dx, dy, _) = (tree.attribute(name, "FLOAT_VECTOR").xyz() for name in ("rest", "spacing"))
    numbers: Any = x, y, tree.attribute("clock"), dx, dy, level - bed, tree.attribute("foam"), tree.attribute("shelter")
    return Afloat(*numbers)
