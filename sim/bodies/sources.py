"""Bodies that bring water: sources and drains, and volumes that start full."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from ..core.errors import InputError
from ..flow.simulation import Simulation
from ..scene.body import Body
from ..scene.setup import Setup
from ..surface.scene_part import FrameStep, Ingredients, ScenePart
from ..terrain.footprint import footprint


def cells_under(body: Body, setup: Setup, index: int) -> tuple[NDArray[np.bool_], Array]:
    """The domain's cells under a body, at least one, and its top over them."""
    layout, points = setup.seabed.layout, body.placed(index)
    y, x = layout.y[layout.domain[0]], layout.x[layout.domain[1]]
    part, top, _ = footprint(points, body.triangles, y, x)
    tops = np.full(layout.shape, -np.inf)
    tops[part] = top
    if np.isinf(top).all():
        east, north, _ = points.mean(axis=0)
        if max(abs(x - east).min(), abs(y - north).min()) > layout.cell:
            frame = setup.first_frame + index
            raise InputError(f"'{body.name}' is outside the domain at frame {frame}. Move it inside.")
        tops[abs(y - north).argmin(), abs(x - east).argmin()] = points[:, 2].max()
    return np.isfinite(tops), np.nan_to_num(tops, neginf=0)


class Sources(ScenePart):
    @classmethod
    def create(cls, given: Ingredients) -> Self | None:
        return cls(given.simulation, given.setup) if given.simulation else None

    def __init__(self, simulation: Simulation, setup: Setup) -> None:
        self.simulation, self.setup, self.bodies = simulation, setup, setup.with_role("SOURCE")
        self._sources = [simulation.add_source(cells_under(body, setup, 0)[0], 0) for body in self.bodies]
        self._matrices = [body.matrix_at(0) for body in self.bodies]  # where each source's cells were found
        self._follow(0)

    def _follow(self, index: int) -> None:
        for number, (body, source) in enumerate(zip(self.bodies, self._sources, strict=True)):
            matrix, settings = body.matrix_at(index), body.settings_at(index)
            if not np.array_equal(matrix, self._matrices[number]):
                source.cells, self._matrices[number] = cells_under(body, self.setup, index)[0], matrix
            speed = settings.speed / max(np.hypot(*matrix[:2, 0]), 1e-12)
            source.rate, source.dye = settings.rate * settings.present, settings.dye
            source.velocity = (speed * matrix[0, 0], speed * matrix[1, 0]) if speed else None

    def warmed_up(self) -> None:
        for body in self.setup.with_role("VOLUME"):
            self.simulation.fill(*cells_under(body, self.setup, 0))

    def before_frame(self, step: FrameStep) -> None:
        self._follow(step.number)
