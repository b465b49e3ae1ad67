import json

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, shore
from swashline.addon.authoring import presets
from swashline.addon.reading.read_scene import read_scene
from swashline.addon.settings import table
from swashline.sim.core.versions import PRESET

pytestmark = pytest.mark.thorough


def test_presets_apply_and_save(scene):
    water = add_water()
    for name in presets.BUILT_IN:
        bpy.ops.swashline.apply_preset(name=name)
        assert read_scene(water, scene).setup.drops == 40_000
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


def changed(row, value):
    if isinstance(value, str):
        return next(item[0] for item in row.blender.keywords["items"] if item[0] != value)
    if isinstance(value, bool | int):
        return type(value)(value == 0) if value < 2 else value // 2
    return value * 0.5 + 0.125 if isinstance(value, float) else (0.25, -0.5)


def everything(water):
    owners = [(water.swashline, table.IN_PRESETS), *((wave, table.WAVE) for wave in water.swashline.waves)]
    values = [getattr(owner, row.name) for owner, rows in owners for row in rows]
    values += [socket.default_value for socket in presets.look_inputs(water)]
    return [part for value in values for part in np.ravel(value).tolist()]


def test_a_preset_restores_everything_about_the_sea_and_the_look():
    water = add_water(scale=0.5)
    assert {"wave_direction", "seed", "wind_speed", "tide", "current", "white_water"} < {
        row.name for row in table.IN_PRESETS
    }
    for _ in range(2):
        bpy.ops.swashline.edit_waves()
    for owner, rows in ((water.swashline, table.IN_PRESETS), (water.swashline.waves[1], table.WAVE)):
        for row in rows:
            setattr(owner, row.name, changed(row, getattr(owner, row.name)))
    for socket in presets.look_inputs(water):
        socket.default_value = np.array(socket.default_value) * 0.5
    expected = everything(water)
    bpy.ops.swashline.save_preset(name="All")
    bpy.ops.wm.read_homefile(use_empty=True)
    other = add_water(scale=0.5)
    bpy.ops.swashline.apply_preset(name="All")
    assert everything(other) == pytest.approx(expected, abs=1e-6)


def test_on_another_coast_a_presets_waves_meet_the_shore_at_the_same_angle():
    first = add_water().swashline
    first.wave_direction += 0.3
    bpy.ops.swashline.save_preset(name="Oblique")
    turned = shore()
    turned.rotation_euler.z = np.pi
    second = add_water(turned).swashline
    bpy.ops.swashline.apply_preset(name="Oblique")
    assert np.cos(second.wave_direction - first.wave_direction) == pytest.approx(-1, abs=1e-3)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "line 1"),
        (lambda text: "[]", "not a preset"),
        (lambda text: text.replace("JONSWAP", "jonswap"), "one of JONSWAP"),
        (lambda text: text.replace('"whitecaps": 1.0', '"whitecaps": NaN'), "'whitecaps' is NaN"),
        (lambda text: text.replace('"seed": 0', '"seed": 0.5'), "whole number"),
        (lambda text: text.replace('"seed"', '"version"'), "'version' is not a setting"),
        (lambda text: text.replace('"look"', '"looks"'), "'look' is missing"),
        (lambda text: text.replace('"Clarity": 1.0', '"Clarity": [1]'), "'Clarity' is"),
        (lambda text: text.replace('"waves": []', '"waves": 3'), "'waves'"),
    ],
)
def test_a_damaged_preset_names_the_cause_and_changes_nothing(damage, cause):
    water = add_water(mode="INSTANT")
    bpy.ops.swashline.save_preset(name="Mine")
    path, water.swashline.wave_height = presets._files("Mine")[0], 0.125
    text = path.read_text()
    path.write_text(damage(text))
    with pytest.raises(RuntimeError, match=f"^Error: The preset 'Mine' is damaged: .*{cause}"):
        bpy.ops.swashline.apply_preset(name="Mine")
    assert water.swashline.wave_height == 0.125
    path.write_text(text, encoding="utf-8-sig")
    bpy.ops.swashline.apply_preset(name="Mine")
    assert water.swashline.wave_height > 0.5
