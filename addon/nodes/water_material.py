"""The water's material: the look, and the numbers that Swashline keeps up to date."""

from typing import Any

import bpy

from .builder import Tree
from .far_waves import build_far_waves
from .look import look_group

LOOK, FAR_WAVES, UNDER_WATER = "Look", "Far Waves", "Under Water"


def new_material(name: str) -> tuple[Any, Tree]:
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    return material, Tree(material.node_tree)


def water_material() -> Any:
    material, tree = new_material("Swashline Water")
    material.use_raytrace_refraction = material.use_transparent_shadow = True
    material.cycles.emission_sampling = "NONE"  # or the alarm would make every face a lamp
    material.diffuse_color, material.roughness = (0.03, 0.25, 0.33, 1.0), 0.2
    far_waves = Tree.group("Swashline Far Waves").tree
    build_far_waves(far_waves, None)
    with tree.section("Set by Swashline"):
        numbers = {
            name.replace(" ", "_"): tree.value(name, start)
            for name, start in (("Scene Scale", 1), ("Wind Direction", 0), ("Loop", 0))
        }
        far = tree.use(far_waves, name=FAR_WAVES)
    with tree.section("Water"):
        look = tree.use(look_group(), name=LOOK, Far_Waves=far, Far_Whitecaps=far["Whitecaps"], **numbers)
        tree.add("ShaderNodeOutputMaterial", look["Cycles"], target="CYCLES", name=UNDER_WATER, label="Cycles")
        tree.add(
            "ShaderNodeOutputMaterial",
            look["EEVEE"],
            target="EEVEE",
            label="EEVEE",
            Thickness=tree.value("Thickness", 0),
        )
    tree.finish()
    return material


def set_under_water(material: Any, wanted: bool) -> None:
    """The volume slows every render, so it is linked only for a camera under water."""
    nodes, links = material.node_tree.nodes, material.node_tree.links
    if LOOK in nodes and UNDER_WATER in nodes and nodes[UNDER_WATER].inputs["Volume"].is_linked != wanted:
        volume = nodes[UNDER_WATER].inputs["Volume"]
        if wanted:
            links.new(nodes[LOOK].outputs["Volume"], volume)
        else:
            links.remove(volume.links[0])
