"""The solver's public face: it checks what a script gives it, and speaks in the script's own heights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ...kernels.compute.device import Device
from ...kernels.compute.fields import GridField
from ..core import checkpoints
from ..core.arrays import Array, checked_array
from ..core.checkpoints import Checkpoint
from ..core.controls import MIN_DEPTH, Controls
from ..core.devices import build_on
from ..core.errors import InputError, require_number
from ..terrain.mesh_layout import MeshLayout
from ..terrain.seabed import Seabed, continued
from ..waves.groups import WaveGroup
from ..waves.ocean import Ocean
from ..waves.sea import SeaState
from .edges import Edges, TimeSeries, sides_of
from .forcing import Source
from .level import Level, require_cells

MOST_LEVELS = 4


class Simulation:
    """Arrays are [y, x] at cell centres, in metres. docs/python.md describes every argument."""

    device: Device
    seabed: Seabed
    level: Level

    def __init__(
        self,
        bed: ArrayLike | Seabed,
        cell_size: float,
        sea: SeaState | None = None,
        *,
        sea_level: float = 0.0,
        surface: ArrayLike | None = None,
        velocity: tuple[ArrayLike, ArrayLike] | None = None,
        edges: Edges = "open",
        dispersion: bool | None = None,
        friction: ArrayLike | None = None,
        device: str | Device = "auto",
        controls: Controls | None = None,
        levels: int | str = 1,
        _groups: Sequence[WaveGroup] = (),
    ) -> None:
        require_number("The sea level", sea_level)
        if levels != "auto" and (type(levels) is not int or levels < 1):
            raise InputError(f'The levels must be "auto" or a whole number from 1, not {levels!r}.')
        most_levels = MOST_LEVELS if isinstance(levels, str) else levels
        sides = sides_of(edges)
        walls = tuple(side for side, kind in sides.items() if kind == "wall")
        layout = bed.layout if isinstance(bed, Seabed) else MeshLayout(np.shape(bed), cell_size, walls)
        self.sea_level, self.cell_size = sea_level, layout.cell
        chosen = replace(controls) if controls else Controls(min_depth=min(MIN_DEPTH, layout.cell / 100))
        if dispersion is not None:
            chosen.dispersion = dispersion
        chosen.check()
        if velocity is not None and len(velocity) != 2:
            raise InputError("The velocity must be a pair of arrays, (u, v).")

        series = {side: kind for side in layout.open_sides if isinstance(kind := sides[side], TimeSeries)}

        def build(device: Device) -> None:
            require_cells(device, layout.shape)
            self.device = device
            self.seabed = (
                bed
                if isinstance(bed, Seabed)
                else continued(checked_array("The bed", bed, layout.shape) - sea_level, layout)
            )
            ocean = Ocean(sea or SeaState(height=0.0), self.seabed, chosen, solved=True, groups=_groups)
            self.level = Level(ocean, replace(chosen), device, series, most_levels)
            if friction is not None:
                self._set_friction(friction)
            self.level.start(
                None if surface is None else (self._cells("The surface", surface) - sea_level).astype(np.float32),
                None if velocity is None else (self._cells("u", velocity[0]), self._cells("v", velocity[1])),
            )

        build_on(device, build)

    @property
    def controls(self) -> Controls:
        return self.level.controls

    @controls.setter
    def controls(self, controls: Controls) -> None:
        self.level.controls = controls

    @property
    def time(self) -> float:
        return self.level.time

    @time.setter
    def time(self, seconds: float) -> None:
        self.level.time = seconds

    @property
    def steps(self) -> int:
        return self.level.steps

    def _cells(self, name: str, values: ArrayLike) -> Array:
        layout = self.seabed.layout
        return checked_array(name, values, layout.mesh_shape if np.shape(values) == layout.mesh_shape else layout.shape)

    def _set_friction(self, friction: ArrayLike) -> None:
        manning = self._cells("The friction", friction)
        require_number("The friction", float(manning.min()), 0)
        self.controls.friction = float(manning.max())
        if np.ndim(friction) and self.controls.friction:
            self.paint(friction=manning / self.controls.friction)

    def paint(self, friction: ArrayLike | None = None, wave_height: ArrayLike | None = None) -> None:
        """Vary the bed's friction, or calm and raise the sea, by a factor for each cell."""
        for level in self.level.levels:
            if friction is not None:
                level.flow.friction_map.set(level.spread(self._cells("The friction map", friction)) ** 2)
            if wave_height is not None:
                level.flow.height_map.set(level.spread(self._cells("The height map", wave_height)))

    def add_source(
        self, cells: ArrayLike, rate: float, velocity: tuple[float, float] | None = None, dye: float = 0.0
    ) -> Source:
        """Spread `rate` m^3/s over the cells marked True. A negative rate is a drain."""
        source = Source(self._cells("A source's cells", cells) != 0, rate, velocity, dye)
        if not source.cells.any():
            raise InputError("A source covers no cell. Mark at least one.")
        self.level.forcing.sources.append(source)
        return source

    def fill(self, cells: ArrayLike, level: ArrayLike) -> None:
        """Raise the water to `level` in the cells marked True, wherever it is lower."""
        self.level.fill(self._cells("The cells to fill", cells) != 0, self._cells("The level", level) - self.sea_level)

    def warm_up(self, seconds: float) -> None:
        """Start with the sea already running, and let the surf develop. `time` does not move."""
        require_number("The warm-up", seconds, 0)
        self.level.catch_up(seconds, fill=True)

    def advance(self, seconds: float) -> None:
        """Step on, and land exactly `seconds` times the time scale later."""
        require_number("The time to advance", seconds, 0)
        self.controls.check()
        self.level.run(seconds * self.controls.time_scale)

    def _in_domain(self, field: GridField) -> Array:
        return field.get()[self.level.domain].astype(float)

    @property
    def surface(self) -> Array:
        return self._in_domain(self.level.flow.surface) + self.sea_level

    @property
    def depth(self) -> Array:
        flow, bed = self.level.flow, self.seabed.heights[self.seabed.layout.domain]
        unseen = np.maximum(-self.level.ocean.deepest - bed, 0)
        return self._in_domain(flow.surface) - self._in_domain(flow.bed) + unseen

    @property
    def foam(self) -> Array:
        return self._in_domain(self.level.flow.foam)

    @property
    def tracer(self) -> Array:
        return self._in_domain(self.level.flow.tracer)

    @property
    def velocity(self) -> tuple[Array, Array]:
        """The depth-mean flow, (u, v), at cell centres."""
        u, v = (part[self.level.domain].astype(float) for part in self.level.flow.centred_velocity())
        wet = self.depth > self.controls.min_depth
        return u * wet, v * wet

    @property
    def clamped(self) -> bool:
        """Whether a speed clamp has ever held the water back."""
        return any(level.solver.clamped.get().any() for level in self.level.levels)

    def save(self) -> Checkpoint:
        """All that stepping has changed, as arrays. `restore` then continues bit for bit."""
        return checkpoints.save(self.level.parts, self.seabed.digest)

    def restore(self, state: Checkpoint) -> None:
        """A state that does not fit raises `InputError`, and changes nothing."""
        checkpoints.restore(self.level.parts, self.seabed.digest, state)
