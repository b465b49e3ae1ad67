"""Keeps a water's mesh, nodes and children in step with its setup and settings."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import bpy

from ...sim.scene.setup import Setup
from ...sim.surface.lattice import plan_for
from ...sim.waves.cascades import Cascades
from ...sim.waves.ocean import Ocean
from ..nodes import water_material
from ..nodes.camera_mesh import build_added_waves, build_camera_mesh
from ..nodes.curl import build_curl, build_curl_spray
from ..nodes.details import build_details
from ..nodes.far_waves import build_far_waves
from ..nodes.modifier import ADDED_WAVES, CAMERA_MESH, CURL, DETAILS, FOLLOWING, FULL, PLAYBACK, WAKES, set_numbers
from ..nodes.playback import BakedSequence, build_playback
from ..nodes.sea_state import NodeSea
from ..nodes.spray import build_spray
from ..nodes.stamps import build_if_changed
from ..nodes.wakes import build_wakes
from ..nodes.white_water import CURL_SPRAY, HURRIED
from ..reading.read_scene import SceneReading
from ..settings.properties import EFFECTS, why_read_only
from ..settings.table import DETAIL_LEVELS
from . import children, layer_images, meshes, wet_ground
from .falls import build_fall_nodes, sync_falls
from .floats import add_helpers
from .hulls import choose_hulls, show_hulls, sync_hulls
from .water_object import material_of, modifier_tree, named_node, sequence_of


def set_playback(water: Any, sequence: BakedSequence | None) -> None:
    if node := named_node(modifier_tree(water), PLAYBACK):
        old = {inner.node_tree for inner in node.node_tree.nodes if inner.type == "GROUP"}
        node.node_tree.nodes.clear()
        bpy.data.batch_remove([group for group in old if group and not group.users])
        build_playback(node.node_tree, sequence)


class DataGroup(NamedTuple):
    """A node group that is built from a water's own data."""

    group: Any
    rebuild: Callable[[], None]
    source: Any  # all that it is built from

    def refresh(self) -> None:
        build_if_changed(*self)


def layer_groups(water: Any, playing: bool = True) -> list[DataGroup]:
    """The groups that read the images of `layer_images`."""
    sequence, skin = sequence_of(water), water.swashline.white_water_object
    details, fronts = (layer_images.details_of(water), layer_images.fronts_of(water)) if playing else (None, None)
    builders: Any = (
        (named_node(modifier_tree(water), DETAILS), build_details, details),
        (named_node(modifier_tree(water), WAKES), build_wakes, layer_images.wakes_of(water) if playing else None),
        (named_node(modifier_tree(water), CURL), build_curl, fronts),
        (named_node(skin and modifier_tree(skin), CURL_SPRAY), build_curl_spray, fronts),
    )
    return [
        DataGroup(node.node_tree, partial(build, node.node_tree, images, sequence), (images, sequence))
        for node, build, images in builders
        if node
    ]


def stop_playback(water: Any) -> None:
    """So that no node reports the frames of a freed bake as missing."""
    set_playback(water, None)
    for group in layer_groups(water, playing=False):
        group.rebuild()
    build_fall_nodes(water, 0.0, playing=False)
    if spray := water.swashline.spray_object:
        build_spray(modifier_tree(spray), material_of(spray), None, 0, 0)


def sea_groups(water: Any, setup: Setup, ocean: Ocean, has_sea: bool) -> list[DataGroup]:
    """The groups that are built from a water's sea and grid."""
    sea, tree, material = NodeSea(setup, ocean, Cascades(ocean)), modifier_tree(water), material_of(water)
    plan, live = plan_for(setup, has_sea), not water.swashline.bake.frames

    def far_waves(group: Any) -> None:
        build_far_waves(group, sea)
        water_material.link_far_waves(material)

    nodes: Any = (
        (named_node(material and material.node_tree, water_material.FAR_WAVES), far_waves, sea.source),
        (
            named_node(tree, CAMERA_MESH),
            partial(build_camera_mesh, plan=plan, live=live),
            (plan, plan.layout.rings, live),
        ),
        (named_node(tree, ADDED_WAVES), partial(build_added_waves, sea=sea), (sea.source, plan.layout.mesh_shape)),
    )
    return [DataGroup(node.node_tree, partial(build, node.node_tree), source) for node, build, source in nodes if node]


