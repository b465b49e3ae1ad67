import numpy as np
import pytest
from scenes import beach, setup_for, surf_setup
from swashline.sim import GerstnerWave, SeaState
from swashline.sim.player import Player
from swashline.sim.query import sample
from swashline.sim.timeline import Timeline

from benchmarks.bodies import box, sailing

POND = np.full((64, 64), -4.0)


@pytest.mark.parametrize("mode", ["SIMULATED", "INSTANT"])
@pytest.mark.parametrize("density", [0.25, 0.5, 0.8])
def test_box_settles_at_its_draught(mode, density):
    setup = setup_for(POND, mode=mode, bodies=[box("FLOAT", (3, 2.5, 1), (0, 0, 0.8), density=density, ballast=0.0)])
    timeline = Timeline(setup)
    earlier, pose = (timeline.moment(index).poses[0] for index in (700, 720))
    assert 0.5 - pose[2, 3] == pytest.approx(density, rel=0.03)
    assert abs(pose - earlier).max() < 3e-3


@pytest.mark.parametrize("mode", ["SIMULATED", "INSTANT"])
def test_small_buoy_follows_the_drawn_surface(mode):
    buoy = box("FLOAT", (0.3, 0.3, 0.2), (0, 0, 0), density=0.5, ballast=0.0, line=1.5)
    setup = setup_for(POND - 4, sea=SeaState(1.0, 7.0), mode=mode, bodies=[buoy], warm_up=5)
    timeline, errors, heights = Timeline(setup), [], []
    for index in range(72, 400):
        frame, _, (pose,) = timeline.moment(index)
        heights.append(pose[2, 3])
        errors.append(pose[2, 3] - sample(frame, setup.seabed.layout, pose[:2, 3]).height[0])
        assert np.hypot(*pose[:2, 3]) < 1.7
    assert np.ptp(heights) > 0.4
    assert np.abs(errors).max() < 0.02


def test_float_drifts_with_the_current_and_a_heavy_one_grounds():
    bodies = [box("FLOAT", (1, 1, 0.5), (-8, 5, 0)), box("FLOAT", (1, 1, 0.5), (-8, -5, 0), density=3.0)]
    timeline = Timeline(setup_for(POND, bodies=bodies, controls={"current_x": np.array([0.7])}))
    earlier, later = (timeline.moment(index).poses[:, :3, 3] for index in (240, 288))
    assert (later - earlier)[:, 0] / 2 == pytest.approx([0.7, 0], abs=0.03)
    assert later[1, 2] == pytest.approx(-3.75, abs=0.05)


def test_guided_boat_keeps_its_path_and_pitches():
    boat = sailing(box("FLOAT", (6, 2, 1), (-10, 0, 0), guided=1.0), 2.0, 200)
    setup = setup_for(POND, sea=SeaState(waves=[GerstnerWave(0.4, 30, 3.0, 0)]), bodies=[boat], warm_up=5)
    timeline = Timeline(setup)
    poses = np.array([timeline.moment(index).poses[0] for index in range(200)])
    assert poses[:, :2, 3] == pytest.approx(boat.tracks["matrix"][:, :2, 3], abs=0.05)
    assert np.ptp(poses[:, 2, 0]) > 0.1


def wake(froude, length, shape, start, frames):
    speed = froude * np.sqrt(9.81 * 2)
    hull = sailing(box("OBSTACLE", (length, 2.0, 0.1), (start, 0, 0)), speed, frames)
    timeline = Timeline(
        setup_for(np.full(shape, -2.0), 0.125, closed=True, bodies=[hull], controls={"friction": np.zeros(1)})
    )
    timeline.seek(0)
    volume = timeline.simulation.depth.sum()
    height = timeline.moment(frames - 1).frame.position[:, :, 2]
    assert timeline.simulation.depth.sum() == pytest.approx(volume, rel=1e-3)
    return height, np.searchsorted(timeline.setup.seabed.layout.x, hull.tracks["matrix"][-1, 0, 3])


def test_transverse_wavelength_at_froude_half():
    height, hull = wake(0.5, 1.5, (240, 400), -22, 440)
    track = height[120, hull - 110 : hull - 15]
    length = 0.125 * 4096 / (np.argmax(abs(np.fft.rfft(track - track.mean(), 4096))[40:]) + 40)
    assert length == pytest.approx(2 * np.pi * 2 / 3.9973, rel=0.1)  # tanh(kh) / kh = 1/4


