"""The settings that may change from one moment to the next."""

from dataclasses import dataclass, fields

from .errors import require_number, require_positive

EARTH_GRAVITY = 9.81
MIN_DEPTH = 1e-3  # at life size

_POSITIVE = {"gravity", "scale", "min_depth", "breaking_onset", "foam_life", "drying_time", "tracer_life"}
_SIGNED = {"tide", "wind_x", "wind_y", "current_x", "current_y"}


@dataclass(slots=True)
class Controls:
    """Change any of these between calls to `Simulation.advance`. Units are metres and seconds."""

    gravity: float = EARTH_GRAVITY
    time_scale: float = 1.0  # simulated seconds for each second advanced
    scale: float = 1.0  # below 1 for a miniature, which makes foam and spray as if it were life size
    friction: float = 0.02  # Manning's n
    damping: float = 0.0  # the rate at which velocity decays
    max_acceleration: float = 0.0  # 0 for no clamp
    max_speed: float = 0.0  # 0 for no clamp
    min_depth: float = MIN_DEPTH
    dispersion: bool = True
    breaking_onset: float = 0.58  # a front breaks when it rises faster than this times sqrt(g h)
    wave_scale: float = 1.0  # a factor on the sea state's height
    tide: float = 0.0
    wind_x: float = 0.0
    wind_y: float = 0.0
    current_x: float = 0.0
    current_y: float = 0.0
    rain: float = 0.0  # depth a second
    soak: float = 1.0  # a factor on how fast thin swash sinks into the beach
    foam_life: float = 8.0
    drying_time: float = 40.0
    tracer_life: float = 25.0
    stirring: float = 1.0  # a factor on how much sand the surf lifts into the tracer

    @property
    def film(self) -> float:
        """Thinner water is not drawn, and carries nothing."""
        return 4 * self.min_depth

    def check(self) -> None:
        for name in NAMES:
            if name in _POSITIVE:
                require_positive(name, getattr(self, name))
            elif name in _SIGNED:
                require_number(name, getattr(self, name))
            elif name != "dispersion":
                require_number(name, getattr(self, name), 0)


NAMES = tuple(field.name for field in fields(Controls))
