import weakref
from dataclasses import replace

import numpy as np
import pytest
from scenes import POND, contents, setup_for, surf_setup
from scipy import signal, special
from swashline.sim import GerstnerWave, SeaState
from swashline.sim.bake.bake import bake
from swashline.sim.bake.fingerprint import fingerprint
from swashline.sim.bake.job import Job
from swashline.sim.playback.player import Player
from swashline.sim.playback.timeline import Timeline
from swashline.sim.scene.body import Shapes
from swashline.sim.scene.wake import MOST_WAKES
from swashline.sim.surface.query import Stirring, sample

from benchmarks.bodies import boat, box, sailing, under_way, with_wakes

G = 9.81


def at_sea(*bodies, depth=100.0, **settings):
    return with_wakes(setup_for(np.full((16, 16), -depth), 2.0, mode="INSTANT", bodies=list(bodies), **settings))


def heights(timeline, index, x, y):
    shown, seabed = timeline.snapshot(index), timeline.setup.seabed
    x, y = np.broadcast_arrays(x, y)
    points = np.column_stack([x.ravel(), y.ravel()])
    return sample(shown.frame, seabed.layout, points, stirring=Stirring(seabed, shown.wakes, 0.0)).height.reshape(
        x.shape
    )


def wavelength(line, step):
    crossings = np.flatnonzero((line[1:] > 0) != (line[:-1] > 0))
    assert len(crossings) > 4
    return 2 * step * np.polyfit(np.arange(len(crossings)), crossings, 1)[0]


@pytest.mark.parametrize("speed", [2.0, 3.5, 6.0])
def test_kelvins_wedge_and_transverse_wavelength(speed):
    """The wedge is measured from the bow, to where its outer arms are highest."""
    expected = 2 * np.pi * speed**2 / G
    hull = under_way(boat("OBSTACLE", 1.1 * expected, (900, 0, 0)), speed, 49)  # a Froude number of 0.38
    timeline, bow = Timeline(at_sea(hull)), 900 + 2 * speed + 0.5 * expected
    behind, angles = np.linspace(2, 6.5, 200) * expected, np.arange(0, 30, 0.1)
    level = heights(timeline, 48, bow - behind, behind * np.tan(np.radians(angles))[:, None])
    assert wavelength(level[0], behind[1] - behind[0]) == pytest.approx(expected, rel=0.05)
    strength = level[:, 70:].std(axis=1)
    outermost = signal.find_peaks(strength, prominence=0.02 * strength.max())[0][-1]
    assert angles[outermost] == pytest.approx(19.5, abs=2)
    assert strength[angles > 26].max() < 0.25 * strength[outermost]


def test_shallow_water_lengthens_the_transverse_waves():
    timeline = Timeline(at_sea(under_way(boat("OBSTACLE", 8, (0, 0, 0)), 0.75 * (G * 1.2) ** 0.5, 9), depth=1.2))
    behind = np.linspace(8, 26, 200)
    expected = 2 * np.pi * 1.2 / 1.652  # tanh(kh) / kh = 0.75²
    assert wavelength(heights(timeline, 0, -behind, 0.0), behind[1] - behind[0]) == pytest.approx(expected, rel=0.04)


def test_a_dropped_stones_rings_disperse_as_cauchy_and_poisson_say():
    stone = under_way(box("OBSTACLE", (0.3, 0.3, 0.3), (0, 0, 0.16)), 0, 4)
    stone.matrices[1:, 2, 3] = 0.0  # half sunk in one frame
    timeline, radii, seconds = Timeline(at_sea(stone)), np.linspace(1.0, 3.2, 220), 4.0
    level = heights(timeline, 96, radii * np.cos(0.4), radii * np.sin(0.4))
    k = np.linspace(1e-3, 18, 4000)[:, None]
    displaced = np.sinc(0.15 * k * np.cos(0.4) / np.pi) * np.sinc(0.15 * k * np.sin(0.4) / np.pi) * -np.expm1(-0.15 * k)
    exact = (
        displaced * np.exp(-((k / 16) ** 8)) * special.j0(k * radii) * np.cos((G * k) ** 0.5 * (seconds - 1 / 48))
    ).sum(0)
    far = radii > 1.6  # nearer in are waves too short for that sum
    assert np.corrcoef(level[far], exact[far])[0, 1] > 0.96
    assert 1e-3 < abs(level).max() < 0.03


def test_a_dropped_stone_splashes_by_its_speed():
    def splash(speed):
        timeline = Timeline(
            at_sea(sailing(box("OBSTACLE", (0.5, 0.5, 0.5), (0, 0, 0.3 + speed / 2)), -speed, 30, axis=2))
        )
        return max(timeline.snapshot(index).drops.position[..., 2].max() for index in range(22, 44))

    assert splash(0.3) == 0
    assert 0.05 < 2 * splash(3.0) < splash(7.0) < 7.0**2 / (2 * G) * 2


