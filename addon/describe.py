"""Turns a water and its scene into a `Setup`: plain data, in metres, in the water's own space."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..sim.arrays import Array, blurred, resample
from ..sim.errors import InputError, require_positive
from ..sim.footprint import heights_over
from ..sim.job import require_frames
from ..sim.sea import GerstnerWave, SeaState, WaveSystem, following_wind, wind_sea
from ..sim.seabed import SIDES, Layout
from ..sim.setup import Body, Setup, Tracks
from ..sim.surroundings import Surroundings
from ..sim.terrain import ground_under
from ..sim.timeline import require_room
from .floats import own_motion
from .migrations import require_current
from .properties import CHILDREN, linked
from .sampling import SURFACES, Triangles, matrices_of, sampler, track, triangles_of

_AS_GIVEN = (
    "time_scale",
    "friction",
    "damping",
    "breaking_onset",
    "soak",
    "foam_life",
    "drying_time",
    "tracer_life",
    "stirring",
)
_LENGTHS = ("tide", "max_speed", "max_acceleration")


class Description(NamedTuple):
    setup: Setup
    surroundings: Surroundings | None  # the ground that is made up beyond the terrain
    as_modelled: NDArray[np.bool_]
    has_sea: bool

    def matches(self, baked: Setup, frames: int) -> bool:
        """Whether the first frames of a bake are of this scene."""
        if baked.model == self.setup.model:
            return baked.fingerprint(frames) == self.setup.fingerprint(frames)
        return self.setup.same_scene(baked, frames, self.as_modelled)

    def with_setup(self, baked: Setup) -> "Description":
        """With the setup of another release, and the ground that it made up."""
        around, layout = self.surroundings, baked.seabed.layout
        if around:
            around = around._replace(heights=resample(baked.seabed.heights, (layout.y, layout.x), (around.y, around.x)))
        return self._replace(setup=baked, surroundings=around)


def metres_per_unit(scene: Any) -> float:
    """Rounded, so that a scale of 0.01 is not 0.00999999978."""
    return float(f"{scene.unit_settings.scale_length:.6g}") if scene.unit_settings.system != "NONE" else 1.0


def water_matrix(water: Any, scene: Any) -> Array:
    """From the water's space to the world's."""
    _, turn, scale = water.matrix_basis.decompose()
    unit = metres_per_unit(scene)
    if (
        water.parent
        or water.constraints
        or abs(turn.x) + abs(turn.y) > 1e-4
        or max(abs(part * unit - 1) for part in scale) > 1e-4
    ):
        raise InputError(
            f"'{water.name}' is tilted, scaled, parented or constrained. Water can only be moved and turned about Z: "
            f"clear the rest, set its scale to {1 / unit:g}, and use Size."
        )
    return np.array(water.matrix_basis, float)


def frame_range(water: Any, scene: Any) -> range:
    settings = water.swashline
    first = min(settings.start_frame, scene.frame_start)
    frames = range(first, first + settings.loop_frames if settings.loop else scene.frame_end + 1)
    require_frames(len(frames))
    return frames


def layout_of(water: Any, scene: Any) -> Layout:
    settings = water.swashline
    require_positive("The cell size", settings.cell_size)
    columns, rows = (max(round(side / settings.cell_size), 2) for side in settings.size)
    cell = float(f"{settings.cell_size * metres_per_unit(scene):.6g}")
    return Layout((rows, columns), cell, tuple(side for side in SIDES if side.upper() in settings.walls))


def obstacles_of(water: Any) -> list[Any]:
    settings = water.swashline
    taken = {water, *(getattr(settings, name) for name in CHILDREN), *linked(settings.bodies)}
    found = settings.obstacles.all_objects if settings.obstacles else ()
    return [item for item in found if (item.type in SURFACES or item.instance_collection) and item not in taken]


def _sea(settings: Any, height: float, unit: float, turn: float) -> SeaState:
    direction, wind = settings.wave_direction - turn, None
    blowing, spectrum = direction + settings.wind_angle, settings.wind_spectrum.lower()
    if settings.wind_sea == "SPEED":
        wind = wind_sea(settings.wind_speed, blowing, 1e3 * settings.wind_fetch)
    elif settings.wind_sea == "CUSTOM":
        wind = WaveSystem(settings.wind_height * unit, settings.wind_period, blowing, 0.55, spectrum)
    elif settings.wind_sea == "AUTO" and height:
        wind = following_wind(height, blowing, spectrum)
    waves = [
        GerstnerWave(wave.amplitude * unit, wave.wavelength * unit, wave.direction - turn, wave.steepness, wave.phase)
        for wave in settings.waves
    ]
    listed = settings.sea_type == "LIST"
    return SeaState(
        height * (not listed),
        settings.wave_period,
        direction,
        settings.wave_spread,
        settings.spectrum.lower(),
        wind=None if listed else wind,
        waves=tuple(waves) if listed else (),
        seed=settings.seed,
        choppiness=settings.choppiness,
        whitecaps=settings.whitecaps,
    )


def _controls(water: Any, scene: Any, frames: range, turn: float) -> Tracks:
    settings, unit = water.swashline, metres_per_unit(scene)
    tracks: Tracks = {name: track(settings, name, frames) for name in _AS_GIVEN}
    tracks |= {name: unit * track(settings, name, frames) for name in _LENGTHS}
    tracks["dispersion"] = track(settings, "dispersion", frames) > 0.5
    tracks["rain"] = track(settings, "rain", frames) / 3.6e6
    thinnest = unit * track(settings, "min_depth", frames)
    tracks["scale"] = np.array([float(f"{settings.scale:.6g}")])
    tracks["min_depth"] = np.where(thinnest > 0, thinnest, 1e-3 * tracks["scale"])
    tracks["gravity"] = (
        -track(scene, "gravity", frames, 2) if settings.scene_gravity else track(settings, "gravity", frames)
    )
    if tracks["gravity"].min() <= 0:
        raise InputError("The scene's gravity does not point down. Turn Scene Gravity off, and set the water's own.")
    wind = track(settings, "wind_push", frames) * np.exp(1j * (settings.wave_direction + settings.wind_angle))
    current = track(settings, "current", frames) + 1j * track(settings, "current", frames, 1)
    for name, flow in (("wind", wind), ("current", current)):
        local = unit * flow * np.exp(-1j * turn)
        tracks[f"{name}_x"], tracks[f"{name}_y"] = local.real + 0.0, local.imag + 0.0
    return tracks


def _body_tracks(item: Any, role: str, frames: range, unit: float) -> Tracks:
    own = item.swashline_body
    tracks: Tracks = {"present": track(item, "hide_render", frames) < 0.5}
    if role != "OBSTACLE" or len(tracks["present"]) == 1:  # a helper is usually hidden, and acts all the same
        tracks["present"] = np.ones(1, bool)
    if role == "SOURCE":
        tracks |= {name: track(own, name, frames) for name in ("rate", "dye")} | {
            "speed": unit * track(own, "speed", frames)
        }
    if role == "FLOAT":
        line = own.line * unit if own.motion == "MOORED" else 1e30
        fixed = {name: getattr(own, name) for name in ("density", "ballast", "drag", "damping")}
        tracks |= {
            name: np.array([value], float)
            for name, value in (fixed | {"line": line, "guided": own.motion == "GUIDED"}).items()
        }
    return tracks


def _bodies(copy: Any, roles: dict[Any, str], to_water: Array, frames: range, unit: float) -> list[Body]:
    graph, shapes = copy.view_layers[0].depsgraph, {}
    for item in roles:
        matrix = np.array(item.evaluated_get(graph).matrix_world, float)
        if not np.linalg.det(matrix):
            raise InputError(
                f"'{item.name}' has a scale of zero at frame {frames[0]}. Keyframe its render visibility instead."
            )
        shapes[item] = triangles_of(copy, [item], np.linalg.inv(matrix))
    matrices = matrices_of(copy, list(roles), frames)
    return [
        Body(
            role,
            *shapes[item][:2],
            {"matrix": to_water @ matrices[item]} | _body_tracks(item, role, frames, unit),
            item.name,
        )
        for item, role in roles.items()
    ]


def _painted(ground: Triangles, name: str, layout: Layout, factor: float) -> NDArray[np.float32]:
    if not ground.paint[name].any():
        raise InputError(f"The terrain has nothing painted in '{name}'. Paint that vertex group, or clear the field.")
    weights, _ = heights_over(
        np.column_stack([ground.points[:, :2], ground.paint[name]]), ground.corners, layout.y, layout.x
    )
    return (1 + (factor - 1) * np.clip(weights, 0, 1)).astype(np.float32)


def _maps(
    settings: Any, ground: Triangles, calms: list[tuple[Body, float]], layout: Layout
) -> dict[str, NDArray[np.float32]]:
    maps = {}
    if settings.friction_attribute:
        maps["friction"] = _painted(ground, settings.friction_attribute, layout, settings.painted_friction)
    if settings.calm_attribute:
        maps["wave_height"] = _painted(ground, settings.calm_attribute, layout, settings.painted_wave_scale)
    for body, factor in calms:
        under = np.isfinite(heights_over(body.placed(0), body.triangles, layout.y, layout.x)[0])
        soft = blurred(under * 1.0, max(round(2 * settings.scale / layout.cell), 1))
        maps["wave_height"] = (maps.get("wave_height", 1) * (1 + (factor - 1) * soft)).astype(np.float32)
    return {name: np.maximum(values, 0) for name, values in maps.items()}


def describe(water: Any, scene: Any) -> Description:
    require_current(water)
    settings, unit = water.swashline, metres_per_unit(scene)
    mode = settings.mode if settings.sea else "SIMULATED"
    layout, frames, to_world = layout_of(water, scene), frame_range(water, scene), water_matrix(water, scene)
    require_room(layout, mode)
    to_water, turn, terrain = (
        np.linalg.inv(to_world),
        math.atan2(to_world[1, 0], to_world[0, 0]),
        linked(settings.terrain),
    )
    if len(terrain) < len(settings.terrain):
        raise InputError(
            f"Some terrain of '{water.name}' has been deleted. Undo that, or select terrain and press Set Terrain."
        )

    heights = unit * track(settings, "wave_height", frames)
    sea = _sea(settings, float(f"{heights.max():.6g}"), unit, turn) if settings.sea else SeaState(0.0)
    controls = _controls(water, scene, frames, turn)
    controls["wave_scale"] = heights / heights.max() if heights.max() else np.ones(1)
    roles = dict.fromkeys(obstacles_of(water), "OBSTACLE") | {
        item: item.swashline_body.role for item in linked(settings.bodies)
    }
    paints = tuple(filter(None, (settings.friction_attribute, settings.calm_attribute)))
    ground = Triangles(np.zeros((0, 3)), np.zeros((0, 3), np.int32), dict.fromkeys(paints, np.zeros(0)))
    with own_motion(list(roles)), sampler(scene, terrain + list(roles), frames[0]) as copy:
        if terrain:
            ground = triangles_of(copy, terrain, to_water, paints)
        bodies = _bodies(copy, roles, to_water, frames, unit)
    calms = [
        (body, item.swashline_body.wave_scale) for body, item in zip(bodies, roles, strict=True) if body.role == "CALM"
    ]
    # A calm sea that lies under all the ground is none.
    lowest = ground.points[:, 2].min() if terrain else -np.inf
    has_sea = settings.sea and bool(sea.size or lowest < controls["tide"].max())
    seabed, surroundings, as_modelled = ground_under(
        ground.points, ground.corners, layout, sea.size or settings.scale, has_sea
    )
    if not settings.sea:
        controls["tide"] = np.array([min(float(seabed.heights.min()) - settings.scale, 0.0)])
    setup = Setup(
        seabed,
        sea,
        mode=mode,
        fps=scene.render.fps / scene.render.fps_base,
        first_frame=frames[0],
        warm_up=min(settings.warm_up * (sea.main.period if settings.sea else 1), 3600),
        loop_frames=len(frames) * settings.loop,
        drops=settings.spray_particles * (settings.spray and mode == "SIMULATED"),
        spray_amount=settings.spray_amount,
        controls=controls,
        maps=_maps(settings, ground, calms, layout),
        bodies=[body for body in bodies if body.role != "CALM"],
    )
    return Description(setup, surroundings, as_modelled, has_sea)
