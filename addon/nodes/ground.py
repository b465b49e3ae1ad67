"""Materials for the ground: the wet-ground group, and sand and rock for terrain that has none."""

from typing import Any, NamedTuple

from ...sim.seabed import APRON, Layout
from .builder import FLAT, Tree, Wire
from .foam import cells
from .playback import Reel
from .water_material import new_material

WET_GROUND = "Swashline Wet Ground"
FAR_PAST = 500_000


class Wetness(NamedTuple):
    """Where the group reads the water: a bake, or one image of (wet, -, level, foam)."""

    water: Any
    layout: Layout
    scale: float
    reel: Reel | None
    image: Any
    frame_expression: str


def _image(tree: Tree, source: Wetness, layer: str, place: Wire) -> Wire:
    image = source.reel.images[layer] if source.reel else source.image
    wire = tree.node("ShaderNodeTexImage", place, image=image, extension="EXTEND", interpolation="Cubic")
    if source.reel:
        user = wire.socket.node.image_user
        user.frame_start, user.frame_duration, user.use_auto_refresh = 1 - FAR_PAST, 2 * FAR_PAST, True
        # A simple expression, so it runs with scripts disabled.
        user.driver_add("frame_offset").driver.expression = f"{source.frame_expression} + 1 - floor(frame) - {FAR_PAST}"
    return wire


def _inputs(tree: Tree) -> tuple[Wire, Wire, Wire]:
    shader = tree.input("Shader", "Shader")
    darkening = tree.input("Darkening", "Float", 0.52, "How much darker wet ground is", 1)
    gloss = tree.input("Gloss", "Float", 1.0, "How much freshly wet ground shines", 1)
    return shader, darkening, gloss


def new_wet_ground() -> Any:
    """It passes the shader through until it is built."""
    tree = Tree.group(WET_GROUND)
    return tree.finish(Shader=_inputs(tree)[0])


def build_wet_ground(group: Any, source: Wetness) -> None:
    group.animation_data_clear()
    tree = Tree(group)
    shader, darkening, gloss = _inputs(tree)
    layout, scale = source.layout, source.scale
    with tree.section("Where this is in the water's grid"):
        place = tree.node("ShaderNodeTexCoord", object=source.water)["Object"]
        (rows, columns), marks = layout.mesh_shape, int(source.reel is not None)
        centre = [(part.start + part.stop) / 2 for part in layout.domain]
        per_metre = 1 / (columns * layout.cell), 1 / ((rows + marks) * layout.cell), 0.0
        texel = tree.math(
            "MULTIPLY_ADD", place, per_metre, (centre[1] / columns, (centre[0] + marks) / (rows + marks), 0.0)
        )
        half = (layout.shape[1] / 2 * layout.cell, layout.shape[0] / 2 * layout.cell, 0.0)
        beyond = tree.math("LENGTH", tree.math("MAXIMUM", tree.math("ABSOLUTE", place * FLAT) - half, 0.0))
        outside = tree.ramp(beyond, 0, APRON * layout.cell)
    with tree.section("How wet"):
        surface = _image(tree, source, "surface", texel)
        wet = _image(tree, source, "shading", texel)["Alpha"] if source.reel else surface.xyz()[0]
        height = place.xyz()[2] / scale
        above = height - tree.mix(surface.xyz()[2] / scale, 0.0, outside)
        ragged = tree.noise(place, 1.3 / scale, 4.0, 0.65) - 0.5
        # On a cliff one cell spans the whole face, so there the splash zone goes by height.
        steep = tree.ramp(tree.node("ShaderNodeNewGeometry")["True Normal"].xyz()[2], 0.75, 0.95, 1, 0)
        splashed = tree.ramp(height + ragged * 1.4, 0.7, 1.7, 0.9, 0)
        wet = tree.mix(tree.mix(wet, splashed, steep), tree.ramp(height + ragged * 0.1, 0.3, 0.55, 0.8, 0), outside)
        damp = tree.math(
            "MAXIMUM", tree.ramp(wet + ragged * 0.12, 0.08, 0.5), tree.ramp(height + ragged * 0.15, 0.45, 0.8, 0.45, 0)
        )
        above = tree.mix(above, height, steep)
        exposed = tree.ramp(above, -0.04, 0.0)
        shine = tree.ramp(wet + ragged * 0.15, 0.55, 1.0) * exposed * gloss
    with tree.section("Stranded bubbles"):
        stranded = (
            surface["Alpha"]
            * (1 - outside)
            * tree.ramp(steep, 0, 0.1, 1, 0)
            * exposed
            * tree.ramp(above, 0.9, 1.3, 1, 0)
        )
        bubbles = tree.ramp(cells(tree, place, 9 / scale) * 0.5 + ragged + stranded * 1.3, 0.62, 0.85)
        bubbles = bubbles * tree.ramp(stranded, 0.02, 0.12)
    with tree.section("Shading"):
        # Under water the ground pales again, as sand does when no air lies over it.
        dark = damp * darkening * tree.ramp(above, -0.7, 0.0, 0.45, 1.0)
        shader = tree.mix(
            shader, tree.node("ShaderNodeBsdfDiffuse", tree.mix((0.06, 0.03, 0.006), (0.02, 0.022, 0.026), steep)), dark
        )
        facets = (tree.noise(place, 3.5 / scale, 2.0, 0.7)["Color"] - 0.5) * (steep * 2.2)
        normal = tree.math("NORMALIZE", tree.node("ShaderNodeNewGeometry")["Normal"] + facets)
        roughness = tree.mix(tree.remap(wet, 0.6, 1.0, 0.22, 0.05), 0.25, steep)
        film = tree.node("ShaderNodeBsdfAnisotropic", 1.0, roughness, Normal=normal)
        shader = tree.mix(shader, film, tree.node("ShaderNodeFresnel", 1.333) * shine * (1 - 0.8 * steep))
        shader = tree.mix(shader, tree.node("ShaderNodeBsdfDiffuse", (0.85, 0.85, 0.82)), bubbles * 0.85)
    tree.finish(Shader=shader)


def wet_nodes(material: Any, group: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [node for node in nodes if node.type == "GROUP" and node.node_tree == group]


def add_wet_ground(material: Any, group: Any) -> None:
    """Slip the group in before each output."""
    if not material.node_tree:
        material.use_nodes = True
    if wet_nodes(material, group):
        return
    tree = material.node_tree
    for output in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node.inputs["Surface"].is_linked]:
        node = tree.nodes.new("ShaderNodeGroup")
        node.node_tree, node.label, node.parent = group, "Wet Ground", output.parent
        node.location = output.location.x, output.location.y + 200
        tree.links.new(output.inputs["Surface"].links[0].from_socket, node.inputs["Shader"])
        tree.links.new(node.outputs["Shader"], output.inputs["Surface"])


def remove_wet_ground(material: Any, group: Any) -> None:
    for node in wet_nodes(material, group):
        for target in [link.to_socket for link in node.outputs["Shader"].links]:
            for link in node.inputs["Shader"].links:
                material.node_tree.links.new(link.from_socket, target)
        material.node_tree.nodes.remove(node)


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
