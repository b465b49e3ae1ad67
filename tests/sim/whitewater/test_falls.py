from dataclasses import replace

import numpy as np
import pytest
from ledge_scenes import DROP, RATE, WIDTH, ballistic_distance, ledge_bed, ledge_setup, past_lip
from scenes import beach, contents, setup_for, surf_setup
from swashline.kernels.host.strands import ALONG, FLOW, FROTH, LEAD_ROWS
from swashline.sim.bake.bake import bake
from swashline.sim.bake.frame_format import layers_for
from swashline.sim.bake.job import Job
from swashline.sim.core.errors import InputError
from swashline.sim.playback.timeline import Timeline
from swashline.sim.scene.cove import cove_setup
from swashline.sim.scene.gorge import gorge
from swashline.sim.scene.ledges import ledges_of
from swashline.sim.whitewater.falls import Falls

from benchmarks.bodies import box, with_details

SHAPES = {
    "straight": {},
    "diagonal": {"heading": np.pi / 4},
    "askew": {"heading": 3.5},
    "curved": {"bend": 0.15},
    "wide face": {"face": 1.2, "heading": 2.0},
    "coarse": {"cell": 0.5},
}


def falls_of(timeline):
    return next(part for part in timeline.parts if isinstance(part, Falls))


def cell_places(timeline):
    y, x = timeline.level.centres
    return x, y[:, None]


def discharges(sheet, row=12):
    return sheet.points[:, row, FLOW] * np.gradient(sheet.points[:, row, ALONG]).clip(max=0.5)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_it_lands_at_the_ballistic_distance_in_the_sheet_and_in_the_solver(device, shape):
    timeline = Timeline(ledge_setup(**shape), device)
    sheet, lip = timeline.snapshot(12).falls, (shape.get("heading", 0), shape.get("bend", 0))
    flows, ends = discharges(sheet), sheet.points[:, -1]
    assert flows.sum() == pytest.approx(RATE, rel=0.15)
    drawn = np.average(past_lip(ends[:, 0], ends[:, 1], *lip)[0], weights=flows)
    past, across = past_lip(*cell_places(timeline), *lip)
    poured = np.average(past, weights=falls_of(timeline).exchange.landing["poured"].get() * (past > -1))
    assert [drawn, poured] == pytest.approx([ballistic_distance()] * 2, rel=0.1)
    assert abs(ends[:, 2]).max() < 0.3

    flow = timeline.level.flow
    bed, depth, in_line = flow.bed.get(), flow.surface.get() - flow.bed.get(), abs(across) < WIDTH / 2 - 0.6
    assert depth[in_line & (bed > 0.5) & (bed < DROP - 1.5)].max(initial=0) < 0.004
    assert flow.foam.get()[in_line & (abs(past - poured) < 0.3)].min() > 0.9
    assert flow.wet.get()[in_line & (bed < DROP - 1.5) & (past < 1)].min() > 3  # the cliff is wet high up


@pytest.mark.parametrize("shape", ["diagonal", "wide face"])
def test_it_loses_no_volume(device, shape):
    setup = ledge_setup(**SHAPES[shape], closed=True, warm_up=0.0)
    setup.bodies[0].settings["present"] = np.arange(200) < 120
    timeline = Timeline(setup, device)
    falls, start, in_the_air = falls_of(timeline), timeline.simulation.depth.sum() / 16, []
    for index in range(0, 300, 20):
        timeline.seek(index)
        in_the_air.append(falls.airborne.sum())
        gained = timeline.simulation.depth.sum() / 16 + in_the_air[-1] - start
        assert gained == pytest.approx(RATE * min(index, 119) / 24, abs=0.005)
    assert max(in_the_air) > 1


def test_a_surge_takes_the_time_of_a_free_fall_to_land(device):
    timeline, arrivals = Timeline(ledge_setup(warm_up=0.0), device), []
    for index in range(110):
        sheet = timeline.snapshot(index).falls
        arrivals.append([sheet.points[:, row, FLOW].max(initial=0) > 0.1 for row in (LEAD_ROWS, -1)])
    top, bottom = np.argmax(arrivals, axis=0) / 24
    assert bottom - top == pytest.approx(np.sqrt(2 * DROP / 9.81), rel=0.25)


