"""The mesh that follows the camera: what it needs to know of a water, and its patches for one eye."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...kernels.compute.language import BLOCK
from ...kernels.flow.nesting import HELD
from ...kernels.surface.lattice import (
    Eye,
    Fineness,
    GridAxis,
    Lattice,
    Zone,
)
from ...kernels.surface.patches import split_patches
from ..core.arrays import Array
from ..core.compiled import compiled
from ..scene.detail import DetailGrid
from ..scene.setup import Setup
from ..scene.wake import WakeGrid
from ..terrain.mesh_layout import MeshLayout

# At life size.
FOR_RENDERS = Fineness(quads=8, finest=0.035, near=0.012, sharp=0.002, overview=200)
FOR_VIEWPORTS = Fineness(quads=4, finest=0.2, near=0.09, sharp=0.024, overview=70)
FAR = 500.0
MOST_ENTRIES = 1024
WAKE_INSET = 20  # cells, within which a wake has nearly faded
WAKE_THRIFT = 0.75  # how much coarser a wake's mesh is, for each quad that a patch has fewer than in renders
USUAL_PATCHES = 4096
SPARE_PATCH = (-1e9, -1e9, 1.0)  # it shrinks into a corner
QUARTERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])


def lookup_tables(layout: MeshLayout) -> tuple[list[GridAxis], Array]:
    """For x and then y. They have to fit on the mesh, as an attribute."""
    entries = max(min(MOST_ENTRIES, math.prod(layout.mesh_shape) // 2 - 1), 1)
    roots, axes, tables = np.arange(-entries, entries + 2) / entries, [], []
    for line, part in zip(layout.axes[::-1], layout.domain[::-1], strict=True):
        first, last = line[part.start], line[part.stop - 1]
        reach = max(first - line[0], line[-1] - last, layout.cell)
        axes.append(GridAxis(*map(float, (first, last, part.start, layout.cell, reach, entries))))
        places = np.where(roots < 0, first, last) + np.sign(roots) * roots**4 * reach
        tables.append(np.interp(places, line, np.arange(len(line))) - np.where(roots < 0, part.start, part.stop - 1))
    return axes, np.array(tables)


class Plan(NamedTuple):
    layout: MeshLayout
    lattice: Lattice
    zones: list[Zone]
    scale: float
    details: list[DetailGrid]
    wakes: list[WakeGrid]

    def fineness(self, for_render: bool) -> Fineness:
        usual = FOR_RENDERS if for_render else FOR_VIEWPORTS
        return usual._replace(finest=usual.finest * self.scale)

    @property
    def first_step(self) -> float:
        """That of the four patches which meet at the origin, and cover all the water."""
        at = self.lattice
        reach = max(at.origin_x - at.west, at.east - at.origin_x, at.origin_y - at.south, at.north - at.origin_y)
        return float(2.0 ** math.ceil(math.log2(max(reach / (at.cell * FOR_VIEWPORTS.quads), 1))))

    @property
    def most_splits(self) -> int:
        cells = (
            [zone.cell for zone in self.zones] + [grid.cell for grid in self.details] + [cell for cell, _ in self.wakes]
        )
        finest = min(self.fineness(True).finest, *cells)
        return math.ceil(math.log2(self.first_step * self.lattice.cell / finest)) + 1

    @property
    def moving_zones(self) -> int:
        return len(self.details) + len(self.wakes)

    def zones_at(self, corners: Sequence[Any], fine: Fineness) -> list[Zone]:
        """With one for each detail region and then each patch of a wake, given its corner in numbers or in nodes."""
        found, coarser = list(self.zones), 1 + (FOR_RENDERS.quads - fine.quads) * WAKE_THRIFT
        for grid, corner in zip(self.details, corners, strict=False):
            (x, y, *_), near = grid.window(corner), float(HELD) * grid.cell
            far_x, far_y = ((size - 1) * grid.cell - near for size in (grid.columns, grid.rows))
            found.append(Zone(x + near, x + far_x, y + near, y + far_y, grid.cell, 0.0))
        for (cell, size), (y, x, *_) in zip(self.wakes, corners[len(self.details) :], strict=True):
            near, far = WAKE_INSET * cell, (size - 1 - WAKE_INSET) * cell
            found.append(Zone(x + near, x + far, y + near, y + far, coarser * cell, 0.0))
        return found

    def patches(self, eye: Eye, fine: Fineness, corners: Sequence[Any] = ()) -> Array:
        """Each one's first column and row, and its step."""
        records = [type(record)._make(map(float, record)) for record in (eye, fine, self.lattice)]
        zones, count = np.array(self.zones_at(corners, fine), float), USUAL_PATCHES
        waiting = np.empty((3 * self.most_splits + 8, 3))
        while True:
            waiting[:4, :2], waiting[:4, 2] = (QUARTERS - 1) * fine.quads * self.first_step, self.first_step
            compiled(split_patches)(*records, zones, waiting, found := np.empty((count + 1, 3)))
            if (count := int(found[-1, 0])) < len(found):
                return found[:count]


def _levels(setup: Setup) -> tuple[float, float]:
    """The lowest and the highest that the surface can be."""
    layout, tides = setup.seabed.layout, setup.controls.get("tide", np.zeros(1))
    size = 2.0 ** math.ceil(math.log2(setup.sea.size + 1e-3))  # rounded, so that few edits change the plan
    low, high = tides.min() - size, tides.max() + size
    if setup.with_role("SOURCE") or setup.with_role("VOLUME") or np.any(setup.controls.get("rain", 0)):
        tops = [body.placed(0)[:, 2].max() for body in setup.with_role("VOLUME")]
        high = max(high, setup.seabed.heights[layout.domain].max(), *tops)
    return float(low), float(high)


def _coast(layout: MeshLayout) -> list[Zone]:
    """The rings that keep their spacing to show a long coast, if there are any."""
    ends, cells = [], []
    for line in layout.axes[::-1]:
        gaps, middle = np.diff(line)[: -2 * BLOCK], len(line) // 2  # the last ring is cut into equal parts
        even = np.flatnonzero(np.isclose(gaps[1:], gaps[:-1]))
        ends += [float(line[even.min(initial=middle)]), float(line[even.max(initial=middle - 2) + 2])]
        cells.append(float(gaps[even].max(initial=0)))
    return [Zone._make([*ends, max(cells), 1.0])] if max(cells) > 1.5 * layout.cell else []


def plan_for(setup: Setup, to_horizon: bool) -> Plan:
    layout, scale, (low, high) = setup.seabed.layout, setup.controls_at(0).scale, _levels(setup)

    def bounds(margin: int) -> list[float]:
        lines = zip(layout.axes[::-1], layout.domain[::-1], strict=True)
        return [
            float(line.take(end, mode="clip"))
            for line, part in lines
            for end in (part.start - margin, part.stop - 1 + margin)
        ]

    y, x = layout.middle
    water = bounds(max(layout.mesh_shape) if to_horizon else 1)
    lattice = Lattice._make([x, y, layout.cell, *water, (low + high) / 2, (high - low) / 2, FAR * scale])
    zones = [Zone._make([*bounds(0), layout.cell, 1.0]), *_coast(layout)]
    return Plan(layout, lattice, zones, scale, [detail.grid for detail in setup.details], setup.wake_grids)
