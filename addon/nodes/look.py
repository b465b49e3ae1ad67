"""The node group that shades the water. It works in the water's own space, whose unit is the metre."""

import math
from typing import Any

from .builder import FLAT, Tree, Wire
from .foam import SLIP_CYCLE, foam_group
from .shared import shared
from .wakes import BULGE
from .white_water import MARK, THICK

IOR = 1.333
GLASSY = 0.09  # the least roughness
GLOW = 0.95  # of thick foam that is lit from behind
AOVS = ("foam", "white_water", "wetness", "water_depth")
Outputs = dict[str, Wire]


def _to(tree: Tree, space: str, vector: Wire) -> Wire:
    spaces = {"convert_from": "WORLD" if space == "OBJECT" else "OBJECT", "convert_to": space}
    return tree.node("ShaderNodeVectorTransform", vector, vector_type="NORMAL", **spaces)


def _attributes(tree: Tree, given: Wire) -> Outputs:
    """What the other parts start from. Lengths are in units of the scene's scale."""
    scale, loop = given["Scene Scale"], given["Loop"]
    with tree.section("Where"):
        place = tree.node("ShaderNodeTexCoord")["Object"] / scale
        rest, drift = (tree.attribute(name, "FLOAT_VECTOR") / scale for name in ("rest", "drift"))
        height, level_rest, foam = place.xyz()[2], rest * FLAT, tree.attribute("foam")
        mark = tree.attribute(MARK, "FLOAT_VECTOR").xyz()[2]
        found = {
            "Pattern": level_rest - drift,  # travels with the water
            "Tumbling": place - drift * tree.remap(foam, 0.3, 0.8, 1.0, 0.5),  # is not drawn out into streaks
            "Rest": level_rest,
            "Height": height,
            "Depth": height - rest.xyz()[2],
            "Foam": foam,
            "Curl": tree.attribute("curl", "FLOAT_VECTOR").xyz()[2],
            "Raised": tree.math("GREATER_THAN", mark, 0),
            "Crease": tree.math("GREATER_THAN", mark, 0) * (2 - mark),
        }
    with tree.section("When"):
        clock, cycle = tree.attribute("clock"), tree.math("SQRT", scale) * SLIP_CYCLE
        looping, turns = tree.math("GREATER_THAN", loop, 0), tree.math("CEIL", loop / cycle)
        cycle = tree.mix(cycle, loop / turns, looping)
        found |= {"Turn": clock / cycle, "Slip": drift * (tree.attribute("slip") * cycle)}
        # In a loop the noises run forwards and then back, which cannot be seen.
        clock = tree.mix(clock, tree.math("PINGPONG", clock, loop / 2), looping)
        found["Time"] = clock / tree.math("SQRT", scale)
    with tree.section("Streaks, which run up a curling wave's face and over its lip"):
        across = tree.attribute("curl", "FLOAT_VECTOR") * FLAT / scale + tree.vector(
            z=height * 0.12 + found["Time"] * 0.1
        )
        found["Streaks"] = (tree.noise(across, 2.6, 4.0, 0.72)["Color"] - 0.5) * found["Curl"]
    with tree.section("The eye"):
        spaces = {"convert_from": "CAMERA", "convert_to": "OBJECT"}
        eye = tree.node("ShaderNodeVectorTransform", (0.0, 0.0, 0.0), vector_type="POINT", **spaces)
        found["View"] = _to(tree, "OBJECT", tree.node("ShaderNodeNewGeometry")["Incoming"])
        return found | {"Distance": tree.math("DISTANCE", place, eye / scale)}


def _leaning(tree: Tree, normal: Wire, view: Wire, least: Any) -> Wire:
    facing = tree.math("DOT_PRODUCT", normal, view)
    return tree.math("NORMALIZE", normal + view * (tree.math("SMOOTH_MAX", facing, least, least) - facing))


