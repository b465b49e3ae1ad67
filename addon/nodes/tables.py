"""The tiles of waves and of foam, and the table of breakers, as images. They are packed, to need no extension."""

import zlib
from functools import cache
from typing import Any

import bpy

from ...sim.waves.profiles import profiles
from ...sim.waves.tile import tile
from ...sim.whitewater.lace import lace_tile
from .builder import Tree, Wire

KEY = "swashline_tile"
TILE, PROFILES, LACE = "Swashline Wave Tile", "Swashline Breakers", "Swashline Lace"
_TEXELS: dict[str, Any] = {TILE: lambda: tile().texels, PROFILES: profiles, LACE: lace_tile}


@cache
def _digest(name: str) -> str:
    return f"{zlib.crc32(_TEXELS[name]().tobytes()):08x}"


def _image(name: str) -> Any:
    if found := next((one for one in bpy.data.images if one.get(KEY) == _digest(name) and not one.library), None):
        return found
    texels, floats = _TEXELS[name](), name != LACE  # Geometry Nodes would multiply bytes by their alpha
    image = bpy.data.images.new(name, *texels.shape[1::-1], alpha=True, float_buffer=floats, is_data=True)
    image[KEY], image.alpha_mode = _digest(name), "CHANNEL_PACKED"
    image.pixels.foreach_set(texels.ravel())
    image.pack()
    return image


def tile_lookup(tree: Tree, u: Wire, v: Wire) -> Wire:
    if tree.tree.bl_idname == "ShaderNodeTree":
        return tree.node("ShaderNodeTexImage", tree.vector(u, v), image=_image(TILE))
    return tree.node("GeometryNodeImageTexture", _image(TILE), tree.vector(u, v))


def lace_lookup(tree: Tree, place: Wire) -> Wire:
    return tree.node("ShaderNodeTexImage", place, image=_image(LACE))


def profile_lookup(tree: Tree, column: Wire, row: Wire) -> Wire:
    rows, columns, _ = profiles().shape
    place = tree.math(
        "MULTIPLY_ADD", tree.vector(column, row), (1 / columns, 1 / rows, 0.0), (0.5 / columns, 0.5 / rows, 0.0)
    )
    return tree.node("GeometryNodeImageTexture", _image(PROFILES), place, extension="EXTEND")
