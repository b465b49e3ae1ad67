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
from scenes import contents
from swashline.addon.datablocks.water_object import folder_of
from swashline.addon.runtime import bakes, playback
from swashline.addon.runtime.earlier_bakes import earlier_bakes
from swashline.addon.settings.properties import is_water
from swashline.sim.bake.bake import bake as bake_job
from swashline.sim.core.devices import why_no_gpu

pytestmark = pytest.mark.thorough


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
    assert not list(waiting.glob("*.exr"))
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
    assert len(list(folder.glob("*.exr"))) == 36


@pytest.mark.slow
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


def test_a_failed_rebake_changes_nothing_and_a_good_one_deletes_nothing(scene, tmp_path):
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
    assert [bake.folder for bake in earlier_bakes(water)] == [old]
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


@pytest.mark.slow
def test_a_shorter_range_reuses_frames_and_a_later_key_gets_new_ones(scene, tmp_path):
    water = baked(tmp_path / "a.blend", mode="INSTANT")
    folder, expected, scene.frame_end = folder_of(water), attribute(water, frame=6), 3
    bpy.ops.swashline.bake()
    assert (folder_of(water), water.swashline.bake.frames) == (folder, 3)
    for frame, water.swashline.tide in ((4, 0.0), (6, 1.0)):
        water.keyframe_insert("swashline.tide", frame=frame)
    scene.frame_end = 6
    bpy.ops.swashline.bake()
    assert np.median(attribute(water, frame=6)[:, 2] - expected[:, 2]) == pytest.approx(1, abs=0.01)
    assert np.array_equal(attribute(reopen(tmp_path / "a.blend"), frame=6), expected)


@pytest.mark.slow
def test_a_bake_that_this_device_cannot_mend_is_kept_beside_a_new_one(scene, tmp_path, monkeypatch):
    water = add_water(cache_dir=str(tmp_path), device="CPU")
    job, _ = bakes.write_job(water, scene)
    monkeypatch.setattr("swashline.sim.flow.solver.WAVE_COURANT", 0.3)  # here, but not in the worker
    bake_job(job, "cpu")
    (job.folder / "surface_000005.exr").unlink()
    before = contents(job)
    bpy.ops.swashline.bake()
    assert (folder_of(water) != job.folder, bakes.fault_at(water, 5)) == (True, "")
    assert contents(job) == before


@pytest.mark.parametrize("override", [False, True])
@pytest.mark.slow
def test_a_librarys_water_is_not_baked_and_keeps_playing(scene, tmp_path, override):
    water, group = add_water(), bpy.data.collections.new("Set")
    for item in list(scene.collection.objects):
        group.objects.link(item)
        scene.collection.objects.unlink(item)
    scene.collection.children.link(group)
    select(water)
    save(tmp_path / "set.blend")
    bpy.ops.swashline.bake()
    expected = attribute(water, frame=3)
    save(tmp_path / "set.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, ours = bpy.context.scene, add_water()
    with bpy.data.libraries.load(str(tmp_path / "set.blend"), link=True) as (_, wanted):
        wanted.collections = ["Set"]
    if override:
        group = wanted.collections[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    else:
        scene.collection.children.link(group := wanted.collections[0])
    bpy.context.view_layer.objects.active = theirs = next(filter(is_water, group.objects))
    for operator in (bpy.ops.swashline.bake, bpy.ops.swashline.free_bake, bpy.ops.swashline.write_job):
        with pytest.raises(RuntimeError, match=r"comes from set\.blend"):
            operator()
    assert np.array_equal(attribute(theirs, frame=3), expected)
    assert not ours.swashline.bake.frames
