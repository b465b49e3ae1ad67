import itertools

import numpy as np
import pytest
from profile_shapes import crosses_itself, tube_in
from scenes import setup_for
from scipy.spatial import KDTree
from swashline.kernels.compute.interpreter import on_arrays
from swashline.kernels.curl.bending import LANDS_AT, Front, plunging
from swashline.sim import GerstnerWave, SeaState
from swashline.sim.bake.bake import bake
from swashline.sim.bake.job import Job
from swashline.sim.playback.snapshot import between
from swashline.sim.playback.timeline import Timeline
from swashline.sim.surface.curl_query import Curling
from swashline.sim.waves.dispersion import linear_wavenumber

HEIGHT, PERIOD, DEPTH, CELL = 1.0, 8.0, 3.5, 0.4


def plane(slope, mode="SIMULATED", **more):
    x = np.arange(round((DEPTH / slope + 30) / CELL)) * CELL
    bed = np.tile(np.clip((x - 22) * slope - DEPTH, -DEPTH, 3), (48, 1))
    length = 2 * np.pi / linear_wavenumber(2 * np.pi / PERIOD, DEPTH, 9.81)
    sea = SeaState(0.0, waves=(GerstnerWave(HEIGHT / 2, length),))
    return setup_for(bed, CELL, sea, mode=mode, **{"warm_up": 4 * PERIOD} | more)


def a_period_of(setup, device="cpu"):
    timeline = Timeline(setup, device)
    return [timeline.snapshot(index).copy() for index in range(round(PERIOD * 24))]


def section(shot, layout, rest=None, **style):
    x = np.arange(layout.x[layout.domain[1]][0], layout.x[layout.domain[1]][-1], 0.02) if rest is None else rest
    return Curling(shot.fronts, **style).at_rest(shot.frame, layout, x, 0 * x)


def strongest_plunge(shots):
    fronts = Front(*np.moveaxis([shot.fronts.values for shot in shots], -1, 0))
    return float((fronts.weight * on_arrays(plunging)(fronts, 1.0))[abs(fronts.age - 1) < 0.5].max(initial=0))


@pytest.fixture(scope="module")
def plunger():
    setup = plane(0.06)
    return setup.seabed.layout, a_period_of(setup)


