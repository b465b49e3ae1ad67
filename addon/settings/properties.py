"""The settings that a .blend stores: `object.swashline` on a water, `object.swashline_body` on the rest."""

from collections.abc import Callable, Iterable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from . import table
from .setting import Setting

EFFECTS = ("spray_object", "white_water_object", "falls_object")
CHILDREN = ("seabed", *EFFECTS)  # the settings that point to a water's own objects
REMAPPED = {"LIBRARY_OVERRIDABLE"}  # or an override would point at the library's objects when its file is opened


def _with_settings(settings: Iterable[Setting]) -> Callable[[type], type]:
    def add(group: type) -> type:
        group.__annotations__ = group.__annotations__ | {setting.name: setting.blender for setting in settings}
        return group

    return add


class SwashlineLink(bpy.types.PropertyGroup):
    """A body's `name` is a random key, by which a bake knows it."""

    object: PointerProperty(name="Object", type=bpy.types.Object, override=REMAPPED)


class SwashlineImage(bpy.types.PropertyGroup):
    image: PointerProperty(type=bpy.types.Image)


class SwashlineBake(bpy.types.PropertyGroup):
    """The bake that a water plays. Its folder is that of its images, which Blender keeps track of."""

    images: CollectionProperty(type=SwashlineImage)
    # An image that is never shown, whose path is the folder. Of a sequence, blender-asset-tracer 2 packs one file.
    folder_link: PointerProperty(type=bpy.types.Image)
    floats: CollectionProperty(type=SwashlineLink)  # in the order of the bake's poses
    stamp: IntProperty()
    first_frame: IntProperty()
    frames: IntProperty()
    looped: BoolProperty()
    fingerprint: StringProperty()
    model: IntProperty(default=1)
    layout: StringProperty()  # see `migrations.stored_layout`


@_with_settings(table.WAVE)
class SwashlineWave(bpy.types.PropertyGroup):
    """One Gerstner wave of a list."""


@_with_settings((*table.BODY, *table.WAKE))
class SwashlineBody(bpy.types.PropertyGroup):
    """What an object does to a water."""


@_with_settings(table.WATER)
class SwashlineSettings(bpy.types.PropertyGroup):
    version: IntProperty(description="Of these settings. 0 on an object that is not a water", options=set())
    identity: StringProperty(description="Tells a water from its duplicates")
    terrain: CollectionProperty(type=SwashlineLink, override=REMAPPED)
    shoreward: FloatProperty(
        description="The direction that Add Water chose. A preset's are measured from it", options=set()
    )
    nodes_build: StringProperty(description="The build of Swashline that last upgraded its nodes")
    cache_history: StringProperty(description="Every cache folder that it has baked to, one a line")
    waves: CollectionProperty(type=SwashlineWave)
    bodies: CollectionProperty(type=SwashlineLink, override=REMAPPED)
    obstacles: PointerProperty(
        name="Obstacles",
        description="Meshes, still or moving, that push the water",
        type=bpy.types.Collection,
        override=REMAPPED,
    )
    hulls: CollectionProperty(type=SwashlineLink, override=REMAPPED)  # the bodies that keep water out
    seabed: PointerProperty(type=bpy.types.Object, override=REMAPPED)
    spray_object: PointerProperty(type=bpy.types.Object, override=REMAPPED)
    white_water_object: PointerProperty(type=bpy.types.Object, override=REMAPPED)
    falls_object: PointerProperty(type=bpy.types.Object, override=REMAPPED)
    wet_group: PointerProperty(type=bpy.types.NodeTree)
    wet_image: PointerProperty(type=bpy.types.Image)
    live_images: CollectionProperty(type=SwashlineImage)  # of live water
    bake: PointerProperty(type=SwashlineBake)


CLASSES = (SwashlineLink, SwashlineImage, SwashlineWave, SwashlineBake, SwashlineBody, SwashlineSettings)


def attach() -> None:
    bpy.types.Object.swashline = PointerProperty(type=SwashlineSettings, override=REMAPPED)
    bpy.types.Object.swashline_body = PointerProperty(type=SwashlineBody)


def detach() -> None:
    del bpy.types.Object.swashline, bpy.types.Object.swashline_body


def is_water(item: Any) -> bool:
    return item is not None and item.type == "MESH" and item.swashline.version > 0


def waters(objects: Any) -> list[Any]:
    """Those that this file can change."""
    return [item for item in objects if is_water(item) and not why_read_only(item)]


def why_read_only(water: Any) -> str:
    """Empty if it is this file's own."""
    source = water.override_library.reference if water.override_library else water
    library = (source and source.library) or water.data.library
    if not (library or water.override_library):
        return ""
    place = bpy.path.basename(library.filepath) if library else "a library"
    return f"'{water.name}' comes from {place}. Change it and bake it in that file, and it will play here."


def linked(links: Any) -> list[Any]:
    """The objects of a list that have not been deleted."""
    from_library = links.id_data.library or links.id_data.override_library  # its objects may not have been linked
    return [link.object for link in links if link.object and (from_library or link.object.users_collection)]
