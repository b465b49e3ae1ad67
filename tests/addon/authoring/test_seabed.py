"""Terrain that has no seabed."""

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, grid_object, select, shore
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree
from swashline.addon.reading.read_scene import read_scene

from benchmarks.data import COASTS, coast

Y, X = np.linspace(-40, 40, 41), np.linspace(-60, 60, 61)


def flat_coast():
    heights = np.maximum(X - 10 + 3 * np.sin(Y / 15)[:, None], 0) / 12
    heights[18:23, 50:55] = 0  # a field
    return grid_object(Y, X, heights)


def bed(water):
    seabed = read_scene(water, bpy.context.scene).setup.seabed
    return seabed.heights[seabed.layout.domain]


def test_a_flat_sea_gives_way_to_a_seabed_and_the_mesh_is_not_edited():
    terrain = flat_coast()
    terrain.scale.z, before = 1.5, attribute(terrain)
    water = add_water(terrain)
    left = attribute(terrain)
    assert water.location.z == 0
    assert np.cos(water.swashline.wave_direction) > 0.9
    assert left[:, 0].min() > 3
    assert ((left[:, 0] > 30) & (left[:, 2] == 0)).sum() >= 25
    assert bed(water).min() < -1.5
    terrain.modifiers.clear()
    assert np.array_equal(attribute(terrain, frame=1), before)


def test_a_floor_of_its_own_is_left_alone():
    terrain = [flat_coast(), grid_object(1.5 * Y, 1.5 * X, 0.0)]
    assert add_water(*terrain).location.z > 0
    assert not any(item.modifiers for item in terrain)


def test_a_refused_water_leaves_no_modifier():
    select(terrain := flat_coast())
    with pytest.raises(RuntimeError, match="cell size"):
        bpy.ops.swashline.add_water(cell_size=0.002)
    assert not terrain.modifiers


def test_the_seabed_follows_its_settings_until_it_is_made_a_mesh_and_sculpted():
    water = add_water(flat_coast())
    usual = bed(water)
    water.swashline.beach_slope = 0.02
    gentle = bed(water)
    assert 0.4 < gentle.min() / usual.min() < 0.8
    bpy.ops.swashline.make_seabed_mesh()
    made, water.swashline.beach_slope = bpy.context.object, 0.08
    assert np.quantile(abs(bed(water) - gentle), 0.98) < 0.06
    for vertex in made.data.vertices:
        vertex.co.z -= 3 * (vertex.co.x < 0)
    made.data.update()
    assert bed(water).min() == pytest.approx(gentle.min() - 3, abs=0.1)


def test_a_terrain_that_needs_no_seabed_says_so():
    add_water(shore(), walls={"WEST", "EAST", "NORTH", "SOUTH"})
    with pytest.raises(RuntimeError, match="has its own seabed"):
        bpy.ops.swashline.make_seabed_mesh()


@pytest.mark.slow
@pytest.mark.parametrize("name", COASTS)
def test_a_survey_cut_at_sea_level_has_surf_along_its_whole_shore(scene, name):
    heights, scene.render.fps = coast(name, 3.0), 1
    y, x = (3.0 * np.arange(count) for count in heights.shape)
    select(grid_object(y, x, np.maximum(heights, 0)))
    bpy.ops.swashline.add_water()
    water = bpy.context.object
    water.swashline.viewport_detail, water.swashline.spray = "FULL", False
    white = [
        (attribute(water, frame=n) + water.location)[attribute(water, "foam")[:, 0] > 0.5] for n in range(1, 30, 4)
    ]
    rows, columns = np.nonzero(abs(heights) < 0.15)
    gaps = KDTree(np.concatenate(white)[:, :2]).query(np.column_stack([x[columns], y[rows]]))[0]
    print(f"{name}: {np.mean(gaps < 20):.1%} of the shore has surf within 20 m")
    assert water.location.z == 0
    assert np.cos(water.swashline.wave_direction - COASTS[name][2]) > 0.8
    assert np.mean(gaps < 20) > 0.9


def test_the_seabed_meets_a_ragged_shore_with_no_gap():
    terrain = grid_object(Y, X, np.maximum(X - 10 + 0.6 * Y[:, None] + 3 * np.sin(Y / 9)[:, None], 0) / 10)
    water = add_water(terrain)
    rim = [place for place in attribute(terrain) if place[2] == 0 and abs(place[1]) < 35]
    seabed = BVHTree.FromObject(water.swashline.seabed, bpy.context.evaluated_depsgraph_get())
    under = [seabed.ray_cast(np.add(place, (0, 0, 9)) - water.location, (0, 0, -1))[0] for place in rim]
    assert len(under) > 30
    assert min(hit.z for hit in under) > 0.005  # so there is no crack, and no two faces lie in one plane


def test_inlets_narrower_than_a_cell_have_a_floor():
    y, x = np.linspace(-30, 30, 241), np.linspace(-40, 40, 321)
    heights = np.tile(np.maximum(x, 0) / 10, (len(y), 1))
    for row in range(40, 200, 17):
        heights[row : row + 2, x < 15] = 0
    water = add_water(terrain := grid_object(y, x, heights))
    inlets = [place for place in attribute(terrain) if place[2] == 0 and place[0] > 4]
    seabed = BVHTree.FromObject(water.swashline.seabed, bpy.context.evaluated_depsgraph_get())
    assert len(inlets) > 400
    assert all(seabed.ray_cast(np.add(place, (0, 0, 9)) - water.location, (0, 0, -1))[0] for place in inlets)
