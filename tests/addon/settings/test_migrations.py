from dataclasses import asdict

import pytest
from blender_scenes import add_water
from swashline.addon.reading.read_scene import read_scene
from swashline.addon.runtime.sessions import session_of
from swashline.addon.settings import table
from swashline.sim.core.controls import Controls
from swashline.sim.core.versions import SETTINGS


def test_newer_settings_are_refused_and_left_as_they_are(scene):
    water = add_water()
    water.swashline.version, water.swashline.nodes_build = SETTINGS.version + 1, "9.0.0+later"
    scene.frame_set(2)
    assert "'Water' is from a newer Swashline" in session_of(water).error
    assert (water.swashline.version, water.swashline.nodes_build) == (SETTINGS.version + 1, "9.0.0+later")


def test_settings_that_feed_the_simulation_start_at_its_defaults(scene):
    water = add_water(scale=1.0)
    for row in table.WATER:
        if row.feeds:
            water.swashline.property_unset(row.name)
    setup = read_scene(water, scene).setup
    assert asdict(setup.controls_at(0)) == pytest.approx(asdict(Controls()))
