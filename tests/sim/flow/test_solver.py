import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import beach, rough_bed
from swashline.sim import Controls, SeaState, Simulation, TimeSeries
from swashline.sim.waves.dispersion import linear_wavenumber

from benchmarks import reference_step as reference
from benchmarks.validation.common import FLUME, centres, harmonic, watch


def hump(shape, height):
    y, x = np.ogrid[: shape[0], : shape[1]]
    return height * np.exp(-((x - 0.4 * shape[1]) ** 2 + (y - 0.45 * shape[0]) ** 2) / 40)


@pytest.mark.parametrize("shape", [(37, 53), (64, 64), (9, 531), (131, 17)])
@pytest.mark.parametrize("height", [0.1, 1.5])
def test_step_is_the_reference_step(device, shape, height):
    """The high hump's sheer side breaks, and runs over a ledge."""
    bed = (np.linspace(-2, 0.3, shape[1]) + 0.03 * rough_bed(shape)).astype(np.float32)
    bed[shape[0] // 2 :, : shape[1] // 2] += 0.7
    surface = np.maximum(
        bed, np.minimum(hump(shape, 2 * height), height) * (np.arange(shape[1]) < 0.5 * shape[1])
    ).astype(np.float32)
    sim = Simulation(bed, 0.5, surface=surface, edges="wall", device=device)
    walled = np.pad(bed, 3, constant_values=50)
    state = reference.at_rest(np, walled)._replace(surface=np.pad(surface, 3, constant_values=50))
    broken = 0
    for _ in range(60):
        broken = max(broken, state.breaking.max())
        load = np.pad(sim.level.flow.roller.get(), 3)
        sim.advance(0.01)
        state = reference.step(np, state, walled, 0.5, 0.01, (state.surface - walled).max(), load)
    assert sim.steps == 60
    assert abs(sim.surface - surface).max() > 0.1 * height
    assert (broken > 0.1) == (height > 1)
    assert abs(sim.surface - state.surface[3:-3, 3:-3]).max() < 2e-5


@pytest.mark.parametrize("shape", [(45, 111), (33, 97)])
def test_gpu_agrees_with_cpu_on_surf(gpu, shape):
    sims = [Simulation(beach(*shape), 0.5, SeaState(0.8, 5, 0.2), device=kind) for kind in ("cpu", "cuda")]
    sims[0].warm_up(10)
    sims[1].restore(sims[0].save())
    for sim in sims:
        sim.advance(0.1)
    assert sims[0].foam.max() > 0.5
    assert abs(sims[0].surface - sims[1].surface).max() < 1e-4
    assert abs(sims[0].foam - sims[1].foam).max() < 1e-2


@pytest.mark.parametrize("edges", ["wall", "open"])
def test_still_water_on_rough_ground_stays_still(device, edges):
    sim = Simulation(rough_bed((41, 67)) + 1000, 0.5, sea_level=1000.0, edges=edges, device=device)
    before = sim.surface
    sim.advance(20)
    assert abs(sim.surface - before).max() < 1e-6
    assert abs(np.array(sim.velocity)).max() < 1e-6


def test_closed_basin_keeps_its_volume(device):
    bed = rough_bed((40, 56), relief=0.4) - 0.3
    sim = Simulation(bed, 0.5, surface=hump(bed.shape, 1.0), edges="wall", device=device, friction=0)
    volume = sim.depth.sum()
    while sim.steps < 10_000:
        sim.advance(5)
        assert sim.depth.min() >= 0
    assert sim.depth.sum() == pytest.approx(volume, rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_ripple_on_half_dry_ledges_does_not_grow(device, seed):
    bed = rough_bed((48, 48), seed)
    ripple = np.where(bed < 0, np.random.default_rng(seed).uniform(-1e-3, 1e-3, bed.shape), -9)
    sim = Simulation(bed, 0.5, surface=ripple, edges="wall", friction=0, device=device)
    sim.advance(120)
    assert abs(sim.surface[bed < -0.01]).max() < 2e-3
    assert abs(np.array(sim.velocity)).max() < 0.05


@given(
    seed=st.integers(0, 999),
    relief=st.floats(0.01, 20),
    cell=st.floats(0.05, 3),
    height=st.floats(0, 8),
    controls=st.builds(
        Controls,
        gravity=st.floats(0.5, 100),
        friction=st.floats(0, 1),
        damping=st.floats(0, 100),
        max_speed=st.sampled_from([0.0, 0.5]),
        max_acceleration=st.sampled_from([0.0, 1.0]),
        min_depth=st.floats(1e-5, 0.1),
        dispersion=st.booleans(),
        breaking_onset=st.floats(0.1, 3),
        tide=st.floats(-2, 2),
        wind_x=st.floats(-60, 60),
        current_y=st.floats(-3, 3),
        rain=st.floats(0, 0.02),
    ),
)
def test_any_bed_and_settings_stay_finite(seed, relief, cell, height, controls):
    bed = rough_bed((20, 27), seed, relief) - 0.5 * relief
    period = 60 * cell / np.sqrt(controls.gravity * min(relief, 10 * cell))
    sim = Simulation(bed, cell, SeaState(height, period, seed), controls=controls, device="cpu")
    sim.warm_up(0.0)
    while sim.steps < 300:
        sim.advance(cell / np.sqrt(controls.gravity * relief))
    assert np.isfinite(sim.surface).all()
    assert sim.depth.min() >= 0
    assert 0 <= sim.foam.min() <= sim.foam.max() <= 1


def test_bore_has_no_grid_scale_ripples():
    x = np.arange(400)
    sim = Simulation(np.full((1, 400), -0.5), 0.25, surface=np.where(x < 150, 1.2, 0), edges="wall", dispersion=False)
    sim.advance(6)
    front = np.flatnonzero(sim.surface[0] > 0.25)[-1]
    assert np.ptp(sim.surface[0, front - 30 : front - 4]) < 0.01


@pytest.mark.parametrize("cell", [0.02, 0.01])
def test_a_gentle_wave_neither_breaks_nor_changes_length_in_fine_cells(cell):
    x, times = centres(0, 10, cell), np.arange(0, 30, 2 / 64)
    wave = TimeSeries(times, 0.01 * np.sin(np.pi * times) * np.clip(np.minimum(times, 30 - times) / 4, 0, 1))
    sim = Simulation(np.full((1, len(x)), -0.4), cell, edges=FLUME | {"west": wave}, friction=0)
    sim.advance(13)
    wavenumber = np.polyfit(x, np.unwrap(np.angle(harmonic(sim, 2.0)[0])), 1)[0]
    assert wavenumber == pytest.approx(linear_wavenumber(np.pi, 0.4), rel=0.01)
    assert not sim.level.flow.breaking.get().any()
    assert not sim.foam.any()


@pytest.mark.parametrize("cell", [0.7, 0.25])
@pytest.mark.slow
def test_surf_does_not_spread_to_deep_water(cell):
    x, y = centres(-60, 60, cell), centres(0, 24, cell)
    bed = np.interp(x + 3 * np.sin(y[:, None] / 7), [-30, 50, 60], [-13, 0, 2])
    sim = Simulation(bed, cell, SeaState(1.4, 9.0, 0.1), edges=FLUME)
    sim.warm_up(10)
    foam = watch(sim, 0.5, 30, lambda sim: sim.foam).max(axis=0)
    assert foam.max() > 0.8
    assert foam[bed < -6].max() < 0.05  # a trace drifts out
    assert not sim.level.flow.breaking.get()[sim.level.domain][bed < -6].any()
