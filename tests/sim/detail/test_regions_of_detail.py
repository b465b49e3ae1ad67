from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import POND, beach, contents, setup_for, surf_setup
from swashline.sim import GerstnerWave, InputError, SeaState
from swashline.sim.bake.bake import bake
from swashline.sim.bake.fingerprint import fingerprint
from swashline.sim.bake.job import Job
from swashline.sim.core.arrays import resample
from swashline.sim.playback.player import Player
from swashline.sim.playback.timeline import Timeline
from swashline.sim.scene.detail import NONE
from swashline.sim.terrain.geometry import Geometry

from benchmarks.bodies import box, sailing, with_details


def region(size, place, cell=0.0):
    return box("DETAIL", (*size, 1), (*place, 0), cell_size=cell)


def levels(timeline):
    return [detail.level for detail in timeline.surface.details]


def outer_on(level, outer, name="surface"):
    return resample(getattr(outer.flow, name).get(), outer.centres, level.centres)


@pytest.mark.parametrize(("finer", "direction"), [(2, 0.0), (4, 0.6), pytest.param(16, 0.0, marks=pytest.mark.slow)])
def test_a_wave_crosses_the_rim_with_little_reflected(device, finer, direction):
    sea = SeaState(0.0, waves=(GerstnerWave(0.03, 12.0, direction),))
    setup = setup_for(np.full((72, 96), -1.0), sea=sea, warm_up=30.0, fps=12)
    timeline = Timeline(with_details(setup, region((14, 24 / finer), (0, 0), 0.5 / finer)), device)
    (level,), omega, rim = levels(timeline), timeline.ocean.swell.omega, setup.details[0].grid.fade + 8
    rows = []
    for index in range(60, 60 + round(4 * np.pi / omega * 12)):
        timeline.seek(index)
        rows.append(level.flow.surface.get()[level.grid.shape[0] // 2, rim:-rim])
    x, time = level.centres[1][rim:-rim], np.arange(len(rows))[:, None] / 12
    k = timeline.ocean.wavenumber[0] * np.cos(direction)
    waves = [part(sign * k * x - omega * time).ravel() for sign in (1, -1) for part in (np.cos, np.sin)]
    incident, reflected = np.hypot(*np.linalg.lstsq(np.transpose(waves), np.ravel(rows), rcond=None)[0].reshape(2, 2).T)
    assert incident == pytest.approx(0.03, rel=0.1)
    assert reflected < 0.01 * incident


@pytest.mark.parametrize("finer", [2, 8])
def test_ripples_that_only_the_region_holds_leave_through_its_rim(device, finer):
    cell = 1 / finer
    setup = with_details(setup_for(np.full((96, 96), -0.3 * cell), 1.0), region((60 * cell, 60 * cell), (0, 0), cell))
    timeline = Timeline(setup, device)
    timeline.seek(0)
    (level,), rim = levels(timeline), setup.details[0].grid.fade + 8
    x = level.centres[1] / cell
    level.flow.surface.set(0.003 * cell * np.exp(-((x - x.mean()) ** 2 + (x - x.mean())[:, None] ** 2) / 6**2))

    def tallest_at(cells):
        timeline.seek(round(24 * cells * cell / np.sqrt(9.81 * 0.3 * cell)))
        return abs(level.flow.surface.get()[rim:-rim, rim:-rim]).max()

    leaving = tallest_at(30)
    left = max(tallest_at(cells) for cells in range(100, 160, 5))
    assert left < 0.05 * leaving


def test_still_water_stays_still_over_rough_ground_and_at_a_shore(device):
    y, x = np.linspace(-8, 8, 161), np.linspace(2, 26, 241)
    pebbles = x / 12 - 1.2 + 0.1 * np.random.default_rng(0).uniform(-1, 1, (161, 241))
    corners = (np.arange(160)[:, None] * 241 + np.arange(240)).reshape(-1, 1) + np.array([0, 1, 242, 0, 242, 241])
    ground = Geometry.of(
        np.dstack([*np.meshgrid(x, y), pebbles]).reshape(-1, 3), corners.reshape(-1, 3).astype(np.int32)
    )
    timeline = Timeline(with_details(setup_for(beach()), region((8, 4), (13, 0)), terrain=ground), device)
    timeline.seek(24)
    (flow,) = (level.flow for level in levels(timeline))
    assert np.diff(flow.bed.get()).std() > 0.03
    assert 0.2 < (flow.surface.get() > flow.bed.get()).mean() < 0.9
    assert max(abs(flow.u.get()).max(), abs(flow.v.get()).max()) < 1e-4


def test_regions_nest_and_leave_the_flow_round_them_as_it_was(device):
    inner, outer = region((1, 1), (15, 1)), region((8, 6), (14, 0), 0.25)
    setup = with_details(surf_setup(), inner, outer)
    assert [(one.grid.cell, one.parent) for one in setup.details] == [(0.25, NONE), (0.0625, 0)]
    timeline = Timeline(setup, device)
    plain = Timeline(surf_setup(), device)
    timeline.seek(30)
    plain.seek(30)
    assert np.array_equal(timeline.simulation.surface, plain.simulation.surface)
    for level, round_it in zip(levels(timeline), [timeline.level, levels(timeline)[0]], strict=True):
        wet = level.flow.surface.get() - level.flow.bed.get() > 0.03
        assert wet.any()
        assert abs(level.flow.surface.get() - outer_on(level, round_it))[wet].mean() < 0.02
        for name in ("foam", "wet"):
            assert abs(getattr(level.flow, name).get() - outer_on(level, round_it, name))[:12].mean() < 0.03


def test_a_stream_parts_round_a_stone_that_is_smaller_than_the_outer_cells(device):
    stone, current = box("OBSTACLE", (0.2, 0.2, 0.6), (0.2, 0.2, 0)), {"current_x": np.array([0.5])}
    setup = setup_for(np.full((32, 32), -0.1), bodies=[stone], controls=current)
    timeline = Timeline(with_details(setup, region((2, 2), (0, 0), 0.05)), device)
    timeline.seek(40)
    (level,) = levels(timeline)
    row, column = (abs(axis - 0.2).argmin() for axis in level.centres)
    u, surface = level.flow.u.get(), level.flow.surface.get()
    assert 16 <= (level.flow.bed.get() > 0).sum() <= 25
    assert u[row, column + 4] < 0 < 0.5 < u[row + 5, column]
    assert surface[row, column - 3] - surface[row, column + 3] > 0.5 * 0.4**2 / (2 * 9.81)


def test_a_stone_bends_the_foams_pattern_only_close_by(device):
    stone, controls = box("GROUND", (0.2, 0.2, 0.6), (0.2, 0.2, 0)), {"current_x": np.array([0.6])}
    setup = setup_for(np.full((32, 32), -0.1), controls=controls | {"foam_life": np.array([1e4])})
    terrain = Geometry.of(stone.placed(0), stone.triangles)
    timeline = Timeline(with_details(setup, region((3, 3), (0, 0), 0.0625), terrain=terrain), device)
    timeline.seek(72)
    (level,) = levels(timeline)
    (y, x), drift = level.centres, level.flow.drift_x.get()
    far, strain = np.hypot(x - 0.2, y[:, None] - 0.2) > 1, np.hypot(*np.gradient(drift, level.cell))
    assert level.flow.bed.get().max() > 0
    assert np.median(drift) > 1
    assert np.quantile(strain[far], 0.97) < 0.15


def test_foam_that_is_made_in_a_region_drifts_out_of_it(device):
    controls = {"current_x": np.array([2.0]), "foam_life": np.array([1e4]), "friction": np.zeros(1)}
    timeline = Timeline(
        with_details(setup_for(np.full((32, 64), -1.0), controls=controls), region((3, 3), (-6, 0))), device
    )
    timeline.seek(0)
    (level,) = levels(timeline)
    y, x = level.centres
    level.flow.foam.set(foam := 0.3 * (np.hypot(x + 6, y[:, None]) < 1.2))
    timeline.seek(120)
    assert level.flow.foam.get().max() < 0.03
    assert timeline.simulation.foam.sum() * 0.5**2 == pytest.approx(foam.sum() * level.cell**2, rel=0.1)


def test_a_source_pours_as_much_in_a_region_as_outside(device):
    spring = box("SOURCE", (2, 2, 1), (1, 0, 0), rate=0.5)
    setup = setup_for(np.full((48, 48), -0.2), closed=True, bodies=[spring])
    timeline = Timeline(with_details(setup, region((8, 8), (0, 0), 0.25)), device)
    timeline.seek(24)
    assert levels(timeline)[0].flow.surface.get().sum() * 0.25**2 == pytest.approx(0.5, rel=0.03)


def travelling(frames=30, **more):
    bodies = [box("OBSTACLE", (1, 1, 6), (-2, 1, 0)), box("FLOAT", (1, 1, 0.4), (2, -3, 0))]
    moving = sailing(region((4, 4), (-4, 0), 0.25), 6.0, frames)
    return with_details(surf_setup(bodies=bodies, **more), moving, (region((1, 1), (2, -3), 0.25), 0))


def test_a_region_travels_with_its_object_or_its_float_and_scrubs_exactly(device):
    player = Player(Timeline(travelling(), device))
    first, last = player.at(1).copy(), player.at(30).copy()
    centres = [[np.mean(one.grid.axes(one.corner)[n]) for n in (1, 0)] for one in last.details]
    assert centres[0] == pytest.approx(travelling().details[0].places[-1][:2], abs=0.13)
    assert centres[1] == pytest.approx(last.poses[0, :2, 3], abs=0.25)
    assert last.details[0].corner[1] - first.details[0].corner[1] > 15
    level = levels(player.timeline)[0]
    assert level.centres[1][(level.flow.bed.get() > 1).any(axis=0)].mean() == pytest.approx(-2, abs=0.13)
    open_water = outer_on(level, player.timeline.level, "bed") < -1
    assert (
        abs(level.flow.surface.get() - outer_on(level, player.timeline.level))[
            open_water & (level.flow.bed.get() < 0)
        ].mean()
        < 0.02
    )
    player.at(7)
    player.at(26.5)
    for again, before in zip(player.at(30).details, last.details, strict=True):
        assert all(map(np.array_equal, again.frame, before.frame))


def test_a_bake_holds_the_regions_and_resumes_exactly(tmp_path):
    whole, cut = (Job(tmp_path / name, travelling(), 8, stamp=7) for name in ("whole", "cut"))
    whole.save()
    cut.save()
    assert bake(whole, "cpu")
    assert not bake(cut, "cpu", cancelled=lambda: (cut.folder / "detail2_000002.exr").exists())
    assert bake(Job.load(cut.folder), "cpu")
    assert contents(cut) == contents(whole)
    live = Timeline(whole.setup, "cpu").snapshot(7).details
    for stored, drawn in zip(whole.cache.read_details(7, [one.grid for one in live]), live, strict=True):
        assert stored.corner == drawn.corner
        assert stored.frame.position == pytest.approx(drawn.frame.position, abs=1e-3)
        assert stored.frame.drift == pytest.approx(drawn.frame.drift, abs=0.01)
    assert (
        fingerprint(travelling(300), 8)
        == fingerprint(whole.setup, 8)
        != fingerprint(replace(whole.setup, details=[]), 8)
    )


def test_a_loop_fades_its_regions_into_their_first_frames(tmp_path):
    job = Job(tmp_path, with_details(surf_setup(loop_frames=30, fps=6), region((3, 3), (0, 0), 0.25)), 30)
    assert bake(job, "cpu")
    heights = [job.cache.read_details(n, [job.setup.details[0].grid])[0].frame.position[..., 2] for n in (28, 29, 0)]
    before, across = abs(np.diff(heights, axis=0)).mean(axis=(1, 2))
    assert 0 < across < 1.5 * before


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.floats(-15, 15), st.floats(-15, 15), st.floats(0, 50), st.floats(2, 16))
def test_a_region_lies_within_the_domain_and_has_ground(x, y, size, finer):
    setup = with_details(setup_for(POND), region((size, size / 3), (x, y), 0.5 / finer))
    (detail,) = setup.details
    assert max(detail.grid.shape) * detail.grid.cell < 32
    assert np.all(detail.ground == -4)
    assert detail.grid.columns * detail.grid.cell > min(size + 3, 30)


@pytest.mark.parametrize(
    ("regions", "words"),
    [
        ([region((2, 2), (0, 0), 0.4)], "from 0.03125 to 0.25 m"),
        ([region((2, 2), (0, 0), 0.01)], "inside another region"),
        ([region((2, 2), (90, 0))], "outside the domain"),
        ([region((2, 2), (0, 0))] * 9, "at most 8"),
    ],
)
def test_a_region_that_cannot_be_is_refused(regions, words):
    with pytest.raises(InputError, match=words):
        with_details(setup_for(POND), *regions)
