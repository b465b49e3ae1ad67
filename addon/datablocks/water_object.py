"""The data blocks that belong to one water: making them, and finding them."""

import os
import uuid
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...sim.bake.job import Job
from ...sim.bake.timing import BakeTiming
from ...sim.core.errors import InputError
from ...sim.core.versions import SETTINGS
from ...sim.scene.setup import Setup
from ...sim.terrain.mesh_layout import MeshLayout
from ...sim.waves.sea import SeaState
from ..nodes import water_material
from ..nodes.modifier import build_modifier
from ..nodes.playback import BakedSequence
from ..nodes.stamps import this_build
from ..settings.migrations import stored_layout
from . import meshes

MODIFIER = "Swashline"


def no_shadow_in_eevee(item: Any) -> None:
    """Cycles needs the water's shadow for its caustics. EEVEE shows none, and would spend most of its time on it."""
    driver = item.driver_add("visible_shadow").driver
    engine = driver.variables.new()
    engine.name, engine.type, driver.expression = "engine", "CONTEXT_PROP", "engine != 0"
    engine.targets[0].context_property, engine.targets[0].data_path = "ACTIVE_SCENE", "render.engine"


def new_water(collection: Any) -> Any:
    water = bpy.data.objects.new("Water", bpy.data.meshes.new("Water"))
    collection.objects.link(water)
    water.swashline.version, water.swashline.identity = SETTINGS.version, uuid.uuid4().hex
    water.swashline.nodes_build = this_build()
    water.swashline.viewport_detail = water.swashline.render_detail = "CAMERA"  # older files keep FULL
    water.lock_scale, water.lock_rotation = (True,) * 3, (True, True, False)
    water.data.materials.append(water_material.water_material())
    water.modifiers.new(MODIFIER, "NODES").node_group = build_modifier()
    no_shadow_in_eevee(water)
    return water


def modifier_tree(item: Any) -> Any:
    modifier = item.modifiers.get(MODIFIER)
    return modifier and modifier.node_group


def named_node(tree: Any, name: str) -> Any:
    return tree.nodes.get(name) if tree else None


def material_of(water: Any) -> Any:
    return water.data.materials[0] if water.data.materials else None


def look_of(water: Any) -> Any:
    """The group node whose inputs set the water's look, unless the artist has replaced it."""
    material = material_of(water)
    return named_node(material and material.node_tree, water_material.LOOK)


def baked_layout(water: Any) -> MeshLayout:
    return stored_layout(water.swashline.bake.layout)


def timing_of(water: Any) -> BakeTiming:
    settings, bake = water.swashline, water.swashline.bake
    return BakeTiming(bake.first_frame, bake.frames, bake.looped, settings.bake_offset, settings.bake_speed)


def sequence_of(water: Any) -> BakedSequence | None:
    bake = water.swashline.bake
    if not bake.frames:
        return None
    images = {slot.name: slot.image for slot in bake.images}
    return BakedSequence(images, bake.stamp, timing_of(water), baked_layout(water).mesh_shape)


def folder_of(water: Any) -> Path | None:
    """Of the bake that the water plays."""
    image = next((slot.image for slot in water.swashline.bake.images if slot.image), None)
    return (
        Path(os.path.normpath(bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library))).parent
        if image
        else None
    )


def baked_setup(water: Any) -> Setup | None:
    """If only the frames have been copied here, a calm sea over the mesh's bed stands in, unless that is edited."""
    try:
        return Job.load(folder_of(water) or Path()).setup
    except InputError:
        seabed, scale = meshes.bed_of(water.data, baked_layout(water)), np.array([water.swashline.scale])
        return Setup(seabed, SeaState(0.0), mode="INSTANT", controls={"scale": scale}) if seabed else None
