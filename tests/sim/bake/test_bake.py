import json
import random
import subprocess
import sys
import time

import numpy as np
import pytest
from scenes import contents, job_in, setup_for, surf_setup
from swashline.sim.bake.bake import OtherWaterError, bake
from swashline.sim.bake.folder import read_poses
from swashline.sim.bake.job import Job
from swashline.sim.playback.timeline import Timeline

from benchmarks.bodies import box, sailing

EAGER = "from swashline.sim.bake import bake; bake.CHECKPOINT_SECONDS = -1e9; from swashline.cli import run; run()"


def test_baked_frames_match_live_ones(tmp_path, device):
    job = job_in(tmp_path, 4)
    assert bake(job, device)
    live, baked = Timeline(job.setup, device).snapshot(3).frame, job.cache.read(3)
    assert np.linalg.norm(live.position - baked.position, axis=-1).max() < 2e-3
    assert abs(live.foam - baked.foam).max() < 0.005
    assert abs(live.velocity - baked.velocity).max() < 0.033
    assert abs(live.drift - baked.drift)[:-1:2, :-1:2].max() < 0.008 < live.drift.max()
    assert abs(live.tracer - baked.tracer)[:-1:2, :-1:2].max() < 0.008 < live.tracer.max()


def test_a_lake_far_above_the_sea_keeps_its_millimetres(tmp_path):
    setup = setup_for(np.full((16, 16), 300.0), closed=True, bodies=[box("VOLUME", (99, 99, 2), (0, 0, 300.1234))])
    bake(job := Job(tmp_path, setup, 1))
    assert job.cache.read(0).position[..., 2] == pytest.approx(301.1234, abs=2e-3)


def test_cancelled_and_extended_bakes_equal_a_single_run(tmp_path, device):
    whole, parts = job_in(tmp_path / "whole", 45), job_in(tmp_path / "parts", 30)
    bake(whole, device)
    seen = []
    assert not bake(parts, device, seen.append, lambda: seen[-1].done > 9)
    assert bake(parts, device)
    seen.clear()
    assert bake(job_in(parts.folder, 45), device, seen.append)
    assert seen[0].done == 30
    assert contents(parts) == contents(whole)


@pytest.mark.slow
def test_bake_survives_fifty_kills(tmp_path):
    whole, killed = job_in(tmp_path / "whole", 150), job_in(tmp_path / "killed", 150)
    bake(whole, "cpu")
    command, chance = [sys.executable, "-c", EAGER, "bake", killed.folder, "--device=cpu", "--json"], random.Random(1)
    done = []
    for _ in range(50):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            done.append(json.loads(process.stdout.readline())["done"])
            if len(done) > 5:  # the first die while they start up, however long that takes here
                next((line for line in process.stdout if json.loads(line)["done"] > done[-1]), None)
            time.sleep(chance.uniform(0, 0.1))
            process.kill()
    assert done == sorted(done)
    assert done[-1] > 0
    subprocess.run(command, check=True, capture_output=True)
    assert contents(killed) == contents(whole)


def test_a_full_disk_is_named_and_the_bake_resumes(tmp_path):
    resource = pytest.importorskip("resource", reason="Windows cannot limit a file's size")
    whole, job = job_in(tmp_path / "whole", 3), job_in(tmp_path / "full", 3)
    bake(whole, "cpu")
    command = [sys.executable, "-m", "swashline", "bake", job.folder, "--device=cpu"]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000,) * 2),
    )
    assert done.returncode == 1
    assert "disk space" in done.stderr
    bake(job, "cpu")
    assert contents(job) == contents(whole)


def test_bad_frames_are_named_and_mended(tmp_path):
    job = job_in(tmp_path, 4)
    bake(job, "cpu")
    good = contents(job)
    (tmp_path / "surface_000001.exr").unlink()
    (tmp_path / "shading_000002.exr").write_bytes((tmp_path / "shading_000002.exr").read_bytes()[:-9])
    (tmp_path / "motion_000003.exr").write_bytes((tmp_path / "motion_000004.exr").read_bytes())
    assert [job.cache.fault(index) for index in range(4)] == [
        "surface_000001.exr is missing",
        "shading_000002.exr is cut short or damaged",
        "motion_000003.exr belongs to another bake or frame",
        "",
    ]
    bake(job, "cpu")
    assert contents(job) == good