def _ripples(tree: Tree, given: Wire, at: Wire) -> Outputs:
    with tree.section("On the mesh's normal"):
        mesh = _to(tree, "OBJECT", tree.node("ShaderNodeNewGeometry")["Normal"])
        up = mesh.xyz()[2]  # negative from under water
        slope = (given["Far Waves"] + given["Wind Ripples"] * given["Ripples"]) * tree.math("SIGN", up)
        # On an upright face, ripples tilt it up and down instead.
        upright = tree.vector(z=tree.math("DOT_PRODUCT", slope, mesh)) * at["Curl"]
        strength = tree.math("MAXIMUM", tree.math("ABSOLUTE", up), at["Curl"] * 0.7)
        normal = tree.math("NORMALIZE", mesh + (upright - slope) * strength + at["Streaks"] * (0.5 * (1 - up * up)))
    with tree.section("Roughness stands for the slopes that are too fine to see"):
        waves, ripples, _ = given["Unseen Slopes"].xyz()
        deviation = tree.math("SQRT", waves + ripples * given["Ripples"] * given["Ripples"] + GLASSY**4)
    with tree.section("Only slopes that face the eye show"):
        normal = _leaning(tree, normal, at["View"], tree.ramp(at["Distance"], 5, 300, 0.04, 0.1))
        facets = _leaning(tree, normal, at["View"], tree.math("MULTIPLY_ADD", deviation, 1.25, 0.06))
    return {
        "Normal": _to(tree, "WORLD", normal),
        "Facets": _to(tree, "WORLD", facets),
        "Roughness": tree.math("SQRT", deviation),
        "Tilt": tree.math("DOT_PRODUCT", normal * FLAT, at["View"]),
    }


def _foam(tree: Tree, given: Wire, at: Wire) -> Outputs:
    with tree.section("How much"):
        age = tree.math("MAXIMUM", at["Foam"], given["Far Whitecaps"])
        age = age * (
            1 + at["Streaks"].xyz()[0] * tree.ramp(age, 0.6, 0.95, 4.0, tree.ramp(at["Depth"], 0.3, 1.2, 3.0, 0.0))
        )
        age = tree.node("ShaderNodeClamp", age * given["Foam Amount"])
    with tree.section("Pattern"):
        place, grain, slip = (at[name] / given["Foam Scale"] for name in ("Pattern", "Tumbling", "Slip"))
        cover = tree.use(foam_group(), place, grain, age, at["Time"], slip, at["Turn"])
    with tree.section("Shading"):
        geometry, colour = tree.node("ShaderNodeNewGeometry"), given["Foam Color"] * cover["Light"]
        # Less light gets into the creases between billows, and it has been through water.
        colour = colour * tree.mix(
            1.0, tree.math("POWER", given["Shallow Color"], 0.3) * 0.62, at["Crease"] * tree.ramp(age, THICK, 1.0)
        )
        relief = _to(tree, "WORLD", cover["Relief"] * FLAT) * tree.math("LENGTH", cover["Relief"] * FLAT)
        normal = tree.math("NORMALIZE", geometry["Normal"] + (0.0, 0.0, 0.4) + relief)
        # Thick foam scatters light onwards, so it glows between the eye and the sun.
        onward = tree.math("NORMALIZE", geometry["Incoming"] + geometry["Normal"] * 0.6 + relief)
        through = tree.ramp(age, 0.5, 0.9, 0, GLOW) * tree.mix(0.4, 1.0, at["Raised"])
        through = through * tree.ramp(at["View"].xyz()[2], 0.1, 0.7, 1, 0.3)
        through = tree.math("MAXIMUM", through, geometry["Backfacing"] * 0.6)
        froth = tree.node(
            "ShaderNodeAddShader",
            tree.node(
                "ShaderNodeBsdfDiffuse",
                colour * (1 - tree.math("MAXIMUM", geometry["Backfacing"] * 0.6, through * 0.17)),
                Normal=normal,
            ),
            tree.node("ShaderNodeBsdfTranslucent", colour * through, Normal=onward),
        )
    return {"Froth": froth, "Cover": cover, "Freshness": age, "Patches": cover["Patches"], "Relief": cover["Relief"]}


