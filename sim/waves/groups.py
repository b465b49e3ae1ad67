"""A short group of waves whose crests meet at one place and time."""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import smoothstep
from .spectrum import Components

FREQUENCIES = np.linspace(0.62, 1.5, 16)  # over the peak's
BANDWIDTH = 0.2
ALIVE = (7.0, 9.0)  # periods from its moment, over which it fades. Further off, it would come round again


class WaveGroup(NamedTuple):
    x: float
    y: float
    clock: float
    amplitude: float  # offshore, with the ordinary sea's own part in it

    def waves(self, omega: float, direction: float, loop: float) -> Components:
        """Their amplitudes sum to 1, and they have no phases yet."""
        shares, omegas = np.exp(-0.5 * ((FREQUENCIES - 1.03) / BANDWIDTH) ** 2), omega * FREQUENCIES
        if loop:
            omegas = np.maximum(np.round(omegas * loop / math.tau), 1) * math.tau / loop
        return Components(shares / shares.sum(), omegas, np.full(len(shares), direction), 0 * shares, 0 * shares)

    def strength(self, clock: float, period: float, loop: float) -> float:
        away = (clock - self.clock + loop / 2) % loop - loop / 2 if loop else clock - self.clock
        return float(1 - smoothstep(abs(away) / period, *ALIVE))
