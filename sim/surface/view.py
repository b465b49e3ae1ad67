"""A live frame as one eye sees it, sampled on the device that drew it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...kernels.compute.device import WIDTHS, Floats
from ...kernels.compute.fields import DeviceTable, OutputField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.curl.bending import Style
from ...kernels.surface.curling import curl_vertices
from ...kernels.surface.lattice import Eye
from ...kernels.surface.view import (
    PATCHES_A_ROW,
    ViewParams,
    blend_attribute,
    finish_vertices,
    place_vertices,
    sample_attribute,
)
from ..core.arrays import spacing_of
from ..terrain.seabed import Seabed
from ..waves.profiles import profile_table
from .frame import ATTRIBUTES, MESH_NAMES
from .lattice import SPARE_PATCH, Plan, lookup_tables
from .surface import Surface
from .wake_frame import Vertices

SPARE = 1.07  # Blender takes long to rebuild a mesh, so it has more patches than it needs
STEP = "mesh_step"  # the attribute that only a mesh which follows the camera has
PLACED = ("x", "y", "grid_column", "grid_row", "error_x", "error_y", "dx", "dy", "finest", "shelter")
FIXED, FINISHED = {"spacing": 2, STEP: 1}, {"rest": 3, "added_slope": 2, "depth": 1}  # with their widths
CURLED = {"curl": 3}
KINDS = ("singles", "pairs", "triples")


class View:
    def __init__(self, surface: Surface, plan: Plan, seabed: Seabed) -> None:
        """`seabed` is the one that is seen, with no hidden reef."""
        self._ground = DeviceTable(surface.grid.device, seabed.heights)
        self.surface, self.plan, self.fineness = surface, plan, plan.fineness(for_render=False)
        self.side, self.patches = int(self.fineness.quads) + 1, 0
        self._looked_at: Any = None  # the eye, and the corners of the detail regions and the wakes
        device, layout = surface.grid.device, plan.layout
        self._axes, lookup = lookup_tables(layout)
        self._lookup = DeviceTable(device, lookup)
        self._numbers = DeviceTable(device, self._numbers_for(Eye(*[0] * 8), [(0, 0)] * plan.moving_zones))
        self._windows = [DeviceTable(device, grid.window((0, 0))) for grid in plan.details]
        self._profiles, self._curl = DeviceTable(device, profile_table()), DeviceTable(device, np.zeros(9))
        self._lines = {
            name: DeviceTable(device, np.column_stack([line, spacing_of(line, layout.cell)]).reshape(1, -1))
            for name, line in (("columns", layout.x), ("rows", layout.y))
        }

    def _numbers_for(self, eye: Eye, corners: list[Any]) -> Any:
        return np.concatenate(
            [eye, self.fineness, self.plan.lattice, *self._axes, *self.plan.zones_at(corners, self.fineness)]
        )

    def _make_room(self, patches: int) -> None:
        device, across = self.surface.grid.device, int(PATCHES_A_ROW)
        rows = -(-int(patches * SPARE) // across)
        self.patches, shape = rows * across, (rows, across * self.side**2)
        self._grid, self._patches = Grid(device, shape), DeviceTable(device, np.zeros((self.patches, 3)))
        self._grid.send(ViewParams(*(size - 1 for size in self.plan.layout.mesh_shape[::-1])))
        widths = (
            dict.fromkeys((*PLACED, "wanted", "relief"), 1)
            | FIXED
            | FINISHED
            | CURLED
            | {name: ATTRIBUTES[name].width for name in MESH_NAMES}
        )
        self._fields = {name: OutputField(device, shape, width) for name, width in widths.items()}

    def _some(self, *names: str) -> dict[str, OutputField]:
        return {name: self._fields[name] for name in names}

    def _place(self) -> Iterator[Launch]:
        yield self._grid.launch(
            place_vertices,
            patches=self._patches,
            numbers=self._numbers,
            zones=len(self.plan.zones) + self.plan.moving_zones,
            lookup=self._lookup,
            **self._lines,
            grid_shelter=self.surface.inputs["shelter"].view.for_gathering(),
            **self._some(*PLACED, *FIXED, "wanted"),
        )

    def _into(self, name: str) -> dict[str, Any]:
        view = self._fields[name].view
        return {kind: view if kind == view.kind else view.unread() for kind in KINDS} | {"width": WIDTHS[view.kind]}

    def _sample(self) -> Iterator[Launch]:
        surface, fields = self.surface, self._fields
        for name in MESH_NAMES:
            place = self._some("grid_column", "grid_row")
            yield self._grid.launch(sample_attribute, **place, values=surface.outputs[name], **self._into(name))
        for detail, window in zip(surface.details, self._windows, strict=True):
            for name, values in (detail.outputs | {"relief": detail.relief}).items():
                if name in fields:
                    given = dict(window=window, values=values, sampled=fields[name])
                    yield self._grid.launch(blend_attribute, **self._some("x", "y"), **given, **self._into(name))
        yield self._grid.launch(
            finish_vertices,
            **self._some(*PLACED, *FINISHED, "relief", "foam", "position", "normal", "velocity", "jacobian"),
            **{name: surface.inputs[name] for name in ("tile", "cascades")},
            ground=self._ground,
            shaping=len(surface.cascades.shaping),
            all_positions=fields["position"],
            all_normals=fields["normal"],
            all_velocities=fields["velocity"],
        )
        if surface.fronts:
            yield self._grid.launch(
                curl_vertices,
                **self._some(*CURLED, *FINISHED, "wanted", "foam", "position", "normal", "velocity"),
                **{name.removeprefix("out_"): values for name, values in surface.fronts.outputs.items()},
                numbers=self._curl,
                profiles=self._profiles,
                tile=surface.inputs["tile"],
                all_positions=fields["position"],
                all_normals=fields["normal"],
                all_velocities=fields["velocity"],
                all_rests=fields["rest"],
                all_slopes=fields["added_slope"],
            )

    def _look(self, eye: Eye, corners: list[Any]) -> None:
        patches = self.plan.patches(eye, self.fineness, corners)
        if not self.patches / SPARE**3 < len(patches) <= self.patches:
            self._make_room(len(patches))
        spare = np.broadcast_to(SPARE_PATCH, (self.patches - len(patches), 3))
        self._patches.set(np.concatenate([patches, spare]))
        self._numbers.set(self._numbers_for(eye, corners))
        for window, grid, corner in zip(self._windows, self.plan.details, corners, strict=False):
            window.set(grid.window(corner))
        self._grid.run(place_vertices, self._place)
        self._looked_at = eye, corners

    def sample(self, eye: Eye, curl: float = 1.0, roundness: float = 1.0) -> dict[str, Floats]:
        """The attributes of the frame that the surface holds, by their names on the mesh, patch after patch."""
        wakes = self.surface.wakes
        corners = [detail.shown[0] for detail in self.surface.details] + [wake.first for wake in wakes]
        if (eye, corners) != self._looked_at:
            self._look(eye, corners)
        if fronts := self.surface.fronts:
            nodes = fronts.nodes
            places = (
                nodes.first_x,
                nodes.first_y,
                nodes.spacing,
                nodes.columns - 1,
                nodes.rows - 1,
            )
            self._curl.set([*Style(curl, roundness, nodes.size, nodes.gravity), *places])
        self._grid.run(sample_attribute, self._sample)
        outputs = self._some(
            *MESH_NAMES, *FINISHED, *FIXED, "shelter", *(CURLED if fronts else ()), *["wanted"] * bool(wakes)
        )
        fetched = self._grid.device.fetch([output.buffer for output in outputs.values()], lambda: None)
        found = dict(zip(outputs, fetched, strict=True))
        if wakes:
            found["shelter"] = found["shelter"].copy()  # it is not sampled again while the eye is still
            vectors = (found[name].reshape(-1, 3) for name in ("position", "normal", "velocity"))
            scalars = [found[name].reshape(-1) for name in ("depth", "foam", "shelter")]
            Vertices._make([*vectors, *scalars, found.pop("wanted").reshape(-1)]).stir(wakes)
        return {MESH_NAMES.get(name, name): values for name, values in found.items()}