def _colour(tree: Tree, given: Wire, at: Wire, tilt: Wire, foam: Wire) -> Outputs:
    shallow, depth = given["Shallow Color"], at["Depth"]
    with tree.section("Light goes down and comes back"):
        slant = tree.remap(tree.math("ABSOLUTE", at["View"].xyz()[2]), 0, 1, 1.25, 1.0)
        offshore = tree.ramp(tree.math("LENGTH", at["Rest"]), 150, 1500, 1, 3)  # a made-up flat bed reads as deep
        path = tree.math("MAXIMUM", depth, 0) * slant * offshore / given["Clarity"]
        tint = tree.math("POWER", shallow, path)
        body = given["Deep Color"] * (1 - tree.math("POWER", shallow.xyz()[1], path))
    with tree.section("Faces that lean towards the eye are darker"):
        tint = tint * tree.mix(1.0, tree.remap(tilt, -0.3, 0.3, 1.6, 0.4), tree.ramp(depth, 0.5, 3.0))
    with tree.section("Light through thin crests"):
        crest = tree.ramp(at["Height"], 0.0, 1.1) * tree.ramp(tilt, -0.05, 0.4, 0, 0.5)
        edge_on = tree.ramp(tilt, 0.25, 0.6, 0, 0.5) * tree.ramp(at["View"].xyz()[2], 0.05, 0.2, 1, 0)
        crest = crest * tree.ramp(depth, 7, 16, tree.ramp(depth, 0.15, 0.9), edge_on)  # neither swash nor ocean swell
        body, tint = tree.mix(body, tree.math("POWER", shallow, 4.2) * (0.55, 0.6, 0.45), crest), tint * (1 - crest)
    with tree.section("Clouds of sand or dye"):
        clouds = tree.attribute("tracer") * given["Tracer Amount"] * tree.remap(foam["Patches"], 0.35, 0.7, 0.08, 0.8)
        clouds = tree.math("MINIMUM", clouds * tree.ramp(depth, 0, 0.7), 0.9)
        body, tint = tree.mix(body, given["Tracer Color"], clouds), tint * (1 - clouds)
    with tree.section("Bubbles under the foam"):
        bubbles = tree.ramp(foam["Freshness"], 0.1, 0.9) * tree.ramp(depth, 0, 0.9, 0, 0.5)
        body, tint = tree.mix(body, shallow * given["Foam Color"] * 0.8, bubbles), tint * (1 - bubbles)
    with tree.section("None of it from below"):
        under = tree.node("ShaderNodeNewGeometry")["Backfacing"]
        return {"Tint": tree.mix(tint, (1.0, 1.0, 1.0), under), "Body": body * (1 - under)}


def _lip(tree: Tree, given: Wire, at: Wire, colour: Wire) -> Outputs:
    with tree.section("A curling wave scatters the light that comes through it"):
        thickness = tree.math("MAXIMUM", at["Depth"], 0) * (1 + at["Streaks"].xyz()[1] * 1.5)
        scattered = at["Curl"] * tree.ramp(thickness, 0.0, 0.2, 0.35, 0.8) * tree.math("POWER", 0.6, thickness)
        level = tree.math("ABSOLUTE", _to(tree, "OBJECT", tree.node("ShaderNodeNewGeometry")["Normal"]).xyz()[2])
        scattered = scattered * tree.ramp(level, 0.75, 0.97, 1, tree.ramp(at["Height"], 0.25, 0.8))  # but no shallows
        glow = tree.math("POWER", given["Shallow Color"], thickness * 0.9 + 2.0) * (0.9, 1.0, 0.68) * scattered
    with tree.section("In place of some of the rest"):
        outside = 1 - tree.node("ShaderNodeNewGeometry")["Backfacing"]
        tint = colour["Tint"] * (1 - scattered * outside) * (1 - at["Curl"] * outside * 0.3)
        beneath = tree.ramp(at["Height"], 0, 1.2) * tree.ramp(at["View"].xyz()[2], 0.2, 0.8, 0, 1.8)  # seen from above
        tint = tint * tree.math("POWER", given["Shallow Color"], at["Curl"] * outside * beneath)
        return {"Tint": tint, "Body": tree.mix(colour["Body"], glow * 0.3, scattered * outside), "Glow": glow}