def test_a_slow_stream_slides_down_a_wide_face_and_whitens(device):
    points = Timeline(ledge_setup(face=3.0, rate=0.4), device).snapshot(0).falls.points
    middle = points[len(points) // 2, LEAD_ROWS + 3 :]
    assert (middle[:, 2] > DROP - middle[:, 0] * 5 / 3 - 0.02).all()
    assert middle[-1, 2] < 0.1
    assert middle[-1, FROTH] > 0.5


def test_falls_do_not_shorten_the_time_step_on_rough_ground(device):
    """A thin film's flux over its depth is no velocity, and must not throw water across the valley."""
    bed = gorge(np.arange(-60, 60) * 0.2, np.arange(-45, 45) * 0.2)[0] + 8
    source, steps = box("SOURCE", (3, 3, 3), (1, 7, 13), rate=2.6), []
    for falls in ("AUTO", "OFF"):
        timeline = Timeline(setup_for(bed, 0.2, bodies=[source], warm_up=10.0, falls=falls), device)
        timeline.seek(0)
        steps.append(timeline.level.steps)
    assert steps[0] < steps[1]


def test_a_pool_that_rises_over_the_lip_drowns_the_fall(device):
    setup = ledge_setup(0.5, closed=True, warm_up=6.0)
    setup.bodies.append(box("VOLUME", (30, 30, 2), (0, 0, DROP - 0.7)))
    timeline = Timeline(setup, device)
    timeline.seek(0)
    assert falls_of(timeline).airborne.sum() > 1
    assert len(timeline.snapshot(48).falls.points) == 0


def test_water_falls_from_a_weir_that_is_an_obstacle(device):
    bodies = [box("OBSTACLE", (1, 20, 3), (0, 0, 2)), box("SOURCE", (2, 2, 1), (-4, 0, 1), rate=6.0)]
    setup = setup_for(np.ones((24, 48)), 0.25, closed=True, bodies=bodies, warm_up=22.0)
    assert discharges(Timeline(setup, device).snapshot(0).falls).sum() > 3


def test_a_detail_region_has_the_same_fall(device):
    setup = with_details(ledge_setup(face=1.2), box("DETAIL", (7, 5, 1), (1, 0, 0), cell_size=0.125))
    timeline = Timeline(setup, device)
    timeline.seek(12)
    level = timeline.surface.details[0].level
    bed, (y, x) = level.flow.bed.get(), level.centres
    in_line = abs(y[:, None]) < 1.4
    assert (level.flow.surface.get() - bed)[in_line & (bed > 0.5) & (bed < DROP - 1.5)].max() < 0.004
    assert level.flow.foam.get()[in_line & (abs(x - ballistic_distance()) < 0.3)].min() > 0.9


def test_only_scenes_with_inland_water_and_a_ledge_have_falls():
    cove, source = cove_setup(cell=2.0), box("SOURCE", (2, 2, 1), (20, 0, 0))
    for setup in (cove, surf_setup(bodies=[source]), ledge_setup(falls="OFF"), ledge_setup(mode="INSTANT")):
        assert ledges_of(setup) is None
        assert "falls" not in layers_for(setup)
    assert ledges_of(replace(cove, falls="ON"))
    assert ledges_of(replace(cove, controls={"rain": np.array([1e-5])}))
    with pytest.raises(InputError, match="Waterfalls"):
        setup_for(beach(), falls="yes")


def test_a_diagonal_lip_is_one_straight_line():
    axis = np.arange(-48, 48) / 4 + 0.125
    ledges = ledges_of(setup_for(ledge_bed(axis, axis, 0.5), 0.25, falls="ON"))
    past, across = past_lip(*(axis[0] + ledges.places[:, ::-1].T / 4), 0.5)
    inner = np.flatnonzero((abs(across) < 1.5) & (past > -3))
    assert (np.diff(inner) == 1).all()
    assert abs(past[inner]).max() < 0.07
    assert ledges.widths[inner].sum() / 4 == pytest.approx(3, abs=0.25)


def test_a_resumed_bake_is_the_same(device, tmp_path):
    whole, parts = (Job(tmp_path / name, ledge_setup(0.5, 0.4, warm_up=4.0), 12, stamp=5) for name in "ab")
    for job in (whole, replace(parts, frames=5), parts):
        job.save()
        assert bake(job, device)
    assert contents(whole) == contents(parts)
    live, stored = Timeline(whole.setup, device).snapshot(11).falls, whole.cache.read_falls(11)
    assert len(live.points) > 8
    assert stored.points == pytest.approx(live.points, abs=0.01)


def test_scrubbing_back_gives_the_same_water(device):
    timeline = Timeline(ledge_setup(0.5, warm_up=2.0), device)
    timeline.seek(0)
    state, first = timeline.save(), timeline.snapshot(60).copy()
    timeline.restore(state)
    second = timeline.snapshot(60)
    assert np.array_equal(first.frame.position, second.frame.position)
    assert np.array_equal(first.falls.points, second.falls.points)


def test_a_loop_fades_a_fall_that_is_still_starting(device, tmp_path):
    job = Job(tmp_path, ledge_setup(0.5, warm_up=0.0, loop_frames=96), 96)
    job.save()
    assert bake(job, device)
    flows = np.array([job.cache.read_falls(index % 96).points[:, 12, FLOW].sum() for index in range(97)])
    assert abs(np.diff(flows)).max() < 0.2 * flows.max()
