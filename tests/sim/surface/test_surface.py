import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import setup_for, surf_setup
from swashline.sim import GerstnerWave, SeaState, WaveSystem, wind_sea
from swashline.sim.playback.timeline import Timeline
from swashline.sim.waves.dispersion import linear_frequency, linear_wavenumber
from swashline.sim.waves.sea import following_wind

MODES = ("SIMULATED", "INSTANT")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.slow
def test_height_and_period_inside_and_outside_the_domain(device, mode):
    setup = setup_for(np.full((32, 32), -12.0), 1.5, SeaState(1.5, 8.0, 0.4), mode=mode, fps=1.25, warm_up=20)
    timeline, layout = Timeline(setup, device), setup.seabed.layout
    row, columns = layout.domain[0].start + 16, [layout.domain[1].start + n for n in (16, -8, -30, 60)]
    levels = np.array([timeline.snapshot(index).frame.position[row, columns, 2] for index in range(2048)])
    assert 4 * levels.std(axis=0) == pytest.approx(1.5, rel=0.05)
    power = abs(np.fft.rfft(levels, axis=0)) ** 2
    smooth = np.stack([np.convolve(part, np.hanning(41), "same") for part in power.T], 1) ** 4
    assert smooth.sum(axis=0) / (np.fft.rfftfreq(2048, 0.8) @ smooth) == pytest.approx(8.0, rel=0.05)


def test_one_gerstner_wave_is_the_closed_form(device):
    wave = GerstnerWave(0.6, 25.0, 0.7, 0.5, 1.1)
    setup = setup_for(np.full((40, 50), -9.0), 0.5, SeaState(waves=[wave]), mode="INSTANT")
    layout, k = setup.seabed.layout, 2 * np.pi / 25
    frame = Timeline(setup, device).snapshot(77).frame
    heading = np.array([np.cos(0.7), np.sin(0.7)])
    rest = np.stack(np.meshgrid(layout.x, layout.y), -1)[layout.domain]
    phase = (k * rest @ heading - linear_frequency(k, 9.0) * 77 / 24 + 1.1)[..., None]
    position = np.dstack([rest - 0.5 / k * heading * np.sin(phase), 0.6 * np.cos(phase)])
    normal = np.dstack([0.6 * k * heading * np.sin(phase), 1 - 0.5 * np.cos(phase)])
    assert frame.position[layout.domain] == pytest.approx(position, abs=2e-4)
    assert frame.normal[layout.domain] == pytest.approx(
        normal / np.linalg.norm(normal, axis=-1, keepdims=True), abs=2e-4
    )
    assert frame.jacobian[layout.domain] == pytest.approx(normal[..., 2], abs=2e-4)


def assert_unfolded(frame):
    place = frame.position[..., 0].astype(float) + 1j * frame.position[..., 1]
    corner, diagonal = place[:-1, :-1], place[1:, 1:] - place[:-1, :-1]
    assert (np.conj(place[:-1, 1:] - corner) * diagonal).imag.min() > 0
    assert (np.conj(diagonal) * (place[1:, :-1] - corner)).imag.min() > 0
    assert frame.normal[..., 2].min() > 0
    assert all(np.isfinite(part).all() for part in frame)


@given(
    st.lists(
        st.builds(GerstnerWave, st.floats(0.01, 2), st.floats(2, 80), st.floats(-3, 3), st.floats(0.5, 1)),
        min_size=1,
        max_size=5,
    ),
    st.integers(0, 9999),
)
def test_steep_gerstner_waves_never_fold(waves, index):
    setup = setup_for(np.full((48, 48), -40.0), 0.5, SeaState(waves=waves), mode="INSTANT")
    assert_unfolded(Timeline(setup, "cpu").snapshot(index).frame)


@pytest.mark.parametrize("mode", MODES)
def test_storm_on_a_beach_never_folds(device, mode):
    setup = surf_setup(mode=mode, fps=2)
    setup.sea = SeaState(1.6, 5.0, 0.3, wind=WaveSystem(1.0, 3.0, 0.9, 0.5))
    timeline = Timeline(setup, device)
    for index in range(30):
        assert_unfolded(timeline.snapshot(index).frame)


def test_whitecaps_lie_where_the_jacobian_is_low():
    setup = setup_for(np.full((200, 200), -60.0), 0.5, SeaState(0.5, 9, wind=wind_sea(14, 0, 2e4)), mode="INSTANT")
    timeline, inside = Timeline(setup, "cpu"), setup.seabed.layout.domain
    frames = (timeline.snapshot(index).frame for index in range(0, 2000, 100))
    foam, jacobian = np.stack([np.array([frame.foam[inside], frame.jacobian[inside]]) for frame in frames], 1)
    assert 0.005 < (foam > 0.1).mean() < 0.2
    assert jacobian[foam > 0.5].mean() < 1 - jacobian.std()


