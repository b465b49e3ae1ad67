"""A scene's water as plain data: all that live playback and a bake need, with no Blender."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Array
from .controls import NAMES, Controls
from .errors import InputError, require_choice, require_number, require_positive
from .sea import GerstnerWave, SeaState, WaveSystem
from .seabed import Layout, Seabed

MODES = ("SIMULATED", "INSTANT")
ROLES = ("OBSTACLE", "FLOAT", "SOURCE", "VOLUME")
MODEL = 2  # raised whenever the same scene would give different water
MOST_FRAMES = 100_000
MOST_DROPS = 16_000_000
Tracks = dict[str, NDArray[Any]]  # values frame by frame; the last one holds for ever


def track_at(track: NDArray[Any], index: int) -> Any:
    return track[min(max(index, 0), len(track) - 1)]


def _settled(track: NDArray[Any], frames: int | None) -> NDArray[Any]:
    """The first `frames` of a track, less the repeats at its end."""
    track = track[:frames]
    changes = np.flatnonzero((track != track[-1]).reshape(len(track), -1).any(axis=1))
    return track[: changes[-1] + 2 if len(changes) else 1]


@dataclass(eq=False)
class Body:
    """A rigid mesh that acts on the water. Its tracks are "matrix", "present" and its role's settings."""

    role: str
    points: Array
    triangles: NDArray[np.int32]
    tracks: Tracks
    name: str = ""

    def at(self, name: str, index: int) -> Any:
        return track_at(self.tracks[name], index)

    def placed(self, index: int) -> Array:
        matrix = self.at("matrix", index)
        return self.points @ matrix[:3, :3].T + matrix[:3, 3]


@dataclass(eq=False)
class Setup:
    """Lengths are metres from the domain's centre at sea level. Tracks start at `first_frame`."""

    seabed: Seabed
    sea: SeaState
    mode: str = "SIMULATED"
    fps: float = 24.0
    first_frame: int = 1
    warm_up: float = 0.0  # seconds
    loop_frames: int = 0
    drops: int = 0  # the budget of spray particles
    spray_amount: float = 1.0
    model: int = MODEL
    controls: Tracks = field(default_factory=dict)  # by their names in `Controls`
    maps: dict[str, NDArray[np.float32]] = field(default_factory=dict)  # "friction", "wave_height"
    bodies: list[Body] = field(default_factory=list)

    def __post_init__(self) -> None:
        require_choice("The mode", self.mode, MODES)
        require_positive("The frame rate", self.fps)
        require_number("The warm-up", self.warm_up, 0, 3600)
        require_number("The number of spray particles", self.drops, 0, MOST_DROPS)
        for body in self.bodies:
            require_choice("An object's role", body.role, ROLES)
        for name in self.controls:
            require_choice("A control", name, NAMES)

    def with_role(self, role: str) -> list[Body]:
        return [body for body in self.bodies if body.role == role]

    def controls_at(self, index: int) -> Controls:
        return Controls(**{name: track_at(track, index).item() for name, track in self.controls.items()})

    def clock_at(self, index: float) -> float:
        """The waves' own time at a frame, with no need to step there."""
        scale, gravity = (self.controls.get(name, np.ones(1)) for name in ("time_scale", "gravity"))
        frames = np.arange(max(len(scale), len(gravity)))
        rates = scale.take(frames, mode="clip") * np.sqrt(gravity.take(frames, mode="clip") / gravity[0])
        known = min(max(int(index), 0), len(rates) - 1)
        return (
            float(rates[1 : known + 1].sum() + (index - known) * rates.take(known + (index > 0), mode="clip"))
            / self.fps
        )

    def looped_sea(self) -> SeaState:
        return replace(self.sea, loop=self.clock_at(self.loop_frames)) if self.loop_frames else self.sea

    def pack(self, frames: int | None = None) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """As JSON and arrays, with the animation cut to `frames`."""
        plain = {name: getattr(self, name) for name in _PLAIN}
        plain |= {"layout": asdict(self.seabed.layout), "sea": asdict(self.sea)}
        plain["bodies"] = [{"role": body.role, "name": body.name} for body in self.bodies]
        arrays: Tracks = {"heights": self.seabed.heights}
        arrays |= {f"maps/{name}": part for name, part in self.maps.items()}
        arrays |= {f"controls/{name}": _settled(track, frames) for name, track in self.controls.items()}
        for index, body in enumerate(self.bodies):
            arrays |= {f"points/{index}": body.points, f"triangles/{index}": body.triangles}
            arrays |= {f"tracks/{index}/{name}": _settled(track, frames) for name, track in body.tracks.items()}
        return plain, arrays

    @classmethod
    def unpack(cls, plain: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> "Setup":
        def under(prefix: str) -> dict[str, NDArray[Any]]:
            return {name.removeprefix(prefix): part for name, part in arrays.items() if name.startswith(prefix)}

        sea, shape = dict(plain["sea"]), plain["layout"]
        sea["wind"] = sea["wind"] and WaveSystem(**sea["wind"])
        sea["waves"] = [GerstnerWave(**wave) for wave in sea["waves"]]
        layout = Layout(tuple(shape["shape"]), shape["cell"], tuple(shape["walls"]))
        if arrays["heights"].shape != layout.mesh_shape:
            raise InputError("The job's seabed does not fit its grid. Write the job again from Blender.")
        bodies = [
            Body(body["role"], arrays[f"points/{n}"], arrays[f"triangles/{n}"], under(f"tracks/{n}/"), body["name"])
            for n, body in enumerate(plain["bodies"])
        ]
        parts: dict[str, Any] = {"controls": under("controls/"), "maps": under("maps/"), "bodies": bodies}
        return cls(
            Seabed(layout, arrays["heights"]), SeaState(**sea), **parts, **{name: plain[name] for name in _PLAIN}
        )

    def same_scene(self, other: "Setup", frames: int, as_modelled: NDArray[np.bool_]) -> bool:
        """Whether a setup of another `model` was read from this same scene. What a release chooses is left out."""
        chosen = {name: self.controls[name] for name in ("breaking_onset", "min_depth", "scale")}
        alike = replace(other, model=self.model, seabed=self.seabed, controls=other.controls | chosen)
        return (
            asdict(other.seabed.layout) == asdict(self.seabed.layout)
            and np.array_equal(other.seabed.heights[as_modelled], self.seabed.heights[as_modelled])
            and alike.fingerprint(frames) == self.fingerprint(frames)
        )

    def fingerprint(self, frames: int | None = None) -> str:
        """Equal for two setups that give the same water over their first `frames` frames."""
        plain, arrays = self.pack(frames)
        plain["bodies"] = [body.role for body in self.bodies]
        digest = hashlib.sha256(json.dumps(plain, sort_keys=True).encode())
        for name in sorted(arrays):
            digest.update(name.encode() + np.ascontiguousarray(arrays[name]).tobytes())
        return digest.hexdigest()[:24]


_PLAIN = ("mode", "fps", "first_frame", "warm_up", "loop_frames", "drops", "spray_amount", "model")