@pytest.mark.parametrize("mode", ["INSTANT", pytest.param("SIMULATED", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("iribarren", "plunges"), [(0.25, False), (1.0, True), (5.0, False)])
def test_the_kind_of_breaker_follows_the_iribarren_number(device, mode, iribarren, plunges):
    slope = iribarren * np.sqrt(HEIGHT / (9.81 * PERIOD**2 / (2 * np.pi)))
    shots = a_period_of(plane(slope, mode), device)
    assert strongest_plunge(shots) > 0.9 if plunges else strongest_plunge(shots) < 0.05
    assert iribarren > 1 or max(shot.frame.foam.max() for shot in shots) > 0.6  # it does break


def test_the_drawn_tube_has_the_area_and_the_shape_of_the_fits(plunger):
    layout, shots = plunger
    ages = np.array([shot.fronts.values[..., 1][shot.fronts.values[..., 2] > 0.9].max(initial=-9) for shot in shots])
    at = np.flatnonzero((ages[:-1] < LANDS_AT) & (ages[1:] >= LANDS_AT))[0]
    moments = (between(*shots[n : n + 2], share, 0.0) for n in range(at - 1, at + 3) for share in np.arange(8) / 8)
    landed = next(line for shot in moments if tube_in((line := section(shot, layout)).x, line.level)[2] < 0.03)
    core = landed.share > 0.9
    height, psi = np.ptp(landed.level[core]), 0.06 / (HEIGHT / DEPTH) ** 0.25
    area, aspect, _ = tube_in(landed.x, landed.level)
    assert area / height**2 == pytest.approx(5.319 * psi - 0.043, rel=0.2)
    assert aspect == pytest.approx(1.661 * psi + 0.298, rel=0.2)


def test_a_simulated_lip_never_passes_through_the_face_and_no_vertex_jumps(plunger):
    layout, shots = plunger
    x = np.arange(-5, 35, 0.06)
    lines, overhanging = [section(shot, layout, x) for shot in shots], 0
    for shot, line in zip(shots, lines, strict=True):
        front = Curling(shot.fronts).front_at(x, 0 * x)
        flying = (line.share > 0) & (front.age < LANDS_AT - 0.3)
        overhanging += (np.diff(line.x[flying]) < 0).any()
        assert not crosses_itself(line.x[flying], line.level[flying])
    assert overhanging > 5
    step = np.sqrt(2 * 9.81 * HEIGHT) / 24  # of the crest
    places = np.array([np.transpose([line.x, line.level]) for line in lines])
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 5.5 * step  # vertices slide quickly round the tube
    for before, after, line in zip(places, places[1:], lines[1:], strict=False):
        if (bent := line.share > 0.3).any():
            fine = np.concatenate([np.linspace(a, b, 5) for a, b in itertools.pairwise(before)])
            assert KDTree(fine).query(after[bent] - (1.15 * step, 0))[0].max() < 0.3 * HEIGHT
    tips = [line.level[back.argmax()] for line in lines[: len(lines) // 2] if (back := np.diff(line.x) < 0).any()]
    highest = np.argmax(tips[:5])  # the wave is still growing as its face passes the vertical
    assert len(falls := np.diff(tips[highest : np.argmin(tips)])) > 8
    assert (falls < 0.01).all()


def test_foam_is_born_at_the_impact(plunger):
    layout, shots = plunger
    x, areas = np.arange(-5, 35, 0.02), {True: [], False: []}
    for shot in shots:
        line, age = section(shot, layout, x), Curling(shot.fronts).front_at(x, 0 * x).age
        if (core := line.share > 0.8).any() and abs(age[core].mean() - LANDS_AT) > 0.4:
            white = abs(np.gradient(line.x + 1j * line.level))[core & (line.foam > 0.6)].sum()
            areas[age[core].mean() > LANDS_AT].append(white)
    assert max(areas[False]) < 0.8 * HEIGHT  # the tip of the lip
    assert min(areas[True]) > 2 * HEIGHT


def test_no_curl_gives_the_plain_surface(plunger):
    layout, shots = plunger
    row, x = np.searchsorted(layout.y, 0.0), layout.x[layout.domain[1]]
    for shot in shots[::8]:
        line = Curling(shot.fronts, curl=0.0).at_rest(shot.frame, layout, x, np.full(len(x), layout.y[row]))
        assert np.transpose(line[:3]) == pytest.approx(shot.frame.position[row, layout.domain[1]], abs=1e-5)
        assert line.foam == pytest.approx(shot.frame.foam[row, layout.domain[1]], abs=1e-5)


def test_offshore_wind_opens_the_tube_and_onshore_wind_crumbles_it():
    def in_wind(speed):
        shots = a_period_of(plane(0.06, "INSTANT", controls={"wind_x": np.array([speed])}))
        return max(shot.fronts.values[..., Front._fields.index("psi")].max() for shot in shots), strongest_plunge(shots)

    (offshore, held), (calm, _), (onshore, _), (_, crumbled) = map(in_wind, (-12.0, 0.0, 12.0, 22.0))
    assert (offshore / calm, onshore / calm) == pytest.approx((1.28, 0.72), abs=0.02)
    assert held > 0.9 > 0.1 > crumbled


def test_a_loop_curls_across_its_seam_and_its_fronts_take_little_room(tmp_path):
    job = Job(tmp_path, plane(0.08, loop_frames=48, fps=6.0), 48)
    assert bake(job, "cpu")
    nodes = Timeline(job.setup, "cpu").surface.fronts.nodes
    weights = [Front(*job.cache.read_fronts(index, nodes).values.T).weight.max() for index in range(48)]
    assert max(weights[:24]) > 0.9 or max(weights[24:]) > 0.9
    assert abs(weights[0] - weights[-1]) <= abs(np.diff(weights)).max()
    sizes = {layer: sum(path.stat().st_size for path in tmp_path.glob(f"{layer}_*")) for layer in job.layers}
    assert sizes["fronts"] < 0.15 * (sum(sizes.values()) - sizes["fronts"])
