"""The data blocks that belong to one water, and keeping them in step with its setup."""

import json
import uuid
from typing import Any

import bpy
import numpy as np

from ..sim.ocean import Ocean
from ..sim.seabed import Layout
from ..sim.spray import ROW, drop_rows
from ..sim.surface import Frame
from ..sim.terrain import survey_nodes
from . import meshes
from .describe import Description
from .nodes import ground, water_material
from .nodes.builder import Tree
from .nodes.far_waves import build_far_waves
from .nodes.modifier import PLAYBACK, build_modifier, set_numbers
from .nodes.playback import Reel, build_playback
from .nodes.spray import build_spray, spray_material
from .nodes.white_water import build_white_water
from .properties import DETAIL_LEVELS, VERSION, linked

MODIFIER = "Swashline"
USUAL_HEIGHT = 1.4  # of the waves that the materials' sizes are meant for


def _no_shadow_in_eevee(item: Any) -> None:
    """Cycles needs the water's shadow for its caustics. EEVEE shows none, and would spend most of its time on it."""
    driver = item.driver_add("visible_shadow").driver
    engine = driver.variables.new()
    engine.name, engine.type, driver.expression = "engine", "CONTEXT_PROP", "engine != 0"
    engine.targets[0].context_property, engine.targets[0].data_path = "ACTIVE_SCENE", "render.engine"


def new_water(collection: Any) -> Any:
    water = bpy.data.objects.new("Water", bpy.data.meshes.new("Water"))
    collection.objects.link(water)
    water.swashline.version, water.swashline.identity = VERSION, uuid.uuid4().hex
    water.lock_scale, water.lock_rotation = (True,) * 3, (True, True, False)
    water.data.materials.append(water_material.water_material())
    water.modifiers.new(MODIFIER, "NODES").node_group = build_modifier()
    _no_shadow_in_eevee(water)
    return water


def _modifier_tree(item: Any) -> Any:
    modifier = item.modifiers.get(MODIFIER)
    return modifier and modifier.node_group


def _named_node(tree: Any, name: str) -> Any:
    return tree.nodes.get(name) if tree else None


def material_of(water: Any) -> Any:
    return water.data.materials[0] if water.data.materials else None


def look_of(water: Any) -> Any:
    """The group node whose inputs set the water's look, unless the artist has replaced it."""
    material = material_of(water)
    return _named_node(material and material.node_tree, water_material.LOOK)


def make_independent(water: Any) -> None:
    """A duplicate starts out sharing all its original's parts, its bake included."""
    settings = water.swashline
    settings.identity, water.data = uuid.uuid4().hex, water.data.copy()
    settings.wet_group = settings.wet_image = None
    for name in ("seabed", "spray_object", "white_water_object"):
        setattr(settings, name, None)
    settings.bodies.clear()
    settings.bake.images.clear()
    settings.bake.frames, settings.bake.folder_link = 0, None
    trees = []
    if tree := _modifier_tree(water):
        water.modifiers[MODIFIER].node_group = tree.copy()
        trees.append((_modifier_tree(water), PLAYBACK))
    if material := material_of(water):
        water.data.materials[0] = material.copy()
        trees.append((material_of(water).node_tree, water_material.FAR_WAVES))
    for tree, name in trees:
        if node := _named_node(tree, name):
            node.node_tree = node.node_tree.copy()


def baked_layout(water: Any) -> Layout:
    shape, cell, walls = json.loads(water.swashline.bake.layout)
    return Layout(tuple(shape), cell, tuple(walls))


def reel_of(water: Any) -> Reel | None:
    bake = water.swashline.bake
    if not bake.frames:
        return None
    images = {slot.name: slot.image for slot in bake.images}
    return Reel(images, bake.stamp, bake.first_frame, bake.frames, bake.looped, baked_layout(water).mesh_shape)


def _child(water: Any, name: str, material: Any) -> Any:
    child = bpy.data.objects.new(f"{water.name} {name}", bpy.data.meshes.new(name))
    child.parent, child.hide_select = water, True
    child.data.materials.append(material)
    water.users_collection[0].objects.link(child)
    return child


def _drop_child(water: Any, name: str) -> None:
    if child := getattr(water.swashline, name):
        bpy.data.meshes.remove(child.data)


def scale_for(wave_height: float, cell: float) -> float:
    """Below 1 for a scale model, whose water is shaded as if it were full size."""
    return min(max(wave_height / USUAL_HEIGHT, 2 * cell), 1.3)


def scene_scale(water: Any) -> float:
    return float(water.data.get("scale", 1.0))


def _continue_seabed(water: Any, description: Description) -> None:
    """Where the terrain ends, the water needs ground under it."""
    settings, (setup, made_up) = water.swashline, description
    layout = setup.seabed.layout
    rows, columns = survey_nodes(layout)
    missing = made_up[np.ix_(rows, columns)]
    if not missing.any():
        _drop_child(water, "seabed")
        return
    if not (settings.seabed and settings.seabed.users_collection):
        settings.seabed = _child(water, "Seabed", ground.shore_material(water, scene_scale(water)))
    heights = np.minimum(setup.seabed.heights[np.ix_(rows, columns)], -0.2 * scene_scale(water)) - 0.03 * scene_scale(
        water
    )
    kept = missing[1:, 1:] | missing[1:, :-1] | missing[:-1, 1:] | missing[:-1, :-1]
    meshes.build_grid(settings.seabed.data, meshes.grid_points(layout.y[rows], layout.x[columns], heights), kept)


