"""The bodies that share one wake: how they lie in the water from frame to frame, and the patches that they drive."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..bodies.floats import FloatingBodies
from ..bodies.hull import is_hollow
from ..bodies.sounding import sounded
from ..core.arrays import Array, smoothstep
from ..core.compiled import side_by_side
from ..core.parts import Part
from ..scene.body import Body, moves_between, placed
from ..scene.setup import Setup
from ..scene.wake import Wake, handover
from ..surface.frame import Frame
from ..surface.scene_part import FrameStep
from ..surface.surface import Surface
from ..terrain.footprint import Mesh
from ..terrain.geometry import Piece
from ..terrain.mesh_layout import APRON
from .immersion import Moving, immersion
from .patch import Forcing, Patch

THINNED_FROM = 3000  # triangles
FASTEST = 60.0  # at life size. Anything faster has been put elsewhere
BLUNT = 1.7  # between a sphere's 1.5 and a cylinder's 2. A slender hull's is 1
_AROUND = np.array(list(itertools.product((-0.4, 0.0, 0.4), (-0.4, 0.0, 0.4), (0.0,))))


class WakeMaker(Part):
    def __init__(self, wake: Wake, setup: Setup, surface: Surface, floats: FloatingBodies | None) -> None:
        self.wake, self.setup, self.surface, self.floats = wake, setup, surface, floats
        self.bodies = [setup.bodies[number] for number in wake.members]
        self.leader = max(self.bodies, key=lambda body: (np.ptp(body.placed(0), axis=0).max(), body.points.tobytes()))
        self.patches = [Patch(wake, number, surface.ocean.seabed) for number in range(len(wake.grids))]
        self.afloat = {body: floats.bodies.index(body) for body in self.bodies if floats and body.role == "FLOAT"}
        self.is_driven = self.leader.role != "FLOAT" or bool(self.leader.settings_at(0).guided)
        self._rigid = {body: self._thinned(body) for body in self.bodies if not body.shapes}
        self._holds_air = {body: body.role == "FLOAT" or is_hollow(body) for body in self.bodies}
        self.matrices: Array = np.zeros((len(self.bodies), 4, 4))  # at the last frame
        self.plane = np.zeros(3)  # the water's height there, from x, y and 1
        self.centre: Array = np.zeros(2)
        self.carried = np.zeros(2)  # how far the current has taken the water
        self.flow, self.current = np.zeros(2), np.zeros(2)  # now, and with the waves averaged out

    def _thinned(self, body: Body) -> Mesh:
        if len(body.triangles) < THINNED_FROM:
            return body.points, np.ascontiguousarray(body.triangles, np.int32)
        size = np.linalg.norm(body.matrices[:, :3, :3], axis=1).max()
        piece = Piece(body.points, body.triangles).clustered(self.wake.grids[0].cell / size)
        return piece.points, np.ascontiguousarray(piece.triangles, np.int32)

    def _mesh(self, body: Body, index: int, matrix: Array) -> Mesh:
        points, triangles = self._rigid.get(body) or body.shape_at(index)
        return placed(points, matrix), triangles

    def _water(self, frame: Frame, centre: Array) -> tuple[Array, NDArray[Any]]:
        """Some points round the bodies, and the water there."""
        if self.floats and self.leader in self.afloat:
            boxes = slice(*self.floats.starts[self.afloat[self.leader] :][:2])
            return self.floats.points[boxes], self.floats.water[boxes]
        points = np.append(centre, 0) + _AROUND * self.wake.extent
        return points, sounded(self.surface, frame, points)

    def _sound(self, frame: Frame, centre: Array, step: FrameStep) -> float:
        """Fit the plane and the flow. Returns the depth."""
        points, water = self._water(frame, centre)
        if not (wet := water["level"] > water["ground"] + step.controls.film).any():
            return 0.0
        level, middle = water["level"][wet], points[wet, :2].mean(axis=0)
        arms, firmness = points[wet, :2] - middle, 1e-3 * wet.sum() * self.wake.extent**2 * np.eye(2)
        slope = np.linalg.solve(arms.T @ arms + firmness, arms.T @ level)
        self.plane = np.append(slope, level.mean() - slope @ middle)
        steady, ocean = np.array([step.controls.current_x, step.controls.current_y]), self.surface.ocean
        # Only the solver's water is drawn with its current.
        self.flow = water["velocity"][wet, :2].mean(axis=0) + steady * (1 - self._solved(centre))
        if step.number:
            self.current = self.current + (self.flow - self.current) * -math.expm1(-step.seconds / ocean.period)
        else:
            self.current = steady if ocean.sea.size else self.flow
        return float((level - water["ground"][wet]).mean())

    def _solved(self, centre: Array) -> float:
        layout = self.surface.layout
        inset = min(map(np.interp, centre[::-1], layout.axes, layout.insets()))
        return float(smoothstep(inset, -APRON * layout.cell, 0)) if self.surface.level else 0.0

    def _centre_of(self, index: int, matrix: Array) -> Array:
        points = self._mesh(self.leader, index, matrix)[0]
        return points[:, :2].mean(axis=0) if len(points) else self.centre

    def _matrices_at(self, index: int) -> Array:
        poses = self.floats.outputs()["poses"] if self.floats else ()
        return np.array(
            [poses[self.afloat[one]] if one in self.afloat else one.matrix_at(index) for one in self.bodies]
        )

    def _moving(self, step: FrameStep, seconds: float, matrices: Array, plane: Array) -> Iterator[Moving]:
        """Since the frame that had those matrices and that plane."""
        index, fastest = step.number, FASTEST * math.sqrt(step.controls.scale)
        for body, matrix, before in zip(self.bodies, self.matrices, matrices, strict=True):
            if body.is_there(index):
                (points, triangles), old = self._mesh(body, index, matrix), self._mesh(body, index - 1, before)[0]
                for at, water in ((points, self.plane), (old, plane)):
                    at[:, 2] -= at[:, :2] @ water[:2] + water[2]
                speeds = moves_between(old, points) / seconds - np.append(self.flow, 0)
                speeds *= abs(speeds).max() < fastest
                points[:, :2] -= self.carried
                yield Moving(
                    points, speeds, triangles, self._holds_air[body], body.role != "FLOAT" or bool(body.shapes)
                )

    def forcing(self, step: FrameStep, frame: Frame) -> Forcing:
        """Go on to a frame. At the first, the bodies have come from where their animation would have had them."""
        index, controls = step.number, step.controls
        matrices, plane, came_from, self.matrices = self.matrices, self.plane, self.centre, self._matrices_at(index)
        self.centre = self._centre_of(index, self.matrices[self.bodies.index(self.leader)])
        depth = self._sound(frame, self.centre, step)
        seconds = step.seconds or controls.time_scale / self.setup.fps or 1.0
        if not index:
            ahead = self._centre_of(1, self.leader.matrix_at(1)) - self._centre_of(0, self.leader.matrix_at(0))
            matrices, plane, came_from = self.matrices.copy(), self.plane, self.centre - ahead * self.is_driven
            matrices[:, :2, 3] -= self.centre - came_from
        self.carried = self.carried + self.current * step.seconds
        moving, fastest = list(self._moving(step, seconds, matrices, plane)), FASTEST * math.sqrt(controls.scale)
        centre, velocity = self.centre - self.carried, (self.centre - came_from) / seconds - self.current
        return Forcing(
            immersion(moving, centre, 0.5 * self.wake.grids[0].cell, depth),
            centre,
            velocity * (abs(velocity).max() < fastest),
            self.carried,
            depth,
            1.0 if self._holds_air[self.leader] else BLUNT,
            self._solved(self.centre),
            handover(min(depth, self.surface.ocean.deepest), self.surface.layout.cell),
            self.leader.settings_at(index),
            controls,
            np.ascontiguousarray(frame.position),
        )

    def start(self, forcing: Forcing) -> None:
        """A body that is already under way has its whole wake."""
        speed = math.hypot(*forcing.velocity)
        slowest = 0.3 * math.sqrt(forcing.controls.gravity * self.wake.grids[0].cell)
        under_way = len(forcing.immersed.top) and speed > slowest
        for finer, patch in zip([None, *self.patches], self.patches, strict=False):
            steps, stride = (patch.grid.size // 2 if under_way else 0), 2 * patch.grid.cell
            patch.start(earlier(forcing, steps * stride / speed) if steps else forcing)
            for left in reversed(range(steps)):
                patch.move(earlier(forcing, left * stride / speed), stride / speed, finer)()

    def step(self, forcing: Forcing, seconds: float) -> None:
        pairs = zip([None, *self.patches], self.patches, strict=False)
        side_by_side([patch.move(forcing, seconds, finer) for finer, patch in pairs])

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("matrices", "plane", "centre", "carried", "flow", "current")}


def earlier(forcing: Forcing, seconds: float) -> Forcing:
    """If the body had kept its course."""
    back = -forcing.velocity * seconds
    return forcing._replace(immersed=forcing.immersed.shifted(back), centre=forcing.centre + back)
