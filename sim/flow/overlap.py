"""Hands a level's deep water and its open sides to a coarser level, and joins the two."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from ...kernels.compute.binding import View
from ...kernels.compute.device import Floats, Region
from ...kernels.compute.fields import GridField
from ...kernels.compute.grid import Grid, Launch
from ...kernels.compute.language import BLOCK, Kernel
from ...kernels.flow.overlap import (
    COARSER_FREE,
    HELD,
    OverlapParams,
    coarsen_centred,
    coarsen_flow,
    refine_centred,
    refine_flow,
)
from ..core.controls import Controls
from ..core.parts import Part, Tick
from ..core.regions import Mask, grown, nearest
from ..waves.ocean import Ocean
from .flow_fields import FlowFields
from .grid_axes import Axis
from .wet_blocks import WetBlocks, greatest_in_blocks

SURF_DEPTH = 2.5  # in wave heights: no wave breaks in deeper water
HALF = BLOCK // 2  # the coarser cells along a finer block
FLOW = ("surface", "u", "v", "flux_x", "flux_y")
SHOWN = (("breaking", "foam", "tracer", "roller"), ("drift_x", "drift_y", "slip", "wet"))
CENTRED = (("w", "impulse", "pressure", "predicted_pressure"), *SHOWN)


def _coarser_ground(ground: Floats) -> Floats:
    """Where any ground stands out of the sea, the highest, so that a thin wall still holds."""
    even = np.pad(ground, [(0, size % 2) for size in ground.shape], mode="edge")
    quads = np.stack([even[row::2, column::2] for row in (0, 1) for column in (0, 1)])
    return np.where(quads.max(axis=0) > 0, quads.max(axis=0), quads.mean(axis=0))


def _repeated(values: Any, times: int, shape: Sequence[int]) -> Any:
    return values.repeat(times, 0).repeat(times, 1)[: shape[0], : shape[1]]


class Tier(Protocol):
    """What an overlap needs of a `Level`."""

    grid: Grid
    flow: FlowFields
    blocks: WetBlocks
    ocean: Ocean
    controls: Controls
    cell: float
    axes: tuple[Axis, Axis]
    overlap: "Overlap | None"

    def keep_up(self, tick: Tick) -> None: ...


class Overlap(Part):
    """A part of the finer level's ticks. Blocks that have once needed the finer cells keep them."""

    def __init__(self, finer: Tier, coarser: Tier, least_depth: float) -> None:
        """The coarser cells are too large for the waves in water under `least_depth` deep."""
        self.grid, self.flow, self.blocks, self.cell = finer.grid, finer.flow, finer.blocks, finer.cell
        self.coarser, self._least_depth, self._controls = coarser, least_depth, finer.controls
        self._shape = math.ceil(self.grid.shape[0] / 2), math.ceil(self.grid.shape[1] / 2)
        self._first = [theirs.low - ours.low // 2 for ours, theirs in zip(finer.axes, coarser.axes, strict=True)]
        self._window = tuple(slice(first, first + size) for first, size in zip(self._first, self._shape, strict=True))
        self._open_ends = [(int(axis.low > 0), int(axis.high > 0)) for axis in finer.axes]
        ground, theirs = self.flow.bed.get(), coarser.flow.bed.get()
        theirs[self._window] = _coarser_ground(ground)
        coarser.flow.bed.set(theirs)

        self._highest = greatest_in_blocks(ground)
        self._inset = GridField(self.grid, outside=float(COARSER_FREE))
        self._followed: tuple[float, float] | None = None
        self._flooded: Mask | None = None
        self.stepped = np.zeros_like(self.blocks.flooded)
        self._mark()

    def _on_coarser(self, blocks: Mask) -> Mask:
        cells = np.zeros(self.coarser.grid.shape, bool)
        cells[self._window] = _repeated(blocks, HALF, self._shape)
        return greatest_in_blocks(cells)

    def _mark(self) -> None:
        unstepped = np.pad(~_repeated(self.stepped, HALF, self._shape), self._open_ends, constant_values=True)
        inner = (slice(low, low + size) for (low, _), size in zip(self._open_ends, self._shape, strict=True))
        cells = nearest(unstepped, *(2.0 * np.arange(size) for size in unstepped.shape))[1][*inner]
        insets = _repeated(np.minimum(cells, COARSER_FREE).astype(np.float32), 2, self.grid.shape)
        self._inset.set(insets)
        self._lowest_inset = -greatest_in_blocks(-insets)
        self._regions: dict[bytes, Region] = {}
        self.blocks.allow(self.stepped)

    def _step_also(self, blocks: Mask) -> None:
        if not (blocks > self.stepped).any():
            return
        if outer := self.coarser.overlap:
            outer._step_also(grown(self._on_coarser(blocks)))
        if self.blocks.flooded.any():
            self._fill(CENTRED)
        self.stepped = self.stepped | blocks
        self._mark()
        self.blocks.measure()

    def keep_fine(self, blocks: Mask) -> None:
        """For what the coarser level knows nothing of, and so must not come near."""
        self._step_also(grown(grown(blocks)))

    def follow(self, controls: Controls) -> None:
        """The surf moves with the tide and the height of the waves."""
        self._controls = controls
        surf = controls.tide, self.coarser.ocean.tallest * controls.wave_scale
        if surf != self._followed:
            self._followed, (tide, height) = surf, surf
            shallow = self._highest > tide - max(SURF_DEPTH * height, self._least_depth)
            self._step_also(grown(shallow | grown(self._highest > tide)))
        if outer := self.coarser.overlap:
            outer.follow(controls)

    def _send(self, held: float, seconds: float) -> None:
        controls = self._controls
        travel = seconds * math.sqrt(controls.gravity * float(self.blocks.deepest.max())) / self.cell
        self.grid.send(OverlapParams(held, travel, controls.tide, controls.min_depth))

    def prepare(self, tick: Tick) -> bool:
        if self._flooded is not self.blocks.flooded:
            self._flooded = self.blocks.flooded
            self.coarser.blocks.flood(self._on_coarser(self._flooded))
        self.coarser.keep_up(tick)
        self._send(float(HELD), tick.seconds)
        return True

    def _region(self, blocks: Mask) -> Region:
        pairs = np.logical_or.reduceat(blocks, np.arange(0, blocks.shape[1], 2), axis=1)
        # Launches are bound once for each region, so equal ones are kept as one.
        return self._regions.setdefault(pairs.tobytes(), Region(self._shape, pairs, HALF, pairs))

    def _views(self, label: str, name: str, spares: bool) -> dict[str, View]:
        field = getattr(self.flow, name)
        spare = getattr(field, "next", field.view) if spares else field.view
        return {f"finer_{label}": field.view.in_quads(), f"spare_{label}": spare.in_quads()}

    def _passing(
        self, kernels: tuple[Kernel, Kernel], blocks: Mask, centred: Sequence[Sequence[str]], spares: bool = False
    ) -> Iterator[Launch]:
        region, inset = self._region(blocks), self._inset.view.in_quads()

        def theirs(name: str) -> View:
            return getattr(self.coarser.flow, name).view.at(*self._first)

        arrays = {name: theirs(name) for name in ("bed", *FLOW)}
        for name in ("bed", "hollow", *FLOW):
            arrays |= self._views(name, name, spares)
        wanted = {name: view for name, view in arrays.items() if name in kernels[0].kinds}
        yield self.grid.launch(kernels[0], region, inset=inset, **wanted)
        for names in centred:
            arrays = {}
            for number, name in enumerate(names):
                arrays |= {f"field_{number}": theirs(name)} | self._views(str(number), name, spares)
            yield self.grid.launch(kernels[1], region, inset=inset, **arrays)

    def launches(self) -> Iterator[Launch]:
        near, wet = grown(self.stepped & grown(self.blocks.flooded)), self.blocks.flooded
        yield from self._passing((refine_flow, refine_centred), near & (self._lowest_inset < BLOCK), CENTRED, True)
        inward = self.stepped & wet & (self._lowest_inset < COARSER_FREE)
        yield from self._passing((coarsen_flow, coarsen_centred), inward, CENTRED)

    def _fill(self, centred: Sequence[Sequence[str]]) -> None:
        if outer := self.coarser.overlap:
            outer._fill(centred)
        self._send(0.0, 0.0)
        kernels, spares = (refine_flow, refine_centred), centred is CENTRED
        self.grid.run((refine_flow, centred), lambda: self._passing(kernels, ~self.stepped, centred, spares))

    def show(self) -> None:
        """Put the coarser water into the cells that are not stepped, for whatever reads the finer fields."""
        self._fill(SHOWN)

    def state(self) -> dict[str, Any]:
        return {"stepped": self.stepped}

    def restored(self) -> None:
        self._followed = None
        self._mark()
