import bpy
import numpy as np
import pytest
from blender_scenes import add_water, cube, select
from swashline.addon.runtime import playback


def test_floats_live_baked_and_freed(scene, tmp_path):
    water, boat = add_water(cache_dir=str(tmp_path)), cube(1.5, (-20, 0, 2))
    for frame in (1, 6):
        boat.location.y = frame / 5
        boat.keyframe_insert("location", frame=frame)
    keys, actions = boat.animation_data.action, len(bpy.data.actions)
    select(boat, water)
    bpy.ops.swashline.float_objects()

    def place():
        scene.frame_set(6)
        return np.array(boat.matrix_world)

    afloat = place()
    assert afloat[1, 3] == pytest.approx(1.2, abs=0.05)
    assert afloat[2, 3] < 1.9
    bpy.ops.swashline.bake()
    assert len(bpy.data.actions) == actions + 1
    assert place() == pytest.approx(afloat, abs=1e-4)
    assert not playback.refresh(water, scene).stale_bake
    bpy.ops.swashline.free_bake()
    assert len(bpy.data.actions) == actions
    assert boat.animation_data.action == keys
    bpy.ops.swashline.remove_body(index=0)
    assert place()[2, 3] == 2
