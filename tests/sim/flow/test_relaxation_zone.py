import numpy as np
import pytest
from scenes import beach
from swashline.sim import SeaState, Simulation


@pytest.mark.parametrize("direction", [0.0, 0.35])
@pytest.mark.slow
def test_sides_of_a_straight_coast_cast_no_shadow(direction):
    bed = beach(160, 130, 1.0, 6.0)
    sim, levels, flows = Simulation(bed, 1.0, SeaState(0.9, 7, direction, spread=0)), [], []
    sim.warm_up(100)
    for _ in range(400):
        sim.advance(0.5)
        levels.append(sim.surface)
        flows.append(sim.velocity[0] * sim.depth)
    heights, offshore = np.std(levels, axis=0)[:, 10:66].mean(axis=1), np.mean(flows, axis=0)[:, 10:70]
    assert heights == pytest.approx(heights[80], rel=0.1)
    assert abs(offshore / -bed[:, 10:70]).max() < 0.15


@pytest.mark.parametrize("direction", [0.8, 1.57, 2.9, -2.0])
@pytest.mark.slow
def test_waves_come_from_any_side(direction):
    sim, levels = Simulation(np.full((40, 40), -5.0), 1.0, SeaState(0.4, 6, direction), friction=0), []
    sim.warm_up(15)
    for _ in range(500):
        sim.advance(1.3)
        levels.append(sim.surface)
    assert 4 * np.std(levels, axis=0) == pytest.approx(0.4, rel=0.08)
