import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, grid_object
from scipy.interpolate import RegularGridInterpolator


@pytest.mark.parametrize("baked", [False, True])
def test_depth_is_that_under_the_drawn_vertex(tmp_path, baked):
    y, x = np.linspace(-30, 30, 61), np.linspace(-40, 40, 81)
    bed = 3 * np.sin(x / 3) * np.cos(y[:, None] / 4) - 12
    water = add_water(grid_object(y, x, bed), mode="INSTANT", wave_height=2.5, wave_period=6, cache_dir=str(tmp_path))
    if baked:
        bpy.ops.swashline.bake()
    place, depth, rest = (attribute(water, name, 3) for name in ("position", "depth", "rest"))
    inside = (abs(rest[:, :2]) < (34, 24)).all(axis=1)
    under, at_rest = (RegularGridInterpolator((y, x), bed)(part[inside][:, 1::-1]) for part in (place, rest))
    assert abs(under - at_rest).max() > 0.5
    assert depth[inside, 0] == pytest.approx(place[inside, 2] - under, abs=0.15)
    assert rest[inside, 2] == pytest.approx(under, abs=0.15)


def test_a_vertex_that_sways_past_a_wall_keeps_the_depth_beside_it():
    y, x = np.linspace(-20, 20, 5), np.linspace(-30, 30, 7)
    bed = x / 10 + y[:, None] / 8 - 12
    water = add_water(grid_object(y, x, bed), wave_height=2.5, sea_level=0, walls={"WEST", "EAST", "SOUTH", "NORTH"})
    place, rest = (attribute(water, name, 3) for name in ("position", "rest"))
    assert (place[:, :2].min(axis=0) < rest[:, :2].min(axis=0) - 0.02).all()
    assert rest[:, 2] == pytest.approx(place[:, 0] / 10 + place[:, 1] / 8 - 12, abs=0.15)


def test_viewport_detail_thins_the_mesh():
    water = add_water()
    full = attribute(water, frame=2)
    water.swashline.viewport_detail = "HALF"
    half = attribute(water, frame=2)
    assert len(half) == pytest.approx(len(full) / 4, rel=0.05)
    assert set(map(tuple, half)) <= set(map(tuple, full))
