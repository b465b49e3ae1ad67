"""Notices when a water's scene has changed.

Blender tags each data block that is edited, and lists them when it next evaluates the scene. The few things that a
script can change without a tag are compared instead.
"""

from typing import Any

import numpy as np

from ..reading.animation import active_curves, may_move
from ..reading.cast import cast_of
from ..reading.dependencies import companions, is_shaped
from ..reading.evaluate import BODIES, GROUPS, TERRAIN, WATER
from ..reading.motion import paths_to_read
from ..reading.placement import metres_per_unit, time_stretch, view_layer_of
from ..reading.render_graph import set_frame_quietly
from ..settings import table
from ..settings.properties import is_water, linked
from .sessions import Session, session_of

_DISPLAY = [row.name for row in table.WATER if row.display_only]
_INPUTS = {row.name for row in (*table.WATER, *table.WAVE, *table.BODY, *table.WAKE) if not row.display_only} - {
    "sea_level"
}
_INPUTS |= {"version", "terrain", "bodies", "obstacles", "waves", "object", "name"}
_KINDS = (
    "OBJECT",
    "COLLECTION",
    "ACTION",
    "MESH",
    "CURVE",
    "KEY",
    "NODETREE",
    "PARTICLE",
    "TEXTURE",
    "IMAGE",
    "ARMATURE",
    "LATTICE",
    "CAMERA",
    "META",
    "CURVES",
    "POINTCLOUD",
    "CACHEFILE",
)
_RENDER_ONLY = ("render_levels", "render_steps", "render_resolution", "render_resolution_u", "render_resolution_v")
_PHYSICS = ("enabled", "time_scale", "substeps_per_frame", "solver_iterations", "use_split_impulse")
_evaluated_at: dict[int, float] = {}  # for each scene


def _keys(block: Any) -> list[Any]:
    found = []
    for curve in active_curves(block):
        points = np.empty((3, 2 * len(curve.keyframe_points)), np.float32)
        for row, name in zip(points, ("co", "handle_left", "handle_right"), strict=True):
            curve.keyframe_points.foreach_get(name, row)
        found.append((curve.data_path, curve.array_index, points.tobytes(), len(curve.modifiers)))
    return found


def _values(group: Any, animated: list[str], prefix: str) -> list[Any]:
    """What is animated is left out, since it changes with the playhead."""
    values = []
    for prop in group.bl_rna.properties:
        name = prop.identifier
        if name not in _INPUTS or prefix + name in animated:
            continue
        value = getattr(group, name)
        if prop.type == "COLLECTION":
            value = [_values(item, [], "") for item in value]
        elif prop.type == "POINTER":
            value = value and value.session_uid
        elif getattr(prop, "is_array", False):
            value = tuple(value)
        values.append(value)
    return values


def _untagged(item: Any) -> list[Any]:
    owners = (item.data, *item.modifiers)
    return [item.session_uid, _keys(item), [getattr(owner, name, 0) for owner in owners for name in _RENDER_ONLY]]


def _may_change(item: Any) -> bool:
    return may_move(item) or is_shaped(item)


def _physics(scene: Any) -> Any:
    if world := scene.rigidbody_world:
        cache, gravity = world.point_cache, _keys(scene) or tuple(scene.gravity)
        return [getattr(world, name) for name in _PHYSICS], cache.frame_start, cache.frame_end, cache.is_baked, gravity
    return None


def _inputs(water: Any, scene: Any) -> dict[str, Any]:
    """For each group of evaluations, what it rests on that no tag of its sources would reveal."""
    settings, render = water.swashline, scene.render
    simplified = render.use_simplify and (render.simplify_subdivision_render, render.simplify_child_particles_render)
    start = scene.session_uid, settings.start_frame, scene.frame_start, time_stretch(scene), render.fps, render.fps_base
    shared = start, simplified, _physics(scene)
    span = shared, scene.frame_end, settings.loop, settings.loop_frames
    paints, cast = (settings.friction_attribute, settings.calm_attribute), session_of(water).cast
    obstacles = [
        item for item in getattr(settings.obstacles, "all_objects", ()) if item.animation_data or item.modifiers
    ]
    return {
        TERRAIN: (
            (span, settings.mode, settings.sea) if any(map(_may_change, linked(settings.terrain))) else shared,
            paints,
            cast[TERRAIN],
            [_untagged(item) for item in linked(settings.terrain)],
        ),
        BODIES: (span, cast[BODIES], [_untagged(item) for item in linked(settings.bodies) + obstacles]),
        WATER: (span, _keys(water), paths_to_read(scene) and _keys(scene), bool(water.parent), may_move(water)),
    }


