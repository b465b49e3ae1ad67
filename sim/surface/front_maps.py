"""The maps of a frame's breaking fronts, on the device that draws it."""

import math

import numpy as np

from ...kernels.compute.device import Device
from ...kernels.compute.fields import OutputField
from ...kernels.compute.grid import Grid
from ...kernels.curl.maps import FULL_WIND, MapParams
from ...kernels.waves.gerstner import SeaParams
from ..core.controls import Controls
from ..scene.front_grid import FrontGrid
from ..waves.ocean import Ocean
from .frame import FrontFrame

FITTED_HEIGHTS = (0.2, 0.6)  # over the depth offshore: the range that the tube's fits were made in


class FrontMaps:
    """A subclass fills the outputs."""

    def __init__(self, nodes: FrontGrid, ocean: Ocean, device: Device) -> None:
        self.nodes, self.ocean, self.grid = nodes, ocean, Grid(device, nodes.shape)
        self.outputs = {f"out_{name}": OutputField(device, nodes.shape, 3) for name in ("when", "way", "size")}

    def parameters(self, controls: Controls) -> MapParams:
        """With no solver's cells."""
        nodes, ocean = self.nodes, self.ocean
        height, deep_length = nodes.size * controls.wave_scale + 1e-9, ocean.gravity * ocean.period**2 / math.tau
        blowing = ocean.wind(controls) / (FULL_WIND * controls.scale**0.5)
        return MapParams(
            spacing=nodes.spacing,
            first_x=nodes.first_x,
            first_y=nodes.first_y,
            last_column=nodes.columns - 1,
            last_row=nodes.rows - 1,
            size=nodes.size,
            cell=ocean.cell,
            first_cell_column=0,
            first_cell_row=0,
            last_cell_column=0,
            last_cell_row=0,
            iribarren=(deep_length / height) ** 0.5,
            psi=np.clip(height / ocean.swell.depth, *FITTED_HEIGHTS) ** -0.25,
            wind_x=blowing.real,
            wind_y=blowing.imag,
        )

    def draw(self, sea: SeaParams, controls: Controls) -> None:
        raise NotImplementedError

    def fetch(self) -> FrontFrame:
        return FrontFrame(np.dstack([output.peek() for output in self.outputs.values()]), self.nodes)

    def hold(self, shown: FrontFrame) -> None:
        for output, values in zip(self.outputs.values(), np.dsplit(shown.values, 3), strict=True):
            output.set(values)
