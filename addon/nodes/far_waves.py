"""The waves that are too short for the grid, pixel by pixel: their slopes, their whitecaps, and what is left over."""

import math
from typing import Any

import numpy as np

from ...kernels.surface.added import Afloat, ripple_gain, sharpened, site_of, with_added
from ...kernels.waves.cascades import whitecaps
from ...kernels.waves.gerstner import FULLY_SHOWN, UNSHOWN, WaveSums
from ...sim.waves.ocean import Ocean
from .builder import Tree, Wire
from .sea_state import NodeSea, afloat
from .shared import shared
from .tracing import traced

SAMPLE_ANGLE = 1 / 3500  # a pixel's samples average waves that are somewhat finer than it is
NO_WAVES = WaveSums(*[0.0] * len(WaveSums._fields))

_site = traced(site_of, "Swashline Shaded Site", "ShaderNodeTree")
_with_added = traced(with_added, "Swashline Shaded Cascade", "ShaderNodeTree")
_sharpened = traced(sharpened, "Swashline Sharp Crests", "ShaderNodeTree")
_ripple_gain = traced(ripple_gain, "Swashline Ripple Strength", "ShaderNodeTree")
_whitecaps = traced(whitecaps, "Swashline Whitecaps", "ShaderNodeTree")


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


def _listed_slope(tree: Tree, ocean: Ocean, at: Afloat, slope: Wire) -> Wire:
    waves, k = ocean.waves, ocean.wavenumber
    parts = k * np.cos(waves.direction), k * np.sin(waves.direction), waves.omega, waves.phase, waves.amplitude
    table = np.pad(np.stack(parts), ((0, 0), (0, -len(k) % 3)))
    for start in range(0, table.shape[1], 3):
        vectors = map(tuple, table[:, start : start + 3].tolist())
        slope = tree.use(_three_waves(), at.x, at.y, at.time, at.dx, at.dy, *vectors, slope)
    return slope


def _footprint(tree: Tree, place: Wire) -> Wire:
    """The length of water that one sample covers."""
    spaces = {"convert_from": "CAMERA", "convert_to": "OBJECT"}
    sight = tree.node("ShaderNodeVectorTransform", (0.0, 0.0, 0.0), vector_type="POINT", **spaces) - place
    distance = tree.math("LENGTH", sight)
    steepness = tree.math("MAXIMUM", tree.math("ABSOLUTE", sight.xyz()[2]) / distance, 0.01)
    zoom = tree.attribute("spacing", "FLOAT_VECTOR").xyz()[2]  # 0 on a mesh that does not follow the camera
    return distance * SAMPLE_ANGLE / (tree.math("SQRT", steepness) * tree.math("MAXIMUM", zoom, 1))


def build_far_waves(group: Any, sea: NodeSea | None) -> None:
    tree = Tree(group)
    if sea is None:
        nothing = tree.vector()
        tree.finish(Slope=nothing, Whitecaps=tree.value("No Whitecaps", 0), Ripples=nothing, Unseen=nothing)
        return
    cascades, size = sea.cascades, sea.ocean.at_start.scale
    with tree.section("Where and when"):
        place = tree.node("ShaderNodeTexCoord")["Object"]
        at, finest = afloat(tree, place.xyz()[2]), _footprint(tree, place)
        wind = sea.wind(tree, at.time)  # type: ignore[arg-type]
        site, gust, slick = _site(tree, None, wind, at, finest)
    with tree.section("Chop and far swell"):
        sums, unseen = NO_WAVES, 0.0
        for cascade in cascades.shaping:
            sums, unseen = _with_added(tree, None, cascade, site, sums, unseen)
        slope = tree.vector(*_sharpened(tree, sums)[:2]) - tree.attribute("added_slope", "FLOAT_VECTOR")
        if sea.ocean.sea.waves:
            slope = _listed_slope(tree, sea.ocean, at, slope)
    with tree.section("Ripples, which drift with the flow"):
        stretch = tree.math("MINIMUM", tree.attribute("jacobian"), 1.5) - 1 + sums.stretch
        x, y, _ = (tree.attribute("rest", "FLOAT_VECTOR") - tree.attribute("drift", "FLOAT_VECTOR")).xyz()
        drifting = site._replace(x=x, y=y, chop_gain=_ripple_gain(tree, None, wind, at, gust, slick, stretch, size))
        ripples, unseen_ripples = NO_WAVES, 0.0
        for cascade in cascades.ripples:
            ripples, unseen_ripples = _with_added(tree, None, cascade, drifting, ripples, unseen_ripples)
    with tree.section("Whitecaps"):
        foam = tree.value("No Whitecaps", 0)
        if cascades.chop and sea.ocean.sea.whitecaps:
            breaker, exposure = cascades.chop[cascades.breaker], site.chop_gain / wind.scale
            foam = _whitecaps(tree, None, breaker, wind, at.x, at.y, at.time, exposure)
            foam = foam * tree.ramp(finest * breaker.turns, 1, 6, 1, 0)  # or they would twinkle at the horizon
    tree.finish(
        Slope=slope,
        Whitecaps=foam,
        Ripples=tree.vector(ripples.slope_x, ripples.slope_y),
        Unseen=tree.vector(unseen, unseen_ripples),
    )
