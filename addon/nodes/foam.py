"""The pattern of foam: a sheet whose holes open as it ages, until only lace is left."""

from typing import Any

from .builder import Tree


def foam_group(name: str) -> Any:
    tree = Tree.group(name)
    place, age, time = tree.input("Place", "Vector"), tree.input("Foam"), tree.input("Time")
    with tree.section("Bent coordinates"):
        bend = tree.noise(place + tree.vector(z=time * 0.04), 0.35, 3.0, 0.6)
        bent = place + (bend["Color"] - 0.5) * 2.1
    with tree.section("Holes of three sizes"):
        large, middle, small = (tree.cells(bent, scale) for scale in (0.6, 2.1, 7.0))
        patches = tree.noise(place, 0.13, 3.0, 0.6, flat=True)
        grain = tree.noise(place + tree.vector(z=time * 0.25), 9.0, 2.0, 0.7)
        sheet = large * 0.42 + middle * 0.36 + small * 0.2 + patches * 0.62 + grain * 0.16
    with tree.section("How much is left"):
        surplus = sheet - tree.remap(tree.math("POWER", age, 0.62), 0, 1, 1.2, 0.42)
        thin = tree.ramp(surplus, -0.035, 0.05) * tree.remap(surplus, 0, 0.24, 0.42, 1.0)
        cover = thin * tree.ramp(age, 0.01, 0.09)
        relief = (grain["Color"] - 0.5) * 1.2 + (
            tree.noise(place + tree.vector(z=time * 0.7), 1.7, 2.0)["Color"] - 0.5
        ) * tree.remap(age, 0.4, 1, 0.6, 3.2)
        # Hollows between the billows get less light.
        light = tree.remap(tree.math("DOT_PRODUCT", relief, (0.0, 0.0, 1.0)), -0.6, 0.15, 0.6, 1.0)
    return tree.finish(Cover=cover, Relief=relief, Patches=patches, Light=light)
