"""White water: a finer, billowing skin over the thick foam, made at render time from the water's attributes."""

from typing import Any

from ...sim.surface.view import STEP
from .builder import FLAT, Tree, Wire, new_material
from .curl import build_curl_spray
from .digests import FOAM_AMOUNT
from .grains import grains_group
from .grid_sampling import is_lattice
from .shared import own_group, shared

CURL_SPRAY = "Curl Spray"
THICK = 0.62  # foam under this lies flat
HURRIED = "Hurried"  # the Value node that is 1 while a bake plays on its own grid, to be quick
SOLID_FROM = 0.25  # the foam that Solid view shows
SUBDIVISIONS = 2
RAISED = "white_water"
# EEVEE allows the water's material few attributes, so the skin marks this one's z: 1 in a crease, and 2 on a billow.
MARK = "added_slope"
PUFFS = (1.6, 0.62, 0.25, 0.1)  # the sizes of the lumps
CYCLE, TRAVEL = 1.2, 4.0  # the seconds that a billow lasts and the metres that it rolls, at full scale
SOON = 0.02  # of a cycle: the step over which the billows' own motion is found


def cycle_numbers(scale: float, loop: float) -> dict[str, float]:
    """A whole number of billows' lives fits a loop, so that it has no seam."""
    seconds = CYCLE * scale**0.5
    count = max(round(loop / seconds), 1) if loop else 1000
    return {"Cycle": loop / count if loop else seconds, "Cycles to Repeat": count}


def _skin(tree: Tree, water: Any, scale: Wire, amount: Wire) -> dict[str, Wire]:
    mesh = tree.node("GeometryNodeObjectInfo", water)["Geometry"]
    with tree.section("How much each vertex is raised"):
        spacing = tree.math("LENGTH", tree.attribute("spacing", "FLOAT_VECTOR") * FLAT) / scale
        step = tree.attribute(STEP) / scale  # a wake has fine cells of its own, however coarse the grid is
        spacing = tree.mix(spacing, tree.math("MINIMUM", spacing, step * 4), tree.math("GREATER_THAN", step, 0))
        room = tree.ramp(tree.attribute("depth") / scale, 0.01, 0.35) * tree.ramp(spacing, 2.5, 5, 1, 0)
        mesh = tree.store(
            mesh, RAISED, tree.ramp(tree.attribute("foam") * tree.math("MINIMUM", amount, 1.2), THICK, 1.0) * room
        )
    with tree.section("Only those faces"):
        raised = tree.node("GeometryNodeFieldOnDomain", tree.attribute(RAISED), domain="FACE")
        mesh = tree.node("GeometryNodeSeparateGeometry", mesh, tree.math("GREATER_THAN", raised, 0.01), domain="FACE")
        welded = tree.node("GeometryNodeMergeByDistance", mesh, Distance=scale * 1e-3)  # or its patches would tear
        mesh = tree.switch(is_lattice(tree, mesh), mesh, welded)
    with tree.section("The way that they roll"):
        flow = tree.attribute("velocity", "FLOAT_VECTOR") * FLAT
        flow = tree.node("GeometryNodeBlurAttribute", flow, data_type="FLOAT_VECTOR", Iterations=16)
        mesh = tree.store(mesh, "heading", flow / (tree.math("LENGTH", flow) + scale * 0.4))
        mesh = tree.store(mesh, "outward", tree.attribute("custom_normal", "FLOAT_VECTOR"))
        mesh = tree.node("GeometryNodeRemoveAttribute", mesh, Name="custom_normal")
    with tree.section("Finer, unless the camera's mesh is so already"):
        cells = tree.attribute(STEP) / tree.attribute("spacing", "FLOAT_VECTOR").xyz()[0]
        cells, parts = tree.mix(1.0, cells, tree.math("GREATER_THAN", cells, 0)), []
        for level in range(SUBDIVISIONS):
            fine = tree.math("LESS_THAN", cells, 1.5 * 2.0 ** (level - SUBDIVISIONS))
            chosen = tree.node("GeometryNodeSeparateGeometry", mesh, fine, domain="FACE")
            parts.append(tree.node("GeometryNodeSubdivideMesh", chosen, level))
            mesh = chosen["Inverted"]
        return {"Skin": tree.join(*parts, tree.node("GeometryNodeSubdivideMesh", mesh, SUBDIVISIONS))}