@pytest.mark.parametrize("mode", ["SIMULATED", "INSTANT"])
def test_a_loop_has_no_seam(tmp_path, mode):
    job = job_in(tmp_path, 120, mode=mode, loop_frames=120, fps=8)
    bake(job, "cpu")
    frames = [job.cache.read(index) for index in range(120)]
    for name in ("position", "foam"):
        steps = [np.std(getattr(frames[n], name) - getattr(frames[n - 1], name)) for n in range(120)]
        assert 0 < steps[0] <= max(steps[1:])


@pytest.mark.slow
def test_memory_stays_flat_over_a_thousand_frames(tmp_path):
    import psutil

    job, used = Job(tmp_path, surf_setup(), 1000), []
    bake(job, "cpu", lambda progress: used.append(psutil.Process().memory_info().rss))
    assert np.median(used[900:]) - np.median(used[100:200]) < 30e6


def identities(job):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in job.folder.glob("*.exr")}


@pytest.mark.parametrize("settings", [{}, {"mode": "INSTANT", "bodies": []}, {"loop_frames": 8, "fps": 2}])
def test_mending_a_frame_touches_no_other_file(tmp_path, settings):
    job = job_in(tmp_path, 8, **settings)
    bake(job, "cpu")
    good, poses = contents(job), read_poses(tmp_path)
    (tmp_path / "shading_000002.exr").unlink()
    before = identities(job)
    assert bake(job, "cpu")
    assert identities(job).items() > before.items()
    assert contents(job) == good
    assert np.array_equal(read_poses(tmp_path), poses)


def test_a_cancelled_loop_has_written_no_frame_that_it_will_change(tmp_path):
    whole, job = (job_in(tmp_path / name, 8, loop_frames=8, fps=2) for name in ("whole", "cancelled"))
    bake(whole, "cpu")
    assert not bake(job, "cpu", cancelled=lambda: (job.folder / "throw_000006.exr").exists())
    assert contents(job).items() < contents(whole).items()
    assert bake(job, "cpu")
    assert contents(job) == contents(whole)


@pytest.mark.parametrize("lost", ["surface_000001.exr", "surface_000003.exr", "motion_000001.exr"])
def test_other_water_is_neither_written_over_a_bake_nor_into_its_gaps(tmp_path, monkeypatch, lost):
    job = job_in(tmp_path, 4)
    with monkeypatch.context() as elsewhere:  # as another device's rounding would
        elsewhere.setattr("swashline.sim.flow.solver.WAVE_COURANT", 0.3)
        bake(job, "cpu")
    (tmp_path / lost).unlink()
    before = contents(job)
    with pytest.raises(OtherWaterError, match="Use the device that began the bake"):
        bake(job, "cpu")
    assert contents(job) == before


def test_no_frame_depends_on_animation_after_it(tmp_path):
    def frames(count):
        hull, lake = box("OBSTACLE", (2, 2, 1), (2, 0, 2.2)), box("VOLUME", (8, 40, 2), (-4, 0, 2))
        hull.matrices = np.concatenate([np.repeat(hull.matrices, 40, 0), sailing(hull, 2.0, 9).matrices])[:count]
        return Timeline(setup_for(np.ones((24, 32)), closed=True, bodies=[hull, lake])).snapshot(35).frame

    assert np.array_equal(frames(40).position, frames(49).position)


def test_a_bake_can_be_cancelled_while_it_warms_up(tmp_path):
    job, seen = job_in(tmp_path, 2, warm_up=3600.0), []
    assert not bake(job, "cpu", seen.append, lambda: len(seen) > 2)
    assert 0 < seen[1].warm_up < seen[2].warm_up < 1
    assert not contents(job)
