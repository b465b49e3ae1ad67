"""The water and the ground on one grid: the fields that every part of the flow shares."""

from typing import Any

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.compute.fields import GridField, MapField, SteppedField
from ...kernels.compute.grid import Grid
from ...kernels.compute.language import X_FACES, Y_FACES
from ...kernels.flow.step import WALL
from ..core.parts import Part


class FlowFields(Part):
    def __init__(self, grid: Grid, bed: Floats) -> None:
        self.surface = SteppedField(grid, outside=WALL)
        self.u, self.v = SteppedField(grid, location=X_FACES), SteppedField(grid, location=Y_FACES)
        self.flux_x, self.flux_y = GridField(grid, location=X_FACES), GridField(grid, location=Y_FACES)
        self.w, self.impulse, self.pressure, self.breaking = (SteppedField(grid) for _ in range(4))
        self.predicted_pressure = GridField(grid)
        self.foam, self.tracer, self.roller = (SteppedField(grid) for _ in range(3))
        self.drift_x, self.drift_y, self.slip = (SteppedField(grid) for _ in range(3))
        self.wet, self.last_depth = GridField(grid), GridField(grid)
        self._stepped = tuple(vars(self))

        self.bed = GridField(grid, bed, outside=WALL)
        self.head = MapField(grid, 0.0)  # the weight of hulls, as a height of water
        self.friction_map = MapField(grid, 1.0)  # the painted factor on Manning's n, squared
        self.height_map = MapField(grid, 1.0)  # and that on the sea's height
        self.hollow = MapField(grid, 0.0)  # 1 where the sea cannot get to

    @property
    def wave_state(self) -> tuple[GridField, ...]:
        """What the solver steps besides the surface and the velocity."""
        return self.w, self.impulse, self.pressure, self.predicted_pressure, self.breaking

    @property
    def carried(self) -> tuple[SteppedField, ...]:
        """What drifts with the flow."""
        return self.foam, self.tracer, self.drift_x, self.drift_y, self.slip, self.roller

    def centred_velocity(self) -> tuple[Floats, Floats]:
        u, v = self.u.get(), self.v.get()
        return (u + np.pad(u, ((0, 0), (1, 0)))[:, :-1]) / 2, (v + np.pad(v, ((1, 0), (0, 0)))[:-1]) / 2

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._stepped}
