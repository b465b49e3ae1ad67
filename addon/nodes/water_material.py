"""The water's material. It works in the water's own space, whose unit is the metre."""

from typing import Any, NamedTuple

import bpy

from .builder import Tree, Wire, shared
from .far_waves import build_far_waves
from .foam import foam_group
from .white_water import RAISED

LOOK, FAR_WAVES, UNDER_WATER = "Look", "Far Waves", "Under Water"
IOR = 1.333
FLAT = (1.0, 1.0, 0.0)


class Scene(NamedTuple):
    """What each part of the shader starts from. Lengths are in units of the scene's scale."""

    pattern: Wire  # a place that travels with the water
    tumbling: Wire  # one that follows it only in part, and so is not drawn out into streaks
    rest: Wire
    height: Wire
    depth: Wire
    time: Wire
    foam: Wire
    view: Wire
    distance: Wire


def _to(tree: Tree, space: str, vector: Wire) -> Wire:
    spaces = {"convert_from": "WORLD" if space == "OBJECT" else "OBJECT", "convert_to": space}
    return tree.node("ShaderNodeVectorTransform", vector, vector_type="NORMAL", **spaces)


def _read_scene(tree: Tree, scale: Wire, loop: Wire) -> Scene:
    place = tree.node("ShaderNodeTexCoord")["Object"] / scale
    rest = tree.attribute("rest", "FLOAT_VECTOR") / scale
    clock = tree.attribute("clock")
    # In a loop the noises run forwards and then back, which cannot be seen.
    clock = tree.mix(clock, tree.math("PINGPONG", clock, loop / 2), tree.math("GREATER_THAN", loop, 0))
    eye = tree.node(
        "ShaderNodeVectorTransform", (0.0, 0.0, 0.0), vector_type="POINT", convert_from="CAMERA", convert_to="OBJECT"
    )
    height, drift = place.xyz()[2], tree.attribute("drift", "FLOAT_VECTOR") / scale
    return Scene(
        pattern=rest * FLAT - drift,
        tumbling=place - drift * tree.remap(tree.attribute("foam"), 0.3, 0.8, 1.0, 0.5),
        rest=rest * FLAT,
        height=height,
        depth=height - rest.xyz()[2],
        time=clock / tree.math("SQRT", scale),
        foam=tree.attribute("foam"),
        view=_to(tree, "OBJECT", tree.node("ShaderNodeNewGeometry")["Incoming"]),
        distance=tree.math("DISTANCE", place, eye / scale),
    )


def _normal(tree: Tree, scene: Scene, far: Wire, ripples: Wire, heading: Wire) -> Wire:
    mesh = _to(tree, "OBJECT", tree.node("ShaderNodeNewGeometry")["Normal"])
    side = tree.math("SIGN", mesh.xyz()[2])  # -1 from under water
    turned = tree.node("ShaderNodeVectorRotate", scene.pattern, rotation_type="Z_AXIS", invert=True, Angle=heading)
    slopes = []
    for size, pace, strength in ((1.3, 0.55, 0.5), (0.27, 1.5, 0.75)):
        place = turned * (1 / size, 0.55 / size, 0.0) + tree.vector(z=scene.time * pace)
        slopes.append((tree.noise(place, 1.0, 1.5, 0.6)["Color"] - 0.5) * (strength * 1.25, strength * 0.8, 0.0))
    ripple = tree.node("ShaderNodeVectorRotate", slopes[0] + slopes[1], rotation_type="Z_AXIS", Angle=heading)
    gusts = tree.remap(
        tree.noise(scene.rest + tree.vector(x=scene.time * 0.6), 0.011, 3.0, 0.6, flat=True), 0.3, 0.7, 0.55, 1.35
    )
    slope = (ripple * ripples + far) * (gusts * tree.ramp(scene.depth, -0.1, 0.55))
    normal = tree.math("NORMALIZE", mesh / tree.math("ABSOLUTE", mesh.xyz()[2]) - slope * side)
    # At a grazing angle one sees mostly the slopes that face the eye; without this the horizon is pale.
    facing = tree.math("DOT_PRODUCT", normal, scene.view)
    lean = tree.math("SMOOTH_MAX", facing, tree.ramp(scene.distance, 10, 400, 0.03, 0.2), 0.25) - facing
    return _to(tree, "WORLD", tree.math("NORMALIZE", normal + scene.view * lean))


