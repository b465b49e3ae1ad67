"""A live frame as one eye sees it, sampled on the device that drew it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...kernels.compute.device import Floats, Region
from ...kernels.compute.fields import DeviceTable, OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.surface.lattice import Eye
from ...kernels.surface.view import PATCHES_A_ROW, ViewParams, finish_vertices, place_vertices, sample_attribute
from ..core.arrays import spacing_of
from .frame import ATTRIBUTES, MESH_NAMES
from .lattice import Plan, lookup_tables
from .surface import Surface

SPARE = 1.12  # Blender takes long to rebuild a mesh, so it has more patches than it needs
FINISHED = {"position": 3, "normal": 3, "velocity": 3, "jacobian": 1}
FINISHED |= {"rest": 3, "spacing": 2, "added_slope": 2, "depth": 1, "shelter": 1}
PLACED = ("x", "y", "grid_column", "grid_row", "finest")
STEP = "mesh_step"  # the attribute that only a mesh which follows the camera has


class View:
    def __init__(self, surface: Surface, plan: Plan) -> None:
        self.surface, self.plan, self.fineness = surface, plan, plan.fineness(for_render=False)
        self.side, self.patches = int(self.fineness.quads) + 1, 0
        self._eye: Eye | None = None
        device, layout = surface.grid.device, plan.layout
        self._axes, lookup = lookup_tables(layout)
        self._lookup, self._numbers = DeviceTable(device, lookup), DeviceTable(device, self._numbers_for(Eye(*[0] * 8)))
        self._widths = {width: DeviceTable(device, [width]) for width in (1, 2, 3)}
        lines = {
            "x": layout.x,
            "y": layout.y,
            "dx": spacing_of(layout.x, layout.cell),
            "dy": spacing_of(layout.y, layout.cell),
        }
        self._lines = {f"grid_{name}": DeviceTable(device, line[None]) for name, line in lines.items()}

    def _numbers_for(self, eye: Eye) -> Any:
        return np.concatenate([eye, self.fineness, self.plan.lattice, *self._axes, *self.plan.zones])

    def _make_room(self, patches: int) -> None:
        device, across = self.surface.grid.device, int(PATCHES_A_ROW)
        rows = -(-int(patches * SPARE) // across)
        self.patches, shape = rows * across, (rows, across * self.side**2)
        self._grid, self._patches = Grid(device, shape), DeviceTable(device, np.zeros((self.patches, 3)))
        self._grid.send(ViewParams(*(size - 1 for size in self.plan.layout.mesh_shape[::-1])))
        self._placed = {name: OutputField(device, shape) for name in (*PLACED, "step")}
        self._sampled = {name: OutputField(device, (rows, shape[1] * ATTRIBUTES[name].width)) for name in MESH_NAMES}
        self._regions = {name: Region((rows, found.shape[1])) for name, found in self._sampled.items()}
        self._finished = {name: OutputField(device, shape, width) for name, width in FINISHED.items()}

    def _place(self) -> Iterator[Launch]:
        tables = dict(patches=self._patches, numbers=self._numbers, lookup=self._lookup)
        yield self._grid.launch(place_vertices, **tables, zones=len(self.plan.zones), **self._placed)

    def _sample(self) -> Iterator[Launch]:
        surface, placed = self.surface, {name: self._placed[name] for name in PLACED}
        for name, sampled in self._sampled.items():
            yield self._grid.launch(
                sample_attribute,
                self._regions[name],
                grid_column=placed["grid_column"],
                grid_row=placed["grid_row"],
                width=self._widths[ATTRIBUTES[name].width],
                values=surface.outputs[name],
                sampled=sampled,
            )
        yield self._grid.launch(
            finish_vertices,
            **placed,
            **self._lines,
            **{name: surface.inputs[name] for name in ("ground", "tile", "cascades")},
            grid_shelter=surface.inputs["shelter"].view.for_gathering(),
            shaping=len(surface.cascades.shaping),
            **{name: self._sampled[name] for name in ("position", "normal", "velocity", "jacobian", "foam")},
            **{f"out_{name}": output for name, output in self._finished.items()},
        )

    def _look(self, eye: Eye) -> None:
        patches = self.plan.patches(eye, self.fineness)
        if not self.patches / SPARE**3 < len(patches) <= self.patches:
            self._make_room(len(patches))
        spare = np.broadcast_to((-1e9, -1e9, 1.0), (self.patches - len(patches), 3))  # they shrink into a corner
        self._patches.set(np.concatenate([patches, spare]))
        self._numbers.set(self._numbers_for(eye))
        self._grid.run(place_vertices, self._place)
        self._eye = eye

    def sample(self, eye: Eye) -> dict[str, Floats]:
        """The attributes of the frame that the surface holds, by their names on the mesh, patch after patch."""
        if eye != self._eye:
            self._look(eye)
        self._grid.run(sample_attribute, self._sample)
        outputs = self._sampled | self._finished | {STEP: self._placed["step"]}
        fetched = self._grid.device.fetch([output.buffer for output in outputs.values()], lambda: None)
        return {MESH_NAMES.get(name, name): values for name, values in zip(outputs, fetched, strict=True)}
