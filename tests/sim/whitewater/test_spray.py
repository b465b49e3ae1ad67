import numpy as np
import pytest
from scenes import beach, setup_for, surf_setup
from swashline.sim.playback.timeline import Timeline


def test_spray_flies_from_surf_and_falls(device):
    timeline = Timeline(surf_setup(drops=20_000), device)
    before, after = (timeline.snapshot(index).copy().drops for index in (20, 21))
    flying = (before.size > 0) & (after.size > 0)
    assert flying.sum() > 20
    assert (after.position - before.position)[flying] == pytest.approx(after.velocity[flying] / 24, abs=1e-4)
    assert np.median((after.velocity - before.velocity)[flying][:, 2]) * 24 == pytest.approx(-9.81, rel=0.2)
    assert not Timeline(setup_for(beach(), drops=2000), device).snapshot(5).drops.size.any()
