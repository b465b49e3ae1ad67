"""The sea and the solver, with no Blender."""

from ..kernels.backends.device import DeviceError
from .controls import Controls
from .edges import TimeSeries, solitary_wave
from .errors import BlowUpError, InputError
from .forcing import Source
from .sea import GerstnerWave, SeaState, WaveSystem, wind_sea
from .simulation import Simulation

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
