"""Keeps the viewport's mesh round the camera, or round the artist's own view."""

import time
from typing import Any

import bpy
from mathutils import Matrix, Vector

from ...kernels.surface.lattice import Eye
from ..datablocks import meshes
from ..datablocks.layer_images import details_of
from ..datablocks.water_object import modifier_tree, named_node
from ..nodes.modifier import CAMERA_MESH, FOLLOWING, VIEW_NUMBERS, set_numbers
from ..nodes.white_water import HURRIED
from ..reading.placement import view_layer_of
from ..settings.properties import why_read_only
from .sessions import busy, session_of

VIEWPORT_SENSOR = 72.0  # mm
QUICKER_UNDER = 1_200_000  # vertices


def viewports() -> list[Any]:
    """The largest first."""
    windows = () if bpy.app.background else bpy.context.window_manager.windows
    areas = [area for window in windows for area in window.screen.areas if area.type == "VIEW_3D"]
    return [area.spaces.active for area in sorted(areas, key=lambda area: -area.width * area.height)]


def shows_materials() -> bool:
    return any(space.shading.type in ("MATERIAL", "RENDERED") for space in viewports())


def has_camera(scene: Any) -> bool:
    return bool(scene.camera and scene.camera.type == "CAMERA")


def follows(water: Any, scene: Any) -> bool:
    """Whether its viewport mesh follows an eye. A modifier that was edited in an earlier release cannot."""
    detail = water.swashline.viewport_detail
    has_eye = has_camera(scene) or (detail == "VIEW" and bool(viewports()))
    return detail in FOLLOWING and has_eye and bool(named_node(modifier_tree(water), CAMERA_MESH))


def _eye_of(water: Any, scene: Any) -> Eye:
    graph, spaces = view_layer_of(scene).depsgraph, viewports() if water.swashline.viewport_detail == "VIEW" else []
    if spaces and not (spaces[0].region_3d.view_perspective == "CAMERA" and has_camera(scene)):
        view = spaces[0].region_3d
        pose, wideness, flat = view.view_matrix.inverted(), VIEWPORT_SENSOR / spaces[0].lens, not view.is_perspective
    else:
        camera = scene.camera.evaluated_get(graph) if graph else scene.camera
        pose, wideness, flat = (
            camera.matrix_world,
            camera.data.sensor_width / camera.data.lens,
            camera.data.type == "ORTHO",
        )
    own: Matrix = (water.evaluated_get(graph) if graph else water).matrix_world.inverted_safe() @ pose
    return Eye(*own.translation, *(own.to_3x3() @ Vector((0, 0, -1))).normalized(), wideness, float(flat))  # type: ignore[call-arg]


def _steer_nodes(water: Any, scene: Any) -> None:
    """Nodes follow an eye more slowly than they play a small grid, so that is shown while time runs."""
    settings, windows = water.swashline, bpy.context.window_manager.windows
    hurried = len(water.data.vertices) < QUICKER_UNDER and any(one.screen.is_animation_playing for one in windows)
    numbers = {HURRIED: float(hurried and not details_of(water))}
    if settings.viewport_detail == "VIEW":
        numbers |= zip(VIEW_NUMBERS, _eye_of(water, scene), strict=True)
    for item in (water, settings.white_water_object):
        if tree := item and modifier_tree(item):
            set_numbers(tree, numbers)


def follow(water: Any, scene: Any) -> None:
    """Call it once Blender has evaluated the camera."""
    session, settings = session_of(water), water.swashline
    if not follows(water, scene) or water.mode == "EDIT":
        return
    if settings.bake.frames and not why_read_only(water):
        _steer_nodes(water, scene)
    player, frame = session.player, session.shown
    if not (player and session.reading and session.following) or frame is None or session.error:
        return
    if (seen := (frame, _eye_of(water, scene), settings.curl, settings.roundness)) == session.seen and meshes.is_view(
        water.data
    ):
        return
    started = time.perf_counter()
    with busy:
        timeline = player.timeline
        _, poses, _ = player.draw(frame)
        view, clock = player.view(session.reading.has_sea), timeline.setup.clock_at(player.index_of(frame))
        attributes = view.sample(*seen[1:])
        if not session.wetted:
            player.keels.sink(attributes["position"].reshape(-1, 3), poses, int(player.index_of(frame)))
        meshes.show_view(water.data, attributes, view.side, clock)
    if session.is_playing and session.seen is None:  # the rest of a frame that `show` has timed
        session.seconds[-1] += time.perf_counter() - started
    session.seen = seen