def _scale_shores(water: Any) -> None:
    seabed = water.swashline.seabed
    for material in (*wet_ground.terrain_materials(water), seabed and material_of(seabed)):
        if material and material.node_tree:
            set_numbers(material.node_tree, {"Scene Scale": water.swashline.scale})


def _rebuild(water: Any, reading: SceneReading, ocean: Ocean) -> None:
    """What makes and removes data blocks. A library's water keeps those that it was saved with."""
    setup = reading.setup
    set_playback(water, sequence_of(water))
    layer_images.fit(water, setup)
    for group in sea_groups(water, setup, ocean, reading.has_sea):
        group.refresh()
    children.sync_seabed(water, reading.surroundings)
    _scale_shores(water)
    children.sync_spray(water, setup.particles, setup.fps)
    children.sync_white_water(water, ocean.sea.loop)
    sync_falls(water, ocean.sea.loop)
    for group in layer_groups(water):
        group.refresh()
    wet_ground.refresh(water, setup.seabed.layout)
    add_helpers(water)
    choose_hulls(water, setup)
    sync_hulls(water)
    show_hulls(water, True)


def build_grid_mesh(water: Any, reading: SceneReading, ocean: Ocean) -> None:
    shelter, baked = ocean.shelter(reading.setup.maps.get("wave_height")), bool(water.swashline.bake.frames)
    meshes.build_water(water.data, reading.setup.seabed, shelter, baked, to_horizon=reading.has_sea)


def sync_water(water: Any, reading: SceneReading, ocean: Ocean) -> None:
    """Make the mesh, the nodes and the helpers fit a setup, to be played live or from its bake."""
    setup, settings = reading.setup, water.swashline
    layout, start = setup.seabed.layout, setup.controls_at(0)
    build_grid_mesh(water, reading, ocean)
    water.data["time_scale"] = start.time_scale
    if tree := modifier_tree(water):
        set_numbers(tree, {"Rows": layout.mesh_shape[0], "Columns": layout.mesh_shape[1]})
    if material := material_of(water):
        set_numbers(material.node_tree, {"Scene Scale": settings.scale, "Loop": ocean.sea.loop})
    if not why_read_only(water):
        _rebuild(water, reading, ocean)
    elif settings.seabed and reading.surroundings:
        children.shape_seabed(settings.seabed.data, reading.surroundings, settings.scale)
    apply_display(water)


def apply_time_stretch(water: Any, stretch: float) -> None:
    """So that motion blur is as long as the water moves."""
    for item in (water, *(getattr(water.swashline, name) for name in EFFECTS)):
        if tree := item and modifier_tree(item):
            set_numbers(tree, {"Time Stretch": stretch})


def apply_display(water: Any) -> None:
    """The settings that need no new simulation."""
    settings, material = water.swashline, material_of(water)
    baked = bool(settings.bake.frames)
    numbers = {
        "Viewport Detail": DETAIL_LEVELS.get(settings.viewport_detail, 0),
        "Render Detail": DETAIL_LEVELS.get(settings.render_detail, 0),
        "Viewport Follows": FOLLOWING.get(settings.viewport_detail, FULL),
        "Render Follows": FOLLOWING.get(settings.render_detail, FULL),
        HURRIED: 0,
        "Curl Amount": settings.curl,
        "Roundness": settings.roundness,
        "Under Water": settings.under_water,
        "White Water": settings.white_water,
        "Bake Offset": settings.bake_offset,
        "Bake Speed": settings.bake_speed if baked else 1,
        "Time Scale": water.data.get("time_scale", 1.0),
        "Radius": 0.026 * settings.scale * settings.spray_size,  # of a spray group that the artist has kept
        "Drop Size": settings.spray_size,
        "Mist": settings.mist,
        "Scene Scale": settings.scale,
    }
    for item in (water, *(getattr(settings, name) for name in EFFECTS)):
        if tree := item and modifier_tree(item):
            set_numbers(tree, numbers)
            children.follow_foam_amount(tree, water)
    for node in filter(None, (named_node(modifier_tree(water), name) for name in ("Coarser", CAMERA_MESH))):
        if node.inputs["Material"].default_value != material:
            node.inputs["Material"].default_value = material
    if material and material.node_tree:
        water_material.set_under_water(material, settings.under_water)
