"""Tells whether two setups give the same water."""

import hashlib
import json
from dataclasses import replace

import numpy as np

from ..core.regions import Mask
from ..scene.body import Body
from ..scene.setup import Setup
from .job_format import encode

CHOSEN_BY_A_RELEASE = ("breaking_onset", "min_depth", "scale")  # controls whose defaults have changed


def _rank(body: Body) -> tuple[bytes, ...]:
    """The order of obstacles changes nothing. That of the rest does: a bake lists its floats' motion in it."""
    return (body.matrix_at(0).tobytes(), body.points.tobytes()) if body.role == "OBSTACLE" else ()


def fingerprint(setup: Setup, frames: int | None = None) -> str:
    """Of the first `frames` frames. Settings at their defaults are left out, so that adding one changes nothing."""
    bodies = sorted(setup.bodies, key=_rank)
    wakes = (
        replace(one, members=tuple(sorted(bodies.index(setup.bodies[n]) for n in one.members))) for one in setup.wakes
    )
    setup = replace(setup, bodies=bodies, wakes=tuple(wakes))
    plain, arrays = encode(setup, frames, defaults=False)
    plain["bodies"] = [body.role for body in setup.bodies]
    digest = hashlib.sha256(json.dumps(plain, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(name.encode() + np.ascontiguousarray(arrays[name]).tobytes())
    return digest.hexdigest()[:24]


def same_scene(ours: Setup, other: Setup, frames: int, as_modelled: Mask) -> bool:
    """Whether a setup of another `model` was read from the same scene. What a release chooses is left out."""
    chosen = {name: ours.controls[name] for name in CHOSEN_BY_A_RELEASE}
    alike = replace(other, model=ours.model, seabed=ours.seabed, controls=other.controls | chosen)
    ours, alike = (replace(one, wakes=(), splashes=0) for one in (ours, alike))
    return (
        other.seabed.layout == ours.seabed.layout
        and np.array_equal(other.seabed.heights[as_modelled], ours.seabed.heights[as_modelled])
        and fingerprint(alike, frames) == fingerprint(ours, frames)
    )
