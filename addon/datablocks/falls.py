"""The child object that draws a water's falls."""

from typing import Any

from ...sim.scene.ledges import least_drop
from ..nodes.cliff_cut import WALL_SLOPE
from ..nodes.fall_material import LOOK, SHARED_INPUTS, fall_material
from ..nodes.falls import build_falls
from ..nodes.modifier import set_numbers
from . import children, layer_images
from .water_object import look_of, material_of, modifier_tree, sequence_of


def _material_like(water: Any) -> Any:
    """Drivers keep its colors those of the water, with no extension too."""
    material, look = fall_material(), look_of(water)
    for name in SHARED_INPUTS if look else ():
        if name in look.inputs:
            curves = material.node_tree.nodes[LOOK].inputs[name].driver_add("default_value")
            for curve in curves if isinstance(curves, list) else [curves]:
                curve.driver.type, source = "MAX", curve.driver.variables.new().targets[0]
                source.id_type, source.id = "MATERIAL", material_of(water)
                part = f"[{curve.array_index}]" if isinstance(curves, list) else ""
                source.data_path = f'node_tree.nodes["{look.name}"].inputs["{name}"].default_value{part}'
    return material


def build_fall_nodes(water: Any, loop: float, playing: bool = True) -> None:
    """From the image that the water now has."""
    settings, image = water.swashline, layer_images.falls_of(water) if playing else None
    if tree := settings.falls_object and modifier_tree(settings.falls_object):
        material = material_of(settings.falls_object)
        build_falls(tree, image, sequence_of(water), water, material)
        set_numbers(tree, {"Scene Scale": settings.scale, "Loop": loop})
        if material and material.node_tree:
            set_numbers(material.node_tree, {"Size": settings.scale * water.scale.x})
    if tree := modifier_tree(water):
        cell = image.grid.cell if image else 0
        set_numbers(tree, {WALL_SLOPE: cell and least_drop(settings.scale, cell) / cell})


def sync_falls(water: Any, loop: float) -> None:
    settings = water.swashline
    if not layer_images.falls_of(water):
        children.drop_child(water, "falls_object")
    elif not (settings.falls_object and settings.falls_object.users_collection):
        settings.falls_object = children.new_effect(water, "Falls", _material_like(water))
    build_fall_nodes(water, loop)
