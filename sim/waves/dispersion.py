"""How a wave's length follows from its period and the depth."""

from typing import Any

import numpy as np

from ...kernels.flow.relaxation import wavenumber_squared
from ..core.controls import EARTH_GRAVITY


def linear_wavenumber(omega: Any, depth: Any, gravity: float = EARTH_GRAVITY) -> Any:
    """Linear wave theory: omega^2 = g k tanh(k h)."""
    reduced = np.square(omega) * depth / gravity
    kh = reduced / np.sqrt(np.tanh(reduced))
    for _ in range(3):
        tanh = np.tanh(kh)
        kh = kh - (kh * tanh - reduced) / (tanh + kh * (1 - tanh**2))
    return kh / depth


def linear_frequency(wavenumber: Any, depth: Any, gravity: float = EARTH_GRAVITY) -> Any:
    return np.sqrt(gravity * wavenumber * np.tanh(wavenumber * depth))


def solver_wavenumber(omega: Any, depth: Any, gravity: float = EARTH_GRAVITY) -> Any:
    """The solver's own relation, which its edges must match."""
    return np.sqrt(wavenumber_squared(np.square(omega), depth, gravity))


def shallow_wavenumber(omega: Any, depth: Any, gravity: float = EARTH_GRAVITY) -> Any:
    return omega / np.sqrt(gravity * depth)