def _caustics(tree: Tree, scene: Scene, place: Wire, strength: Wire) -> Wire:
    """A factor of about 1 on the light that reaches the bed."""
    swell = tree.noise(place + tree.vector(z=scene.time * 0.8), 1.7, 0.6)["Color"]
    # Two sets of contours make a net that is brightest at its knots. The third channel varies their strength.
    near = tree.math("MAXIMUM", 1.0 - tree.math("ABSOLUTE", swell - 0.5) * 11.0, 0.0)
    lines = tree.math("DOT_PRODUCT", near * near, FLAT) * tree.remap(swell.xyz()[2], 0.3, 0.7, 0.35, 1.15)
    focus = tree.ramp(scene.depth, 0.05, 0.7) * tree.ramp(scene.depth, 2, 12, 1, 0.2) * strength
    return 1 + (lines * (lines * 0.6 + 0.75) - 0.42) * focus


def _look_group(name: str) -> Any:
    tree = Tree.group(name)
    shallow = tree.input(
        "Shallow Color", "Color", (0.46, 0.81, 0.84), "What white sand looks like through a metre of water"
    )
    deep = tree.input("Deep Color", "Color", (0.004, 0.034, 0.075), "The color where no bed shows")
    clarity = tree.input("Clarity", "Float", 1.0, "How far one sees into the water")
    cloud_colour = tree.input("Tracer Color", "Color", (0.33, 0.36, 0.25), "The color of stirred-up sand, or of dye")
    cloudiness = tree.input("Tracer Amount", "Float", 1.0, "How much the tracer clouds the water")
    foam_colour = tree.input("Foam Color", "Color", (0.88, 0.88, 0.86))
    foam_amount = tree.input("Foam Amount", "Float", 1.0, "A factor on the simulated foam", 4)
    foam_scale = tree.input("Foam Scale", "Float", 1.0, "The size of the foam's pattern")
    ripples = tree.input("Ripples", "Float", 1.0, "The steepness of wind ripples", 4)
    caustic_strength = tree.input("Caustics", "Float", 0.7, "The contrast of the light on the bed", 2)
    scale, heading, loop = tree.input("Scene Scale"), tree.input("Wind Direction"), tree.input("Loop")
    far, far_whitecaps = tree.input("Far Waves", "Vector"), tree.input("Far Whitecaps")

    with tree.section("Attributes"):
        scene = _read_scene(tree, scale, loop)
    with tree.section("Ripples"):
        normal = _normal(tree, scene, far, ripples, heading)
    with tree.section("Foam"):
        age = tree.math("MAXIMUM", scene.foam, far_whitecaps * tree.ramp(scene.depth, 0, 1))
        age = tree.math("MINIMUM", age * foam_amount, 1)
        foam = tree.use(
            shared("Swashline Foam", foam_group),
            (scene.pattern + tree.vector(z=scene.height)) / foam_scale,
            age,
            scene.time,
            scene.tumbling / foam_scale,
        )
        geometry = tree.node("ShaderNodeNewGeometry")
        raised = tree.math("GREATER_THAN", tree.attribute(RAISED), 0)
        froth_normal = tree.math("NORMALIZE", geometry["Normal"] + (0.0, 0.0, 0.6) + foam["Relief"] * FLAT)
        froth = tree.node("ShaderNodeBsdfDiffuse", foam_colour * foam["Light"], Normal=froth_normal)
        froth = tree.mix(froth, tree.node("ShaderNodeBsdfTranslucent", foam_colour), geometry["Backfacing"] * 0.6)
    with tree.section("Color by depth"):
        # Light goes down and comes back, further at a slant. Far out, a made-up flat bed reads as deep.
        slant = tree.remap(tree.math("ABSOLUTE", scene.view.xyz()[2]), 0, 1, 1.25, 1.0)
        offshore = tree.ramp(tree.math("LENGTH", scene.rest), 150, 1500, 1, 3)
        path = tree.math("MAXIMUM", scene.depth, 0) * slant * offshore / clarity
        tint = tree.math("POWER", shallow, path)
        clouds = (tree.attribute("tracer") * cloudiness * tree.remap(foam["Patches"], 0.35, 0.7, 0.1, 1.0)) * tree.ramp(
            scene.depth, 0, 0.7
        )
        clouds = tree.math("MINIMUM", clouds * 0.8, 0.9)
        bubbles = tree.ramp(age, 0.1, 0.9) * tree.ramp(scene.depth, 0, 0.9) * 0.5
        tilt = tree.math("DOT_PRODUCT", _to(tree, "OBJECT", normal) * FLAT, scene.view)
        crest = tree.ramp(scene.height, 0.0, 1.1) * tree.ramp(tilt, -0.05, 0.4) * 0.5
        glow = tree.math("POWER", shallow, 4.2) * (0.55, 0.6, 0.45)
        body = deep * (1 - tree.math("POWER", shallow.xyz()[1], path))
        for colour, share in ((glow, crest), (cloud_colour, clouds), (shallow * foam_colour * 0.8, bubbles)):
            body = tree.mix(body, colour, share)
        # Faces that lean towards the eye look into deeper, darker water. From the air, this is what draws the waves.
        relief = tree.mix(1.0, tree.remap(tilt, -0.3, 0.3, 1.6, 0.4), tree.ramp(scene.depth, 0.5, 3.0))
        clear = (1 - crest) * (1 - clouds) * (1 - bubbles) * relief
        under = geometry["Backfacing"]
        tint, body = tree.mix(tint * clear, (1.0, 1.0, 1.0), under), body * (1 - under)
    with tree.section("Caustics"):
        sight = tree.math("REFRACT", scene.view * -1.0, (0.0, 0.0, 1.0), 1 / IOR)
        bed = scene.rest + sight * FLAT * (scene.depth / tree.math("ABSOLUTE", sight.xyz()[2]))
        cast, painted = (_caustics(tree, scene, place, caustic_strength) for place in (scene.rest, bed))
    with tree.section("Surface"):
        roughness = tree.remap(
            tree.math("LOGARITHM", scene.distance, 10), 1, 2.8, 0.07, 0.26
        )  # ripples too small to see
        gloss = tree.node("ShaderNodeBsdfAnisotropic", 1.0, roughness, Normal=normal)
        fresnel = tree.node("ShaderNodeFresnel", IOR, normal)
        scattered = tree.node("ShaderNodeBsdfDiffuse", body, Normal=normal)
        edge = tree.math("MAXIMUM", tree.ramp(scene.depth, 0, 0.025), foam * tree.ramp(scene.depth, 0, 0.004))
        edge = tree.mix(edge, foam, raised)  # the raised skin is foam or nothing
        nothing = tree.node("ShaderNodeBsdfTransparent", 1.0)
        alarm = tree.node("ShaderNodeEmission", (1.0, 0.0, 1.0), 5.0)

        def surface(through: Wire) -> Wire:
            refracted = tree.node("ShaderNodeBsdfRefraction", through, 0.0, IOR, normal)
            water = tree.mix(tree.node("ShaderNodeAddShader", refracted, scattered), gloss, fresnel)
            return tree.mix(nothing, tree.mix(water, froth, tree.math("MAXIMUM", foam, raised)), edge)

        eevee, cycles = surface(tint * painted), surface(tint)
    with tree.section("Light passes straight to the bed"):
        ray = tree.node("ShaderNodeLightPath")
        shade = 1 - 0.25 * scene.foam
        sunlight = tree.node(
            "ShaderNodeBsdfTransparent", tree.mix(shade, cast * shade, ray["Is Shadow Ray"] * (1 - raised))
        )
        cycles = tree.mix(cycles, sunlight, tree.math("MAXIMUM", ray["Is Shadow Ray"], ray["Is Diffuse Ray"]))
        eevee = tree.mix(eevee, nothing, ray["Is Shadow Ray"])
        missing = tree.attribute("missing")
        cycles, eevee = tree.mix(cycles, alarm, missing), tree.mix(eevee, alarm, missing)
    with tree.section("Seen from under water"):
        absorption = tree.vector(*(0.32 * (0 - tree.math("LOGARITHM", part, 2.71828)) for part in shallow.xyz()))
        absorption = (
            absorption
            / (clarity * scale)
            * tree.math("LESS_THAN", tree.node("ShaderNodeLightPath")["Transmission Depth"], 0.5)
        )
        haze = (deep * 1.5 + tree.math("POWER", shallow, 4.0) * 0.28) * absorption
        volume = tree.node("ShaderNodeVolumeCoefficients", absorption, 0.0, 0.0, haze)
    return tree.finish(Cycles=cycles, EEVEE=eevee, Volume=volume)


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
        look = tree.use(
            shared("Swashline Look", _look_group), name=LOOK, Far_Waves=far, Far_Whitecaps=far["Whitecaps"], **numbers
        )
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
