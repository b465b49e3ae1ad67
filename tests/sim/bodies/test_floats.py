import numpy as np
import pytest
from scenes import POND, setup_for
from swashline.sim import GerstnerWave, SeaState
from swashline.sim.playback.timeline import Timeline
from swashline.sim.surface.query import sample

from benchmarks.bodies import box, sailing


@pytest.mark.parametrize("mode", ["SIMULATED", "INSTANT"])
@pytest.mark.parametrize("density", [0.25, 0.5, 0.8])
def test_box_settles_at_its_draught(mode, density):
    setup = setup_for(POND, mode=mode, bodies=[box("FLOAT", (3, 2.5, 1), (0, 0, 0.8), density=density, ballast=0.0)])
    timeline = Timeline(setup)
    earlier, pose = (timeline.snapshot(index).poses[0] for index in (700, 720))
    assert 0.5 - pose[2, 3] == pytest.approx(density, rel=0.03)
    assert abs(pose - earlier).max() < 3e-3


@pytest.mark.parametrize("mode", ["SIMULATED", "INSTANT"])
def test_small_buoy_follows_the_drawn_surface(mode):
    buoy = box("FLOAT", (0.3, 0.3, 0.2), (0, 0, 0), density=0.5, ballast=0.0, line=1.5)
    setup = setup_for(POND - 4, sea=SeaState(1.0, 7.0), mode=mode, bodies=[buoy], warm_up=5)
    timeline, errors, heights = Timeline(setup), [], []
    for index in range(72, 400):
        frame, _, (pose,), *_ = timeline.snapshot(index)
        heights.append(pose[2, 3])
        errors.append(pose[2, 3] - sample(frame, setup.seabed.layout, pose[:2, 3]).height[0])
        assert np.hypot(*pose[:2, 3]) < 1.7
    assert np.ptp(heights) > 0.4
    assert np.abs(errors).max() < 0.02


def test_float_drifts_with_the_current_and_a_heavy_one_grounds():
    bodies = [box("FLOAT", (1, 1, 0.5), (-8, 5, 0)), box("FLOAT", (1, 1, 0.5), (-8, -5, 0), density=3.0)]
    timeline = Timeline(setup_for(POND, bodies=bodies, controls={"current_x": np.array([0.7])}))
    earlier, later = (timeline.snapshot(index).poses[:, :3, 3] for index in (240, 288))
    assert (later - earlier)[:, 0] / 2 == pytest.approx([0.7, 0], abs=0.03)
    assert later[1, 2] == pytest.approx(-3.75, abs=0.05)


def test_guided_boat_keeps_its_path_and_pitches():
    boat = sailing(box("FLOAT", (6, 2, 1), (-10, 0, 0), guided=1.0), 2.0, 200)
    setup = setup_for(POND, sea=SeaState(waves=[GerstnerWave(0.4, 30, 3.0, 0)]), bodies=[boat], warm_up=5)
    timeline = Timeline(setup)
    poses = np.array([timeline.snapshot(index).poses[0] for index in range(200)])
    assert poses[:, :2, 3] == pytest.approx(boat.matrices[:, :2, 3], abs=0.05)
    assert np.ptp(poses[:, 2, 0]) > 0.1
