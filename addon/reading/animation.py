"""Finds what is animated, and by what. Blender alone works out the values."""

from typing import Any

from bpy_extras.anim_utils import action_get_channelbag_for_slot

CONSTRAINT = "Swashline Float"  # through which the water moves a float
PLACING = ("location", "rotation_", "scale", "delta_")  # how the paths of an object's transform begin


def _curves_in(user: Any) -> list[Any]:
    bag = user and user.action and action_get_channelbag_for_slot(user.action, user.action_slot)
    return list(bag.fcurves) if bag else []


def all_curves(item: Any) -> list[Any]:
    """Of its own action."""
    return _curves_in(item.animation_data)


def _action_users(animation: Any) -> list[Any]:
    """The animation data itself, and its NLA strips."""
    strips = [strip for track in animation.nla_tracks if animation.use_nla and not track.mute for strip in track.strips]
    for strip in strips:  # a meta strip holds more
        strips.extend(strip.strips)
    return [animation, *(strip for strip in strips if not strip.mute)]


def active_curves(item: Any) -> list[Any]:
    """Its keyframes, NLA strips' keyframes and drivers, less those that are muted."""
    if not (animation := item.animation_data):
        return []
    curves = [*animation.drivers, *(curve for user in _action_users(animation) for curve in _curves_in(user))]
    return [curve for curve in curves if not curve.mute]


def animated_paths(item: Any) -> set[str]:
    return {curve.data_path for curve in active_curves(item)}


def animation_sources(item: Any) -> list[Any]:
    """The actions that animate it, and what its drivers read."""
    if not (animation := item.animation_data):
        return []
    variables = (variable for curve in animation.drivers for variable in curve.driver.variables)
    found = [target.id for variable in variables for target in variable.targets]
    return list(filter(None, [*found, *(user.action for user in _action_users(animation))]))


def own_constraints(item: Any) -> list[Any]:
    return [constraint for constraint in item.constraints if constraint.name != CONSTRAINT]


def may_move(item: Any, within: Any = None) -> bool:
    """False only if it is certain to stay where it is: in the scene, or on the ancestor that it is `within`."""
    if item == within:
        return False
    if own_constraints(item) or item.rigid_body or any(path.startswith(PLACING) for path in animated_paths(item)):
        return True
    parent = item.parent
    return bool(parent) and (item.parent_type != "OBJECT" or parent.type == "CURVE" or may_move(parent, within))


def has_moving_instances(item: Any) -> bool:
    members = item.instance_collection.all_objects if item.instance_collection else ()
    return any(may_move(member) or has_moving_instances(member) for member in members)
