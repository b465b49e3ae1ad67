"""What all water in the air shares: its size on screen, the strings that it tears into, its material, and mist."""

from typing import Any

from . import stamps
from .builder import Tree, Wire, new_material
from .shared import shared

SPRAY_MATERIAL = "Swashline Spray Material"
BEADS = 7  # in a string
STRING_AREA = 11.0  # what one hides, over the square of its radius
PIXELS = 1600  # across the picture, which nodes cannot ask
FINEST, ROUGH, ASIDE = 0.0012, 0.06, 6.0  # metres, metres, and a factor out of shot
VOXEL = 0.45


def spray_material() -> Any:
    return build_spray_material(new_material("Swashline Spray")[0])


def build_spray_material(material: Any) -> Any:
    tree = Tree(material.node_tree)
    material.use_raytrace_refraction = True  # so that EEVEE draws it with the water, and it does not hide the bed
    with tree.section("Drops scatter light both ways, and evenly: shaded as balls, they would look solid"):
        drop, geometry = tree.node("ShaderNodePointInfo"), tree.node("ShaderNodeNewGeometry")
        colour = tree.remap(drop["Random"], 0, 0.5, 0.62, 0.84) * (1.0, 0.985, 0.95)
        facing = geometry["Incoming"] + geometry["Normal"] * 0.45
        # Both at full strength, in place of the many bounces that make real spray white.
        back = tree.node("ShaderNodeBsdfDiffuse", colour, Normal=tree.math("NORMALIZE", facing + tree.vector(z=1.3)))
        onward = tree.node("ShaderNodeBsdfTranslucent", colour, tree.math("NORMALIZE", facing - (0.0, 0.0, 0.6)))
    with tree.section("One that is large on screen is clear in the middle, and glints"):
        large = tree.ramp(drop["Radius"] / tree.node("ShaderNodeCameraData")["View Distance"], 0.001, 0.004)
        clear = large * tree.ramp(tree.node("ShaderNodeLayerWeight", 0.5)["Facing"], 0.05, 0.7, 0.8, 0.15)
        lit = tree.mix(
            tree.node("ShaderNodeAddShader", back, onward), tree.node("ShaderNodeBsdfTransparent", 1.0), clear
        )
        lit = tree.mix(lit, tree.node("ShaderNodeBsdfAnisotropic", 1.0, 0.25), large * 0.14)
    with tree.section("They cast little shadow"):
        ray = tree.node("ShaderNodeLightPath")
        passing = tree.node("ShaderNodeBsdfTransparent", tree.mix((0.93, 0.91, 0.88), 0.87, ray["Is Shadow Ray"]))
        lighting = tree.math("MAXIMUM", ray["Is Shadow Ray"], ray["Is Diffuse Ray"])
        tree.add("ShaderNodeOutputMaterial", tree.mix(lit, passing, lighting))
    tree.add("ShaderNodeOutputAOV", Value=1.0, aov_name="white_water")
    stamps.amend(tree.finish(), recipe=SPRAY_MATERIAL)
    stamps.stamp(material.node_tree)
    return material


@shared("Swashline Pixel")
def _pixel_group(name: str) -> Any:
    tree = Tree.group(name, "GeometryNodeTree")
    place, scale = tree.input("Place", "Vector"), tree.input("Scale")
    with tree.section("As the camera sees it"):
        camera = tree.node("GeometryNodeInputActiveCamera")
        pose = tree.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE")
        lens, sight = tree.node("GeometryNodeCameraInfo", camera), place - pose["Location"]
        ahead = tree.math("NORMALIZE", tree.node("FunctionNodeTransformDirection", (0.0, 0.0, -1.0), pose["Transform"]))
        wideness, distance = lens["Sensor"].xyz()[0] / lens["Focal Length"], tree.math("LENGTH", sight)
        off = tree.math("ARCCOSINE", tree.math("DOT_PRODUCT", sight, ahead) / distance)
        aside = tree.ramp(off - tree.math("ARCTANGENT", wideness * 0.6), 0.05, 0.5, 1, ASIDE)
        width = tree.switch(lens["Is Orthographic"], distance * wideness * aside, lens["Orthographic Scale"])
    with tree.section("Roughly in the viewport, and with no camera"):
        seen = tree.math("SIGN", lens["Focal Length"]) * (1 - tree.node("GeometryNodeIsViewport"))
        least = tree.mix(ROUGH, FINEST, seen) * scale
    return tree.finish(Pixel=tree.math("MAXIMUM", width / PIXELS, least))


def pixel_at(tree: Tree, place: Wire, scale: Any) -> Wire:
    """The smallest drop that is worth drawing there."""
    return tree.use(_pixel_group(), place, scale)