def test_wedge_angle_at_froude_one_and_a_half():
    """The front of a dispersive wedge is where its level passes two thirds of the first crest's."""
    height, hull = wake(1.5, 5.0, (560, 880), -52, 370)
    rows = np.arange(420, 530, 8)
    fronts = []
    for line in height[rows, :hull]:
        first = np.flatnonzero(line > 5e-4)[-1]
        crest = first - np.argmax(np.diff(line[first::-1]) < 0)
        fronts.append(crest + np.argmax(line[crest:] < 0.66 * line[crest]))
    assert np.degrees(np.arctan(-1 / np.polyfit(rows, fronts, 1)[0])) == pytest.approx(41.8, abs=3)


def test_rising_gate_lets_a_flood_through():
    gate = box("OBSTACLE", (1, 40, 4), (0, 0, 2.9))
    gate.tracks["matrix"] = np.concatenate(
        [np.repeat(gate.tracks["matrix"], 48, 0), sailing(gate, 2.0, 48, axis=2).tracks["matrix"]]
    )
    lake = box("VOLUME", (16, 40, 2), (-8, 0, 2))
    timeline = Timeline(setup_for(np.ones((24, 64)), closed=True, bodies=[gate, lake]))
    timeline.seek(47)
    held = timeline.simulation.depth
    timeline.seek(200)
    assert held[:, 34:].max() == 0
    assert timeline.simulation.depth[:, 34:].mean() > 0.5
    assert timeline.simulation.depth.sum() == pytest.approx(held.sum(), rel=1e-3)


def test_water_passes_under_a_deck_and_round_a_leg():
    def surf(*bodies):
        timeline = Timeline(surf_setup(bodies=list(bodies)))
        timeline.seek(3)
        return timeline.simulation.depth

    assert np.array_equal(surf(box("OBSTACLE", (9, 9, 0.5), (-15, 0, 3))), surf())
    depth = surf(box("OBSTACLE", (2, 2, 9), (-15, 0, 0)))
    assert depth[24, 25] == 0
    assert depth[24, 32] > 1


def test_dropped_rock_makes_rings():
    rock = sailing(box("OBSTACLE", (2, 2, 2), (0, 0, 1.2)), -4.0, 37, axis=2)
    timeline = Timeline(setup_for(POND, bodies=[rock]))
    timeline.seek(60)
    level = timeline.simulation.surface
    assert np.ptp(level[32, 40:]) > 0.02
    assert level[32, 40:] == pytest.approx(level[40:, 32], abs=2e-3)


def test_spray_flies_from_surf_and_falls(device):
    timeline = Timeline(surf_setup(drops=20_000), device)
    before, after = (timeline.moment(index).copy().drops for index in (20, 21))
    flying = (before.size > 0) & (after.size > 0)
    assert flying.sum() > 20
    assert (after.position - before.position)[flying] == pytest.approx(after.velocity[flying] / 24, abs=1e-4)
    assert np.median((after.velocity - before.velocity)[flying][:, 2]) * 24 == pytest.approx(-9.81, rel=0.2)
    assert not Timeline(setup_for(beach(), drops=2000), device).moment(5).drops.size.any()


@pytest.mark.parametrize("floating", [False, True])
def test_scrubbing_gives_the_same_water_as_playing(device, floating):
    def player():
        bodies = [box("FLOAT", (2, 1, 0.6), (-12, 4, 0)), sailing(box("OBSTACLE", (3, 2, 1), (-22, -5, 0)), 2.0, 90)]
        bodies.append(sailing(box("SOURCE", (1, 1, 1), (20, 0, 0)), 1.0, 90, axis=1))
        return Player(
            Timeline(
                surf_setup(bodies=bodies[not floating :], drops=3000, controls={"tide": np.linspace(0, 0.3, 60)}),
                device,
            )
        )

    playing, jumping = player(), player()
    played = {frame: playing.at(frame).copy() for frame in range(1, 81)}
    for frame in (70, 10, 11, 12, 12, 11, 40.5, 41, 42, 10, 80, 24, 25, 26, 1):
        found = jumping.at(frame)
        if frame in played:
            for ours, theirs in zip(
                (*found.frame, *found.drops, found.poses),
                (*played[frame].frame, *played[frame].drops, played[frame].poses),
                strict=True,
            ):
                assert np.array_equal(ours, theirs)
