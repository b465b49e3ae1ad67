"""Keeps a water's mesh, nodes and children in step with its setup and settings."""

from typing import Any

import bpy

from ...sim.waves.ocean import Ocean
from ..nodes import water_material
from ..nodes.far_waves import build_far_waves
from ..nodes.modifier import PLAYBACK, set_numbers
from ..nodes.playback import BakedSequence, build_playback
from ..nodes.spray import build_spray
from ..reading.read_scene import SceneReading
from ..settings.properties import why_read_only
from ..settings.table import DETAIL_LEVELS
from . import children, meshes, wet_ground
from .floats import add_helpers
from .water_object import material_of, modifier_tree, named_node, sequence_of


def set_playback(water: Any, sequence: BakedSequence | None) -> None:
    if node := named_node(modifier_tree(water), PLAYBACK):
        old = {inner.node_tree for inner in node.node_tree.nodes if inner.type == "GROUP"}
        node.node_tree.nodes.clear()
        bpy.data.batch_remove([group for group in old if group and not group.users])
        build_playback(node.node_tree, sequence)


def stop_playback(water: Any) -> None:
    """So that no node reports the frames of a freed bake as missing."""
    set_playback(water, None)
    if spray := water.swashline.spray_object:
        build_spray(modifier_tree(spray), material_of(spray), None, 0, 0)


def _scale_shores(water: Any) -> None:
    seabed = water.swashline.seabed
    for material in (*wet_ground.terrain_materials(water), seabed and material_of(seabed)):
        if material and material.node_tree:
            set_numbers(material.node_tree, {"Scene Scale": water.swashline.scale})


def _rebuild(water: Any, reading: SceneReading, ocean: Ocean) -> None:
    """What makes and removes data blocks. A library's water keeps those that it was saved with."""
    setup, material = reading.setup, material_of(water)
    set_playback(water, sequence_of(water))
    if node := named_node(material and material.node_tree, water_material.FAR_WAVES):
        build_far_waves(node.node_tree, ocean)
    children.sync_seabed(water, reading.surroundings)
    _scale_shores(water)
    children.sync_spray(water, setup.drops, setup.fps)
    children.sync_white_water(water, ocean.sea.loop)
    wet_ground.refresh(water, setup.seabed.layout)
    add_helpers(water)


def sync_water(water: Any, reading: SceneReading, ocean: Ocean) -> None:
    """Make the mesh, the nodes and the helpers fit a setup, to be played live or from its bake."""
    setup, settings = reading.setup, water.swashline
    layout, start = setup.seabed.layout, setup.controls_at(0)
    meshes.build_water(water.data, setup.seabed, baked=bool(settings.bake.frames), to_horizon=reading.has_sea)
    water.data["time_scale"] = start.time_scale
    if tree := modifier_tree(water):
        set_numbers(tree, {"Rows": layout.mesh_shape[0], "Columns": layout.mesh_shape[1]})
    if material := material_of(water):
        wind = (setup.sea.wind or setup.sea).direction
        set_numbers(material.node_tree, {"Scene Scale": settings.scale, "Wind Direction": wind, "Loop": ocean.sea.loop})
    if not why_read_only(water):
        _rebuild(water, reading, ocean)
    elif settings.seabed and reading.surroundings:
        children.shape_seabed(water, reading.surroundings)
    apply_display(water)


def apply_time_stretch(water: Any, stretch: float) -> None:
    """So that motion blur is as long as the water moves."""
    for item in (water, water.swashline.spray_object):
        if tree := item and modifier_tree(item):
            set_numbers(tree, {"Time Stretch": stretch})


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
