"""What every part of a simulation looks like to the loop that steps it."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from ...kernels.compute.grid import Launch
from .controls import Controls


class Tick(NamedTuple):
    """A few solver steps, after which all that changes slowly is applied once."""

    steps: int
    dt: float  # of one step
    time: float  # at the tick's end
    clock: float  # the same, in the waves' own time
    fade: float  # the share of the incoming sea that has built up
    controls: Controls

    @property
    def seconds(self) -> float:
        return self.steps * self.dt


class Part:
    """Override only what the part needs."""

    def prepare(self, tick: Tick) -> Hashable:
        """Send the tick's parameters. Return a false value to sit it out.

        Launches are recorded and replayed, so the value must differ whenever `launches` would.
        """
        return None

    def launches(self) -> Iterable[Launch]:
        return ()

    def ticked(self, tick: Tick) -> None:
        """The tick's launches have run."""

    def state(self) -> dict[str, Any]:
        """What stepping changes, by attribute name: device arrays, NumPy arrays or numbers."""
        return {}

    def restored(self) -> None:
        """Bring what follows from the state up to date, after a checkpoint has replaced it."""
