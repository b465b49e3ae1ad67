"""The group that darkens and glosses ground that the water has wetted."""

from functools import partial
from typing import Any, NamedTuple

from ...sim.bake.frame_format import DETAIL_PANELS, locate
from ...sim.terrain.mesh_layout import APRON, MeshLayout
from .builder import FLAT, Tree, Wire
from .details import DetailImage, corner_pixel, read_detail
from .foam import foam_group
from .playback import BakedSequence, channel_of

WET_GROUND = "Swashline Wet Ground"
STANDING = "Stands in Water"
FAR_PAST = 500_000
WETNESS = ("wet", 0), ("position", 2), ("foam", 0)  # the attributes and components that the group reads


class Wetness(NamedTuple):
    """Where the group reads the water: a bake, or one image of the `WETNESS` channels."""

    water: Any
    layout: MeshLayout
    scale: float
    sequence: BakedSequence | None
    image: Any
    details: list[DetailImage]


class _Expression(str):
    """A driver's expression, built by arithmetic."""

    def __sub__(self, other: float) -> "_Expression":
        return _Expression(f"({self} - {other!r})")

    def __mul__(self, other: Any) -> "_Expression":
        return _Expression(f"{self} * {other!r}")

    @staticmethod
    def nearest(value: Any) -> str:
        return f"floor({value} + 0.5)"

    @staticmethod
    def wrap(value: Any, period: int) -> str:
        return f"fmod(fmod({value}, {period}) + {period}, {period})"

    @staticmethod
    def clamp(value: Any, low: int, high: int) -> str:
        return f"min(max({value}, {low}), {high})"


def _image(tree: Tree, source: Wetness, image: Any, place: Wire, smooth: bool = True) -> Wire:
    interpolation = "Cubic" if smooth else "Closest"
    wire = tree.node("ShaderNodeTexImage", place, image=image, extension="EXTEND", interpolation=interpolation)
    if source.sequence:
        user = wire.socket.node.image_user
        user.frame_start, user.frame_duration, user.use_auto_refresh = 1 - FAR_PAST, 2 * FAR_PAST, True
        index = source.sequence.timing.time(frame := _Expression("frame"), frame, whole=True)
        # A simple expression, so it runs with scripts disabled.
        user.driver_add("frame_offset").driver.expression = f"{index} + 1 - floor(frame) - {FAR_PAST}"
    return wire


def _read(tree: Tree, source: Wetness, place: Wire) -> list[Wire]:
    """The `WETNESS` channels at a place."""
    places = [locate(*wanted) if source.sequence else ("live", number) for number, wanted in enumerate(WETNESS)]
    images = source.sequence.images if source.sequence else {"live": source.image}
    pixels = {layer: _image(tree, source, images[layer], place) for layer in dict(places)}
    return [channel_of(pixels[layer], number) for layer, number in places]


def _with_detail(tree: Tree, source: Wetness, detail: DetailImage, place: Wire, found: list[Wire]) -> list[Wire]:
    lookup, wanted = partial(_image, tree, source, detail.image), dict(WETNESS)
    panels = [n for n, panel in enumerate(DETAIL_PANELS) if any(one.attribute in wanted for one in panel.channels)]
    share, values = read_detail(tree, detail.grid, lookup, corner_pixel(tree, lookup), place, panels)
    finer = (values[name].xyz()[part] if part else values[name] for name, part in WETNESS)
    return [tree.mix(one, other, share) for one, other in zip(found, finer, strict=True)]


def _turned(tree: Tree, vector: Wire, water: Any) -> Wire:
    """From the world's axes to the water's. No node does that for another object."""
    turn = tree.node("ShaderNodeValue", label="The Water's Heading")
    driver = turn.socket.driver_add("default_value").driver
    driver.type, variable = "MAX", driver.variables.new()
    variable.type = "TRANSFORMS"
    variable.targets[0].id, variable.targets[0].transform_type = water, "ROT_Z"
    return tree.node("ShaderNodeVectorRotate", vector, rotation_type="Z_AXIS", Angle=turn, invert=True)


def _inputs(tree: Tree) -> tuple[Wire, Wire, Wire, Wire]:
    shader = tree.input("Shader", "Shader")
    darkening = tree.input("Darkening", "Float", 0.52, "How much darker wet ground is", 1)
    gloss = tree.input("Gloss", "Float", 1.0, "How much freshly wet ground shines", 1)
    standing = tree.input(STANDING, "Float", 0.0, "1 for an obstacle or a float, which may have water under it", 1)
    return shader, darkening, gloss, standing


def new_wet_ground() -> Any:
    """It passes the shader through until it is built."""
    tree = Tree.group(WET_GROUND)
    return tree.finish(Shader=_inputs(tree)[0])


