"""Files that a released Swashline saved.

`stored/version-1` is a dam break in a tank, baked for two frames by 0.1.0. `stored/version-1-coast` is from 0.2.0:
open sides, spray, a float, edited nodes, a preset, and a bake that was stopped after two frames of four.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from blender_scenes import attribute
from swashline.addon import sample_water
from swashline.addon.authoring import presets
from swashline.addon.datablocks import water_object
from swashline.addon.runtime import bakes, playback
from swashline.sim import InputError
from swashline.sim.bake.bake import bake
from swashline.sim.bake.folder import JOB_FILE
from swashline.sim.bake.job import Job
from swashline.sim.core.versions import SETTINGS


def stored_files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix in (".exr", ".npz")}


def test_a_stored_bake_plays_and_can_go_live_again(tank, tmp_path):
    expected = np.load(tmp_path / "frame_2.npy")
    assert (tank.swashline.foam_life, tank.swashline.cell_size) == (5, 4)
    assert np.array_equal(attribute(tank, frame=2), expected)
    assert not bakes.fault_at(tank, 2)
    assert sample_water(tank, [(-20, 0)]).height == pytest.approx(1, abs=0.01)
    bpy.ops.swashline.free_bake()
    change = abs(attribute(tank, frame=2) - expected)
    assert change.max() < 0.05  # where dry vertices hide
    assert np.quantile(change, 0.99) < 5e-3


def test_baking_a_finished_bake_again_keeps_its_frames_and_names_its_folder(tank):
    folder = bakes.folder_of(tank)
    before = stored_files(folder)
    bpy.ops.swashline.bake()
    assert stored_files(folder) == before
    assert Path(bpy.path.abspath(tank.swashline.bake.folder_link.filepath)) == folder
    assert not playback.refresh(tank, bpy.context.scene).stale_bake


def test_a_half_finished_bake_opens_whole(coast, tmp_path):
    expected = np.load(tmp_path / "frame_2.npz")
    assert np.array_equal(attribute(coast, frame=2), expected["position"])
    assert np.array_equal(attribute(coast, "foam"), expected["foam"])
    assert np.array(bpy.data.objects["Buoy"].matrix_world) == pytest.approx(expected["buoy"], abs=1e-6)
    assert bakes.cache_of(coast).read_drops(1).size.any()
    assert (coast.swashline.version, coast.swashline.scale) == (SETTINGS.version, pytest.approx(1.3))
    assert water_object.look_of(coast).inputs["Foam Color"].links[0].from_node.name == "Artist's Foam"
    assert "Artist's Hue" in bpy.data.node_groups["Swashline Color by Depth"].nodes


@pytest.mark.parametrize("change", ["terrain", "setting"])
def test_a_stored_bake_is_out_of_date_only_once_its_scene_changes(coast, change):
    assert not playback.refresh(coast, bpy.context.scene).stale_bake
    if change == "terrain":
        bpy.data.objects["Terrain"].location.z = 0.1
    else:
        coast.swashline.seed = 1
    bpy.context.view_layer.update()
    assert playback.refresh(coast, bpy.context.scene).stale_bake


def test_a_half_finished_bake_is_neither_continued_nor_deleted(coast):
    folder = bakes.folder_of(coast)
    before = stored_files(folder)
    with pytest.raises(InputError, match="begun by another version"):
        bake(Job.load(folder), "cpu")
    bpy.ops.swashline.bake()
    assert bakes.folder_of(coast) != folder
    assert (coast.swashline.bake.frames, bakes.fault_at(coast, 4)) == (4, "")
    assert stored_files(folder) == before


def test_a_finished_job_is_not_extended(tank):
    job = Job.load(bakes.folder_of(tank))
    assert bake(job, "cpu")
    with pytest.raises(InputError, match="begun by another version"):
        bake(replace(job, frames=3), "cpu")


def test_a_stored_job_with_no_frames_bakes_and_resumes(coast, tmp_path):
    (tmp_path / "server").mkdir()
    shutil.copy(bakes.folder_of(coast) / JOB_FILE, tmp_path / "server")
    seen = []
    assert not bake(
        Job.load(tmp_path / "server"), "cpu", seen.append, lambda: sum(one.seconds_left > 0 for one in seen) >= 2
    )
    seen.clear()
    assert bake(job := Job.load(tmp_path / "server"), "cpu", seen.append)
    assert (seen[0].done, job.sound_frames()) == (2, 4)


def test_a_stored_preset_gives_back_the_waves_that_it_was_saved_from(coast, tmp_path):
    presets._folders()[0].mkdir(parents=True, exist_ok=True)
    shutil.copy(tmp_path / "preset.json", presets._files("Stored")[0])
    bpy.ops.swashline.apply_preset(name="Calm Lagoon")
    bpy.ops.swashline.apply_preset(name="Stored")
    assert (coast.swashline.wave_height, coast.swashline.wave_period) == pytest.approx((1.5, 6.0))
    assert water_object.look_of(coast).inputs["Clarity"].default_value == pytest.approx(1.7)
