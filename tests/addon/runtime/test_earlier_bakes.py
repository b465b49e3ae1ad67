import time

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, baked, cube, select
from swashline.addon.datablocks.water_object import folder_of
from swashline.addon.runtime import playback, saving
from swashline.addon.runtime.earlier_bakes import earlier_bakes, what_differs

pytestmark = pytest.mark.thorough


@pytest.fixture
def rebaked(tmp_path):
    """A water on its second bake, and the frames of both."""
    water = baked(tmp_path / "a.blend", wave_height=0.9)
    first = attribute(water, frame=4)
    water.swashline.wave_height, water.swashline.rain, water.swashline.spectrum = 0.4, 30, "TMA"
    bpy.data.objects["Terrain"].location.z = 0.1
    bpy.ops.swashline.bake()
    return water, first, attribute(water, frame=4)


def test_an_earlier_bake_is_listed_with_what_differs_and_can_be_played_again(scene, rebaked):
    water, first, second = rebaked
    (earlier,) = earlier_bakes(water)
    assert (earlier.frames, earlier.size) == (6, sum(path.stat().st_size for path in earlier.folder.iterdir()))
    assert earlier.made == pytest.approx(time.time(), abs=600)
    assert saving.played_by_the_saved_file(earlier.folder)
    playback.refresh(water, scene)
    assert sorted(what_differs(water, scene, earlier)) == [
        "Rain 0",
        "Spectrum Jonswap",
        "Terrain or Sea Level",
        "Wave Height 0.9",
    ]
    for expected, stale in ((first, True), (second, False)):
        bpy.ops.swashline.use_bake(folder=earlier_bakes(water)[0].folder.name)
        assert np.array_equal(attribute(water, frame=4), expected)
        assert playback.refresh(water, scene).stale_bake == stale


def test_free_bake_and_cleaning_up_each_delete_only_their_own(rebaked, tmp_path):
    water, _, second = rebaked
    playing, (earlier,) = folder_of(water), earlier_bakes(water)
    for name in (playing.name, "..", str(earlier.folder)):
        with pytest.raises(RuntimeError, match="no earlier bake named"):
            bpy.ops.swashline.delete_bakes(folder=name)
    bpy.ops.swashline.use_bake()
    bpy.ops.swashline.free_bake()
    assert list(playing.parent.iterdir()) == [playing]
    bpy.ops.swashline.bake()
    (tmp_path / "swashline_cache" / "notes").mkdir()
    water.swashline.seed = 1
    bpy.ops.swashline.write_job()
    bpy.ops.swashline.delete_bakes()
    assert sorted(path.name for path in playing.parent.iterdir()) == [playing.name, "notes"]
    assert np.array_equal(attribute(water, frame=4), second)


@pytest.mark.slow
def test_floats_keep_their_own_motion_in_an_earlier_bake(scene, tmp_path):
    water, first, second = add_water(cache_dir=str(tmp_path)), cube(1, (-20, 8, 0)), cube(1, (-20, -8, 0))
    select(first, second, water)
    bpy.ops.swashline.float_objects()
    bpy.ops.swashline.bake()
    scene.frame_set(5)
    kept = water.swashline.bodies[1].object
    expected = np.array(kept.matrix_world)
    bpy.ops.swashline.remove_body(index=0)
    bpy.ops.swashline.bake()
    bpy.ops.swashline.use_bake()
    scene.frame_set(5)
    assert np.array(kept.matrix_world) == pytest.approx(expected, abs=1e-6)
