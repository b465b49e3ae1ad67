"""The mesh that follows the camera: what it needs to know of a water, and its patches for one eye."""

import math
from typing import NamedTuple

import numpy as np

from ...kernels.compute.interpreter import on_arrays
from ...kernels.compute.language import BLOCK
from ...kernels.surface.lattice import (
    Eye,
    Fineness,
    GridAxis,
    Lattice,
    Zone,
    in_metres,
    overlap,
    shortfall,
    spacing_for_eye,
    spacing_in_zone,
)
from ..core.arrays import Array
from ..scene.setup import Setup
from ..terrain.mesh_layout import MeshLayout

# At life size.
FOR_RENDERS = Fineness(quads=8, finest=0.035, near=0.012, sharp=0.002, overview=200)
FOR_VIEWPORTS = Fineness(quads=4, finest=0.2, near=0.09, sharp=0.024, overview=70)
FAR = 500.0
MOST_ENTRIES = 1024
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
        finest = min(self.fineness(True).finest, *(zone.cell for zone in self.zones))
        return math.ceil(math.log2(self.first_step * self.lattice.cell / finest)) + 1

    def patches(self, eye: Eye, fine: Fineness) -> Array:
        """Each one's first column and row, and its step."""
        lattice, step, found = self.lattice, self.first_step, []
        corners = (QUARTERS - 1) * fine.quads * step
        while len(corners):
            x, y = on_arrays(in_metres)(lattice, *(corners + 0.5 * fine.quads * step).T)
            spacing, least = on_arrays(spacing_for_eye)(eye, fine, lattice, x, y)
            for zone in self.zones:
                spacing = on_arrays(spacing_in_zone)(zone, fine, x, y, spacing, least)
            wet, split = on_arrays(overlap)(lattice, fine, step, x, y) > 0, shortfall(lattice, step, spacing) > 0
            whole = corners[wet & ~split]
            found.append(np.column_stack([whole, np.full(len(whole), step)]))
            step /= 2
            corners = (corners[wet & split, None] + QUARTERS * (fine.quads * step)).reshape(-1, 2)
        return np.concatenate(found)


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
    return [Zone._make([*ends, max(cells)])] if max(cells) > 1.5 * layout.cell else []


def plan_for(setup: Setup, to_horizon: bool) -> Plan:
    layout, scale, (low, high) = setup.seabed.layout, setup.controls_at(0).scale, _levels(setup)

    def bounds(margin: int) -> list[float]:
        lines = zip(layout.axes[::-1], layout.domain[::-1], strict=True)
        return [
            float(line.take(end, mode="clip"))
            for line, part in lines
            for end in (part.start - margin, part.stop - 1 + margin)
        ]

    y, x = (float(line[(part.start + part.stop) // 2]) for line, part in zip(layout.axes, layout.domain, strict=True))
    water = bounds(max(layout.mesh_shape) if to_horizon else 1)
    lattice = Lattice._make([x, y, layout.cell, *water, (low + high) / 2, (high - low) / 2, FAR * scale])
    return Plan(layout, lattice, [Zone._make([*bounds(0), layout.cell]), *_coast(layout)], scale)
