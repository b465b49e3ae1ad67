import numpy as np
import pytest
from swashline.sim import SeaState, Simulation

CELL = 0.25


def river(device):
    """It runs east between banks and round two rocks."""
    y, x = np.meshgrid((np.arange(32) - 15.5) * CELL, np.arange(96) * CELL, indexing="ij")
    bed = (
        2 - 0.03 * x + 0.07 * y**2 + sum(np.exp(-((x - a) ** 2 + (y - b) ** 2) / 0.3) for a, b in ((9, 0.6), (15, -1)))
    )
    sim = Simulation(bed, CELL, edges="wall", sea_level=-5.0, dispersion=False, device=device)
    sim.add_source((x < 1) & (abs(y) < 1.5), 2.0)
    sim.add_source(x > 22.5, -20.0)
    return sim, (x > 3) & (x < 20)


def on_domain(sim, name):
    return getattr(sim.level.flow, name).get()[sim.level.domain]


def test_after_ten_minutes_of_river_the_pattern_is_not_drawn_out_and_still_moves(device):
    sim, reach = river(device)
    sim.advance(600.0)
    drift, velocity = np.stack([on_domain(sim, name) for name in ("drift_x", "drift_y")]), np.stack(sim.velocity)
    strain = np.stack([np.gradient(drift, CELL, axis=axis) for axis in (2, 1)], axis=1)
    flowing = reach & (sim.depth > 0.05)
    longest, shortest = np.linalg.svd(np.eye(2) - strain.transpose(2, 3, 0, 1)[flowing], compute_uv=False).T
    assert np.median(np.hypot(*velocity)[flowing]) > 1.5
    assert longest.max() < 2
    assert np.median(longest / shortest) < 2.5
    assert np.quantile(longest / shortest, 0.99) < 5
    # Nothing changes any more, so the pattern's own flow and the slip must add up to the water's.
    shown = np.einsum("ab...,b...->a...", strain, velocity) + on_domain(sim, "slip") * drift
    assert np.median(np.hypot(*(shown - velocity))[flowing] / np.hypot(*velocity)[flowing]) < 0.2
    assert on_domain(sim, "wet").max() < 1.2  # a source raises no mark


def test_a_wall_stays_wet_up_to_where_the_water_stood_and_then_dries(device):
    bed = np.full((16, 32), -2.0)
    bed[:, 24:] = 3
    sim = Simulation(bed, 0.5, edges="wall", device=device)
    drain = sim.add_source(bed < 0, -(bed < 0).sum() * 0.25 * 0.5)
    sim.advance(2.0)
    drain.rate = 0.0
    wet = on_domain(sim, "wet")[8]
    assert sim.surface[8, 23] == pytest.approx(-1, abs=0.02)
    assert wet[[12, 23, 28]] == pytest.approx((1, 2, 0), abs=0.12)
    sim.advance(sim.controls.drying_time)
    assert on_domain(sim, "wet")[8, 23] == pytest.approx(1, abs=0.05)


def test_a_pile_in_waves_that_do_not_break_wears_a_collar(device):
    bed = np.full((48, 64), -5.0)
    bed[22:26, 30:34] = 3
    sim = Simulation(bed, 0.5, SeaState(0.9, 5.0), device=device)
    sim.advance(25.0)
    assert sim.foam[21:27, 29:35][bed[21:27, 29:35] < 0].mean() > 0.2
    assert sim.foam[:10].max() < 0.02
