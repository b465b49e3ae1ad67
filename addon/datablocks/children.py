"""The objects that a water brings with it: a seabed, spray, white water and falls."""

from typing import Any

import bpy
import numpy as np

from ...sim.core.regions import grown, nearest
from ...sim.terrain.surroundings import Surroundings
from ...sim.terrain.waterline import FLAT
from ...sim.whitewater.spray import ROW, drop_rows
from ..nodes.builder import Tree
from ..nodes.digests import FOAM_AMOUNT, FOLLOWED
from ..nodes.drops import spray_material
from ..nodes.modifier import set_numbers
from ..nodes.shore_material import shore_material
from ..nodes.spray import build_spray
from ..nodes.stamps import build_if_changed
from ..nodes.wet_ground import add_wet_ground
from ..nodes.white_water import build_white_water, cycle_numbers
from ..settings.properties import EFFECTS, is_water
from . import meshes
from .water_object import MODIFIER, look_of, material_of, modifier_tree, no_shadow_in_eevee, sequence_of

EFFECT = "swashline_effect"
LONGEST_INLET, BURIAL = 40.0, 0.01  # metres, at full scale


def _child(water: Any, name: str, material: Any) -> Any:
    child = bpy.data.objects.new(f"{water.name} {name}", bpy.data.meshes.new(name))
    child.parent, child.hide_select = water, True
    child.data.materials.append(material)
    for collection in water.users_collection:
        collection.objects.link(child)
    return child


def new_effect(water: Any, name: str, material: Any) -> Any:
    child = _child(water, name, material)
    child.modifiers.new(MODIFIER, "NODES").node_group = Tree.group(f"Swashline {name}", "GeometryNodeTree").tree
    return as_effect(child, water)


def as_effect(child: Any, water: Any) -> Any:
    """Make a child only a part of the water: it is hidden with it, and goes when it goes."""
    child[EFFECT] = True
    no_shadow_in_eevee(child)
    mirror(child, water, "hide_render")
    return child


def mirror(child: Any, water: Any, name: str) -> None:
    driver = child.driver_add(name).driver
    driver.type, source = "MAX", driver.variables.new().targets[0]
    source.id, source.data_path = water, name


def follow_foam_amount(tree: Any, water: Any) -> None:
    """The Look's Foam Amount governs white water and spray too, keyframed, and with no extension."""
    look, material = look_of(water), material_of(water)
    if tree.library or tree.override_library or FOAM_AMOUNT not in tree.nodes:
        return
    curve = tree.animation_data and tree.animation_data.drivers.find(FOLLOWED)
    if not (look and FOAM_AMOUNT in look.inputs):
        tree.driver_remove(FOLLOWED)
        return
    path = "node_tree." + look.inputs[FOAM_AMOUNT].path_from_id("default_value")
    driver = (curve or tree.driver_add(FOLLOWED)).driver
    source = (driver.variables or [driver.variables.new()])[0].targets[0]
    if (source.id, source.data_path) != (material, path) or not curve.is_valid:
        source.id_type = "MATERIAL"
        driver.type, source.id, source.data_path = "MAX", material, path


def remove_orphans(scene: Any) -> None:
    effects = [item for item in scene.objects if EFFECT in item and not (item.library or item.override_library)]
    present = (water.swashline for water in bpy.data.objects if is_water(water) and water.users_collection)
    owned = {getattr(settings, name) for settings in present for name in EFFECTS}
    for item in set(effects) - owned:
        bpy.data.objects.remove(item)


def drop_child(water: Any, name: str) -> None:
    if child := getattr(water.swashline, name):
        bpy.data.meshes.remove(child.data)


def sync_seabed(water: Any, surroundings: Surroundings | None) -> None:
    """Where the terrain ends, the water needs ground under it, and the land needs more land."""
    settings = water.swashline
    if not (surroundings and surroundings.made_up.any()):
        drop_child(water, "seabed")
        return
    if not (settings.seabed and settings.seabed.users_collection):
        settings.seabed = _child(water, "Seabed", shore_material(water, settings.scale))
        if settings.wet_group:
            add_wet_ground(material_of(settings.seabed), settings.wet_group)
    shape_seabed(settings.seabed.data, surroundings, settings.scale)


def shape_seabed(mesh: Any, surroundings: Surroundings, scale: float) -> None:
    y, x, heights, missing = surroundings
    near = grown(missing)  # a notch in the terrain's edge can lie between its points
    # So can a whole inlet, so a floor at sea level goes on under the shore.
    floor = (heights >= 0) & ~near & (nearest(missing & (heights < 0), y, x)[1] < LONGEST_INLET * scale)
    used = near | floor
    kept = used[1:, 1:] | used[1:, :-1] | used[:-1, 1:] | used[:-1, :-1]
    # It dives under the terrain where the two overlap.
    sunk = np.where(near, 0.03 * scale * ~missing, 0.3 * np.minimum.outer(np.gradient(y), np.gradient(x)))
    # An edge at sea level is buried instead, since the backwash would bare a crack under it.
    ashore = used & grown(~missing) & (heights >= -FLAT * scale)
    drawn = np.where(ashore, np.maximum(~floor * (heights - sunk), BURIAL * scale), heights - sunk)
    meshes.build_grid(mesh, meshes.grid_points(y, x, drawn), kept)


def sync_spray(water: Any, drops: int, fps: float) -> None:
    settings = water.swashline
    if not drops:
        drop_child(water, "spray_object")
        return
    if not (settings.spray_object and settings.spray_object.users_collection):
        settings.spray_object = new_effect(water, "Spray", spray_material())
    spray = settings.spray_object
    meshes.build_drops(spray.data, drop_rows(drops) * ROW)
    group, source = modifier_tree(spray), (material_of(spray), sequence_of(water), drop_rows(drops), fps)
    build_if_changed(group, lambda: build_spray(group, *source), source)


def sync_white_water(water: Any, loop: float) -> None:
    settings = water.swashline
    if not (settings.white_water_object and settings.white_water_object.users_collection):
        settings.white_water_object = new_effect(water, "White Water", material_of(water))
        build_white_water(modifier_tree(settings.white_water_object), water, spray_material())
    scale = settings.scale
    set_numbers(modifier_tree(settings.white_water_object), {"Scene Scale": scale} | cycle_numbers(scale, loop))
