"""How a `Setup` is stored: a JSON header, and named arrays.

Each setting is stored under its field's name, so those names are part of the format, and renaming one needs a
migration. Adding one does not: a job that lacks it gets the default.
"""

from dataclasses import MISSING, asdict, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.controls import Controls
from ..core.errors import InputError
from ..core.tracks import Tracks, settled
from ..core.versions import NewerFormatError
from ..scene.body import Body, BodySettings, Shapes
from ..scene.detail import Detail, DetailGrid
from ..scene.setup import Setup
from ..scene.wake import Wake
from ..terrain.mesh_layout import MeshLayout, RingRule
from ..terrain.seabed import Seabed
from ..waves.sea import GerstnerWave, SeaState, WaveSystem

Header = dict[str, Any]
Arrays = dict[str, NDArray[Any]]
VERSION_1_RINGS = RingRule(apron=16, horizon=30_000.0, gentle=1.07, gentle_to=16, quick=1.25, multiple=16)
_IN_ARRAYS = ("seabed", "controls", "maps", "bodies", "details")


def _add_model(header: Header) -> None:
    header["setup"]["model"] = 1


def _add_rings_and_layers(header: Header) -> None:
    setup = header["setup"]
    setup["layout"]["rings"] = VERSION_1_RINGS.rings(**setup["layout"])
    sprays = setup["drops"] and setup["mode"] == "SIMULATED"
    header["layers"] = ["surface", "shading", "motion", *(["drops", "throw"] if sprays else [])]


MIGRATIONS = {1: _add_model, 2: _add_rings_and_layers}


def _is_default(kind: Any, name: str, value: Any) -> bool:
    """Blender's numbers are single precision, so a default that has been through it counts too."""
    default = kind.__dataclass_fields__[name].default
    if isinstance(default, float):
        return bool(np.all(np.float32(value) == np.float32(default)))
    return default is not MISSING and bool(np.all(value == default))


def _plain(value: Any, defaults: bool) -> Any:
    if isinstance(value, tuple):
        return [_plain(item, defaults) for item in value]
    if not is_dataclass(value):
        return value
    members = {field.name: getattr(value, field.name) for field in fields(value) if field.name not in _IN_ARRAYS}
    return {
        name: _plain(member, defaults)
        for name, member in members.items()
        if defaults or not _is_default(value, name, member)
    }


def _tracks(prefix: str, kind: Any, tracks: Tracks, frames: int | None, defaults: bool) -> Arrays:
    cut = {name: settled(track, frames) for name, track in tracks.items()}
    return {prefix + name: track for name, track in cut.items() if defaults or not _is_default(kind, name, track)}


def encode(setup: Setup, frames: int | None = None, defaults: bool = True) -> tuple[Header, Arrays]:
    """With the animation cut to `frames`. `defaults` says whether to include the settings that are at theirs."""
    plain = _plain(setup, defaults) | {"model": setup.model, "layout": asdict(setup.seabed.layout)}
    plain["bodies"] = [{"role": body.role, "name": body.name, "key": body.key} for body in setup.bodies]
    arrays: Arrays = {"heights": setup.seabed.heights} | {f"maps/{name}": part for name, part in setup.maps.items()}
    arrays |= _tracks("controls/", Controls, setup.controls, frames, defaults)
    for index, body in enumerate(setup.bodies):
        arrays |= {f"points/{index}": body.points, f"triangles/{index}": body.triangles}
        arrays[f"tracks/{index}/matrix"] = settled(body.matrices, frames)
        arrays |= _tracks(f"tracks/{index}/", BodySettings, body.settings, frames, defaults)
        if body.shapes:
            arrays |= {f"shapes/{index}/{name}": part for name, part in body.shapes.cut(frames)._asdict().items()}
    for index, detail in enumerate(setup.details):
        entry = {"grid": detail.grid._asdict(), "parent": detail.parent, "carrier": detail.carrier}
        plain.setdefault("details", []).append(entry)
        needed = detail.tiles[:, 2] < (frames or np.inf)
        parts = {
            "places": settled(detail.places, frames),
            "tiles": detail.tiles[needed],
            "ground": detail.ground[needed],
        }
        arrays |= {f"details/{index}/{name}": part for name, part in parts.items()}
    return plain, arrays


def decode(plain: Header, arrays: Arrays, source: Path) -> Setup:
    def known(kind: Any, members: dict[str, Any]) -> dict[str, Any]:
        for name in sorted(members.keys() - kind.__dataclass_fields__.keys()):
            raise NewerFormatError(f"{source} has the setting '{name}', and so")
        return members

    def under(prefix: str) -> Arrays:
        return {name.removeprefix(prefix): part for name, part in arrays.items() if name.startswith(prefix)}

    def body(index: int, role: str, name: str, key: str = "") -> Body:
        tracks = under(f"tracks/{index}/")
        mesh, matrices = (arrays[f"points/{index}"], arrays[f"triangles/{index}"]), tracks.pop("matrix")
        shapes = under(f"shapes/{index}/")
        return Body(role, *mesh, matrices, known(BodySettings, tracks), name, key, Shapes(**shapes) if shapes else None)

    members = dict(plain)
    layout, sea = MeshLayout(**known(MeshLayout, members.pop("layout"))), known(SeaState, dict(members["sea"]))
    if arrays["heights"].shape != layout.mesh_shape:
        raise InputError("The job's seabed does not fit its grid. Write the job again from Blender.")
    sea["wind"] = sea["wind"] and WaveSystem(**known(WaveSystem, sea["wind"]))
    sea["waves"] = [GerstnerWave(**known(GerstnerWave, wave)) for wave in sea["waves"]]
    members |= {"seabed": Seabed(layout, arrays["heights"]), "sea": SeaState(**sea), "maps": under("maps/")}
    members["controls"] = known(Controls, under("controls/"))
    members["bodies"] = [body(index, **entry) for index, entry in enumerate(plain["bodies"])]
    members["details"] = [
        Detail(**known(Detail, entry | under(f"details/{index}/") | {"grid": DetailGrid(**entry["grid"])}))
        for index, entry in enumerate(plain.get("details", ()))
    ]
    members["wakes"] = tuple(Wake(**known(Wake, entry)) for entry in plain.get("wakes", ()))
    return Setup(**known(Setup, members))