@shared("Swashline Billows")
def _billows(name: str) -> Any:
    """Round lumps with creases between them. Two sets take turns, or the flow would draw them out for ever."""
    tree = Tree.group(name, "GeometryNodeTree")
    scale, cycles, repeat = tree.input("Scene Scale"), tree.input("Cycles"), tree.input("Repeat")
    with tree.section("Each place keeps its own time"):
        place = tree.attribute("rest", "FLOAT_VECTOR") * FLAT / scale
        now, heading = cycles + tree.noise(place, 0.12, 0.0) * 2, tree.attribute("heading", "FLOAT_VECTOR")
        upright, total, surge = tree.node("GeometryNodeInputPosition") / scale, tree.vector(), tree.vector()
    for label, start in (("First set", 0.0), ("Second set", 0.5)):
        with tree.section(label):
            age = tree.math("FRACT", turn := now + start) - 0.5
            seed = tree.math("FLOORED_MODULO", tree.math("FLOOR", turn), repeat) + start
            # They are carried along, and tumble down the front.
            rolled = upright - heading * (age * TRAVEL) + tree.vector(z=seed * 7 + age * 0.6)
            puffs = [tree.math("ABSOLUTE", tree.noise(rolled, 1 / size, 0.0) - 0.5) for size in PUFFS]
            heights = [one * (size / PUFFS[0]) ** 0.62 for one, size in zip(puffs, PUFFS, strict=True)]
            share = tree.ramp(tree.math("ABSOLUTE", age), 0, 0.5, 1, 0)
            total = total + tree.vector(sum(heights[1:], heights[0]), sum(puffs[2:], puffs[1])) * share
            surge = surge + (tree.noise(rolled, 0.4, 1.0)["Color"] - 0.5) * share
    with tree.section("Lumpier on a front, in deep water, and on a plunging wave's splash"):
        outward, (lumps, crease, _) = tree.attribute("outward", "FLOAT_VECTOR"), total.xyz()
        depth, curl = tree.attribute("depth") / scale, tree.attribute("curl", "FLOAT_VECTOR").xyz()[2]
        front = tree.remap(outward.xyz()[2], 1.0, 0.85, 0.5, 0.85) * tree.ramp(depth, 0.5, 3.0, 1, 2.4)
        front = tree.math("MAXIMUM", front, (tree.math("MINIMUM", depth, 4) * 0.42 + 0.7) * curl)
        lift = tree.math("NORMALIZE", outward + heading * 0.35) * (lumps * front) + surge * (1.3, 1.3, 0.0)
        lift = lift + tree.vector(z=tree.math("MAXIMUM", surge.xyz()[2] + 0.05, 0) * 0.9)
    return tree.finish(Lift=lift * tree.attribute(RAISED), Fullness=tree.ramp(crease, 0.12, 0.42))


@shared("Swashline Solid Foam")
def _solid_foam(name: str) -> Any:
    """A sheet that rises through the water where there is foam. Solid view draws it white, and no engine sees it."""
    material, shader = new_material(name)
    material.diffuse_color, material.roughness = (0.9, 0.92, 0.92, 1.0), 1.0
    shader.add("ShaderNodeOutputMaterial", shader.node("ShaderNodeBsdfTransparent", 1.0))
    shader.finish()
    tree = Tree.group(name, "GeometryNodeTree")
    water, scale, foam = tree.input("Water", "Geometry"), tree.input("Scale"), tree.attribute("foam")
    foamy = tree.math("GREATER_THAN", foam, 0.3 * SOLID_FROM)
    sheet = tree.node("GeometryNodeSeparateGeometry", water, foamy, domain="FACE")
    lift = tree.math("MINIMUM", (foam - SOLID_FROM) * scale * 0.15, tree.attribute("depth") * 2)
    sheet = tree.node("GeometryNodeSetPosition", sheet, Offset=tree.vector(z=lift))
    sheet = tree.node("GeometryNodeSetMaterial", sheet, Material=material)
    return tree.finish(Sheet=sheet)


def build_white_water(group: Any, water: Any, fleck_material: Any) -> None:
    """`set_numbers` fills in the named Value nodes."""
    tree = Tree(group)
    tree.input("Geometry", "Geometry")
    with tree.section("Set by Swashline"):
        scale, height = tree.value("Scene Scale", 1), tree.value("White Water", 1)
        cycle, repeat = tree.value("Cycle", CYCLE), tree.value("Cycles to Repeat", 1)
        amount, under = tree.value(FOAM_AMOUNT, 1), tree.value("Under Water", 0)
        playing = tree.value("Bake Offset", 0), tree.value("Bake Speed", 1), tree.value("Curl Amount", 1)
        pace = tree.value("Time Scale", 1) * tree.value("Time Stretch", 1) * playing[1]
    with tree.section("Billows"):
        now, soon = (tree.use(_billows(), scale, tree.attribute("clock") / cycle + lead, repeat) for lead in (0, SOON))
        skin = tree.part("Thick Foam", _skin, water, scale, amount)
        skin = tree.capture(skin, Lift=now, Fullness=now["Fullness"], Change=soon - now)
        size, fullness = height * scale * (1 - under), skin["Fullness"]
        lift, tumbling = (
            skin["Lift"] * size + tree.vector(z=scale * 0.004),
            skin["Change"] * (size * pace / (cycle * SOON)),
        )
        skin = tree.store(skin, MARK, tree.attribute(MARK, "FLOAT_VECTOR") + tree.vector(z=fullness + 1))
        skin = tree.node("GeometryNodeSetPosition", skin, Offset=lift)
    with tree.section("Water in the air"):
        strength = tree.attribute(RAISED) * tree.math("MINIMUM", height, 2)
        grain = tree.use(
            grains_group(), skin, scale, strength, fullness, tumbling, cycle, repeat, under, pace, name="Grains"
        )
        thrown = tree.use(
            own_group(CURL_SPRAY, build_curl_spray), *playing, amount, tree.value("Mist", 1), scale, name=CURL_SPRAY
        )
        drops = tree.join(grain, tree.store(thrown, "velocity", tree.attribute("velocity", "FLOAT_VECTOR") * pace))
        drops = tree.node("GeometryNodeSetMaterial", drops, Material=fleck_material)
        mesh = tree.switch(under, tree.join(skin, drops, thrown["Mist"]), drops)
    with tree.section("Only where it is seen"):
        hidden = tree.node("GeometryNodeIsViewport") * tree.math("LESS_THAN", tree.value("Viewport Detail", 0), 0.5)
        shown = tree.math("GREATER_THAN", height, 0) * (1 - hidden)
        below = tree.node("GeometryNodeObjectInfo", water)["Geometry"]
        flat = tree.switch(
            is_lattice(tree, below) + tree.value(HURRIED, 0), None, tree.use(_solid_foam(), below, scale)
        )
        mesh = tree.switch(hidden, tree.switch(shown, None, mesh), flat)
    tree.finish(Geometry=mesh)
