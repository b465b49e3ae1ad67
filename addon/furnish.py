"""Keeps a water's mesh, nodes and children in step with its setup and settings."""

from typing import Any

import bpy

from ..sim.ocean import Ocean
from . import children, meshes, wet_ground
from .describe import Description
from .nodes import water_material
from .nodes.far_waves import build_far_waves
from .nodes.modifier import PLAYBACK, set_numbers
from .nodes.playback import Reel, build_playback
from .nodes.spray import build_spray
from .parts import material_of, modifier_tree, named_node, reel_of
from .properties import DETAIL_LEVELS


def _set_playback(water: Any, reel: Reel | None) -> None:
    if node := named_node(modifier_tree(water), PLAYBACK):
        old = {inner.node_tree for inner in node.node_tree.nodes if inner.type == "GROUP"}
        build_playback(node.node_tree, reel)
        bpy.data.batch_remove([group for group in old if not group.users])


def stop_playback(water: Any) -> None:
    """So that no node reports the frames of a freed bake as missing."""
    _set_playback(water, None)
    if spray := water.swashline.spray_object:
        build_spray(modifier_tree(spray), material_of(spray), None, 0, 0)


def _scale_shores(water: Any) -> None:
    seabed = water.swashline.seabed
    for material in (*wet_ground.terrain_materials(water), seabed and material_of(seabed)):
        if material and material.node_tree:
            set_numbers(material.node_tree, {"Scene Scale": water.swashline.scale})


def furnish(water: Any, description: Description, ocean: Ocean) -> None:
    """Make the mesh, the nodes and the helpers fit a setup, to be played live or from its bake."""
    setup, reel = description.setup, reel_of(water)
    layout, start = setup.seabed.layout, setup.controls_at(0)
    meshes.build_water(water.data, setup.seabed, baked=reel is not None, to_horizon=description.has_sea)
    water.data["time_scale"] = start.time_scale
    _set_playback(water, reel)
    if tree := modifier_tree(water):
        set_numbers(tree, {"Rows": layout.mesh_shape[0], "Columns": layout.mesh_shape[1]})
    if material := material_of(water):
        wind = (setup.sea.wind or setup.sea).direction
        set_numbers(
            material.node_tree, {"Scene Scale": water.swashline.scale, "Wind Direction": wind, "Loop": ocean.sea.loop}
        )
        if node := named_node(material.node_tree, water_material.FAR_WAVES):
            build_far_waves(node.node_tree, ocean)
    children.furnish_seabed(water, description.surroundings)
    _scale_shores(water)
    children.furnish_spray(water, setup.drops, setup.fps)
    children.furnish_white_water(water, ocean.sea.loop)
    wet_ground.refresh(water, layout)
    apply_display(water)


def apply_display(water: Any) -> None:
    """The settings that need no new simulation."""
    settings, material = water.swashline, material_of(water)
    baked = bool(settings.bake.frames)
    numbers = {
        "Viewport Detail": DETAIL_LEVELS[settings.viewport_detail],
        "Render Detail": DETAIL_LEVELS[settings.render_detail],
        "Under Water": settings.under_water,
        "White Water": settings.white_water,
        "Bake Offset": settings.bake_offset,
        "Bake Speed": settings.bake_speed if baked else 1,
        "Time Scale": water.data.get("time_scale", 1.0),
        "Radius": 0.026 * water.swashline.scale * settings.spray_size,
    }
    for item in (water, settings.spray_object, settings.white_water_object):
        if tree := item and modifier_tree(item):
            set_numbers(tree, numbers)
    if (node := named_node(modifier_tree(water), "Coarser")) and node.inputs["Material"].default_value != material:
        node.inputs["Material"].default_value = material
    if material and material.node_tree:
        water_material.set_under_water(material, settings.under_water)