def _forget(session: Session, groups: Any) -> None:
    for group in groups:
        session.evaluations.forget(group)
        session.edits += 1


def reread(water: Any) -> None:
    """Trust nothing that has been read."""
    session_of(water).cast = {}
    _forget(session_of(water), GROUPS)


def _note_cast(water: Any, scene: Any) -> dict[str, list[Any]]:
    """Returns each group's objects."""

    def numbers(objects: list[Any]) -> list[int]:
        return [one.session_uid for item in objects for one in (item, *companions(item, scene))]

    cast = cast_of(water, scene)
    bodies = [(item.session_uid, role, numbers(cast.parts[item])) for item, role in cast.roles.items()]
    session_of(water).cast = {
        TERRAIN: numbers(cast.terrain),
        BODIES: (bodies, numbers(list(cast.markers)), [one.swashline_body.role for one in cast.markers]),
    }
    parts = [part for parts in (*cast.parts.values(), cast.markers) for part in parts]
    return {TERRAIN: cast.terrain, BODIES: parts, WATER: [water]}


def _is_edit(update: Any) -> bool:
    """Not a selection, or a change of material."""
    block = update.id.original
    if update.is_updated_geometry or update.is_updated_transform:
        # A water's own mesh changes whenever the camera moves.
        return update.is_updated_transform or not (block.id_type == "OBJECT" and is_water(block))
    if block.id_type == "OBJECT":
        # A brush stroke is reported as a change of shading.
        return not update.is_updated_shading if block.mode == "OBJECT" else block.mode != "EDIT"
    return block.id_type not in ("SCENE", "MESH")


def note_edits(scene: Any, graph: Any, waters: Any) -> None:
    """Call it just after the viewport's graph has taken them in."""
    tagged = {update.id.original.session_uid for update in graph.updates if _is_edit(update)}
    anything = any(map(graph.id_type_updated, _KINDS))
    for water in waters:
        session, members = session_of(water), _note_cast(water, scene)
        for group, sources in list(session.evaluations.sources.items()):
            # The graph lists nothing that it does not hold.
            unseen = anything and not all(item.evaluated_get(graph).is_evaluated for item in members[group])
            if unseen or tagged & sources:
                _forget(session, [group])


def evaluate_edits(scene: Any, of_the_scene_too: bool) -> None:
    """Have Blender take in any that are waiting, at the frame that it last evaluated.

    Along with a change of frame, they could not be told from animation. Scrubbing tags the scene itself.
    """
    layer, now = view_layer_of(scene), scene.frame_float
    graph, kinds = layer.depsgraph, (*_KINDS, *["SCENE"] * of_the_scene_too)
    if graph and not any(map(graph.id_type_updated, kinds)):
        return
    set_frame_quietly(scene, _evaluated_at.get(scene.session_uid, now))
    try:
        layer.update()
    finally:
        set_frame_quietly(scene, now)


def note_frame(scene: Any) -> None:
    """Call it whenever the viewport's graph has been evaluated."""
    _evaluated_at[scene.session_uid] = scene.frame_float


def _has_settings(item: Any) -> bool:
    return item.is_property_set("swashline_body") and any(
        item.swashline_body.is_property_set(row.name) for row in table.WAKE
    )


def signature(water: Any, scene: Any) -> Any:
    """Cheap to compute, and different whenever the reading could be."""
    session, settings = session_of(water), water.swashline
    # An obstacle has settings only once one of them has been set.
    obstacles = [item for item in getattr(settings.obstacles, "all_objects", ()) if _has_settings(item)]
    listed = [
        _values(item.swashline_body, paths_to_read(item), "swashline_body.")
        for item in linked(settings.bodies) + obstacles
    ]
    values = _values(settings, paths_to_read(water), "swashline."), listed
    if not session.cast or values != session.values:
        _note_cast(water, scene)
    inputs = _inputs(water, scene)
    _forget(session, [group for group in GROUPS if inputs[group] != session.inputs.get(group)])
    session.values, session.inputs = values, inputs
    place = may_move(water) or [tuple(row) for row in water.matrix_basis]
    gravity = paths_to_read(scene) or scene.gravity.z
    return values, place, gravity, metres_per_unit(scene), settings.bake.frames, settings.bake.stamp, session.edits


def is_current(water: Any, scene: Any) -> bool:
    return bool(session_of(water).signature == signature(water, scene))


def display_changed(water: Any) -> bool:
    """Whether a setting that needs no new simulation differs from when this was last asked."""
    session, now = session_of(water), [getattr(water.swashline, name) for name in _DISPLAY]
    changed, session.display = session.display != now, now
    return changed
