"""The water's material: the look, and the numbers that Swashline keeps up to date."""

from typing import Any

from .builder import Tree, new_material
from .far_waves import build_far_waves
from .look import look_group

LOOK, FAR_WAVES, UNDER_WATER = "Look", "Far Waves", "Under Water"


def link_far_waves(material: Any) -> None:
    """An earlier release's material lacks some of these links. The artist's own are left."""
    nodes, names = material.node_tree.nodes, {"Slope": "Far Waves", "Whitecaps": "Far Whitecaps"}
    names |= {"Ripples": "Wind Ripples", "Unseen": "Unseen Slopes"}
    for output in nodes[FAR_WAVES].outputs if LOOK in nodes and FAR_WAVES in nodes else ():
        if (socket := nodes[LOOK].inputs.get(names.get(output.name, ""))) and not socket.is_linked:
            material.node_tree.links.new(output, socket)


def water_material() -> Any:
    material, tree = new_material("Swashline Water")
    material.use_raytrace_refraction = material.use_transparent_shadow = True
    material.cycles.emission_sampling = "NONE"  # or the alarm would make every face a lamp
    material.diffuse_color, material.roughness = (0.03, 0.25, 0.33, 1.0), 0.2
    far_waves = Tree.group("Swashline Far Waves").tree
    build_far_waves(far_waves, None)
    with tree.section("Set by Swashline"):
        numbers = {name.replace(" ", "_"): tree.value(name, start) for name, start in (("Scene Scale", 1), ("Loop", 0))}
        tree.use(far_waves, name=FAR_WAVES)
    with tree.section("Water"):
        look = tree.use(look_group(), name=LOOK, **numbers)
        link_far_waves(material)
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
