"""The data blocks whose editing can change what a water reads."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy

from ..settings.properties import is_water
from .animation import CONSTRAINT, active_curves, animated_paths, animation_sources, may_move, own_constraints
from .visibility import hidden_among

# What changes with time though nothing is animated.
TIMED_MODIFIERS = (
    "BUILD",
    "CLOTH",
    "DYNAMIC_PAINT",
    "EXPLODE",
    "MESH_CACHE",
    "MESH_SEQUENCE_CACHE",
    "SOFT_BODY",
    "WAVE",
)
TIMED_NODES = ("GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput", "GeometryNodeBake")


def is_simulated(block: Any) -> bool:
    """Whether rigid-body physics moves it."""
    return block.id_type == "OBJECT" and bool(block.rigid_body) and block.rigid_body.type == "ACTIVE"


def _has_physics(item: Any) -> bool:
    return is_simulated(item) or any(one.type in ("PARTICLE_SYSTEM", "CLOTH", "SOFT_BODY") for one in item.modifiers)


def companions(item: Any, scene: Any) -> list[Any]:
    """The objects that shape this one though it does not refer to them."""
    found = list(item.children) if item.instance_type in ("VERTS", "FACES") else []
    if item.type == "META":
        found += [other for other in scene.objects if other.type == "META" and other != item]
    if _has_physics(item):
        found += [
            other
            for other in scene.objects
            if getattr(other.field, "type", "NONE") != "NONE" or "COLLISION" in (one.type for one in other.modifiers)
        ]
    hidden = hidden_among(found, scene)
    return [other for other in found if other not in hidden]


def _placers(water: Any) -> list[Any]:
    holders = (holder for one in own_constraints(water) for holder in (one, *getattr(one, "targets", ())))
    return [water.parent, *(getattr(holder, "target", None) for holder in holders)]


def _inputs_of(block: Any, scene: Any, uses: dict[Any, set[Any]]) -> Iterable[Any]:
    """A water and a scene use nearly everything, so only what animates them is followed."""
    if block.id_type == "SCENE":
        return animation_sources(block)
    if block.id_type == "NODETREE" and any(node.type == "INPUT_ACTIVE_CAMERA" for node in block.nodes):
        return [*uses[block], scene.camera]
    if block.id_type != "OBJECT":
        return uses[block]
    if is_water(block):
        return [*animation_sources(block), *_placers(block)]
    afloat, world = block.constraints.get(CONSTRAINT), scene.rigidbody_world
    physics = [world.collection, world.constraints] if world and is_simulated(block) else []
    return [*(uses[block] - {afloat and afloat.target}), *physics, *companions(block, scene)]


def _uses() -> dict[Any, set[Any]]:
    uses = defaultdict(set)
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses[user].add(block)
    return uses


def dependencies(roots: Iterable[Any], scene: Any, uses: dict[Any, set[Any]] | None = None) -> set[Any]:
    """The roots, and all that they use, however indirectly. Materials change nothing that is read."""
    found, waiting, uses = set(), list(roots), uses or _uses()
    while waiting:
        if (block := waiting.pop()) and block not in found and block.id_type != "MATERIAL":
            found.add(block)
            waiting += _inputs_of(block, scene, uses)
    return found


def _has_timed_modifiers(item: Any) -> bool:
    keyed = any(path.startswith("modifiers[") for path in animated_paths(item))
    return keyed or any(one.type in TIMED_MODIFIERS for one in item.modifiers)


def _is_timed(block: Any) -> bool:
    if block.id_type == "NODETREE" and any(node.bl_idname in TIMED_NODES for node in block.nodes):
        return True
    if block.id_type == "OBJECT" and (may_move(block) or _has_timed_modifiers(block)):
        return True
    return bool(getattr(block, "animation_data", None) and active_curves(block))


def is_shaped(item: Any) -> bool:
    """Whether it has anything that could deform it."""
    return bool(item.modifiers or any(getattr(item.data, name, None) for name in ("animation_data", "shape_keys")))


def deforming_among(items: Iterable[Any], scene: Any) -> set[Any]:
    """The rest are certain to keep their shapes."""
    shaped = list(filter(is_shaped, items))
    uses = _uses() if shaped else {}

    def may_deform(item: Any) -> bool:
        placers = {item.parent, *animation_sources(item), *(getattr(one, "target", None) for one in item.constraints)}
        targets = {getattr(one, name, None) for one in item.modifiers for name in ("object", "target")} - {None}
        targets |= {item.parent} if item.parent and item.parent_type in ("ARMATURE", "LATTICE") else set()
        shapers = dependencies((uses[item] - placers) | targets, scene, uses)
        return _has_timed_modifiers(item) or any(map(_is_timed, shapers)) or bool(targets and may_move(item))

    return set(filter(may_deform, shaped))
