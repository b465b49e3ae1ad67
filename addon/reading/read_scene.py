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
from ...sim.scene.body import ROLES, Body
from ...sim.scene.detail import NONE
from ...sim.scene.detail_layout import lay_out_details
from ...sim.scene.moving_ground import lowest_seabed, moving_part
from ...sim.scene.setup import Setup
from ...sim.scene.wake import SPLASHES
from ...sim.scene.wake_layout import lay_out_wakes
from ...sim.terrain.footprint import heights_over
from ...sim.terrain.geometry import Geometry
from ...sim.terrain.mesh_layout import MeshLayout
from ...sim.terrain.shoreface import Beach
from ...sim.terrain.surroundings import Surroundings
from ...sim.waves.sea import SeaState
from ..settings.migrations import migrate
from ..settings.properties import linked
from .bodies import Rigid
from .cast import ancestors, cast_of
from .evaluate import Evaluations
from .placement import frame_range, layout_of, metres_per_unit, still_and_level, time_stretch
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


def _body_maker(
    item: Any, role: str, rigid: Rigid, water: Any, to_water: Array, unit: float, stretch: float
) -> Callable[[], Body]:
    settings, name, cell = read_body_settings(item, role, rigid.motion, unit), item.name, water.swashline.cell_size
    if role == "HERO":
        settings["frame"] = settings["frame"] * stretch
    key = next((link.name for link in water.swashline.bodies if role == "FLOAT" and link.object == item), "")
    return lambda: Body(
        role, *rigid.mesh(cell, name), to_water @ rigid.motion.matrices, settings, name, key, rigid.shapes
    )


def _painted(ground: Geometry, name: str, layout: MeshLayout, factor: float) -> NDArray[np.float32]:
    if not any(piece.paint[name].any() for piece in ground.pieces):
        raise InputError(f"The terrain has nothing painted in '{name}'. Paint that vertex group, or clear the field.")
    weights = ground.thinned(layout.cell).paint_over(name, layout.y, layout.x)
    return (1 + (factor - 1) * np.clip(weights, 0, 1)).astype(np.float32)


def _maps(
    painted: dict[str, tuple[str, float]],
    scale: float,
    ground: Geometry,
    calms: list[tuple[Body, float]],
    layout: MeshLayout,
) -> dict[str, NDArray[np.float32]]:
    maps = {name: _painted(ground, paint, layout, factor) for name, (paint, factor) in painted.items()}
    for body, factor in calms:
        under = np.isfinite(heights_over(body.placed(0), body.triangles, layout.y, layout.x)[0])
        soft = blurred(under * 1.0, max(round(2 * scale / layout.cell), 1))
        maps["wave_height"] = (maps.get("wave_height", 1) * (1 + (factor - 1) * soft)).astype(np.float32)
    return {name: np.maximum(values, 0) for name, values in maps.items()}


def gather_scene(water: Any, scene: Any, kept: Evaluations | None = None) -> Callable[[], SceneReading]:
    """Takes what it needs from Blender. The rest grows with the number of cells, and can be done on any thread."""
    migrate(water)
    settings, unit, kept = water.swashline, metres_per_unit(scene), kept or Evaluations()
    mode = settings.mode if settings.sea else "SIMULATED"
    layout, frames, cast = layout_of(water, scene), frame_range(water, scene), cast_of(water, scene)
    require_room(layout, mode)
    if len(linked(settings.terrain)) < len(settings.terrain):
        raise InputError(
            f"Some terrain of '{water.name}' has been deleted. Undo that, or select terrain and press Set Terrain."
        )
    motion = kept.water(scene, water, frames)
    to_world = still_and_level(water, motion.matrices, unit)
    to_water, turn = np.linalg.inv(to_world), math.atan2(to_world[1, 0], to_world[0, 0])

    heights = unit * motion.track(settings, "wave_height")
    sea = read_sea(settings, float(f"{heights.max():.6g}"), unit, turn) if settings.sea else SeaState(0.0)
    controls = read_controls(water, scene, motion, turn)
    controls["wave_scale"] = heights / heights.max() if heights.max() else np.ones(1)
    paints = settings.friction_attribute, settings.calm_attribute
    # Only the solver can feel ground that moves.
    pieces, still, moving = kept.terrain(
        scene, cast.terrain, frames if mode == "SIMULATED" else frames[:1], tuple(filter(None, paints))
    )
    objects = {item.session_uid: item for item in (*cast.roles, *cast.markers)}
    rigids = [(objects[rigid.owner], rigid) for rigid in kept.bodies(scene, cast, frames)]
    roles = [item.swashline_body.role if rigid.is_marker else cast.roles[item] for item, rigid in rigids]
    makers = [
        _body_maker(item, role, rigid, water, to_water, unit, time_stretch(scene))
        for (item, rigid), role in zip(rigids, roles, strict=True)
    ]
    terrain = {item.session_uid: item for item in cast.terrain}
    slides = [_body_maker(terrain[one.owner], "GROUND", one, water, to_water, unit, 1.0) for one in moving]
    floats = [item for (item, _), role in zip(rigids, roles, strict=True) if role == "FLOAT"]
    carriers = [next((floats.index(one) for one in ancestors(item) if one in floats), NONE) for item, _ in rigids]
    calming = [item.swashline_body.wave_scale for item, _ in rigids]
    with_sea, scale, sprays = settings.sea, settings.scale, settings.spray
    beach = Beach(settings.beach_slope, settings.bars)
    factors = {"friction": settings.painted_friction, "wave_height": settings.painted_wave_scale}
    painted = {name: (paint, factors[name]) for name, paint in zip(factors, paints, strict=True) if paint}
    plain = dict(
        mode=mode,
        fps=scene.render.fps / scene.render.fps_base,
        first_frame=frames[0],
        warm_up=min(settings.warm_up * (sea.main.period if settings.sea else 1), 3600),
        loop_frames=len(frames) * settings.loop,
        drops=settings.spray_particles * (settings.spray and mode == "SIMULATED"),
        **fed_values(Setup, settings, unit),
    )

    def finish() -> SceneReading:
        sampled, bodies = kept.sampled(pieces, to_water, layout), [make() for make in makers]
        ground = sampled.terrain
        calms = [(body, factor) for body, factor in zip(bodies, calming, strict=True) if body.role == "CALM"]
        # A calm sea that lies under all the ground is none.
        has_sea = with_sea and bool(sea.size or not pieces or ground.bounds[0][2] < controls["tide"].max())
        seabed, surroundings, as_modelled = sampled.ground(sea.size or scale, has_sea, beach)
        if sliding := [moving_part(make()) for make in slides]:
            seabed = lowest_seabed(seabed, Geometry([piece.moved(to_water) for piece in still]), sliding)
        if not with_sea:
            controls["tide"] = np.array([min(float(seabed.heights.min()) - scale, 0.0)])
        maps, acting = _maps(painted, scale, ground, calms, layout), [body for body in bodies if body.role in ROLES]
        setup = Setup(seabed, sea, controls=controls, maps=maps, bodies=acting + sliding, **plain)
        setup.wakes = lay_out_wakes(setup)
        setup.splashes = SPLASHES * bool(sprays and setup.wakes)
        if mode == "SIMULATED":
            regions = [pair for pair in zip(bodies, carriers, strict=True) if pair[0].role == "DETAIL"]
            setup.details = lay_out_details(regions, setup.with_role("FLOAT"), ground, seabed)
        return SceneReading(setup, surroundings, as_modelled, has_sea)

    return finish


def read_scene(water: Any, scene: Any) -> SceneReading:
    return gather_scene(water, scene)()
