import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute
from mathutils import Vector
from swashline.addon import sample_water


@pytest.mark.parametrize("baked", [False, True])
def test_query_agrees_with_a_ray_cast(tmp_path, baked):
    water = add_water(cache_dir=str(tmp_path))
    water.rotation_euler.z = 0.4
    if baked:
        bpy.ops.swashline.bake()
    attribute(water, frame=4)
    points = np.random.default_rng(0).uniform((-60, -30), (15, 30), (300, 2))
    inverse, evaluated = water.matrix_world.inverted(), water.evaluated_get(bpy.context.evaluated_depsgraph_get())
    hits = [evaluated.ray_cast(inverse @ Vector((*point, 50)), (0, 0, -1))[1].z + water.location.z for point in points]
    assert sample_water(water, points).height == pytest.approx(hits, abs=0.01 * water.swashline.wave_height)
