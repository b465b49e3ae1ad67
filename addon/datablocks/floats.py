"""A float follows a helper empty through a constraint, so its own transform and keyframes stay untouched."""

import uuid
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...sim.core.arrays import Array
from ..reading.animation import CONSTRAINT, all_curves
from ..reading.cast import floats_of
from ..settings.properties import waters, why_read_only

HELPER = "swashline_helper"


def _helper(water: Any, item: Any) -> Any:
    constraint = item.constraints.get(CONSTRAINT)
    if constraint is None:
        constraint = item.constraints.new("COPY_TRANSFORMS")
        constraint.name = CONSTRAINT
    if constraint.target is None or constraint.target.parent != water:
        helper = constraint.target = bpy.data.objects.new(f"{item.name} Afloat", None)
        helper.parent, helper.rotation_mode, helper.hide_select = water, "QUATERNION", True
        helper.empty_display_size, helper[HELPER] = 0.01, True
        for collection in water.users_collection:
            collection.objects.link(helper)
    return constraint.target


def helper_of(item: Any) -> Any:
    constraint = item.constraints.get(CONSTRAINT)
    return constraint and constraint.target


def _unkey(helper: Any) -> None:
    """A duplicate of a helper may share its action."""
    if action := helper.animation_data and helper.animation_data.action:
        helper.animation_data.action = None
        if not action.users:
            bpy.data.actions.remove(action)


def tidy_floats() -> None:
    """Each float keeps a helper of its own, and the last word among its constraints. Nothing else keeps either."""
    riders: dict[Any, Any] = {}
    for water in waters(bpy.data.objects):
        for link in water.swashline.bodies:
            if not link.name:
                link.name = uuid.uuid4().hex
        for item in floats_of(water) if water.users_collection else ():
            if (helper := helper_of(item)) and helper.parent == water:
                riders.setdefault(helper, item)
    unused = set()
    for item in (item for item in bpy.data.objects if not (item.library or item.override_library)):
        if HELPER in item and item not in riders:
            unused.add(item)
        if not (constraint := item.constraints.get(CONSTRAINT)):
            continue
        helper = constraint.target
        if helper and helper.parent and why_read_only(helper.parent) and item in floats_of(helper.parent):
            riders[helper] = item
        elif riders.get(helper) != item:
            item.constraints.remove(constraint)
            unused |= {helper} if helper and not (helper.library or helper.override_library) else set()
        elif constraint != item.constraints[-1]:
            item.constraints.move(item.constraints.find(CONSTRAINT), len(item.constraints) - 1)
    for helper in unused - riders.keys():
        _unkey(helper)
        bpy.data.objects.remove(helper)


def pose_floats(water: Any, poses: Array) -> None:
    for item, pose in zip(floats_of(water), poses, strict=False):
        if helper := helper_of(item) if why_read_only(water) else _helper(water, item):
            helper.matrix_basis = Matrix(pose.tolist())


def add_helpers(water: Any) -> None:
    """A file that links the water cannot add them."""
    for item in floats_of(water):
        if not helper_of(item):
            place = water.matrix_world.inverted_safe() @ item.matrix_world
            _helper(water, item).matrix_basis = place


def unkey_floats(water: Any) -> None:
    for item in floats_of(water):
        if (helper := helper_of(item)) and helper.parent == water:
            _unkey(helper)


def key_floats(water: Any, poses: Array, frames: Array, looped: bool) -> None:
    """`poses` is [frame, float]; `frames` says where each falls on the timeline."""
    floating = floats_of(water)
    baked = [link.object for link in water.swashline.bake.floats]
    for item, motion in zip(baked, poses.swapaxes(0, 1), strict=False):
        if item not in floating:
            continue
        helper = _helper(water, item)
        _unkey(helper)
        parts = zip(*(Matrix(pose.tolist()).decompose() for pose in motion), strict=True)
        channels = dict(zip(("location", "rotation_quaternion", "scale"), map(np.array, parts), strict=True))
        turns = channels["rotation_quaternion"]
        turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
        for path in channels:
            helper.keyframe_insert(path, frame=frames[0])
        for curve in all_curves(helper):
            keys = curve.keyframe_points
            keys.add(len(frames) - 1)
            keys.foreach_set("co", np.column_stack([frames, channels[curve.data_path][:, curve.array_index]]).ravel())
            keys.foreach_set("interpolation", [1] * len(frames))  # linear, like the water's subframes
            if looped:
                curve.modifiers.new("CYCLES")
            curve.update()
