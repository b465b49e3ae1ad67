"""Scene settings that would spoil a render of the water, and their cures."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...sim.terrain.mesh_layout import HORIZON


class Check(NamedTuple):
    name: str
    problem: str
    found: Callable[[Any, Any], bool]  # of the context and the water
    mend: Callable[[Any, Any], None]
    spoils_any_render: bool = True


def _lenses(context: Any) -> list[Any]:
    camera, screen = context.scene.camera, context.screen
    views = [area.spaces.active for area in screen.areas if area.type == "VIEW_3D"] if screen else []
    return views + ([camera.data] if camera and camera.type == "CAMERA" else [])


def _see_horizon(context: Any, water: Any) -> None:
    for lens in _lenses(context):
        lens.clip_end = max(lens.clip_end, 1.5 * HORIZON * water.scale.x)
        lens.clip_start = max(lens.clip_start, 0.2 * water.scale.x * water.swashline.scale)


def _camera_is_under(context: Any, water: Any) -> bool:
    camera = context.scene.camera
    return (
        bool(camera)
        and camera.matrix_world.translation.z < water.matrix_world.translation.z
        and not water.swashline.under_water
    )


CHECKS = (
    Check(
        "CLIPPING",
        "Clipping hides the horizon",
        lambda context, water: any(lens.clip_end < HORIZON * water.scale.x for lens in _lenses(context)),
        _see_horizon,
    ),
    Check(
        "RAYTRACING",
        "EEVEE cannot show the seabed",
        lambda context, water: "EEVEE" in context.scene.render.engine and not context.scene.eevee.use_raytracing,
        lambda context, water: setattr(context.scene.eevee, "use_raytracing", True),
    ),
    Check(
        "TRANSPARENCY",
        "Too few transparent bounces for spray",
        lambda context, water: water.swashline.spray and context.scene.cycles.transparent_max_bounces < 48,
        lambda context, water: setattr(context.scene.cycles, "transparent_max_bounces", 48),
    ),
    Check(
        "LOCK",
        "Live water needs Lock Interface",
        lambda context, water: not water.swashline.bake.frames and not context.scene.render.use_lock_interface,
        lambda context, water: setattr(context.scene.render, "use_lock_interface", True),
    ),
    Check(
        "UNDER_WATER",
        "The camera is under water",
        _camera_is_under,
        lambda context, water: setattr(water.swashline, "under_water", True),
        spoils_any_render=False,
    ),
)
