import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    attribute,
    baked,
    in_plain_blender,
    reopen,
    save,
    select,
)
from swashline.addon.runtime import bakes, playback
from swashline.sim.core.devices import why_no_gpu


@pytest.mark.slow
def test_baking_and_freeing_print_progress_and_no_alarm(tmp_path):
    add_water(spray=True, spray_particles=2000)
    save(tmp_path / "a.blend")
    script = "import swashline; swashline.register(); bpy.ops.wm.open_mainfile(filepath=sys.argv[1])"
    log = in_plain_blender(f"{script}\nbpy.ops.swashline.bake(); bpy.ops.swashline.free_bake()", tmp_path / "a.blend")
    assert "6 of 6 on " in log
    assert "missing" not in log


def test_bake_before_the_first_save_survives_it(tmp_path):
    water = add_water()
    bpy.ops.swashline.bake()
    expected, waiting = attribute(water, frame=4), bakes.folder_of(water)
    save(tmp_path / "a" / "first.blend")
    shutil.move(tmp_path / "a", tmp_path / "moved")
    assert not waiting.exists()
    assert np.array_equal(attribute(reopen(tmp_path / "moved" / "first.blend"), frame=4), expected)


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("other", ["b.blend", "elsewhere/b.blend"])
def test_save_as_gives_each_file_its_own_bake(tmp_path, other, copy):
    water = baked(tmp_path / "a.blend")
    expected = attribute(water, frame=4)
    save(tmp_path / other, copy=copy)
    freed = bakes.folder_of(water)
    bpy.ops.swashline.free_bake()
    assert not freed.exists()
    assert np.array_equal(attribute(reopen(tmp_path / (other if copy else "a.blend")), frame=4), expected)


def test_a_copied_file_does_not_delete_the_originals_bake(tmp_path):
    folder = bakes.folder_of(baked(tmp_path / "a.blend"))
    reopen(shutil.copy(tmp_path / "a.blend", tmp_path / "b.blend"))
    bpy.ops.swashline.free_bake()
    assert len(list(folder.glob("*.exr"))) == 18


def test_duplicated_and_renamed_waters_keep_to_their_own(scene, tmp_path):
    water = baked(tmp_path / "a.blend")
    expected, folder = attribute(water, frame=4), bakes.folder_of(water)
    select(water)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    twin.swashline.wave_height, water.name = 0.2, "Renamed"
    bpy.ops.swashline.bake()
    assert bakes.folder_of(twin) != folder
    bpy.ops.swashline.free_bake()
    assert np.array_equal(attribute(water, frame=4), expected)
    bpy.context.view_layer.objects.active = water
    bpy.ops.swashline.free_bake()
    assert not folder.exists()


def test_rebaking_replaces_only_when_it_succeeds(scene, tmp_path):
    water = baked(tmp_path / "a.blend")
    expected, old = attribute(water, frame=4), bakes.folder_of(water)
    assert not playback.refresh(water, scene).stale_bake
    water.swashline.wave_height = 0.3
    assert playback.refresh(water, scene).stale_bake
    (tmp_path / "blocked").write_text("a file where the folder should be")
    water.swashline.cache_dir = "//blocked\\cache"
    with pytest.raises(RuntimeError, match="Cannot write to"):
        bpy.ops.swashline.bake()
    assert np.array_equal(attribute(water, frame=4), expected)
    (tmp_path / "blocked").unlink()
    bpy.ops.swashline.bake()
    assert bakes.folder_of(water).parent == tmp_path / "blocked" / "cache"
    assert not old.exists()
    bpy.data.objects["Terrain"].location.z = 0.2
    assert playback.refresh(water, scene).stale_bake


def test_asking_for_a_missing_gpu_is_an_error(tmp_path):
    if not why_no_gpu():
        pytest.skip("this machine has a GPU")
    add_water(device="CUDA", cache_dir=str(tmp_path))
    with pytest.raises(RuntimeError, match="use the CPU"):
        bpy.ops.swashline.bake()


def test_command_line_bakes_a_blend(tmp_path):
    water = add_water()
    expected = attribute(water, frame=4)
    save(path := Path(tmp_path / "a; b.blend"))
    subprocess.run([sys.executable, "-m", "swashline", "bake", path], check=True)
    water = reopen(path)
    assert water.swashline.bake.frames == 6
    assert attribute(water, frame=4) == pytest.approx(expected, abs=4e-3)


@pytest.mark.slow
def test_two_unsaved_sessions_keep_to_their_own(tmp_path):
    water = add_water(cache_dir=str(tmp_path))
    bpy.ops.swashline.bake()
    other = "import swashline; swashline.register(); bpy.ops.wm.read_homefile(use_empty=True); ops = bpy.ops.swashline"
    other += "\nops.add_water(cell_size=8); bpy.context.scene.frame_end = 1; settings = bpy.context.object.swashline"
    other += "\nsettings.cache_dir, settings.identity = sys.argv[1:]; ops.bake(); ops.free_bake()"
    in_plain_blender(other, tmp_path, water.swashline.identity)
    assert list(tmp_path.iterdir()) == [bakes.folder_of(water)]
    assert not bakes.fault_at(water, 6)


def test_a_path_written_on_windows_plays(tmp_path):
    water = baked(tmp_path / "a.blend")
    expected = attribute(water, frame=4)
    for slot in water.swashline.bake.images:
        slot.image.filepath = "//" + slot.image.filepath[2:].replace("/", "\\")
    save(tmp_path / "a.blend")
    water = reopen(tmp_path / "a.blend")
    assert np.array_equal(attribute(water, frame=4), expected)
    assert not bakes.fault_at(water, 4)


def test_too_many_frames_are_refused_before_any_work(scene, tmp_path):
    add_water(cache_dir=str(tmp_path))
    scene.frame_end = 200_000
    with pytest.raises(RuntimeError, match="1 to 100000"):
        bpy.ops.swashline.bake()
    assert not list(tmp_path.iterdir())
