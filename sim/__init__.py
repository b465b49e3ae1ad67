"""The sea and the solver, with no Blender."""

from ..kernels.compute.device import DeviceError
from .core.controls import Controls
from .core.errors import BlowUpError, InputError
from .flow.edges import TimeSeries, solitary_wave
from .flow.forcing import Source
from .flow.simulation import Simulation
from .waves.sea import GerstnerWave, SeaState, WaveSystem, wind_sea

__all__ = [
    "BlowUpError",
    "Controls",
    "DeviceError",
    "GerstnerWave",
    "InputError",
    "SeaState",
    "Simulation",
    "Source",
    "TimeSeries",
    "WaveSystem",
    "solitary_wave",
    "wind_sea",
]