def test_a_hull_at_anchor_in_a_current_has_the_wake_of_one_under_way():
    behind = np.linspace(-30, 8, 120), np.linspace(0, 10, 21)[:, None]
    sailed = heights(Timeline(at_sea(under_way(boat("OBSTACLE", 8, (-3, 0, 0)), 3.0, 30))), 24, *behind)
    anchored = heights(
        Timeline(at_sea(boat("OBSTACLE", 8, (0, 0, 0)), controls={"current_x": np.array([-3.0])})), 24, *behind
    )
    assert sailed.std() > 0.02
    assert (anchored - sailed).std() < 0.15 * sailed.std()


@pytest.mark.parametrize("depth", [2.0, 12.0])
def test_the_solver_and_the_patches_do_not_both_make_a_wave(depth):
    def wake(mode):
        hull = sailing(boat("OBSTACLE", 8, (-20, 0, 0)), 3.3, 240)
        timeline = Timeline(with_wakes(setup_for(np.full((96, 160), -depth), mode=mode, bodies=[hull])))
        return heights(timeline, 239, np.linspace(-10, 6, 80), np.linspace(0, 8, 17)[:, None])

    solved, alone = wake("SIMULATED"), wake("INSTANT")
    assert solved.std() == pytest.approx(alone.std(), rel=0.15)
    assert np.corrcoef(solved.ravel(), alone.ravel())[0, 1] > 0.9


def legs():
    """Two posts that stride along the bed at 1 m/s."""
    post = box("OBSTACLE", (0.13, 0.13, 1.7), (0, 0, 0.25))
    seconds = np.arange(72) / 24
    strides = [
        np.column_stack([seconds + side * 0.2 * np.sin(5 * seconds), 0 * seconds + side * 0.12, 0 * seconds])
        for side in (1, -1)
    ]
    points = np.concatenate([post.points + stride[:, None] for stride in strides], axis=1).astype(np.float32)
    triangles, starts = np.concatenate([post.triangles, post.triangles + 8]), 16 * np.arange(72)
    spans = np.column_stack([starts, starts + 16, 0 * starts, 0 * starts + 24])
    return replace(
        post,
        points=points[0].astype(float),
        triangles=triangles,
        shapes=Shapes(points.reshape(-1, 3), triangles, spans),
    )


def test_a_waders_wake_is_small_whatever_the_cells():
    def wake(cell):
        timeline = Timeline(
            with_wakes(setup_for(np.full((round(6 / cell), round(12 / cell)), -0.6), cell, bodies=[legs()]))
        )
        level = heights(timeline, 60, np.linspace(0, 3, 60), np.linspace(0.3, 1.5, 12)[:, None])
        assert timeline.snapshot(60).frame.foam.max() < 0.01
        return level.std()

    assert 0.002 < wake(0.06) == pytest.approx(wake(0.5), rel=0.2)
    assert wake(0.06) < 0.02


def test_each_control_scales_its_own_part():
    def parts(**settings):
        timeline = Timeline(at_sea(under_way(boat("OBSTACLE", 12, (0, 0, 0), **settings), 5.0, 9)))
        shown = timeline.snapshot(0)
        near, far, _ = shown.wakes
        return {
            "transverse": heights(timeline, 0, np.linspace(-60, -28, 40), 0.0).std(),
            "arms": abs(near.values[:, :50, 0]).mean(),
            "bow_wave": near.values[:, near.axes[1] > 0, 2].sum(),
            "splash": np.count_nonzero(shown.drops.size),
            "slick": far.values[..., 3].sum(),
            "trail": near.values[abs(near.axes[0]) < 0.5][:, abs(near.axes[1] + 6.8) < 0.4, 2].mean(),
        }

    usual = parts() | {"trail": parts(bow_wave=0.0)["trail"]}
    for name, value in usual.items():
        assert parts(**{name: 0.0} | {"bow_wave": 0.0} if name == "trail" else {name: 0.0})[name] < 0.6 * value, name


def test_spray_grows_with_speed_and_leaves_the_bow():
    drops = {
        speed: Timeline(at_sea(under_way(boat("FLOAT", 12, (0, 0, 0), guided=1.0), speed, 9))).snapshot(4).drops
        for speed in (0.5, 4, 8)
    }
    slow, brisk, fast = (np.count_nonzero(one.size) for one in drops.values())
    assert slow == 0 < 3 * brisk < fast
    assert (drops[8].position[(drops[8].size > 0) & (drops[8].age < 0.05), 0] > 0).mean() > 0.9


def test_a_buoy_rocks_in_a_passing_wake_and_the_boat_does_not_ride_its_own():
    bodies = [
        under_way(boat("FLOAT", 12, (0, 0, 0), guided=1.0, density=0.25), 5.0, 200),
        box("FLOAT", (0.5, 0.5, 0.4), (5, 7, 0)),
    ]
    timeline = Timeline(at_sea(*bodies))
    boats, buoys = np.array([timeline.snapshot(index).poses[:, 2, 3] for index in range(100, 200, 4)]).T
    assert np.ptp(boats) < 0.02 < 0.1 < np.ptp(buoys)


