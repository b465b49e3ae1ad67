"""Draws frames: the mesh's vertices and attributes at one moment."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels.backends.device import Device, Floats, padded
from ..kernels.surface import draw_surface
from .arrays import spacing_of
from .chop import Chop
from .controls import Controls
from .grid import Grid
from .hollows import coarse_level, hollows
from .ocean import Ocean
from .seabed import APRON
from .simulation import Simulation

BYTES_A_VERTEX = 76


class Frame(NamedTuple):
    """Arrays of the mesh's shape, about the domain's centre at sea level."""

    position: Floats
    normal: Floats
    velocity: Floats
    drift: Floats
    jacobian: Floats
    foam: Floats
    tracer: Floats
    wet: Floats

    def towards(self, other: "Frame", share: float) -> "Frame":
        return Frame(*(a + (b - a) * np.float32(share) for a, b in zip(self, other, strict=True)))


WIDTHS = Frame((3,), (3,), (3,), (2,), (), (), (), ())._asdict()  # type: ignore[arg-type]


class Surface:
    """The whole sea, to the horizon. Without a simulation it is all analytic: Instant mode."""

    def __init__(
        self, ocean: Ocean, device: Device, simulation: Simulation | None = None, height_map: NDArray[Any] | None = None
    ) -> None:
        layout = ocean.seabed.layout
        self.ocean, self.simulation = ocean, simulation
        self.grid = grid = Grid(device, layout.mesh_shape)
        grid.set("ground", ocean.seabed.heights, None)
        grid.set("height_map", 1.0 if height_map is None else height_map, None)
        self._levels: tuple[float, ...] = ()
        chart = (
            ocean.chart.on(layout.y, layout.x) if ocean.long_waves else dict.fromkeys(("delay", "gain", "limit"), 0.0)
        )
        for name, field in chart.items():
            grid.set(name, field, None)
        for label, axis, inset in zip("yx", (layout.y, layout.x), layout.insets(), strict=True):
            inset = inset / (APRON * layout.cell) if simulation else np.full(len(axis), -1.0)
            spacing = spacing_of(axis, layout.cell)
            for name, values in ((label, axis), (f"d{label}", spacing), (f"inset_{label}", inset)):
                if label == "x":
                    grid.set(name, values, -1.0 if name == "inset_x" else None)
                else:
                    grid.set_rows(name, values)
        rows, columns = layout.mesh_shape
        # Triples are slow to write across a GPU's bus, so only they take its memory, and are copied afterwards.
        self.outputs = {
            f"out_{name}": (device.zeros if width == (3,) else device.mapped)(rows, padded(columns), *width)
            for name, width in WIDTHS.items()
        }
        self._waves = device.upload(ocean.table(0.0, Controls()))
        self._chop = Chop(ocean, device, layout.y, layout.x)
        self._prepared: tuple[float, Controls] | None = None

    def _solver_arrays(self) -> dict[str, Any]:
        names = [name for name, kind in draw_surface.kinds.items() if kind == "plane" or name == "head"]
        if self.simulation is None:
            return dict.fromkeys(names, self.grid.view("ground"))  # never read
        parts = zip(self.simulation.domain, self.ocean.seabed.layout.domain, strict=True)
        row, column = (ours.start - theirs.start for ours, theirs in parts)
        return {name: self.simulation.grid.view(name, row, column) for name in names}

    def _mark_hollows(self, *levels: float) -> None:
        """Neither the tide nor the swash gets behind a wall."""
        levels = tuple(coarse_level(level, self.ocean.cell) for level in levels)
        if levels != self._levels:
            self._levels = levels
            seabed, (tide, swash) = self.ocean.seabed, levels
            found = hollows(seabed, tide) | (hollows(seabed, swash) & (seabed.heights >= tide))
            self.grid.set("hollow", found if found.any() else 0.0)

    def prepare(self, clock: float, controls: Controls) -> None:
        """Send the waves of a moment to the device, unless they are there."""
        if (clock, controls) != self._prepared:
            table = self.simulation.wave_table() if self.simulation else self.ocean.table(clock, controls)
            self.grid.device.write(self._waves, table)
            self.grid.send(sea := self.ocean.parameters(clock, controls))
            self._mark_hollows(sea.tide, sea.tide + sea.reach)
            self._chop.turn_to(table)
            self._prepared = clock, replace(controls)

    def draw(self, clock: float, controls: Controls, meanwhile: Callable[[], object] = lambda: None) -> Frame:
        """The frame's arrays are overwritten by the next call. `meanwhile` runs while they are read back."""
        self.prepare(clock, controls)
        grid, arrays = self.grid, self._solver_arrays()
        others = {"waves": self._waves} | self._chop.arrays | self.outputs
        grid.run(tuple(arrays.values()), lambda: [grid.launch(draw_surface, **arrays, **others)])
        return Frame(*(part[:, : grid.shape[1]] for part in grid.device.fetch(self.outputs.values(), meanwhile)))

    def hold(self, frame: Frame) -> None:
        """Take a frame from elsewhere, as if it had been drawn."""
        for buffer, part in zip(self.outputs.values(), frame, strict=True):
            pads = [(0, whole - size) for whole, size in zip(buffer.shape, part.shape, strict=True)]
            self.grid.device.write(buffer, np.pad(part, pads, mode="edge"))