def copies(tree: Tree, source: Wire, count: Any, place: Wire, **kept: Wire) -> tuple[Wire, dict[str, Wire]]:
    """So many points for each of `source`. They carry only `kept`, which is quicker than all of its attributes.

    The fields that come back also have each copy's `Number`, and its `Share`, by which the last one fades in.
    """
    source = tree.capture(source, Place=place, Count=tree.math("ADD", count, 0), **kept)
    index, total = (
        tree.node("GeometryNodeInputIndex"),
        tree.node("GeometryNodeAttributeDomainSize", source, component="POINTCLOUD"),
    )

    def taken(name: str) -> Wire:
        kind = "FLOAT_VECTOR" if source[name].socket.type == "VECTOR" else "FLOAT"
        return tree.node("GeometryNodeSampleIndex", source, source[name], index, data_type=kind)

    bare = tree.capture(
        tree.node("GeometryNodePoints", total, taken("Place")), **{n: taken(n) for n in ("Count", *kept)}
    )
    points = tree.node("GeometryNodeDuplicateElements", bare, Amount=tree.math("CEIL", bare["Count"]))
    number = points["Duplicate Index"]
    share = tree.math("SQRT", tree.math("MINIMUM", bare["Count"] - number, 1))
    return points, {name: bare[name] for name in kept} | {"Number": number, "Share": share}


def luck_of(tree: Tree, key: Wire, number: Any) -> Wire:
    """Three numbers from 0 to 1."""
    return tree.node("ShaderNodeTexWhiteNoise", key, number, noise_dimensions="4D")["Color"]


@shared("Swashline Strings")
def _strings_group(name: str) -> Any:
    tree = Tree.group(name, "GeometryNodeTree")
    points, place, velocity = (
        tree.input("Points", "Geometry"),
        tree.input("Place", "Vector"),
        tree.input("Velocity", "Vector"),
    )
    heading, radius = tree.input("Heading", "Vector"), tree.input("Radius")
    torn, luck = tree.input("Torn", tip="0 for a whole string, and 1 for loose drops"), tree.input("Luck", "Vector")
    with tree.section("Beads"):
        along = tree.math("NORMALIZE", tree.math("NORMALIZE", heading) + (luck - 0.5) * 0.9)
        count = tree.math("GREATER_THAN", radius, 0) * BEADS
        points, own = copies(
            tree, points, count, place, Velocity=velocity, Along=along, Radius=radius, Torn=torn, Luck=luck
        )
        way, chance = own["Number"] / (BEADS - 1), luck_of(tree, own["Luck"], own["Number"])
    with tree.section("A bent string with a knob on its end, which parts into drops of very unequal size"):
        bend = (luck_of(tree, own["Luck"], -1) - 0.5) * ((way - 0.5) * (way - 0.5) * 1.8)
        offset = (own["Along"] * (way - 0.5) + bend) * tree.mix(6.5, 26.0, own["Torn"]) + (chance - 0.5) * (
            own["Torn"] * 13
        )
        whole = tree.remap(way, 0, 0.8, 0.85, 0.55) + tree.math("POWER", way, 8) * 0.5
        size = tree.mix(whole, tree.math("POWER", chance.xyz()[0], 5) * 1.25 + 0.3, tree.ramp(own["Torn"], 0, 0.5))
        points = tree.store(points, "velocity", own["Velocity"])
        points = tree.node("GeometryNodeSetPosition", points, Offset=offset * own["Radius"])
    return tree.finish(Drops=tree.node("GeometryNodeSetPointRadius", points, Radius=size * own["Radius"]))


def strings(
    tree: Tree, points: Wire, place: Wire, velocity: Wire, heading: Wire, radius: Wire, torn: Any, luck: Wire
) -> Wire:
    return tree.use(_strings_group(), points, place, velocity, heading, radius, torn, luck)


def _mist_material(name: str) -> Any:
    material, tree = new_material(name)
    density = tree.attribute("density")
    with tree.section("Small drops scatter light forwards"):
        first = tree.node("ShaderNodeVolumeScatter", 1.0, density * 0.5, Anisotropy=0.87)
    with tree.section("Later bounces spread it evenly. They are not traced, so they must hide less than they scatter"):
        later = tree.node("ShaderNodeVolumeCoefficients", density * -1.1, density * 1.6, -0.1)
    tree.add("ShaderNodeOutputMaterial", Volume=tree.node("ShaderNodeAddShader", first, later))
    tree.finish()
    return material


@shared("Swashline Mist")
def _mist_group(name: str) -> Any:
    """Each puff thins out over its outer three voxels, so a small one is faint."""
    tree = Tree.group(name, "GeometryNodeTree")
    points, radius = tree.input("Points", "Geometry"), tree.input("Radius")
    density, voxel = tree.input("Density"), tree.input("Voxel")
    points = tree.node("GeometryNodeSeparateGeometry", points, tree.math("GREATER_THAN", radius, voxel * 0.3))
    fog = tree.add("GeometryNodePointsToVolume", points, Density=density, Radius=radius)
    if "Resolution Mode" in fog.inputs:
        fog.inputs["Resolution Mode"].default_value = "Size"
    else:  # Blender 4.5
        fog.resolution_mode = "VOXEL_SIZE"
    tree.feed(fog.inputs["Voxel Size"], voxel)
    mist = tree.node("GeometryNodeSetMaterial", Wire(tree, fog.outputs[0]), Material=_mist_material(name))
    wanted = tree.math("GREATER_THAN", density, 0) * (1 - tree.node("GeometryNodeIsViewport"))
    return tree.finish(Mist=tree.switch(wanted, None, mist))


def mist(tree: Tree, points: Wire, voxels: Wire, density: Wire, voxel: Any) -> Wire:
    """A puff at each point, whose radius is so many voxels. Only renders have it."""
    return tree.use(_mist_group(), points, voxels * voxel, density, voxel)