def _furnish_spray(water: Any, drops: int, fps: float) -> None:
    settings = water.swashline
    if not drops:
        _drop_child(water, "spray_object")
        return
    if not (settings.spray_object and settings.spray_object.users_collection):
        settings.spray_object = _child(water, "Spray", spray_material())
        settings.spray_object.modifiers.new(MODIFIER, "NODES").node_group = Tree.group(
            "Swashline Spray", "GeometryNodeTree"
        ).tree
        _no_shadow_in_eevee(settings.spray_object)
    spray = settings.spray_object
    meshes.build_drops(spray.data, drop_rows(drops) * ROW)
    build_spray(_modifier_tree(spray), material_of(spray), reel_of(water), drop_rows(drops), fps)


def _furnish_white_water(water: Any, cell: float) -> None:
    settings = water.swashline
    if not (settings.white_water_object and settings.white_water_object.users_collection):
        settings.white_water_object = _child(water, "White Water", material_of(water))
        _no_shadow_in_eevee(settings.white_water_object)
        group = Tree.group("Swashline White Water", "GeometryNodeTree").tree
        build_white_water(group, water, spray_material())
        settings.white_water_object.modifiers.new(MODIFIER, "NODES").node_group = group
    set_numbers(_modifier_tree(settings.white_water_object), {"Scene Scale": scene_scale(water), "Cell Size": cell})


def terrain_materials(water: Any) -> list[Any]:
    slots = (slot for item in linked(water.swashline.terrain) for slot in item.material_slots)
    return list(dict.fromkeys(slot.material for slot in slots if slot.material and not slot.material.library))


def refresh_wet_ground(water: Any, layout: Layout) -> None:
    settings, reel = water.swashline, reel_of(water)
    if not settings.wet_group:
        return
    rows, columns = layout.mesh_shape
    if settings.wet_image and (reel or tuple(settings.wet_image.size) != (columns, rows)):
        bpy.data.images.remove(settings.wet_image)
    expression = ""
    if reel:
        time = f"floor((frame - {reel.first_frame + settings.bake_offset!r}) * {settings.bake_speed!r} + 0.5)"
        count = reel.frames
        expression = (
            f"fmod(fmod({time}, {count}) + {count}, {count})" if reel.looped else f"min(max({time}, 0), {count - 1})"
        )
    elif not settings.wet_image:
        settings.wet_image = bpy.data.images.new(
            "Swashline Wetness", columns, rows, alpha=True, float_buffer=True, is_data=True
        )
        settings.wet_image.alpha_mode = "CHANNEL_PACKED"
    source = ground.Wetness(water, layout, scene_scale(water), reel, settings.wet_image, expression)
    ground.build_wet_ground(settings.wet_group, source)


def add_wet_ground(water: Any, layout: Layout, materials: list[Any]) -> None:
    settings = water.swashline
    settings.wet_group = settings.wet_group or Tree.group(ground.WET_GROUND).tree
    refresh_wet_ground(water, layout)
    for material in materials:
        ground.add_wet_ground(material, settings.wet_group)


def remove_wet_ground(water: Any) -> None:
    settings = water.swashline
    for material in bpy.data.materials:
        ground.remove_wet_ground(material, settings.wet_group)
    bpy.data.batch_remove([block for block in (settings.wet_group, settings.wet_image) if block])


def show_wetness(image: Any, frame: Frame) -> None:
    image.pixels.foreach_set(np.dstack([frame.wet, frame.wet, frame.position[..., 2], frame.foam]).ravel())
    image.update()
    image.update_tag()


def furnish(water: Any, description: Description, ocean: Ocean) -> None:
    """Make the mesh, the nodes and the helpers fit a setup, to be played live or from its bake."""
    setup, reel = description.setup, reel_of(water)
    layout, start = setup.seabed.layout, setup.controls_at(0)
    meshes.build_water(water.data, setup.seabed, baked=reel is not None)
    water.data["scale"] = scale_for(ocean.height, layout.cell)
    water.data["time_scale"] = start.time_scale
    if node := _named_node(tree := _modifier_tree(water), PLAYBACK):
        old = {inner.node_tree for inner in node.node_tree.nodes if inner.type == "GROUP"}
        build_playback(node.node_tree, reel)
        bpy.data.batch_remove([group for group in old if not group.users])
        set_numbers(tree, {"Rows": layout.mesh_shape[0], "Columns": layout.mesh_shape[1]})
    if material := material_of(water):
        wind = (setup.sea.wind or setup.sea).direction
        set_numbers(
            material.node_tree, {"Scene Scale": scene_scale(water), "Wind Direction": wind, "Loop": ocean.sea.loop}
        )
        if node := _named_node(material.node_tree, water_material.FAR_WAVES):
            build_far_waves(node.node_tree, ocean)
    _continue_seabed(water, description)
    _furnish_spray(water, setup.drops, setup.fps)
    _furnish_white_water(water, layout.cell)
    refresh_wet_ground(water, layout)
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
        "Radius": 0.026 * scene_scale(water) * settings.spray_size,
    }
    for item in (water, settings.spray_object, settings.white_water_object):
        if tree := item and _modifier_tree(item):
            set_numbers(tree, numbers)
    if (node := _named_node(_modifier_tree(water), "Coarser")) and node.inputs["Material"].default_value != material:
        node.inputs["Material"].default_value = material
    if material and material.node_tree:
        water_material.set_under_water(material, settings.under_water)
