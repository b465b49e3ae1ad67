"""Gives the waters of an earlier release this one's nodes, and the attributes and children that those need."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import bpy

from ...sim.playback.timeline import ocean_of
from ...sim.whitewater.spray import drop_rows
from ..nodes import stamps
from ..nodes.builder import Tree
from ..nodes.drops import build_spray_material
from ..nodes.modifier import PLAYBACK, build_modifier
from ..nodes.shared import RECIPES
from ..nodes.spray import build_spray
from ..nodes.upgrade import family, upgrade_from_data, upgrade_group
from ..nodes.water_material import link_far_waves
from ..nodes.white_water import build_white_water
from ..settings.migrations import is_newer, migrate
from ..settings.properties import waters
from . import children, meshes, wet_ground
from .falls import build_fall_nodes
from .sync import apply_display, layer_groups, sea_groups, set_playback
from .water_object import (
    baked_layout,
    baked_setup,
    material_of,
    modifier_tree,
    named_node,
    no_shadow_in_eevee,
    sequence_of,
)


def _new_white_water() -> Any:
    group = Tree.group("Swashline White Water", "GeometryNodeTree").tree
    build_white_water(group, None, None)  # the upgrade carries the water and the material over
    return group


def _upgrade_playback(water: Any, forced: Collection[Any]) -> None:
    """The groups that are built from a bake. A live water's are built anew whenever it starts."""
    settings, sequence, layout = water.swashline, sequence_of(water), baked_layout(water)
    setup, spray = baked_setup(water), settings.spray_object
    if setup and (seabed := meshes.bed_of(water.data, layout)):
        ocean, (rows, columns) = ocean_of(setup), layout.mesh_shape
        meshes.set_fixed_attributes(water.data, seabed, ocean.shelter(setup.maps.get("wave_height")), baked=True)
        for found in sea_groups(water, setup, ocean, len(water.data.polygons) == (rows - 1) * (columns - 1)):
            upgrade_from_data(found.group, found.rebuild, forced)
    if node := named_node(modifier_tree(water), PLAYBACK):
        upgrade_from_data(node.node_tree, lambda: set_playback(water, sequence), forced)
    for found in layer_groups(water):
        upgrade_from_data(found.group, found.rebuild, forced)
    if tree := settings.falls_object and modifier_tree(settings.falls_object):
        loop = named_node(tree, "Loop")
        upgrade_from_data(
            tree, partial(build_fall_nodes, water, loop.outputs[0].default_value if loop else 0.0), forced
        )
    if settings.wet_group:
        upgrade_from_data(settings.wet_group, lambda: wet_ground.refresh(water, layout), forced)
    if setup and setup.particles and spray and (tree := modifier_tree(spray)):
        rebuild = partial(build_spray, tree, material_of(spray), sequence, drop_rows(setup.particles), setup.fps)
        upgrade_from_data(tree, rebuild, forced)


def _add_what_the_first_release_lacked(water: Any) -> None:
    settings, material = water.swashline, material_of(water)
    no_shadow_in_eevee(water)
    if settings.spray_object:
        children.as_effect(settings.spray_object, water)
    loop = named_node(material and material.node_tree, "Loop")
    children.sync_white_water(water, loop.outputs[0].default_value if loop else 0.0)


def _upgrade_spray_material(material: Any) -> None:
    tree = material and not material.library and material.node_tree
    if tree and not stamps.is_checked(tree) and not stamps.is_edited(tree):
        build_spray_material(material)


def _upgrade_water(water: Any, forced: Collection[Any]) -> None:
    settings, tree = water.swashline, modifier_tree(water)
    first_release = tree and any(stamps.recipe_of(group) == "Swashline Finer" for group in family(tree))
    if first_release and not settings.white_water_object and water.users_collection:
        _add_what_the_first_release_lacked(water)
    if tree:
        upgrade_group(tree, build_modifier, forced)
    if (material := material_of(water)) and material.node_tree and not material.library:
        link_far_waves(material)
    if tree := settings.white_water_object and modifier_tree(settings.white_water_object):
        upgrade_group(tree, _new_white_water, forced)
    _upgrade_spray_material(settings.spray_object and material_of(settings.spray_object))
    if settings.bake.frames:
        _upgrade_playback(water, forced)
    apply_display(water)


def is_behind(water: Any) -> bool:
    return not is_newer(water) and water.swashline.nodes_build != stamps.this_build()


def upgrade_file(forced: Collection[Any] = ()) -> None:
    """`forced` are edited groups that the artist has asked to upgrade too."""
    for name in reversed(RECIPES):  # a group is registered after those within it
        for group in [group for group in bpy.data.node_groups if stamps.recipe_of(group) == name]:
            upgrade_group(group, partial(RECIPES[name], name), forced)
    for water in waters(bpy.data.objects):
        if forced:
            water.swashline.nodes_build = ""
        if is_behind(water):
            migrate(water)
            water.swashline.nodes_build = stamps.this_build()
            _upgrade_water(water, forced)


def offered_groups() -> list[Any]:
    """Those that the artist has edited, and that this release would build differently."""
    return [group for group in bpy.data.node_groups if stamps.KEY in group and group.users and stamps.is_offered(group)]


def decline(groups: Iterable[Any]) -> None:
    for group in groups:
        stamps.amend(group, declined=stamps.stamp_of(group).newest)