def _caustics(tree: Tree, given: Wire, at: Wire, place: Wire) -> Wire:
    """A factor of about 1 on the light that reaches the bed."""
    with tree.section("Caustics"):
        swell = tree.noise(place + tree.vector(z=at["Time"] * 0.8), 1.7, 0.6)["Color"]
        # Two sets of contours make a net that is brightest at its knots. The third channel varies their strength.
        near = tree.math("MAXIMUM", 1.0 - tree.math("ABSOLUTE", swell - 0.5) * 11.0, 0.0)
        lines = tree.math("DOT_PRODUCT", near * near, FLAT) * tree.remap(swell.xyz()[2], 0.3, 0.7, 0.35, 1.15)
        focus = tree.ramp(at["Depth"], 0.05, 0.7) * tree.ramp(at["Depth"], 2, 12, 1, 0.2) * given["Caustics"]
        focus = focus * tree.ramp(at["Curl"] * tree.ramp(at["Height"], 0, 0.6), 0, 0.3, 1, 0)  # none in a tall face
        return 1 + (lines * (lines * 0.6 + 0.75) - 0.42) * focus


def _surface(tree: Tree, at: Wire, normal: Wire, colour: Wire, foam: Wire, gloss: Wire, refracted: Wire) -> Wire:
    with tree.section("Water"):
        below = tree.node(
            "ShaderNodeAddShader", refracted, tree.node("ShaderNodeBsdfDiffuse", colour["Body"], Normal=normal)
        )
        below = tree.node("ShaderNodeAddShader", below, tree.node("ShaderNodeBsdfTranslucent", colour["Glow"]))
        water = tree.mix(below, gloss, tree.node("ShaderNodeFresnel", IOR, normal["Facets"]))
    with tree.section("Foam, and a soft waterline"):
        cover, raised = foam["Cover"], at["Raised"]  # the raised skin is foam or nothing
        edge = tree.math("MAXIMUM", tree.ramp(at["Depth"], 0, 0.025), cover * tree.ramp(at["Depth"], 0, 0.004))
        water = tree.mix(water, foam["Froth"], tree.math("MAXIMUM", cover, raised))
    with tree.section("A lip tears into fingers"):
        tearing = tree.math(
            "MAXIMUM", at["Streaks"].xyz()[2] * 0.7 + at["Curl"] * 0.06 + foam["Relief"].xyz()[0] * at["Curl"] * 0.12, 0
        )
        whole = tree.math(
            "GREATER_THAN", tree.math("MAXIMUM", at["Depth"], 1e-4), tearing * tree.ramp(at["Foam"], 0.3, 0.6)
        )
        return tree.mix(tree.node("ShaderNodeBsdfTransparent", 1.0), water, tree.mix(edge, cover, raised) * whole)


def _alarmed(tree: Tree, shader: Wire) -> Outputs:
    with tree.section("A bad frame of a bake"):
        alarm = tree.node("ShaderNodeEmission", (1.0, 0.0, 1.0), 5.0)
        return {"Surface": tree.mix(shader, alarm, tree.attribute("missing"))}


