"""The material of falling water: a clear sheet that frays to white, and its drops."""

from typing import Any, NamedTuple

from .builder import Tree, Wire, new_material
from .shared import shared

PATTERN = "pattern"  # where and when the water left the lip
STATE = "falling"  # how frayed the sheet is, its thickness at life size, and how far it has taken over from the river
IS_DROP = "is_drop"
LOOK = "Look"
SHARED_INPUTS = ("Shallow Color", "Foam Color", "Foam Amount")  # with the water's look


class _Engine(NamedTuple):
    name: str
    brightness: float  # of white water
    murk: float  # how much thick water hides what is behind it


# In EEVEE the fall does not shade itself, and the river's underside would show through the lip.
ENGINES = _Engine("Cycles", 1.0, 0.25), _Engine("EEVEE", 0.62, 0.8)


def _texture(tree: Tree, given: Wire) -> dict[str, Wire]:
    pattern, (frayed, thickness, shown) = (
        tree.attribute(PATTERN, "FLOAT_VECTOR"),
        tree.attribute(STATE, "FLOAT_VECTOR").xyz(),
    )
    with tree.section("Long ropes, the streaks in them, and grain"):
        ropes = tree.noise(pattern * (3.0, 2.2, 2.2), 1.0, 2.0, 0.6)
        streaks = tree.noise(pattern * (15.0, 11.0, 11.0) + ropes * 2.0, 1.0, 2.0, 0.65)
        grain = tree.noise(pattern * (42.0, 95.0, 95.0) + streaks * 2.0, 1.0, 2.0, 0.7)
        body = (ropes - 0.5) * 1.5 + (streaks - 0.5) + (grain - 0.5) * tree.remap(frayed, 0, 0.7, 0.35, 1.1)
    with tree.section("The thin parts tear"):
        left = body - tree.remap(frayed, 0.1, 1.5, -0.4, 0.2) - tree.ramp(thickness, 0, 0.02, 0.55, 0)
        whole = tree.ramp(left, 0, 0.02) * shown
    with tree.section("The thick parts whiten, and so does the rim of each tear"):
        air = tree.math("SQRT", tree.math("MINIMUM", frayed * given["Foam Amount"], 1.0))
        white = tree.ramp(body + tree.remap(air, 0, 1, -0.5, 0.16), -0.04, 0.36) * tree.ramp(grain, 0.38, 0.58, 0.3, 1)
        white = tree.math("MAXIMUM", white, tree.ramp(left, 0.02, 0.09, 0.7, 0) * air)
    with tree.section("Ripples"):
        height = ropes * 0.1 + streaks * tree.remap(frayed, 0, 0.3, 0.012, 0.04)
        height = height + grain * tree.remap(frayed, 0, 0.5, 0.0006, 0.012)
        normal = tree.node("ShaderNodeBump", Height=height, Distance=given["Size"])
    ruffled = tree.ramp(body + tree.remap(frayed, 0, 0.5, -0.08, 0.12), -0.1, 0.3, 0.08, 0.6)
    return {"White": white, "Whole": whole, "Ruffled": ruffled, "Thickness": thickness + 0, "Normal": normal}


def _scattering(tree: Tree, colour: Wire, normal: Wire | None = None) -> Wire:
    """White water scatters both ways, and strongly, in place of the many bounces that make it white."""
    front = tree.node("ShaderNodeBsdfDiffuse", colour * 0.95, Normal=normal)
    return tree.node("ShaderNodeAddShader", front, tree.node("ShaderNodeBsdfTranslucent", colour * 0.7, normal))


def _shading(tree: Tree, given: Wire, at: Wire, engine: _Engine) -> dict[str, Wire]:
    normal, ray = at["Normal"], tree.node("ShaderNodeLightPath")
    with tree.section("Clear water. Its two sides bend light back again, except where they are ruffled"):
        tint = tree.math("POWER", given["Shallow Color"], at["Thickness"] * 3.5 + 0.06)
        scattered = tree.node("ShaderNodeBsdfRefraction", tint, 0.45, 1.2, normal)
        through = tree.mix(tree.node("ShaderNodeBsdfTransparent", tint), scattered, at["Ruffled"])
        body = _scattering(tree, tree.math("POWER", given["Shallow Color"], 4.0) * 0.16, normal)
        through = tree.mix(through, body, tree.ramp(at["Thickness"], 0.02, 0.16, 0, engine.murk))
        mirrored = tree.math("POWER", tree.node("ShaderNodeLayerWeight", 0.5, normal)["Facing"], 3.0) * 0.9 + 0.06
        clear = tree.mix(through, tree.node("ShaderNodeBsdfAnisotropic", 1.0, 0.16, Normal=normal), mirrored)
    with tree.section("The sheet, which lets most light through"):
        white = given["Foam Color"] * engine.brightness
        colour = white * tree.math("POWER", given["Shallow Color"], (1 - at["White"]) * 0.3)
        lighting = tree.math("MAXIMUM", ray["Is Shadow Ray"], ray["Is Diffuse Ray"])
        sheet = tree.mix(clear, _scattering(tree, colour, normal), at["White"])
        sheet = tree.mix(sheet, tree.node("ShaderNodeBsdfTransparent", 1 - at["White"] * 0.35), lighting)
        sheet = tree.mix(tree.node("ShaderNodeBsdfTransparent", 1.0), sheet, at["Whole"])
    with tree.section("Drops, which glint"):
        drop = tree.mix(_scattering(tree, white), tree.node("ShaderNodeBsdfAnisotropic", 1.0, 0.3), 0.12)
        drop = tree.mix(drop, tree.node("ShaderNodeBsdfTransparent", 0.9), lighting)
    return {"Surface": tree.mix(sheet, drop, tree.attribute(IS_DROP))}


@shared("Swashline Fall Look")
def fall_look(name: str) -> Any:
    tree = Tree.group(name)
    tree.input("Shallow Color", "Color", (0.46, 0.81, 0.84), "What white looks like through a metre of water")
    tree.input("Foam Color", "Color", (0.88, 0.88, 0.86), "The color of white water")
    tree.input("Foam Amount", "Float", 1.0, "How soon the sheet whitens", 4)
    given = tree.input("Size")  # of a metre at life size, in the scene's units
    at = tree.part("Fall Texture", _texture, given)
    with tree.section("Passes"):
        drop = tree.attribute(IS_DROP)
        white, whole = tree.math("MAXIMUM", at["White"] * at["Whole"], drop), tree.math("MAXIMUM", at["Whole"], drop)
        for label, value in (("foam", white), ("white_water", white), ("wetness", whole)):
            tree.add("ShaderNodeOutputAOV", Value=value, aov_name=label)
    return tree.finish(**{one.name: tree.part(f"{one.name} Fall", _shading, given, at, one) for one in ENGINES})


def fall_material() -> Any:
    material, tree = new_material("Swashline Fall")
    material.use_raytrace_refraction = material.use_transparent_shadow = True
    material.diffuse_color, material.roughness = (0.75, 0.87, 0.9, 1.0), 0.4
    look = tree.use(fall_look(), name=LOOK, Size=tree.value("Size", 1))
    for engine in ENGINES:
        tree.add("ShaderNodeOutputMaterial", look[engine.name], target=engine.name.upper(), label=engine.name)
    tree.finish()
    return material
