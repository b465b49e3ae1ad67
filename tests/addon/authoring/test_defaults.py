"""What Add Water gives with nothing set, and what Cell Size and Scale each change."""

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, cube, grid_object, render, select, shore, stage
from swashline.addon.datablocks import water_object
from swashline.addon.reading.read_scene import read_scene
from swashline.addon.runtime.sessions import session_of


def shading_scale(water):
    return water_object.material_of(water).node_tree.nodes["Scene Scale"].outputs[0].default_value


@pytest.mark.slow
def test_cell_size_leaves_the_sea_the_presets_and_the_colour_alone(scene, tmp_path):
    stage(scene)
    axis, found = np.linspace(-20, 20, 5), []
    select(grid_object(axis, axis, np.full((5, 5), -0.4)))
    bpy.ops.swashline.add_water(cell_size=2.0)
    water = bpy.context.object
    for water.swashline.cell_size in (2.0, 0.1):
        bpy.ops.swashline.apply_preset(name="Rocky Storm")
        setup = read_scene(water, scene).setup
        bpy.ops.swashline.apply_preset(name="Beach Break")
        water.swashline.wave_height = water.swashline.warm_up = 0
        found.append((setup.sea, setup.controls_at(0), render(scene, 1, tmp_path)[15:35, 20:44].mean(axis=(0, 1))))
        assert shading_scale(water) == 1
    assert found[0][:2] == found[1][:2]
    assert found[0][0].height == pytest.approx(2.7)
    assert found[0][2] == pytest.approx(found[1][2], abs=2)


@pytest.mark.parametrize(("given", "scale"), [({}, 0.04), ({"scale": 1.0}, 1.0), ({"scale": 0.25}, 0.25)])
def test_a_small_terrain_is_a_miniature_unless_told_otherwise(scene, given, scale):
    terrain = shore()
    terrain.scale = (0.1,) * 3
    select(terrain)
    bpy.ops.swashline.add_water(cell_size=0.1, **given)
    water = bpy.context.object
    assert (water.swashline.scale, shading_scale(water)) == pytest.approx((scale, scale))
    assert (water.swashline.time_scale < 1) == (scale < 1)
    bpy.ops.swashline.apply_preset(name="Beach Break")
    assert (water.swashline.wave_height, water.swashline.wave_period) == pytest.approx((1.3 * scale, 8.7 * scale**0.5))


@pytest.mark.parametrize("mode", ["SIMULATED", "INSTANT"])
def test_no_water_shows_behind_a_mainland_tile(mode):
    water = add_water(mode=mode)
    behind = attribute(water, "rest", 2)[:, 0] > 40
    assert attribute(water, "depth")[behind].max() == 0
    assert attribute(water, "foam")[behind].max() == 0
    ground = attribute(water.swashline.seabed)
    assert ground[ground[:, 0] > 40, 2].min() > 0.9


def valley():
    y, x = np.linspace(-20, 20, 21), np.linspace(-40, 40, 41)
    return grid_object(y, x, x / 30 + abs(y[:, None]) / 4 - 5)


def test_a_valley_with_no_sea_has_only_its_river_and_warms_up_in_seconds(scene):
    select(valley())
    bpy.ops.swashline.add_water(sea=False, cell_size=1.0)
    water = bpy.context.object
    water.swashline.sea_level = 0  # above the valley's floor, to no effect
    assert attribute(water, "depth", 2).max() == 0
    select(cube(2, (15, 0, -3)), water)
    bpy.ops.swashline.add_bodies(role="SOURCE")
    water.swashline.warm_up = 6
    scene.frame_set(1)
    assert session_of(water).player.timeline.simulation.depth.sum() == pytest.approx(6 * 2.0, rel=0.01)
    assert water.swashline.seabed is None
    assert max(abs(face.center.x) for face in water.data.polygons) < 41


def test_a_calm_sea_under_all_the_ground_is_no_sea():
    water = add_water(valley(), wave_height=0.0, sea_level=-9.0)
    assert attribute(water, "depth", 2).max() == 0
    assert water.swashline.seabed is None


def test_no_sea_needs_terrain():
    with pytest.raises(RuntimeError, match="Select the terrain first"):
        bpy.ops.swashline.add_water(sea=False)


@pytest.mark.slow
def test_two_kilometres_of_coast_and_an_island_all_have_surf():
    y, x = np.linspace(-700, 700, 176), np.linspace(-1000, 1000, 251)
    shore, island = y[:, None] - 250 - 110 * np.sin(x / 260), 110 - np.hypot(x + 620, y[:, None] + 330)
    select(grid_object(y, x, np.maximum(np.maximum(shore / 25, island / 20), -16)))
    bpy.ops.swashline.add_water()
    water = bpy.context.object
    east, north, _ = (attribute(water, frame=2) + water.location)[attribute(water, "foam")[:, 0] > 0.4].T
    by_island = np.hypot(east + 620, north + 330) < 260
    assert np.histogram(east[~by_island], 10, (-1000, 1000))[0].min() > 20
    assert np.histogram(np.arctan2(north + 330, east + 620)[by_island], 4, (-np.pi, np.pi))[0].min() > 20