def _in_cycles(tree: Tree, given: Wire, at: Wire, normal: Wire, colour: Wire, foam: Wire) -> Outputs:
    with tree.section("The sea's slopes are Gaussian, which gives the sun's glitter its width"):
        gloss = tree.node("ShaderNodeBsdfAnisotropic", 1.0, normal["Roughness"], Normal=normal, distribution="BECKMANN")
        refracted = tree.node("ShaderNodeBsdfRefraction", colour, 0.0, IOR, normal)
    surface, caustics = (
        _surface(tree, at, normal, colour, foam, gloss, refracted),
        _caustics(tree, given, at, at["Rest"]),
    )
    with tree.section("Light passes straight to the bed"):
        ray = tree.node("ShaderNodeLightPath")
        gathered = (
            tree.attribute(BULGE) * tree.math("MINIMUM", at["Depth"], 1.5) * given["Scene Scale"] * given["Caustics"]
        )
        caustics = caustics * tree.remap(gathered, -1.3, 2.6, 0.45, 2.1)
        # They come to a focus on the bed, and not on foam that is lit through the wave.
        sight = tree.node("ShaderNodeNewGeometry")["Incoming"] * ray["Ray Length"]
        drop = tree.node("ShaderNodeVectorTransform", sight, convert_from="WORLD", convert_to="OBJECT").xyz()[2]
        focused = tree.ramp(drop / (at["Depth"] * given["Scene Scale"]) * -1.0, 0.4, 0.75)
        passing = tree.mix(1.0, caustics, ray["Is Shadow Ray"] * (1 - at["Raised"]) * focused)
        # What lights the underside of a lip or a hull has been to the bed and back.
        path = tree.math("MAXIMUM", at["Depth"], 0) * (1 - tree.node("ShaderNodeNewGeometry")["Backfacing"])
        passing = passing * tree.math(
            "POWER",
            given["Shallow Color"],
            path * ray["Is Diffuse Ray"] * (1 - ray["Is Shadow Ray"]) / given["Clarity"],
        )
    with tree.section("Foam's shadow. Its pattern is slow, so it is cast only on sand near the camera"):
        # Thick foam has its raised skin and its grains to cast one.
        opacity = tree.mix(tree.ramp(at["Foam"], THICK, 0.9, 0.55, 0.1), 0.2, at["Raised"])
        sharp = tree.ramp(at["Distance"], 20, 40, 1, 0) * tree.ramp(at["Depth"], 0.6, 1.2, 1, 0)
        sharp = sharp * ray["Is Shadow Ray"] * (1 - at["Raised"]) * tree.math("GREATER_THAN", at["Foam"], 0.01)
        smooth = tree.math("MINIMUM", at["Foam"] * given["Foam Amount"], 1)
        soft, crisp = (
            tree.node("ShaderNodeBsdfTransparent", passing * (1 - cover * opacity)) for cover in (smooth, foam["Cover"])
        )
        lighting = tree.math("MAXIMUM", ray["Is Shadow Ray"], ray["Is Diffuse Ray"])
        surface = tree.mix(tree.mix(surface, crisp, ray["Is Shadow Ray"]), soft, lighting * (1 - sharp))
    return _alarmed(tree, surface)


def _on_screen(tree: Tree, at: Wire, normal: Wire) -> Wire:
    """EEVEE sees only the bed on screen. Towards the edges, this index bends the ray less, to keep it there.

    Turning the normal would do the same, but EEVEE lights the whole surface only if that normal faces the lamp.
    """
    straight = tree.node("ShaderNodeNewGeometry")["Incoming"] * -1.0
    across, up, _ = tree.node("ShaderNodeTexCoord")["Window"].xyz()
    room = tree.math("MINIMUM", tree.math("MINIMUM", up, 1 - up), tree.math("MINIMUM", across, 1 - across) * 5)
    bending = tree.math("REFRACT", straight, normal, 1 / IOR) - straight
    below = tree.math("MAXIMUM", at["Depth"], 0.01) * 8  # a ray that is bent less goes further
    reach = tree.math("LENGTH", bending) * below / (at["Distance"] + below)
    wanted = tree.math("NORMALIZE", straight + bending * tree.math("MINIMUM", room * 0.25 / reach, 1))
    before, after = (tree.math("LENGTH", tree.math("CROSS_PRODUCT", ray, normal)) for ray in (straight, wanted))
    return tree.node("ShaderNodeClamp", before / after, 1.002, IOR)


def _in_eevee(tree: Tree, given: Wire, at: Wire, normal: Wire, colour: Wire, foam: Wire) -> Outputs:
    with tree.section("Where the line of sight meets the bed"):
        sight = tree.math("REFRACT", at["View"] * -1.0, (0.0, 0.0, 1.0), 1 / IOR)
        bed = at["Rest"] + sight * FLAT * (at["Depth"] / tree.math("ABSOLUTE", sight.xyz()[2]))
    tint = colour * _caustics(tree, given, at, bed)
    with tree.section("Refraction that stays on screen"):
        index = tree.mix(_on_screen(tree, at, normal), IOR, tree.node("ShaderNodeNewGeometry")["Backfacing"])
        refracted = tree.node("ShaderNodeBsdfRefraction", tint, 0.0, index, normal)
        # EEVEE's highlights have long tails, so they are made narrower.
        gloss = tree.node("ShaderNodeBsdfAnisotropic", 1.0, normal["Roughness"] * 0.8, Normal=normal)
    surface = _surface(tree, at, normal, colour, foam, gloss, refracted)
    with tree.section("No shadow"):
        nothing = tree.node("ShaderNodeBsdfTransparent", 1.0)
        surface = tree.mix(surface, nothing, tree.node("ShaderNodeLightPath")["Is Shadow Ray"])
    return _alarmed(tree, surface)


