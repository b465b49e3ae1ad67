"""The tile of waves as an image. It is packed into the .blend, so that renders need no extension."""

import zlib
from functools import cache
from typing import Any

import bpy

from ...sim.waves.tile import tile
from .builder import Tree, Wire

KEY = "swashline_tile"


@cache
def _digest() -> str:
    return f"{zlib.crc32(tile().texels.tobytes()):08x}"


def tile_image() -> Any:
    if found := next((image for image in bpy.data.images if image.get(KEY) == _digest() and not image.library), None):
        return found
    texels = tile().texels  # as floats: Geometry Nodes would multiply bytes by their alpha
    image = bpy.data.images.new(
        "Swashline Wave Tile", *texels.shape[1::-1], alpha=True, float_buffer=True, is_data=True
    )
    image[KEY], image.alpha_mode = _digest(), "CHANNEL_PACKED"
    image.pixels.foreach_set(texels.ravel())
    image.pack()
    return image


def tile_lookup(tree: Tree, u: Wire, v: Wire) -> Wire:
    if tree.tree.bl_idname == "ShaderNodeTree":
        return tree.node("ShaderNodeTexImage", tree.vector(u, v), image=tile_image())
    return tree.node("GeometryNodeImageTexture", tile_image(), tree.vector(u, v))
