"""A finer level within another. It follows that one tick by tick, and never changes its flow."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.compute.fields import GridField, SteppedField, swap
from ...kernels.compute.grid import Launch
from ...kernels.flow.nesting import NestParams, Window, relax_rim, return_carried, sample_outer, slide_field
from ..core.arrays import Array, resample
from ..core.parts import Part, Tick
from ..core.regions import Mask
from ..core.sides import SIDES
from ..terrain.mesh_layout import MeshLayout
from ..terrain.seabed import Seabed
from .level import Level

QUICK = ("surface", "u", "v", "w", "impulse", "pressure")
RETURNED = ("foam", "tracer", "wet")  # none of them moves any water
SLOW = ("breaking", "roller", "drift_x", "drift_y", "slip", *RETURNED)
BYTES_A_NESTED_CELL = 80  # more than a level's
ALL_NEW = (10**6, 10**6)  # a move that keeps no cell


class Rim(Part):
    """It relaxes the inner level towards two samples of the outer, one on each side of the moment."""

    def __init__(self, level: Level, outer: Level, fade: int) -> None:
        self.level, self.outer, self.fade = level, outer, fade
        own = {name: getattr(level.flow, name) for name in (*QUICK, *SLOW)}
        self._quick = {name: SteppedField(level.grid, location=own[name].location) for name in QUICK}
        self._slow, self._spare = {name: GridField(level.grid) for name in SLOW}, GridField(level.grid)
        self.outer_tick: Tick | None = None

    def _first_in_outer(self) -> tuple[float, float]:
        pairs = zip(self.level.centres, self.outer.centres, strict=True)
        row, column = ((ours[0] - theirs[0]) / self.outer.cell for ours, theirs in pairs)
        return row, column

    def send(self, dt: float = 0.0, now: tuple[float, float] = (1.0, 1.0), moved: tuple[int, int] = (0, 0)) -> None:
        level, outer, controls = self.level, self.outer, self.outer.controls
        row, column = self._first_in_outer()
        level.grid.send(
            NestParams(
                last_column=level.grid.shape[1] - 1,
                last_row=level.grid.shape[0] - 1,
                fade=self.fade,
                dx=level.cell,
                ratio=level.cell / outer.cell,
                first_column=column,
                first_row=row,
                last_outer_column=outer.grid.shape[1] - 1,
                last_outer_row=outer.grid.shape[0] - 1,
                gravity=controls.gravity,
                tide=controls.tide,
                film=controls.film,
                min_depth=controls.min_depth,
                dt=dt,
                now=now[0],
                now_for_flow=now[1],
                moved_columns=moved[1],
                moved_rows=moved[0],
            )
        )

    def _sampling(self) -> Iterator[Launch]:
        own, theirs = self.level.flow, self.outer.flow
        sources = {f"all_{name}": getattr(theirs, name) for name in ("bed", *QUICK, *SLOW)}
        targets = {name: field.next for name, field in self._quick.items()}
        yield self.level.grid.launch(
            sample_outer,
            own_bed=own.bed,
            own_head=own.head,
            all_head=theirs.head.view.for_gathering(),
            **sources,
            **targets,
            **self._slow,
        )
        swap(*self._quick.values())

    def _sliding(self) -> Iterator[Launch]:
        flow, grid = self.level.flow, self.level.grid
        for field in (flow.bed, *flow.state().values()):
            yield grid.launch(slide_field, source=field, target=self._spare, slides=1)
            yield grid.launch(slide_field, source=self._spare, target=field, slides=0)

    def slide(self, moved: tuple[int, int]) -> None:
        self.send(moved=moved)
        self.level.grid.run(slide_field, self._sliding)

    def sample(self, moved: tuple[int, int] = (0, 0)) -> None:
        """Take the outer water as it is now. Cells that a move has brought in are filled with it."""
        self.send(moved=moved)
        self.level.grid.run(sample_outer, self._sampling)
        if any(moved):
            self.level.grid.run(sample_outer, self._sampling)  # so that the earlier sample is sound too
            self.level.grid.run(relax_rim, self.launches)
            self.level.blocks.measure()

    def _returning(self) -> Iterator[Launch]:
        for name in RETURNED:
            finer, coarser = (getattr(level.flow, name) for level in (self.level, self.outer))
            yield self.outer.grid.launch(return_carried, finer=finer, coarser=coarser)

    def give_back(self) -> None:
        (row, column), (rows, columns) = self._first_in_outer(), self.level.grid.shape
        self.outer.grid.send(Window(column, row, self.level.cell / self.outer.cell, columns - 1, rows - 1, self.fade))
        self.outer.grid.run((return_carried, id(self)), self._returning)

    def prepare(self, tick: Tick) -> bool:
        outer = self.outer_tick
        assert outer
        now = 1 - (outer.time - tick.time) / outer.seconds
        self.send(tick.seconds, (now, now + (outer.dt - tick.dt) / (2 * outer.seconds)))
        return True

    def launches(self) -> Iterator[Launch]:
        flow = self.level.flow
        arrays = {name: getattr(flow, name) for name in ("bed", "predicted_pressure", *QUICK, *SLOW)}
        arrays |= {f"earlier_{name}": field.next for name, field in self._quick.items()}
        arrays |= {f"later_{name}": field for name, field in (self._quick | self._slow).items()}
        yield self.level.grid.launch(relax_rim, **arrays)


class Nest(Part):
    """A part of the outer level's ticks. It sleeps until it is filled."""

    def __init__(self, outer: Level, cell: float, fade: int, centres: tuple[Array, Array], ground: Floats) -> None:
        seabed = Seabed(MeshLayout((len(ground), ground.shape[1]), cell, SIDES), ground)
        self.outer, self.level = outer, Level(outer.ocean.over(seabed), outer.controls, outer.grid.device)
        self.level.centres = centres
        self.level.blocks.flood_cells(np.ones(ground.shape, bool))  # the rim can bring water anywhere
        self.level.start(ground)
        self.rim, self.is_awake = Rim(self.level, outer, fade), False
        self.inner: list[Nest] = []
        self.extra: list[Part] = []  # more parts for its level's ticks
        self._inherited: list[Any] = []

    def _refined(self, values: Any) -> Floats:
        return resample(values, self.outer.centres, self.level.centres)

    def _refined_cells(self, cells: Mask) -> Mask:
        """From those of the outer domain."""
        index = (
            np.round((ours - theirs[part.start]) / self.outer.cell).astype(int)
            for ours, theirs, part in zip(self.level.centres, self.outer.centres, self.outer.domain, strict=True)
        )
        return cells.take(next(index), 0, mode="clip").take(next(index), 1, mode="clip")

    def _inherit(self) -> None:
        """The outer level's paint, hollows and sources, wherever the two have come to lie."""
        level, outer, theirs = self.level, self.outer, self.outer.forcing.sources
        now = [level.centres, outer.centres, outer.hollows.cells, *(source.cells for source in theirs)]
        if list(map(id, now)) != list(map(id, self._inherited)):
            self._inherited = now
            for name in ("friction_map", "height_map"):
                if (painted := getattr(outer.flow, name)).varies:
                    getattr(level.flow, name).set(self._refined(painted.get()))
            level.hollows.adopt(self._refined(outer.hollows.cells.astype(np.float32)) > 0.5)
            found = [(source, self._refined_cells(cells)) for source, cells in outer.forcing.owned_cells()]
            self._pouring = [(source, level.cell**2 * cells.sum()) for source, cells in found if cells.any()]
            level.forcing.sources = [replace(source, cells=cells) for source, cells in found if cells.any()]
        for ours, (source, area) in zip(level.forcing.sources, self._pouring, strict=True):
            ours.rate = source.rate * area / outer.forcing.area_of(source)
            ours.velocity, ours.dye = source.velocity, source.dye

    def claim(self) -> None:
        """Keep the outer water as fine as it can be, where this level has come to lie."""
        spans = (
            (theirs >= ours[0] - self.outer.cell) & (theirs <= ours[-1] + self.outer.cell)
            for ours, theirs in zip(self.level.centres, self.outer.centres, strict=True)
        )
        self.outer.keep_fine(np.outer(*spans))

    def fill(self) -> None:
        """Start from the outer water, as do the nests within."""
        self.is_awake, self.level.forcing.tide = True, self.outer.forcing.tide
        self.rim.sample(ALL_NEW)
        for nest in self.inner:
            nest.fill()

    def ticked(self, tick: Tick) -> None:
        if self.is_awake:
            level, self.rim.outer_tick = self.level, tick
            level.controls, level.time = tick.controls, tick.time - tick.seconds
            self._inherit()
            self.rim.sample()
            level.run(tick.seconds, (*self.extra, self.rim, *self.inner))
            self.rim.give_back()

    def state(self) -> dict[str, Any]:
        return {"is_awake": self.is_awake}

    def restored(self) -> None:
        self._inherited = []
