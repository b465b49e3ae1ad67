"""The fields through which falls take water from a level and give it back."""

from collections.abc import Iterator

from ...kernels.compute.fields import GridField, swap
from ...kernels.compute.grid import Launch
from ...kernels.whitewater.falls import FallParams, InheritParams, exchange_falls, inherit_falls
from ..core.parts import Part, Tick
from ..flow.level import Level


class Exchange(Part):
    def __init__(self, level: Level) -> None:
        self.level, self.role, self.caught = level, GridField(level.grid), GridField(level.grid)
        self.landing = {name: GridField(level.grid) for name in ("poured", "push_x", "push_y", "boil", "soaked")}
        self.seconds = 0.0  # of the last tick

    def prepare(self, tick: Tick) -> bool:
        self.seconds = tick.seconds
        self.level.grid.send(FallParams(tick.seconds, self.level.cell, tick.controls.tide, tick.controls.scale))
        return True

    def launches(self) -> Iterator[Launch]:
        flow, names = self.level.flow, ("surface", "bed", "u", "v", "flux_x", "flux_y", "foam", "breaking", "wet")
        arrays = {name: getattr(flow, name) for name in names} | self.landing
        yield self.level.grid.launch(
            exchange_falls, **arrays, role=self.role, caught=self.caught, new_surface=flow.surface.next
        )
        swap(flow.surface)


class FinerExchange(Exchange):
    """A detail region has no falls of its own. It loses water over the same cliffs, and gets what lands."""

    def __init__(self, level: Level, outer: Exchange) -> None:
        super().__init__(level)
        self.outer = outer

    def prepare(self, tick: Tick) -> bool:
        level, outer = self.level, self.outer.level
        pairs = zip(level.centres, outer.centres, strict=True)
        (row, column), (rows, columns) = (
            ((ours[0] - theirs[0]) / outer.cell for ours, theirs in pairs),
            outer.grid.shape,
        )
        share = tick.seconds / self.outer.seconds
        level.grid.send(InheritParams(level.cell, share, level.cell / outer.cell, column, row, columns - 1, rows - 1))
        return super().prepare(tick)

    def launches(self) -> Iterator[Launch]:
        theirs = {f"outer_{name}": field for name, field in (self.outer.landing | {"role": self.outer.role}).items()}
        yield self.level.grid.launch(inherit_falls, bed=self.level.flow.bed, role=self.role, **self.landing, **theirs)
        yield from super().launches()
