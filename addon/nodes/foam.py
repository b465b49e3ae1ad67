"""The pattern of foam: a sheet whose holes open as it ages, until only lace is left."""

from typing import Any

from .builder import Tree, Wire
from .shared import shared

JITTER = 0.8


@shared("Swashline Cells")
def _cells_group(name: str) -> Any:
    """The distance to the nearest of some scattered points.

    The Voronoi node would do, but its loops take software OpenGL many minutes to compile.
    """
    tree = Tree.group(name)
    place, scale = tree.input("Place", "Vector"), tree.input("Scale")
    with tree.section("A lattice, turned differently at each scale"):
        place = tree.node(
            "ShaderNodeVectorRotate", place * tree.vector(scale, scale), rotation_type="Z_AXIS", Angle=scale
        )
        corner = tree.math("FLOOR", place)
        place = place + (JITTER / 2, JITTER / 2, 0.0)  # noqa: RUF005
    with tree.section("The four nearest points"):
        nearest: Any = 1 - JITTER / 2  # no other point can be nearer than this
        for step in ((0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (1.0, 1.0, 0.0)):
            luck = tree.node("ShaderNodeTexWhiteNoise", home := corner + step, noise_dimensions="2D")["Color"]
            point = tree.math("MULTIPLY_ADD", luck, (JITTER, JITTER, 0.0), home)
            nearest = tree.math("MINIMUM", tree.math("DISTANCE", place, point), nearest)
    return tree.finish(Distance=nearest)


def cells(tree: Tree, place: Wire, scale: float) -> Wire:
    return tree.use(_cells_group(), place, scale)


@shared("Swashline Foam Pattern")
def foam_group(name: str) -> Any:
    tree = Tree.group(name)
    place, grain_place = tree.input("Place", "Vector"), tree.input("Grain Place", "Vector")
    age, time = tree.input("Foam"), tree.input("Time")
    with tree.section("Bent coordinates"):
        bend = tree.noise(place, 0.35, 3.0, 0.6, flat=True)
        bent = place + (bend["Color"] - 0.5) * 2.1
    with tree.section("Holes of three sizes"):
        large, middle, small = (cells(tree, bent, scale) for scale in (0.6, 2.1, 7.0))
        patches = tree.noise(place, 0.13, 3.0, 0.6, flat=True)
        grain = tree.noise(grain_place + tree.vector(z=time * 0.4), 3.2, 3.5, 0.8)
        sheet = large * 0.46 + middle * 0.4 + small * 0.22 + patches * 0.62 + grain * 0.26 - 0.05
    with tree.section("How much is left"):
        surplus = sheet - tree.remap(tree.math("POWER", age, 0.62), 0, 1, 1.2, 0.42)
        thin = tree.ramp(surplus, -0.035, 0.05) * tree.remap(surplus, 0, 0.24, 0.42, 1.0)
        cover = thin * tree.ramp(age, 0.01, 0.09)
        relief = (grain["Color"] - 0.5) * tree.remap(age, 0.4, 1, 1.6, 3.2)
        # Hollows between the billows get less light.
        light = tree.remap(tree.math("DOT_PRODUCT", relief, (0.0, 0.0, 1.0)), -0.55, 0.1, 0.66, 1.0)
    return tree.finish(Cover=cover, Relief=relief, Patches=patches, Light=light)
