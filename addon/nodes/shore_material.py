"""Sand and rock, for terrain that has no material."""

from typing import Any

from .builder import new_material


def shore_material(water: Any, scale: float) -> Any:
    """Sand where it is low and gentle; rock where it is steep or has a `rock` attribute; scrub on top."""
    material, tree = new_material("Swashline Shore")
    material.diffuse_color = (0.5, 0.4, 0.27, 1.0)
    with tree.section("Where"):
        place = tree.node("ShaderNodeTexCoord", object=water)["Object"] / (size := tree.value("Scene Scale", scale))
        height, up = place.xyz()[2], tree.math("ABSOLUTE", tree.node("ShaderNodeNewGeometry")["Normal"].xyz()[2])
        broad, fine = tree.noise(place, 0.12, 4.0, 0.6), tree.noise(place, 2.2, 5.0, 0.7)
        rocky = tree.ramp(
            tree.math("MAXIMUM", tree.attribute("rock"), tree.ramp(up, 0.8, 0.95, 1, 0)) + (fine - 0.5) * 0.8, 0.4, 0.6
        )
        green = tree.ramp(height + broad * 5, 6.5, 8.0) * tree.ramp(up + (fine - 0.5) * 0.5, 0.72, 0.86)
    with tree.section("Colors"):
        sand = tree.mix((0.5, 0.38, 0.23), (0.63, 0.51, 0.34), tree.remap(broad * 0.7 + fine * 0.3, 0.3, 0.7))
        strata = tree.noise(place * (0.25, 0.25, 1.1) + broad, 0.8, 5.0, 0.68)
        rock = tree.mix((0.04, 0.04, 0.043), (0.29, 0.25, 0.21), tree.remap(strata * 0.6 + fine * 0.4, 0.35, 0.68))
        rock = tree.mix(rock * (0.5, 0.56, 0.56), rock, tree.ramp(height + fine * 2, 1.2, 3.4))
        grass = tree.mix((0.085, 0.115, 0.05), (0.25, 0.22, 0.12), tree.remap(fine * 0.4 + broad * 0.6, 0.38, 0.62))
        scrub = tree.mix(grass, (0.035, 0.06, 0.035), tree.ramp(strata * 0.7 + fine * 0.3, 0.5, 0.56))
        colour = tree.mix(tree.mix(sand, rock, rocky), scrub, green)
    with tree.section("Shading"):
        relief = tree.noise(place * (1.0, 1.0, 1.8), 0.9, 6.0, 0.62)
        bump = tree.node(
            "ShaderNodeBump",
            Height=relief,
            Distance=tree.remap(rocky + green, 0, 1, 0.025, 0.6) * size * water.scale.x,
        )
        tree.add("ShaderNodeOutputMaterial", tree.node("ShaderNodeBsdfDiffuse", colour, Normal=bump))
    tree.finish()
    return material