def test_whitecaps_keep_their_size_in_finer_cells():
    def foam(cell):
        sea = SeaState(2.0, 10.0, wind=WaveSystem(0.8, 3.5, 0.4, 0.55))
        setup = setup_for(np.full((round(120 / cell),) * 2, -40.0), cell, sea, mode="INSTANT")
        return Timeline(setup, "cpu").snapshot(9).frame.foam[setup.seabed.layout.domain].copy()

    coarse, fine = foam(0.3), foam(0.1)[1::3, 1::3]
    assert coarse.max() > 0.5
    assert abs(fine - coarse).sum() < 0.1 * coarse.sum()


@pytest.mark.parametrize(
    "sea", [SeaState(3.0, 11.0, 0.3, wind=following_wind(3.0, 0.7)), SeaState(0.0, wind=wind_sea(12, 0.3, 6e4))]
)
@pytest.mark.slow
def test_a_simulated_open_sea_is_as_white_and_as_steep_as_an_instant_one(sea):
    def look(mode):
        setup = setup_for(np.full((160, 160), -30.0), 1.0, sea, mode=mode, fps=0.5, warm_up=20)
        timeline, inside = Timeline(setup), setup.seabed.layout.domain
        frames = (timeline.snapshot(index).frame for index in range(16))
        return np.mean([((f.foam[inside] > 0.1).mean(), f.normal[inside][..., :2].std()) for f in frames], axis=0)

    (foam, slope), (instant_foam, instant_slope) = map(look, MODES)
    assert 0.005 < instant_foam < 0.2
    assert foam == pytest.approx(instant_foam, rel=0.25)
    assert slope == pytest.approx(instant_slope, rel=0.15)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.slow
def test_plane_beach_refracts_and_shoals_by_theory(mode):
    period, angle, x = 8.0, np.radians(30), np.arange(300.0)
    depth, omega = np.minimum(9 - x / 32, 8), 2 * np.pi / 8
    k0 = linear_wavenumber(omega, 8.0)
    sea = SeaState(waves=[GerstnerWave(0.04, 2 * np.pi / k0, angle, 0)])
    setup = setup_for(
        np.tile(-depth, (120, 1)), 1.0, sea, mode=mode, fps=16 / period, warm_up=120, controls={"friction": np.zeros(1)}
    )
    timeline, inside = Timeline(setup, "cpu"), setup.seabed.layout.domain
    levels = np.array([timeline.snapshot(index).frame.position[(*inside, 2)].copy() for index in range(16)])
    wave = np.tensordot(np.exp(2j * np.pi * np.arange(16) / 16), levels, 1) / 8
    for column in (60, 140, 200, 250):
        k = linear_wavenumber(omega, depth[column])
        snell = np.arcsin(np.sin(angle) * k0 / k)
        patch = wave[40:80, column - 12 : column + 13]
        found = np.arctan2(np.angle(np.vdot(patch[:-1], patch[1:])), np.angle(np.vdot(patch[:, :-1], patch[:, 1:])))
        speeds = [(1 + 2 * kh / np.sinh(2 * kh)) / number for number, kh in ((k0, k0 * 8), (k, k * depth[column]))]
        assert np.degrees(found) == pytest.approx(np.degrees(snell), abs=3)
        assert abs(patch).mean() == pytest.approx(
            0.04 * np.sqrt(speeds[0] * np.cos(angle) / (speeds[1] * np.cos(snell))), rel=0.1
        )


def test_instant_frames_are_independent_and_stay_smooth():
    timeline = Timeline(surf_setup(mode="INSTANT"), "cpu")

    def jerk(start):
        heights = [timeline.snapshot(start + n).frame.position[..., 2].copy() for n in range(24)]
        return np.diff(heights, 3, axis=0).std()

    first = timeline.snapshot(5).copy().frame
    early, late = ([jerk(start + 150 * n) for n in range(12)] for start in (0, 10_000))
    assert np.mean(late) < 1.5 * np.mean(early)
    assert np.array_equal(timeline.snapshot(5).frame.position, first.position)


def test_ten_kilometres_of_coast_have_surf_all_along():
    x, y = np.arange(2500) * 4.0, np.arange(150) * 4.0
    bed = np.maximum((y[:, None] - 450 - 60 * np.sin(x / 400)) / 35, -11)
    setup = setup_for(bed, 4.0, SeaState(2.0, 12.0, 1.4), mode="INSTANT")
    foam = Timeline(setup, "cpu").snapshot(100).frame.foam[setup.seabed.layout.domain]
    assert foam.reshape(150, 20, -1).max(axis=(0, 2)).min() > 0.4


def test_dry_vertices_hide_under_the_ground(device):
    setup = surf_setup(fps=4)
    rows, columns = setup.seabed.layout.domain
    setup.seabed.heights[rows.start + 15 : rows.start + 30, columns.start + 55 : columns.start + 62] = 6.0
    timeline = Timeline(setup, device)
    for index in range(30):
        height = timeline.snapshot(index).frame.position[rows, columns, 2]
        dry = timeline.simulation.depth < 1e-3
        assert (height < setup.seabed.heights[rows, columns])[dry].all()
        assert height[15:30, 55:62].max() < 2
