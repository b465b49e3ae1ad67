"""A float follows a helper empty through a constraint, so its own transform and keyframes stay untouched."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...sim.core.arrays import Array
from ..reading.evaluate import CONSTRAINT, curves_of
from ..settings.properties import linked


def floats_of(water: Any) -> list[Any]:
    return [item for item in linked(water.swashline.bodies) if item.swashline_body.role == "FLOAT"]


def _helper(water: Any, item: Any) -> Any:
    constraint = item.constraints.get(CONSTRAINT)
    if constraint is None:
        constraint = item.constraints.new("COPY_TRANSFORMS")
        constraint.name = CONSTRAINT
    if constraint.target is None or constraint.target.parent != water:
        helper = constraint.target = bpy.data.objects.new(f"{item.name} Afloat", None)
        helper.parent, helper.rotation_mode, helper.hide_select = water, "QUATERNION", True
        helper.empty_display_size = 0.01
        water.users_collection[0].objects.link(helper)
    return constraint.target


def release(item: Any) -> None:
    if constraint := item.constraints.get(CONSTRAINT):
        helper = constraint.target
        item.constraints.remove(constraint)
        if helper:
            _unkey(helper)
            bpy.data.objects.remove(helper)


def _unkey(helper: Any) -> None:
    if helper.animation_data and helper.animation_data.action:
        bpy.data.actions.remove(helper.animation_data.action)


def pose_floats(water: Any, poses: Array) -> None:
    for item, pose in zip(floats_of(water), poses, strict=False):
        _helper(water, item).matrix_basis = Matrix(pose.tolist())


def unkey_floats(water: Any) -> None:
    for item in floats_of(water):
        _unkey(_helper(water, item))


def key_floats(water: Any, poses: Array, frames: Array, looped: bool) -> None:
    """`poses` is [frame, float]; `frames` says where each falls on the timeline."""
    floating = floats_of(water)
    baked = [link.object for link in water.swashline.bake.floats] or floating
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
        for curve in curves_of(helper):
            keys = curve.keyframe_points
            keys.add(len(frames) - 1)
            keys.foreach_set("co", np.column_stack([frames, channels[curve.data_path][:, curve.array_index]]).ravel())
            keys.foreach_set("interpolation", [1] * len(frames))  # linear, like the water's subframes
            if looped:
                curve.modifiers.new("CYCLES")
            curve.update()
