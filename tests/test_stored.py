"""Files that a released Swashline saved. `stored/version-1` is a dam break in a tank, baked for two frames."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

bpy = pytest.importorskip("bpy")

from blender_scenes import attribute, select  # noqa: E402
from swashline.addon import bakes, sample_water  # noqa: E402
from swashline.sim.bake import bake  # noqa: E402
from swashline.sim.job import Job  # noqa: E402


@pytest.fixture
def water(scene, tmp_path):
    shutil.copytree(Path(__file__).parent / "stored" / "version-1", tmp_path, dirs_exist_ok=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    return bpy.data.objects["Water"]


def test_a_stored_bake_plays_and_can_go_live_again(water, tmp_path):
    expected = np.load(tmp_path / "frame_2.npy")
    assert (water.swashline.foam_life, water.swashline.cell_size) == (5, 4)
    assert np.array_equal(attribute(water, frame=2), expected)
    assert not bakes.fault_at(water, 2)
    assert sample_water(water, [(-20, 0)]).height == pytest.approx(1, abs=0.01)
    select(water)
    bpy.ops.swashline.free_bake()
    assert attribute(water, frame=2) == pytest.approx(expected, abs=5e-3)


def test_a_stored_job_extends_from_its_checkpoint(water):
    job, seen = Job.load(bakes.folder_of(water)), []
    assert job.setup.fingerprint(2) == water.swashline.bake.fingerprint
    assert bake(replace(job, frames=3), "cpu", seen.append)
    assert seen[0].done == 2
    assert job.cache.read(2).position == pytest.approx(job.cache.read(1).position, abs=0.05)


def test_baking_a_stored_bake_again_keeps_its_frames_and_names_its_folder(water):
    folder = bakes.folder_of(water)
    before = {path: path.stat().st_mtime_ns for path in folder.glob("*.exr")}
    select(water)
    bpy.ops.swashline.bake()
    assert {path: path.stat().st_mtime_ns for path in folder.glob("*.exr")} == before
    assert Path(bpy.path.abspath(water.swashline.bake.folder_link.filepath)) == folder
