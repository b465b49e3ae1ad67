import numpy as np
import pytest
from scenes import setup_for
from swashline.sim import SeaState
from swashline.sim.flow import warm_up
from swashline.sim.playback.timeline import Timeline

from benchmarks.bodies import box

SEA = SeaState(1.2, 8.0, 0.1)
BEACH = np.tile(np.linspace(-5, 2, 280), (60, 1))


def started(bed, device="cpu", **settings):
    timeline = Timeline(setup_for(bed, 0.5, SEA, warm_up=24.0, **settings), device)
    timeline.seek(0)
    return timeline.simulation


def test_a_coarse_warm_up_gives_the_same_surf_for_a_fraction_of_the_steps(monkeypatch, device):
    quick = started(BEACH, device)
    monkeypatch.setattr(warm_up, "FEWEST_CELLS", np.inf)
    full, sea = started(BEACH, device), BEACH < -1
    assert quick.steps < 0.2 * full.steps
    assert (quick.surface - full.surface)[sea].std() < 0.35 * full.surface[sea].std()
    assert quick.surface[sea].std() == pytest.approx(full.surface[sea].std(), rel=0.1)
    assert quick.foam.mean() == pytest.approx(full.foam.mean(), rel=0.3)
    assert not quick.clamped


@pytest.mark.parametrize("column", range(204, 208))
@pytest.mark.parametrize("as_obstacle", [False, True])
@pytest.mark.slow
def test_a_wall_one_cell_thick_holds_through_the_warm_up(column, as_obstacle):
    bed = np.minimum(BEACH, 0.1)
    bed[[0, -1], column:], bed[:, -1] = 4, 4
    wall = box("OBSTACLE", (0.4, 40, 8), ((column - 139.5) * 0.5, 0, 0))
    if not as_obstacle:
        bed[:, column] = 4
    simulation = started(bed, bodies=[wall] * as_obstacle)
    assert simulation.depth[:, 190:column].max() > 0.1
    assert simulation.depth[:, column + 1 :].max() < 1e-3