def _passes(tree: Tree, given: Wire, at: Wire, foam: Wire) -> Outputs:
    """The raised skin counts only where it is not a hole."""
    flat, cover = 1 - at["Raised"], foam["Cover"] * tree.ramp(at["Depth"], 0, 0.004)
    values = (
        cover,
        cover * tree.math("MAXIMUM", tree.ramp(foam["Freshness"], THICK, 0.9), at["Raised"]),
        tree.math("MAXIMUM", flat, cover),
        tree.math("MAXIMUM", at["Depth"], 0) * given["Scene Scale"] * tree.math("MAXIMUM", flat, cover),
    )
    for name, value in zip(AOVS, values, strict=True):
        tree.add("ShaderNodeOutputAOV", Value=value, aov_name=name)
    return {name.title(): value for name, value in zip(AOVS, values, strict=True)}


def _under_water(tree: Tree, given: Wire) -> Outputs:
    shallow = given["Shallow Color"]
    absorption = tree.vector(*(tree.math("LOGARITHM", part, math.e) * -0.32 for part in shallow.xyz()))
    still_under = tree.math("LESS_THAN", tree.node("ShaderNodeLightPath")["Transmission Depth"], 0.5)
    metre = tree.node("ShaderNodeVectorTransform", (1.0, 0.0, 0.0), convert_from="OBJECT", convert_to="WORLD")
    absorption = absorption / (given["Clarity"] * given["Scene Scale"] * tree.math("LENGTH", metre)) * still_under
    haze = (given["Deep Color"] * 1.5 + tree.math("POWER", shallow, 4.0) * 0.28) * absorption
    return {"Volume": tree.node("ShaderNodeVolumeCoefficients", absorption, 0.0, 0.0, haze)}


@shared("Swashline Look")
def look_group(name: str) -> Any:
    tree = Tree.group(name)
    tree.input("Shallow Color", "Color", (0.46, 0.81, 0.84), "What white sand looks like through a metre of water")
    tree.input("Deep Color", "Color", (0.004, 0.034, 0.075), "The color where no bed shows")
    tree.input("Clarity", "Float", 1.0, "How far one sees into the water")
    tree.input("Tracer Color", "Color", (0.33, 0.36, 0.25), "The color of stirred-up sand, or of dye")
    tree.input("Tracer Amount", "Float", 1.0, "How much the tracer clouds the water")
    tree.input("Foam Color", "Color", (0.88, 0.88, 0.86), "The color of thick foam")
    tree.input("Foam Amount", "Float", 1.0, "A factor on the simulated foam", 4)
    tree.input("Foam Scale", "Float", 1.0, "The size of the foam's pattern")
    tree.input("Ripples", "Float", 1.0, "The steepness of wind ripples", 4)
    tree.input("Caustics", "Float", 0.7, "The contrast of the light on the bed", 2)
    for label in ("Scene Scale", "Loop"):
        tree.input(label)
    for label in ("Far Waves", "Wind Ripples", "Unseen Slopes"):
        tree.input(label, "Vector")
    given = tree.input("Far Whitecaps")  # any socket of a node leads to the others, by name

    at = tree.part("Attributes", _attributes, given)
    normal, foam = tree.part("Ripples", _ripples, given, at), tree.part("Foam", _foam, given, at)
    colour = tree.part("Color by Depth", _colour, given, at, normal["Tilt"], foam)
    colour = tree.part("Lip", _lip, given, at, colour)
    passes = tree.part("Passes", _passes, given, at, foam)
    return tree.finish(
        Cycles=tree.part("Cycles Surface", _in_cycles, given, at, normal, colour, foam),
        EEVEE=tree.part("EEVEE Surface", _in_eevee, given, at, normal, colour, foam),
        Volume=tree.part("Under Water", _under_water, given),
        **{name.title(): passes[name.title().replace("_", " ")] for name in AOVS},
    )
