"""Turns a water and its scene into a `Setup`: plain data, in metres, in the water's own space."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...sim.bake.fingerprint import fingerprint, same_scene
from ...sim.core.arrays import Array, blurred, resample
from ...sim.core.errors import InputError
from ...sim.playback.memory import require_room
from ...sim.scene.body import Body
from ...sim.scene.setup import Setup
from ...sim.terrain.footprint import heights_over
from ...sim.terrain.ground import ground_under
from ...sim.terrain.mesh_layout import MeshLayout
from ...sim.terrain.surroundings import Surroundings
from ...sim.waves.sea import SeaState
from ..settings.migrations import migrate
from ..settings.properties import linked
from .evaluate import Triangles, matrices_of, own_motion, sampler, track, triangles_of
from .placement import frame_range, layout_of, metres_per_unit, obstacles_of, water_matrix
from .read_settings import fed_values, read_body_settings, read_controls, read_sea


class SceneReading(NamedTuple):
    setup: Setup
    surroundings: Surroundings | None  # the ground that is made up beyond the terrain
    as_modelled: NDArray[np.bool_]
    has_sea: bool

    def matches(self, baked: Setup, frames: int) -> bool:
        """Whether the first frames of a bake are of this scene."""
        if baked.model == self.setup.model:
            return fingerprint(baked, frames) == fingerprint(self.setup, frames)
        return same_scene(self.setup, baked, frames, self.as_modelled)

    def with_setup(self, baked: Setup) -> "SceneReading":
        """With the setup of another release, and the ground that it made up."""
        around, layout = self.surroundings, baked.seabed.layout
        if around:
            around = around._replace(heights=resample(baked.seabed.heights, (layout.y, layout.x), (around.y, around.x)))
        return self._replace(setup=baked, surroundings=around)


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
            to_water @ matrices[item],
            read_body_settings(item, role, frames, unit),
            item.name,
        )
        for item, role in roles.items()
    ]


def _painted(ground: Triangles, name: str, layout: MeshLayout, factor: float) -> NDArray[np.float32]:
    if not ground.paint[name].any():
        raise InputError(f"The terrain has nothing painted in '{name}'. Paint that vertex group, or clear the field.")
    weights, _ = heights_over(
        np.column_stack([ground.points[:, :2], ground.paint[name]]), ground.corners, layout.y, layout.x
    )
    return (1 + (factor - 1) * np.clip(weights, 0, 1)).astype(np.float32)


def _maps(
    painted: dict[str, tuple[str, float]],
    scale: float,
    ground: Triangles,
    calms: list[tuple[Body, float]],
    layout: MeshLayout,
) -> dict[str, NDArray[np.float32]]:
    maps = {name: _painted(ground, paint, layout, factor) for name, (paint, factor) in painted.items()}
    for body, factor in calms:
        under = np.isfinite(heights_over(body.placed(0), body.triangles, layout.y, layout.x)[0])
        soft = blurred(under * 1.0, max(round(2 * scale / layout.cell), 1))
        maps["wave_height"] = (maps.get("wave_height", 1) * (1 + (factor - 1) * soft)).astype(np.float32)
    return {name: np.maximum(values, 0) for name, values in maps.items()}


def gather_scene(water: Any, scene: Any) -> Callable[[], SceneReading]:
    """Takes what it needs from Blender. The rest grows with the number of cells, and can be done on any thread."""
    migrate(water)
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
    sea = read_sea(settings, float(f"{heights.max():.6g}"), unit, turn) if settings.sea else SeaState(0.0)
    controls = read_controls(water, scene, frames, turn)
    controls["wave_scale"] = heights / heights.max() if heights.max() else np.ones(1)
    roles = dict.fromkeys(obstacles_of(water), "OBSTACLE") | {
        item: item.swashline_body.role for item in linked(settings.bodies)
    }
    paints = settings.friction_attribute, settings.calm_attribute
    ground = Triangles(np.zeros((0, 3)), np.zeros((0, 3), np.int32), dict.fromkeys(paints, np.zeros(0)))
    with own_motion(list(roles)), sampler(scene, terrain + list(roles), frames[0]) as copy:
        if terrain:
            ground = triangles_of(copy, terrain, to_water, tuple(filter(None, paints)))
        bodies = _bodies(copy, roles, to_water, frames, unit)
    calms = [
        (body, item.swashline_body.wave_scale) for body, item in zip(bodies, roles, strict=True) if body.role == "CALM"
    ]
    # A calm sea that lies under all the ground is none.
    lowest = ground.points[:, 2].min() if terrain else -np.inf
    has_sea = settings.sea and bool(sea.size or lowest < controls["tide"].max())
    with_sea, scale = settings.sea, settings.scale
    factors = {"friction": settings.painted_friction, "wave_height": settings.painted_wave_scale}
    painted = {name: (paint, factors[name]) for name, paint in zip(factors, paints, strict=True) if paint}
    plain = dict(
        mode=mode,
        fps=scene.render.fps / scene.render.fps_base,
        first_frame=frames[0],
        warm_up=min(settings.warm_up * (sea.main.period if settings.sea else 1), 3600),
        loop_frames=len(frames) * settings.loop,
        drops=settings.spray_particles * (settings.spray and mode == "SIMULATED"),
        bodies=[body for body in bodies if body.role != "CALM"],
        **fed_values(Setup, settings, unit),
    )

    def finish() -> SceneReading:
        seabed, surroundings, as_modelled = ground_under(
            ground.points, ground.corners, layout, sea.size or scale, has_sea
        )
        if not with_sea:
            controls["tide"] = np.array([min(float(seabed.heights.min()) - scale, 0.0)])
        setup = Setup(seabed, sea, controls=controls, maps=_maps(painted, scale, ground, calms, layout), **plain)
        return SceneReading(setup, surroundings, as_modelled, has_sea)

    return finish


def read_scene(water: Any, scene: Any) -> SceneReading:
    return gather_scene(water, scene)()
