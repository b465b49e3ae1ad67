import json

import bpy
import pytest
from blender_scenes import add_water
from swashline.addon.authoring import presets
from swashline.addon.reading.read_scene import read_scene
from swashline.sim.core.versions import PRESET


def test_presets_apply_and_save(scene):
    water = add_water()
    for name in presets.BUILT_IN:
        bpy.ops.swashline.apply_preset(name=name)
        assert read_scene(water, scene).setup.drops == 300_000 * (name == "Rocky Storm")
    water.swashline.wave_height = 0.77
    bpy.ops.swashline.save_preset(name="../mine: 波")
    bpy.ops.swashline.apply_preset(name="Calm Lagoon")
    bpy.ops.swashline.apply_preset(name="../mine: 波")
    assert water.swashline.wave_height == pytest.approx(0.77)


def test_a_newer_preset_is_refused():
    add_water()
    bpy.ops.swashline.save_preset(name="Later")
    path = presets._files("Later")[0]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": PRESET.version + 1}))
    with pytest.raises(RuntimeError, match="'Later' is from a newer Swashline"):
        bpy.ops.swashline.apply_preset(name="Later")
