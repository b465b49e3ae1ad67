"""`levels="auto"`: coarser cells in deep water give the same surf."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from swashline.kernels.compute.device import Region, cut_tiles
from swashline.sim import GerstnerWave, InputError, SeaState, Simulation, TimeSeries
from swashline.sim.playback.timeline import Timeline
from swashline.sim.scene.setup import Setup
from swashline.sim.terrain.mesh_layout import MeshLayout
from swashline.sim.terrain.seabed import continued

from benchmarks.bodies import box, sailing

SEA = SeaState(0.8, 8.0, 0.15)
FLUME = {"south": "wall", "north": "wall"}


def beach(rows=64, columns=320):
    return np.tile(np.interp(np.arange(columns), [0.45 * columns, columns], [-7, 1.5]), (rows, 1))


def both(bed, sea=SEA, cell=1.0, **more):
    sims = [Simulation(bed, cell, sea, levels=levels, **more) for levels in (1, "auto")]
    assert [len(sim.level.levels) > 1 for sim in sims] == [False, True]
    return sims


def surfaces(sim, seconds, every=0.5):
    return np.array([sim.advance(every) or sim.surface for _ in range(round(seconds / every))])


@pytest.mark.parametrize(
    ("shape", "cell", "edges"),
    [
        ((64, 320), 1.0, "open"),
        ((33, 321), 1.0, FLUME),
        ((7, 639), 0.5, FLUME | {"east": "wall"}),
        ((1, 320), 1.0, FLUME),
    ],
)
def test_the_surf_is_as_high_as_on_one_grid(device, shape, cell, edges):
    bed, sea = beach(*shape), replace(SEA, direction=0.15 * (edges == "open"))
    sims = both(bed, sea, cell, edges=edges, device=device)
    uniform, tiered = (sim.warm_up(24) or surfaces(sim, 32) for sim in sims)
    assert tiered.shape[1:] == shape
    for deepest, shallowest in ((-8, -3), (-3, -1.5), (-1.5, -0.7), (-0.7, -0.2)):
        band = (bed > deepest) & (bed <= shallowest)
        assert tiered.std(0)[band].mean() == pytest.approx(uniform.std(0)[band].mean(), rel=0.03)
        assert (tiered - uniform)[:, band].std() < 0.25 * uniform[:, band].std()
    assert sims[1].steps < 0.85 * sims[0].steps


def test_coarse_water_is_drawn_with_no_hatching(device):
    found = []
    for sim in both(np.full((96, 96), -12.0), SeaState(1.5, 9.0, 0.6), 0.5, device=device):
        sim.warm_up(9)
        found.append(np.diff(sim.surface, 4).std() / np.diff(sim.surface).std())
    assert len(sim.level.levels) > 2
    assert found[1] < 0.03, found


def test_what_a_cliff_reflects_comes_back_out_through_the_rim(device):
    bed = np.full((8, 400), -6.0)
    bed[:, -10:] = 5
    wave = SeaState(0.0, waves=(GerstnerWave(0.05, 60.0, 0.0),))
    sims = both(bed, wave, edges=FLUME, device=device)
    uniform, tiered = (sim.advance(130) or surfaces(sim, 17, 0.25).std(0)[0, :300] for sim in sims)
    assert uniform.min() < 0.15 * uniform.max()
    assert abs(tiered - uniform).max() < 0.06 * uniform.max()


def test_a_wave_made_among_fine_cells_leaves_them_whole(device):
    """The coarser level hears of it only through the overlap."""
    bed, cells = np.full((8, 512), -6.0), np.zeros((8, 512), bool)
    cells[:, 250:262] = True
    found = []
    for sim in both(bed, SeaState(1e-4, 9.0), edges=FLUME, device=device):
        source = sim.add_source(cells, 0.0, dye=1.0)
        for step in range(40):
            source.rate = 4 * np.sin(np.pi * step / 40) ** 2
            sim.advance(0.2)
        sim.advance(18)
        found.append(sim.surface[0])
    uniform, tiered = found
    assert abs(uniform.argmax() - 256) > 140
    assert abs(tiered - uniform).max() < 0.03 * uniform.max()
    assert tiered.sum() == pytest.approx(uniform.sum(), rel=0.01)


@settings(max_examples=8)
@given(st.integers(0, 999), st.integers(40, 90), st.integers(150, 260))
def test_still_water_over_rough_ground_stays_still(seed, rows, columns):
    luck = np.random.default_rng(seed)
    bed = beach(rows, columns) + luck.normal(0, 0.25, (rows, columns))
    bed[luck.integers(rows), luck.integers(columns)] = 2
    sim = Simulation(bed, 1.0, SEA, levels="auto", device="cpu")
    sim.controls.wave_scale = 0
    at_rest = sim.surface
    sim.advance(10)
    assert abs(sim.surface - at_rest).max() < 0.002
    assert sim.depth.min() >= 0


def test_fine_cells_follow_the_tide_down_the_beach(device):
    uniform, tiered = sims = both(bed := beach(16), edges=FLUME, device=device)
    for sim in sims:
        for tide in np.linspace(0, -3, 60):
            sim.controls.tide = tide
            sim.advance(0.5)
    surf = (bed > -4.5) & (bed < -3.2)
    assert surfaces(tiered, 24).std(0)[surf].mean() == pytest.approx(surfaces(uniform, 24).std(0)[surf].mean(), 0.04)
    assert tiered.foam[surf].max() == pytest.approx(uniform.foam[surf].max(), abs=0.05)


def test_a_thin_wall_keeps_a_hollow_dry_where_both_leave_the_domain(device):
    bed = beach(48, 200)
    bed[:, 161], bed[:, 162:180] = 3.0, -1.0
    sim = Simulation(bed, 1.0, SEA, levels="auto", device=device)
    sim.warm_up(30)
    assert sim.depth[:, 162:].max() < 1e-6 < sim.depth[:, 160].min()


def test_painted_calm_reaches_the_coarser_levels(device):
    calm = np.ones((16, 320))
    calm[:, 40:100] = 0
    sims = both(beach(16), edges=FLUME, device=device)
    uniform, tiered = (sim.paint(wave_height=calm) or sim.advance(30) or surfaces(sim, 16).std(0) for sim in sims)
    assert tiered[:, 110:140].mean() == pytest.approx(uniform[:, 110:140].mean(), abs=0.005)
    assert tiered[:, 110:140].mean() < 0.3 * tiered[:, :20].mean()


def test_a_saved_state_continues_bit_for_bit_though_the_fine_cells_have_spread(device):
    def run(sim):
        for tide in (0.0, -0.7, -1.5, -2.0):
            sim.controls.tide = tide
            sim.advance(0.9)
        return np.array([sim.surface, sim.foam, *sim.velocity])

    first, second = (
        Simulation(beach(70, 500) + np.linspace(-1, 1, 70)[:, None], 0.5, SEA, levels="auto", device=device)
        for _ in range(2)
    )
    first.warm_up(10)
    state, before = first.save(), first.level.overlap.stepped.sum()
    unbroken = run(first)
    assert first.level.overlap.stepped.sum() > before
    for sim in (first, second):
        sim.controls.tide = 0.0
        sim.restore(state)
        assert np.array_equal(run(sim), unbroken)


def scene(bodies, bed, **more):
    return Setup(continued(bed, MeshLayout(bed.shape, 1.0)), replace(SEA, direction=0.0), bodies=bodies, **more)


@pytest.mark.parametrize("bodies", [[], [box("OBSTACLE", (3, 30, 14), (30, 0, -2))]])
def test_the_first_frame_is_the_same_sea(device, bodies):
    setup = replace(scene(bodies, beach(), warm_up=24.0), seabed=continued(beach(96, 640), MeshLayout((96, 640), 0.5)))
    found = []
    for coarsen in (False, True):
        timeline = Timeline(replace(setup, coarsen=coarsen), device)
        timeline.seek(0)
        found.append(timeline.simulation.surface[beach(96, 640) < -0.3])
    assert (found[1] - found[0]).std() < 0.2 * found[0].std()


def test_a_breakwater_that_leaves_the_domain_shelters_it_as_on_one_grid(device):
    found = []
    for coarsen in (False, True):
        wall = box("OBSTACLE", (3, 2000, 14), (-90, 0, -2))
        timeline = Timeline(scene([wall], beach(), coarsen=coarsen), device)
        timeline.seek(1)
        timeline.simulation.advance(24)
        found.append(surfaces(timeline.simulation, 24).std(0))
    for part in (np.s_[:, :60], np.s_[:, 80:140]):
        assert found[1][part].mean() == pytest.approx(found[0][part].mean(), rel=0.1)


@pytest.mark.parametrize("warm_up", [0.0, 24.0])
def test_a_wide_cofferdam_in_deep_water_stays_dry_and_stirs_no_waves(device, warm_up):
    walls = [
        box("OBSTACLE", size, (*place, 0))
        for side in (-35, 35)
        for size, place in (((2, 72, 16), (side, 0)), ((72, 2, 16), (0, side)))
    ]
    seabed = continued(np.full((320, 320), -6.0), MeshLayout((320, 320), 0.5))
    timeline = Timeline(Setup(seabed, replace(SEA, height=0.02), bodies=walls, warm_up=warm_up), device)
    timeline.seek(96)
    outside = np.ones((320, 320), bool)
    outside[84:-84, 84:-84] = False
    assert timeline.simulation.depth[95:-95, 95:-95].max() < 1e-6
    assert abs(timeline.simulation.surface[outside]).max() < 0.05


def test_a_hull_in_deep_water_presses_the_same_waves(device):
    found = []
    for coarsen in (False, True):
        hull = sailing(box("OBSTACLE", (14, 6, 3), (-120, 0, 0)), 5.0, 200)
        setup = scene([hull], np.full((160, 320), -6.0), coarsen=coarsen)
        timeline = Timeline(replace(setup, sea=replace(setup.sea, height=1e-3)), device)
        timeline.seek(190)
        found.append(timeline.simulation.surface)
    assert timeline.level.overlap.stepped.mean() < 0.5
    assert abs(found[1] - found[0]).max() < 0.06 * abs(found[0]).max()


@pytest.mark.parametrize(
    "more",
    [
        dict(sea=None),
        dict(sea=SeaState(0.5, 4.0)),
        dict(sea=SEA, edges="wall"),
        dict(sea=SEA, edges={"west": TimeSeries([0, 5, 10], [0, 0.1, 0])}),
    ],
)
def test_water_with_no_long_swell_from_an_open_side_keeps_one_grid(more):
    uniform, tiered = (Simulation(beach(8), 1.0, levels=levels, device="cpu", **more) for levels in (1, "auto"))
    assert np.array_equal(surfaces(uniform, 2), surfaces(tiered, 2))


@pytest.mark.parametrize("levels", [0, -1, 1.5, True, "many", None])
def test_other_levels_are_refused(levels):
    with pytest.raises(InputError, match='must be "auto" or a whole number'):
        Simulation(beach(4), 1.0, levels=levels)


@given(st.integers(0, 999), st.sampled_from([(32, 32), (64, 8), (1280, 100)]))
def test_tiles_cover_each_wanted_block_once_and_no_forbidden_one(seed, size):
    blocks, allowed = np.random.default_rng(seed).random((2, 7, 9)) < 0.7
    counts = np.zeros((100, 144), int)
    for left, right, top, bottom in cut_tiles(Region((100, 140), blocks, allowed=allowed), *size, 16):
        counts[top:bottom, left:right] += 1
    least, most = (np.kron(mask, np.ones((16, 16)))[:100] for mask in (blocks & allowed, allowed))
    assert ((least <= counts) & (counts <= most)).all()