def build_wet_ground(group: Any, source: Wetness) -> None:
    group.animation_data_clear()
    tree = Tree(group)
    shader, darkening, gloss, standing = _inputs(tree)
    layout, scale = source.layout, source.scale
    with tree.section("Where this is in the water's grid"):
        place = tree.node("ShaderNodeTexCoord", object=source.water)["Object"]
        facing = tree.node("ShaderNodeNewGeometry")["True Normal"]
        steep = tree.ramp(facing.xyz()[2], 0.75, 0.95, 1, 0)
        # On a cliff one cell spans the whole face, so it reads the water in front of it.
        beside = place + _turned(tree, facing * FLAT, source.water) * (steep * layout.cell)
        (rows, columns), marks = layout.mesh_shape, int(source.sequence is not None)
        centre = [(part.start + part.stop) / 2 for part in layout.domain]
        per_metre = 1 / (columns * layout.cell), 1 / ((rows + marks) * layout.cell), 0.0
        texel = tree.math(
            "MULTIPLY_ADD", beside, per_metre, (centre[1] / columns, (centre[0] + marks) / (rows + marks), 0.0)
        )
        half = (layout.shape[1] / 2 * layout.cell, layout.shape[0] / 2 * layout.cell, 0.0)
        beyond = tree.math("LENGTH", tree.math("MAXIMUM", tree.math("ABSOLUTE", place * FLAT) - half, 0.0))
        outside = tree.ramp(beyond, 0, APRON * layout.cell)
    with tree.section("How wet"):
        found = _read(tree, source, texel)
        for detail in source.details:
            found = _with_detail(tree, source, detail, place, found)
        wet, level, foam = found
        height = place.xyz()[2] / scale
        above = height - tree.mix(level / scale, 0.0, outside)
        ragged = tree.noise(place, 1.3 / scale, 4.0, 0.65) - 0.5
        # A wall is wet up to the mark that waves and spray have left, and drips dry from the top.
        mark = tree.math("MAXIMUM", wet - 1, 0) * 1.5 + foam * 0.4 + 0.12
        splashed = tree.remap(above / mark + ragged * 0.7, 0.2, 1.2, 1, 0) * tree.ramp(wet, 0.3, 0.9)
        splashed = tree.math("MAXIMUM", splashed, tree.ramp(height + ragged * 1.4, 0.7, 1.7, 0.4, 0) * (1 - standing))
        walled = tree.math("MAXIMUM", steep, standing * tree.ramp(wet, 0.97, 0.99))
        wet = tree.mix(tree.mix(wet, splashed, walled), tree.ramp(height + ragged * 0.1, 0.3, 0.55, 0.8, 0), outside)
        seeping = tree.ramp(height + ragged * 0.15, 0.45, 0.8, 0.45, 0) * (1 - standing)
        damp = tree.math("MAXIMUM", tree.ramp(wet + ragged * 0.12, 0.08, 0.5), seeping)
        exposed = tree.ramp(above, -0.04, 0.0)
        shine = tree.ramp(wet + ragged * 0.15, 0.55, 1.0) * exposed * gloss
    with tree.section("Stranded bubbles"):
        stranded = foam * (1 - outside) * tree.ramp(walled, 0, 0.1, 1, 0) * exposed * tree.ramp(above, 0.9, 1.3, 1, 0)
        lace = tree.use(foam_group(), place * FLAT * (2 / scale), place / scale, tree.math("MINIMUM", stranded, 0.45))
    with tree.section("Shading"):
        # Under water the ground pales again, as sand does when no air lies over it.
        dark = damp * darkening * tree.ramp(above, -0.7, 0.0, 0.45, 1.0)
        shader = tree.mix(
            shader,
            tree.node(
                "ShaderNodeBsdfDiffuse",
                tree.mix((0.06, 0.03, 0.006), (0.02, 0.022, 0.026), tree.math("MAXIMUM", steep, standing)),
            ),
            dark,
        )
        facets = (tree.noise(place, 3.5 / scale, 2.0, 0.7)["Color"] - 0.5) * (steep * tree.mix(2.2, 0.3, standing))
        normal = tree.math("NORMALIZE", tree.node("ShaderNodeNewGeometry")["Normal"] + facets)
        roughness = tree.mix(tree.remap(wet, 0.6, 1.0, 0.22, 0.05), 0.25, steep)
        film = tree.node("ShaderNodeBsdfAnisotropic", 1.0, roughness, Normal=normal)
        shader = tree.mix(shader, film, tree.node("ShaderNodeFresnel", 1.333) * shine * (1 - 0.8 * steep))
        # Added, and not mixed in, so that Cycles can skip the pattern where there is none.
        bubbles = tree.node("ShaderNodeBsdfDiffuse", lace * (0.58, 0.62, 0.65))
        bubbles = tree.node("ShaderNodeMixShader", tree.math("GREATER_THAN", stranded, 0.01), None, bubbles)
        shader = tree.node("ShaderNodeAddShader", shader, bubbles)
    with tree.section("Passes"):
        for name, value in (("wetness", damp), ("foam", lace)):
            tree.add("ShaderNodeOutputAOV", Value=value, aov_name=name)
    tree.finish(Shader=shader)


def wet_nodes(material: Any, group: Any) -> list[Any]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [node for node in nodes if node.type == "GROUP" and node.node_tree == group]


def add_wet_ground(material: Any, group: Any, standing: bool = False) -> None:
    """Slip the group in before each output."""
    if not material.node_tree:
        material.use_nodes = True
    if wet_nodes(material, group):
        return
    tree = material.node_tree
    for output in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node.inputs["Surface"].is_linked]:
        node = tree.nodes.new("ShaderNodeGroup")
        node.node_tree, node.label, node.parent = group, "Wet Ground", output.parent
        if standing:
            node.inputs[STANDING].default_value = 1.0
        node.location = output.location.x, output.location.y + 200
        tree.links.new(output.inputs["Surface"].links[0].from_socket, node.inputs["Shader"])
        tree.links.new(node.outputs["Shader"], output.inputs["Surface"])


def remove_wet_ground(material: Any, group: Any) -> None:
    for node in wet_nodes(material, group):
        for target in [link.to_socket for link in node.outputs["Shader"].links]:
            for link in node.inputs["Shader"].links:
                material.node_tree.links.new(link.from_socket, target)
        material.node_tree.nodes.remove(node)
