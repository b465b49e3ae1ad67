"""Each stored format's version is read, and what a job stores does not depend on this release's choices."""

import json

import numpy as np
import pytest
from scenes import beach, contents, job_in, surf_setup
from swashline.sim.bake import images
from swashline.sim.bake.bake import bake
from swashline.sim.bake.fingerprint import fingerprint
from swashline.sim.bake.folder import JOB_FILE, POSES_FILE, RESUME_FILE, read_arrays, read_poses, write_arrays
from swashline.sim.bake.job import Job
from swashline.sim.core.errors import InputError
from swashline.sim.core.versions import CHECKPOINT, FRAMES, JOB, MODEL, Format
from swashline.sim.scene.setup import Setup
from swashline.sim.terrain.mesh_layout import MeshLayout, RingRule
from swashline.sim.terrain.seabed import continued
from swashline.sim.waves.sea import SeaState

from benchmarks.bodies import box


def rewrite(path, **changes):
    write_arrays(path, read_arrays(path) | {name: np.array(value) for name, value in changes.items()})


def rewrite_header(job, change):
    header = json.loads(read_arrays(job.folder / JOB_FILE)["header"].item())
    change(header)
    rewrite(job.folder / JOB_FILE, header=json.dumps(header))


@pytest.mark.parametrize(
    "change",
    [
        lambda header: header.update(version=JOB.version + 1),
        lambda header: header["setup"].update(curl=2.0),
        lambda header: header["setup"]["sea"].update(swell_sets=3),
        lambda header: header["layers"].append("lip"),
    ],
)
def test_a_newer_job_is_refused(tmp_path, change):
    rewrite_header(job_in(tmp_path, 2), change)
    with pytest.raises(InputError, match="is from a newer Swashline"):
        Job.load(tmp_path)


def test_newer_frames_are_neither_read_nor_written_over(tmp_path, monkeypatch):
    job = job_in(tmp_path, 2)
    with monkeypatch.context() as later:
        later.setattr(images, "FRAMES", Format(FRAMES.version + 1))
        bake(job, "cpu")
    before = contents(job)
    for action in (lambda: job.cache.read(0), lambda: bake(job, "cpu")):
        with pytest.raises(InputError, match=r"surface_000001\.exr is from a newer Swashline"):
            action()
    assert contents(job) == before
    rewrite(tmp_path / POSES_FILE, version=FRAMES.version + 1)
    with pytest.raises(InputError, match="newer Swashline"):
        read_poses(tmp_path)


def test_a_newer_checkpoint_is_refused(tmp_path):
    bake(job_in(tmp_path, 2), "cpu")
    rewrite(tmp_path / RESUME_FILE, version=[CHECKPOINT.version + 1, MODEL])
    with pytest.raises(InputError, match=r"resume\.npz is from a newer Swashline"):
        bake(job_in(tmp_path, 3), "cpu")


def test_a_bake_starts_again_rather_than_restore_a_checkpoint_that_does_not_fit(tmp_path):
    whole, seen = job_in(tmp_path / "whole", 4), []
    bake(whole, "cpu")
    bake(job_in(tmp_path / "part", 2), "cpu")
    rewrite(tmp_path / "part" / RESUME_FILE, **{"FlowFields.0/u": np.ones((3, 3))})
    bake(part := job_in(tmp_path / "part", 4), "cpu", seen.append)
    assert seen[0].done == 0
    assert contents(part) == contents(whole)


def test_a_job_keeps_its_own_mesh_and_its_own_layers(tmp_path):
    bed = beach(20)
    layout = MeshLayout(bed.shape, 0.5, rings=RingRule(horizon=500, quick=2).rings(bed.shape, 0.5, ()))
    Job(tmp_path, Setup(continued(bed, layout), SeaState(0.8, 5.0), "INSTANT"), 1, layers=("surface", "shading")).save()
    bake(job := Job.load(tmp_path), "cpu")
    assert np.array_equal(job.setup.seabed.layout.x, layout.x)
    assert sorted(contents(job)) == ["shading_000001.exr", "surface_000001.exr"]
    assert job.cache.read(0).foam.any()
    assert not job.cache.read(0).velocity.any()


def test_a_default_spelled_out_or_left_out_is_the_same_water():
    spelled = {"friction": np.full(3, np.float32(0.02), float), "dispersion": np.ones(1, bool)}
    plain = fingerprint(surf_setup(bodies=[box("FLOAT", 1, 0)]))
    assert fingerprint(surf_setup(controls=spelled, bodies=[box("FLOAT", 1, 0, density=0.4)])) == plain
    assert fingerprint(surf_setup(bodies=[box("FLOAT", 1, 0, density=0.41)])) != plain
    assert fingerprint(surf_setup(controls={"friction": np.array([0.02, 0.03])}, bodies=[box("FLOAT", 1, 0)])) != plain
