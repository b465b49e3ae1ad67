import numpy as np
import pytest
from scenes import job_in, surf_setup
from swashline.sim import InputError
from swashline.sim.bake.bake import bake
from swashline.sim.bake.fingerprint import fingerprint
from swashline.sim.bake.folder import delete_bake, write_arrays
from swashline.sim.bake.job import Job


def test_job_comes_back_whole(tmp_path):
    job = job_in(tmp_path / "bäke 波", 5, controls={"tide": np.linspace(0, 1, 9)})
    assert fingerprint(Job.load(job.folder).setup) == fingerprint(job.setup) != fingerprint(surf_setup())


def test_unusable_jobs_are_refused(tmp_path):
    with pytest.raises(InputError, match="1 to 100000"):
        Job(tmp_path, surf_setup(), 100_001)
    with pytest.raises(InputError, match="no job"):
        Job.load(tmp_path)
    (tmp_path / "job.npz").write_text("not a job")
    with pytest.raises(InputError, match="damaged"):
        Job.load(tmp_path)
    write_arrays(tmp_path / "job.npz", {"header": np.array('{"version": 99}')})
    with pytest.raises(InputError, match="newer Swashline"):
        Job.load(tmp_path)


def test_only_our_files_are_deleted(tmp_path):
    bake(job_in(tmp_path, 1), "cpu")
    mine = ["notes.txt", "surface_1.exr", "surface_000001.exr.bak"]
    for name in mine:
        (tmp_path / name).write_text("mine")
    delete_bake(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(mine)
