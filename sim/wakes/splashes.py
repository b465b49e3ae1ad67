"""The spray that bodies throw, wherever they are. It is drawn with the simulation's own."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.host.waterline import throw_of
from ...kernels.whitewater.spray import SMALLEST_DROP
from ..core.arrays import Array, smoothstep
from ..core.controls import Controls
from ..core.parts import Part
from ..whitewater.spray import ROW, Drops
from .patch import BRISK

DENSITY = 110  # the particles in a square metre of a sheet of spray, at life size
DRAG = 0.5  # a second


class Splashes(Part):
    """New particles take the places of the oldest."""

    def __init__(self, count: int) -> None:
        self.position, self.velocity = np.zeros((2, count, 3), np.float32)
        self.size, self.age, self.floor = np.zeros((3, count), np.float32)
        self.next = 0

    def fly(self, seconds: float, controls: Controls, wind: complex) -> None:
        flying, pace = np.flatnonzero(self.size), math.sqrt(controls.scale)
        before = self.velocity[flying]
        after = before + (np.array([wind.real, wind.imag, 0]) * 0.3 - before) * -math.expm1(-DRAG * seconds / pace)
        after[:, 2] -= controls.gravity * seconds
        self.position[flying] += 0.5 * seconds * (before + after)
        self.velocity[flying], self.age[flying] = after, self.age[flying] + seconds / pace
        landed = flying[(self.position[flying, 2] < self.floor[flying]) & (after[:, 2] < 0)]
        for values in (self.position, self.velocity, self.size, self.age):  # which a bake compresses well
            values[landed] = 0

    def throw(
        self,
        stretches: NDArray[Any],
        plane: Array,
        flow: Array,
        amount: float,
        seconds: float,
        controls: Controls,
        seed: Any,
    ) -> None:
        """`plane` gives the water's height from x, y and 1."""
        brisk, push = BRISK * math.sqrt(controls.scale), np.maximum(stretches["push"], 0)
        outward, up, along = throw_of(push, np.hypot(*stretches["velocity"].T))
        due = stretches["length"] * up * smoothstep(push, 0.7 * brisk, 2.6 * brisk) * (amount * DENSITY * seconds)
        if not (total := due.sum() / controls.scale**2):
            return
        luck, flight = np.random.default_rng(seed), 2 * np.average(up, weights=due) / controls.gravity
        count = int(min(total + luck.random(), len(self.size) * min(seconds / flight, 0.5)))
        chosen = np.searchsorted(np.cumsum(due) / due.sum(), luck.random(count)).clip(max=len(due) - 1)
        source, slots = stretches[chosen], (self.next + np.arange(count)) % len(self.size)
        # Neighbours share their strength, so that the sheet leaves in fingers.
        fingers = np.sin(source["place"] @ np.array([[4.1, -2.3], [1.7, 5.9]]) / controls.scale).mean(axis=1)
        strength = (0.3 + 0.7 * luck.random(count) ** 1.5) * (1 + 0.3 * fingers)
        level = source["outward"] * (outward[chosen] * (0.5 + strength))[:, None] + along * source["velocity"] + flow
        velocity = np.column_stack([level, up[chosen] * strength]) + luck.normal(0, 0.07, (count, 3)) * up[chosen, None]
        early, across = seconds * luck.random((count, 1)), source["outward"][:, ::-1] * (1, -1)
        place = source["place"] + across * (source["length"] * luck.uniform(-0.5, 0.5, count))[:, None]
        place = place - (source["velocity"] + flow) * early
        self.floor[slots] = place @ plane[:2] + plane[2]
        self.position[slots] = np.column_stack([place, self.floor[slots]]) + velocity * early
        self.velocity[slots], self.age[slots] = velocity, early[:, 0] / math.sqrt(controls.scale)
        self.size[slots] = SMALLEST_DROP + (1 - SMALLEST_DROP) * luck.random(count) ** 3 * smoothstep(
            up[chosen], brisk, 7 * brisk
        )
        self.next = (self.next + count) % len(self.size)

    def after(self, others: Drops | None) -> Drops:
        ours = (one.reshape(-1, ROW, *one.shape[1:]) for one in (self.position, self.velocity, self.size, self.age))
        return Drops(*(map(np.concatenate, zip(others, ours, strict=True)) if others else ours))

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("position", "velocity", "size", "age", "floor", "next")}
