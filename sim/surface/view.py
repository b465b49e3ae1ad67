"""A live frame as one eye sees it, sampled on the device that drew it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.compute.fields import DeviceTable, OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.surface.lattice import Eye
from ...kernels.surface.view import PATCHES_A_ROW, ViewParams, finish_vertices, place_vertices, sample_attribute
from ..core.arrays import spacing_of
from .frame import ATTRIBUTES, MESH_NAMES
from .lattice import SPARE_PATCH, Plan, lookup_tables
from .surface import Surface

SPARE = 1.07  # Blender takes long to rebuild a mesh, so it has more patches than it needs
STEP = "mesh_step"  # the attribute that only a mesh which follows the camera has
PLACED = ("x", "y", "grid_column", "grid_row", "error_x", "error_y", "dx", "dy", "finest", "shelter")
FIXED, FINISHED = {"spacing": 2, STEP: 1}, {"rest": 3, "added_slope": 2, "depth": 1}  # with their widths
KINDS = ("singles", "pairs", "triples")


class View:
    def __init__(self, surface: Surface, plan: Plan) -> None:
        self.surface, self.plan, self.fineness = surface, plan, plan.fineness(for_render=False)
        self.side, self.patches = int(self.fineness.quads) + 1, 0
        self._eye: Eye | None = None
        device, layout = surface.grid.device, plan.layout
        self._axes, lookup = lookup_tables(layout)
        self._lookup, self._numbers = DeviceTable(device, lookup), DeviceTable(device, self._numbers_for(Eye(*[0] * 8)))
        self._lines = {
            name: DeviceTable(device, np.column_stack([line, spacing_of(line, layout.cell)]).reshape(1, -1))
            for name, line in (("columns", layout.x), ("rows", layout.y))
        }

    def _numbers_for(self, eye: Eye) -> Any:
        return np.concatenate([eye, self.fineness, self.plan.lattice, *self._axes, *self.plan.zones])

    def _make_room(self, patches: int) -> None:
        device, across = self.surface.grid.device, int(PATCHES_A_ROW)
        rows = -(-int(patches * SPARE) // across)
        self.patches, shape = rows * across, (rows, across * self.side**2)
        self._grid, self._patches = Grid(device, shape), DeviceTable(device, np.zeros((self.patches, 3)))
        self._grid.send(ViewParams(*(size - 1 for size in self.plan.layout.mesh_shape[::-1])))
        widths = dict.fromkeys(PLACED, 1) | FIXED | FINISHED | {name: ATTRIBUTES[name].width for name in MESH_NAMES}
        self._fields = {name: OutputField(device, shape, width) for name, width in widths.items()}

    def _some(self, *names: str) -> dict[str, OutputField]:
        return {name: self._fields[name] for name in names}

    def _place(self) -> Iterator[Launch]:
        yield self._grid.launch(
            place_vertices,
            patches=self._patches,
            numbers=self._numbers,
            zones=len(self.plan.zones),
            lookup=self._lookup,
            **self._lines,
            grid_shelter=self.surface.inputs["shelter"].view.for_gathering(),
            **self._some(*PLACED, *FIXED),
        )

    def _sample(self) -> Iterator[Launch]:
        surface, fields = self.surface, self._fields
        for name, sampled in self._some(*MESH_NAMES).items():
            outputs = {kind: sampled.view if kind == sampled.view.kind else sampled.view.unread() for kind in KINDS}
            place = self._some("grid_column", "grid_row")
            yield self._grid.launch(
                sample_attribute, **place, values=surface.outputs[name], width=sampled.width, **outputs
            )
        yield self._grid.launch(
            finish_vertices,
            **self._some(*PLACED, *FINISHED, "foam", "position", "normal", "velocity", "jacobian"),
            **{name: surface.inputs[name] for name in ("ground", "tile", "cascades")},
            shaping=len(surface.cascades.shaping),
            all_positions=fields["position"],
            all_normals=fields["normal"],
            all_velocities=fields["velocity"],
        )

    def _look(self, eye: Eye) -> None:
        patches = self.plan.patches(eye, self.fineness)
        if not self.patches / SPARE**3 < len(patches) <= self.patches:
            self._make_room(len(patches))
        spare = np.broadcast_to(SPARE_PATCH, (self.patches - len(patches), 3))
        self._patches.set(np.concatenate([patches, spare]))
        self._numbers.set(self._numbers_for(eye))
        self._grid.run(place_vertices, self._place)
        self._eye = eye

    def sample(self, eye: Eye) -> dict[str, Floats]:
        """The attributes of the frame that the surface holds, by their names on the mesh, patch after patch."""
        if eye != self._eye:
            self._look(eye)
        self._grid.run(sample_attribute, self._sample)
        outputs = self._some(*MESH_NAMES, *FINISHED, *FIXED, "shelter")
        fetched = self._grid.device.fetch([output.buffer for output in outputs.values()], lambda: None)
        return {MESH_NAMES.get(name, name): values for name, values in zip(outputs, fetched, strict=True)}
