"""The waves that are too short for the mesh, as slopes for the shader. It takes over as they fade."""

import math
from typing import Any

import numpy as np

from ...kernels.waves.gerstner import FULLY_SHOWN, UNSHOWN
from ...sim.waves.ocean import Ocean
from .builder import Tree, Wire
from .shared import shared

NOISE_DEVIATION = 0.1  # of the Noise Texture with one octave of detail
MOST_WAVES = 54  # the steepest; the rest are lost among the ripples


@shared("Swashline Three Waves")
def _three_waves(name: str) -> Any:
    """Each input vector holds one number for each of three waves."""
    tree = Tree.group(name)
    x, y, time, dx, dy = (tree.input(label) for label in ("X", "Y", "Time", "Spacing X", "Spacing Y"))
    kx, ky, omega, phase, amplitude = (
        tree.input(label, "Vector") for label in ("KX", "KY", "Omega", "Phase", "Amplitude")
    )
    total = tree.input("Slope", "Vector")
    with tree.section("The share that the mesh leaves out"):
        fade = float(UNSHOWN - FULLY_SHOWN)
        along_x, along_y = (
            tree.math("MULTIPLY_ADD", tree.math("ABSOLUTE", k) * spacing, -1 / (math.tau * fade), float(UNSHOWN) / fade)
            for k, spacing in ((kx, dx), (ky, dy))
        )
        along_x, along_y = (tree.math("MINIMUM", tree.math("MAXIMUM", part, 0.0), 1.0) for part in (along_x, along_y))
        share = 1.0 - along_x * along_y
    with tree.section("Slope"):
        angle = tree.math("MULTIPLY_ADD", kx, x, tree.math("MULTIPLY_ADD", ky, y, phase - omega * time))
        rise = tree.math("SINE", angle) * amplitude * share
        total = total - tree.vector(tree.math("DOT_PRODUCT", rise, kx), tree.math("DOT_PRODUCT", rise, ky))
    return tree.finish(Slope=total)


def _whitecaps(tree: Tree, ocean: Ocean, place: Wire, spacing: Wire) -> Wire:
    """Patches of noise, about as large and as rare as the real ones."""
    size = max(7 * ocean.heights(1.0)[1], 4 * ocean.cell)
    heading = (ocean.sea.wind or ocean.sea).direction
    turned = tree.node("ShaderNodeVectorRotate", place, rotation_type="Z_AXIS", invert=True, Angle=heading)
    patches = tree.noise(turned * (1 / size, 0.7 / size, 0.0 if ocean.sea.loop else 0.25 / size**0.5), 1.0, 1.0)
    level = 0.5 + NOISE_DEVIATION * (ocean.whitecap_rarity(1.0) - 0.1)
    # Near the horizon they are smaller than a pixel, and would only twinkle.
    shown = tree.ramp(spacing, ocean.cell, 2.2 * ocean.cell) * tree.ramp(spacing, 15 * size, 60 * size, 1, 0)
    return tree.ramp(patches, level, level + 0.1, 0, 0.7) * shown


def build_far_waves(group: Any, ocean: Ocean | None) -> None:
    tree = Tree(group)
    slope, whitecaps = tree.vector(), tree.value("No Whitecaps", 0)
    with tree.section("Where and when"):
        x, y, _ = tree.attribute("rest", "FLOAT_VECTOR").xyz()
        dx, dy, _ = tree.attribute("spacing", "FLOAT_VECTOR").xyz()
        time = tree.attribute("clock")
    if ocean is not None:
        waves, k = ocean.waves, ocean.wavenumber
        # Swell that the mesh loses near the horizon is gentle, but it is what the eye follows.
        order = np.argsort(-waves.amplitude * k**0.5)[:MOST_WAVES]
        parts = (
            k * np.cos(waves.direction),
            k * np.sin(waves.direction),
            waves.omega,
            waves.phase,
            waves.amplitude,
        )
        table = np.pad(np.stack(parts)[:, order], ((0, 0), (0, -len(order) % 3)))
        with tree.section("Waves, three at a time"):
            for start in range(0, table.shape[1], 3):
                vectors = map(tuple, table[:, start : start + 3].tolist())
                slope = tree.use(_three_waves(), x, y, time, dx, dy, *vectors, slope)
        with tree.section("Whitecaps where the mesh is too coarse for its own"):
            whitecaps = _whitecaps(tree, ocean, tree.vector(x, y, time), tree.math("MAXIMUM", dx, dy))
    tree.finish(Slope=slope, Whitecaps=whitecaps)
