"""The attributes of the drawn surface. The mesh, its nodes and the drawing kernel's outputs all follow this table."""

from typing import Annotated, NamedTuple, get_type_hints

import numpy as np

from ...kernels.compute.device import Floats
from ...kernels.curl.bending import Front
from ..scene.detail import Corner, DetailGrid
from ..scene.front_grid import FrontGrid


class Attribute(NamedTuple):
    width: int = 1  # numbers a vertex
    on_mesh: str | None = ""  # Blender's name for it, if that is another; None keeps it off the mesh


class Frame(NamedTuple):
    """Arrays of the mesh's shape, about the domain's centre at sea level."""

    position: Annotated[Floats, Attribute(3)]
    normal: Annotated[Floats, Attribute(3, on_mesh="custom_normal")]
    velocity: Annotated[Floats, Attribute(3)]
    drift: Annotated[Floats, Attribute(2)]
    slip: Annotated[Floats, Attribute()]
    jacobian: Annotated[Floats, Attribute()]
    foam: Annotated[Floats, Attribute()]
    tracer: Annotated[Floats, Attribute()]
    wet: Annotated[Floats, Attribute(on_mesh=None)]

    def towards(self, other: "Frame", share: float) -> "Frame":
        return Frame(*(a + (b - a) * np.float32(share) for a, b in zip(self, other, strict=True)))


class DetailFrame(NamedTuple):
    """A detail region's finer water."""

    frame: Frame
    relief: Floats  # its ground, less the seabed's
    corner: Corner
    grid: DetailGrid

    def copy(self) -> "DetailFrame":
        return self._replace(frame=Frame(*map(np.copy, self.frame)))

    def towards(self, other: "DetailFrame", share: float) -> "DetailFrame":
        """At its own place. It changes only where the other lies too."""
        spans = [
            (slice(max(move, 0), max(size + move, 0)), slice(max(-move, 0), max(size - move, 0)))
            for move, size in zip(np.subtract(other.corner, self.corner), self.grid.shape, strict=True)
        ]
        (ours, theirs), blended = zip(*spans, strict=True), self.copy()
        for values, later in zip(blended.frame, other.frame, strict=True):
            values[ours] += (later[theirs] - values[ours]) * np.float32(share)
        return blended


class FrontFrame(NamedTuple):
    """The maps from which waves are curled."""

    values: Floats  # [row, column, member of `Front`]
    grid: FrontGrid

    def towards(self, other: "FrontFrame", share: float) -> "FrontFrame":
        return self._replace(values=self.values + (other.values - self.values) * np.float32(share))

    def fading_into(self, other: "FrontFrame", share: float) -> "FrontFrame":
        """For other water, whose fronts lie elsewhere. Where only one has a front, only its weight changes."""
        ours, theirs = (
            np.where(a.values.any(-1, keepdims=True), a.values, b.values) for a, b in ((self, other), (other, self))
        )
        values, weight = ours + (theirs - ours) * np.float32(share), Front._fields.index("weight")
        alike = np.clip(2 - abs(ours - theirs)[..., 0] / self.grid.spacing, 0, 1)
        values[..., weight] = self.towards(other, share).values[..., weight] * np.maximum(alike, (2 * share - 1) ** 8)
        return self._replace(values=values)


ATTRIBUTES: dict[str, Attribute] = {
    name: hint.__metadata__[0] for name, hint in get_type_hints(Frame, include_extras=True).items()
}
MESH_NAMES = {name: found.on_mesh or name for name, found in ATTRIBUTES.items() if found.on_mesh is not None}
