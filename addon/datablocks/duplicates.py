"""A duplicated water starts out sharing its original's parts, its bake included. This gives it its own."""

import uuid
from typing import Any

from ..nodes import water_material
from ..nodes.modifier import OWN_GROUPS
from ..nodes.rewiring import repoint_all
from ..nodes.wet_ground import add_wet_ground, new_wet_ground, remove_wet_ground, wet_nodes
from ..settings.properties import CHILDREN, linked
from .floats import unkey_floats
from .hulls import drop_hulls
from .water_object import MODIFIER, material_of, modifier_tree, named_node


def _own_nodes(water: Any) -> None:
    trees = []
    if tree := modifier_tree(water):
        water.modifiers[MODIFIER].node_group = tree.copy()
        trees += [(modifier_tree(water), name) for name in OWN_GROUPS]
    if material := material_of(water):
        water.data.materials[0] = material.copy()
        trees.append((material_of(water).node_tree, water_material.FAR_WAVES))
    for tree, name in trees:
        if node := named_node(tree, name):
            repoint_all([tree], node.node_tree, node.node_tree.copy())


def _own_children(settings: Any, original: Any) -> None:
    """Copies of the spray and the white water still read the original, so they are made anew."""
    for name in CHILDREN:
        if (child := getattr(settings, name)) and (name != "seabed" or child == original.seabed):
            setattr(settings, name, None)
    if settings.seabed and settings.seabed.data.users > 1:
        settings.seabed.data = settings.seabed.data.copy()


def _own_wet_ground(settings: Any, original: Any) -> None:
    """Ground that was copied with the water is wetted by the copy."""
    old, settings.wet_group, settings.wet_image = settings.wet_group, None, None
    ground = {*linked(settings.terrain), settings.seabed} - {*linked(original.terrain), None}
    copies: dict[Any, Any] = {}
    for slot in (slot for item in ground for slot in item.material_slots if old and wet_nodes(slot.material, old)):
        settings.wet_group = settings.wet_group or new_wet_ground()
        if (material := slot.material) not in copies:
            copies[material] = material.copy()
            remove_wet_ground(copies[material], old)
            add_wet_ground(copies[material], settings.wet_group)
        if slot.link == "DATA" and slot.id_data.data.users > 1:
            slot.link = "OBJECT"
        slot.material = copies[material]


def make_independent(water: Any, original: Any) -> None:
    settings = water.swashline
    settings.identity, water.data = uuid.uuid4().hex, water.data.copy()
    settings.bake.images.clear()
    settings.live_images.clear()
    settings.hulls.clear()
    drop_hulls(water)
    settings.bake.floats.clear()
    settings.bake.frames, settings.bake.folder_link = 0, None
    theirs = set(linked(original.swashline.bodies))
    for index in reversed(range(len(settings.bodies))):
        if settings.bodies[index].object in theirs:
            settings.bodies.remove(index)
    unkey_floats(water)
    _own_nodes(water)
    _own_children(settings, original.swashline)
    _own_wet_ground(settings, original.swashline)