def test_scrubbing_and_resuming_give_the_same_wake(tmp_path):
    bodies = [under_way(boat("FLOAT", 5, (-22, 0, 0), guided=1.0), 4.0, 40), box("FLOAT", (1, 1, 0.6), (-17, 0.5, 2))]
    setup = with_wakes(surf_setup(bodies=bodies, drops=1000))
    player = Player(Timeline(setup))
    played = player.at(28).copy()
    player.at(3)
    again = player.at(28)
    assert played.drops.size[2:].any()
    for ours, theirs in zip(
        (*again.drops, again.poses, *again.wakes), (*played.drops, played.poses, *played.wakes), strict=True
    ):
        np.testing.assert_equal(ours, theirs)

    whole, broken = (Job(tmp_path / name, setup, 6, stamp=5) for name in "ab")
    for job in (whole, replace(broken, frames=3), broken):
        job.save()
        assert bake(Job.load(job.folder), "cpu")
    assert contents(whole) == contents(broken)
    for stored, live in zip(whole.cache.read_wakes(5, setup.wake_grids), player.at(6).wakes, strict=True):
        assert stored.first == pytest.approx(live.first, abs=live.grid.cell / 1000)
        assert stored.values == pytest.approx(live.values, abs=0.02)


def test_what_travels_gets_the_wakes_and_what_goes_together_shares_one():
    crates = [box("FLOAT", (2, 2, 1), (3 * n, 9, 0)) for n in range(20)]
    parts = [under_way(box("OBSTACLE", (1, 0.3, 1), (0, y, 0)), 1.0, 48) for y in (0.0, 0.3)]
    gull = under_way(box("OBSTACLE", (1, 1, 0.2), (0, 0, 9)), 9.0, 48)
    setup = at_sea(*crates, gull, box("OBSTACLE", (9, 9, 9), (40, 0, 0)), *parts)
    assert len(setup.wakes) == MOST_WAKES
    assert setup.wakes[0].members == (22, 23)
    assert not {20, 21} & {number for wake in setup.wakes for number in wake.members}
    assert fingerprint(setup) == fingerprint(at_sea(*crates, *setup.bodies[:19:-1]))


def test_a_gate_has_no_wake_and_a_body_that_is_put_elsewhere_leaves_no_storm():
    gate = sailing(box("OBSTACLE", (1, 20, 6), (0, 0, -1)), 1.0, 24, axis=2)
    assert not with_wakes(setup_for(POND, bodies=[gate])).wakes
    hull = under_way(boat("OBSTACLE", 8, (0, 0, 0)), 0.0, 9)
    hull.matrices[4:, 0, 3] = 300
    shown = Timeline(at_sea(hull, sea=SeaState(0.0))).snapshot(8)
    assert max(abs(wake.values).max() for wake in shown.wakes) < 0.01
    assert not shown.drops.size.any()


def test_what_swims_deeper_stirs_the_surface_less_as_theory_says():
    def wake(depth):
        timeline = Timeline(at_sea(under_way(box("OBSTACLE", (5, 1.5, 1), (0, 0, -depth)), 4.0, 9)))
        assert not timeline.snapshot(0).wakes[0].values[..., 2].any()
        return heights(timeline, 0, np.linspace(-45, -25, 80), 0.0).std()

    assert wake(4.0) / wake(2.5) == pytest.approx(np.exp(-1.5 * G / 4.0**2), rel=0.1)


def test_a_loop_blends_its_wakes(tmp_path):
    bobbing = under_way(box("OBSTACLE", (1, 1, 1), (0, 0, 0)), 0, 24)
    bobbing.matrices[:, 2, 3] = 0.2 * np.sin(np.arange(24) * np.pi / 8)
    job = Job(tmp_path, at_sea(bobbing, loop_frames=16), 16)
    assert bake(job, "cpu")
    levels = np.array([job.cache.read_wakes(index, job.setup.wake_grids)[1].values[..., 0] for index in range(16)])
    steps = np.linalg.norm(levels - np.roll(levels, 1, 0), axis=(1, 2))
    assert 0 < steps[0] < 1.3 * steps[1:].max()


def test_a_timeline_with_wakes_frees_its_device_at_once():
    timeline = Timeline(
        at_sea(under_way(boat("FLOAT", 8, (0, 0, 0), guided=1.0), 0.1, 3), box("FLOAT", (1, 1, 1), (9, 0, 0)))
    )
    surface = weakref.ref(timeline.surface)
    del timeline
    assert surface() is None


@pytest.mark.parametrize("phase", [0.0, np.pi])
def test_a_boat_starts_on_a_crest_or_in_a_trough_with_its_wake(phase):
    hull = under_way(boat("FLOAT", 12, (0, 0, 0), guided=True), 5.0, 9)
    shown = Timeline(at_sea(hull, sea=SeaState(0.0, waves=(GerstnerWave(1.2, 150.0, 1.5, phase=phase),)))).snapshot(0)
    assert shown.poses[0][2, 3] == pytest.approx(1.2 * np.cos(phase), abs=0.1)
    assert shown.wakes[1].values[:, shown.wakes[1].axes[1] < -30, 2].max() > 0.2
