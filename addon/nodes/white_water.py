"""White water: a finer, billowing skin over the thick foam, made at render time from the water's attributes."""

from typing import Any

from .builder import Tree, Wire

THICK = 0.62  # foam under this lies flat
SUBDIVISIONS = 2
FLECKS = 5  # for each vertex of the skin
RAISED = "white_water"  # the attribute by which the water's material knows this skin


def _billows(tree: Tree, place: Wire, time: Wire) -> Wire:
    """Round lumps with creases between them, from about 0 to 1 in each part."""
    total: Any = 0.0
    for size, pace, share in ((1.5, 0.7, 1.6), (0.5, 1.3, 1.5)):
        lumps = tree.noise(place / size + tree.vector(z=time * pace), 1.0, 1.0)["Color"]
        total = tree.math("ABSOLUTE", lumps - 0.5) * share + total
    return total


def _flecks(tree: Tree, skin: Wire, time: Wire, scale: Wire) -> Wire:
    """Drops that hop from the billows. Each is known by its place at rest, so it lasts from frame to frame."""
    points = tree.node("GeometryNodeMeshToPoints", skin, tree.math("GREATER_THAN", tree.attribute(RAISED), 0.1))
    points = tree.node("GeometryNodeDuplicateElements", points, Amount=FLECKS)
    seed = tree.attribute("rest", "FLOAT_VECTOR") * (1.0, 1.0, 0.0) / scale
    key = tree.math("FLOOR", seed * 40.0 + 0.37) + tree.vector(z=points["Duplicate Index"])
    luck = tree.node("ShaderNodeTexWhiteNoise", key)
    tufts = tree.noise(seed + tree.vector(z=time * 1.6), 1.7, 1.0)
    vigour = tree.ramp(tufts, 0.42, 0.72, 0.2, 1.0) * tree.ramp(tree.attribute(RAISED), 0.1, 0.9) * scale
    age = tree.math("FRACT", time * 1.7 + luck)
    arc = age * (1 - age) * 4
    throw = tree.math("MULTIPLY_ADD", luck["Color"], (0.5, 0.5, 0.42), (-0.25, -0.25, 0.0))
    throw = throw * tree.vector(age + 0.3, age + 0.3, arc * luck["Color"].xyz()[2])
    points = tree.node("GeometryNodeSetPosition", points, Offset=throw * vigour)
    size = tree.remap(luck["Color"].xyz()[2], 0, 1, 0.03, 0.008) * tree.math("SQRT", arc * vigour * scale)
    return tree.node("GeometryNodeSetPointRadius", points, Radius=size)


def build_white_water(group: Any, water: Any, fleck_material: Any) -> None:
    """`set_numbers` fills in the named Value nodes."""
    tree = Tree(group)
    tree.input("Geometry", "Geometry")
    with tree.section("Thick foam, in finer faces"):
        mesh = tree.node("GeometryNodeObjectInfo", water)["Geometry"]
        foam, scale = tree.attribute("foam"), tree.value("Scene Scale", 1)
        spacing = tree.math("LENGTH", tree.attribute("spacing", "FLOAT_VECTOR")) / tree.value("Cell Size", 1)
        raised = tree.ramp(foam, THICK, 1.0) * tree.ramp(spacing, 2, 5, 1, 0)
        mesh = tree.store(mesh, RAISED, raised * tree.ramp(tree.attribute("depth") / scale, 0.01, 0.45))
        wanted = tree.node("GeometryNodeFieldOnDomain", tree.attribute(RAISED), domain="FACE")
        mesh = tree.node("GeometryNodeSeparateGeometry", mesh, tree.math("GREATER_THAN", wanted, 0.01), domain="FACE")
        mesh = tree.node("GeometryNodeSubdivideMesh", mesh, SUBDIVISIONS)
    with tree.section("Billows, which tumble with the flow"):
        drift = tree.attribute("drift", "FLOAT_VECTOR")
        place = (tree.node("GeometryNodeInputPosition") - drift * 0.5) / scale
        time = tree.attribute("clock") / tree.math("SQRT", scale)
        billows = _billows(tree, place, time)
        height = tree.value("White Water", 1)
        lift = tree.math("MULTIPLY_ADD", billows, (0.45, 0.45, 0.62), (-0.17, -0.17, -0.03))
        lift = lift * (tree.attribute(RAISED) * height * scale) + tree.vector(z=scale * 0.004)
        mesh = tree.node("GeometryNodeRemoveAttribute", mesh, Name="custom_normal")
        mesh = tree.node("GeometryNodeSetPosition", mesh, Offset=lift)
    with tree.section("Flecks"):
        flecks = tree.node("GeometryNodeSetMaterial", _flecks(tree, mesh, time, scale), Material=fleck_material)
        mesh = tree.join(mesh, flecks)
    with tree.section("Only where it is seen"):
        hidden = tree.node("GeometryNodeIsViewport") * tree.math("LESS_THAN", tree.value("Viewport Detail", 0), 0.5)
        shown = tree.math("GREATER_THAN", height, 0) * (1 - hidden) * (1 - tree.value("Under Water", 0))
        mesh = tree.node("GeometryNodeSwitch", shown, None, mesh, input_type="GEOMETRY")
    tree.finish(Geometry=mesh)
