from functools import cache

import numpy as np
import pytest
from ledge_scenes import DROP, ballistic_distance, ledge_setup
from scenes import beach, setup_for, surf_setup
from swashline.kernels.curl.bending import LANDS_AT
from swashline.kernels.whitewater.spray import SMALLEST_DROP
from swashline.sim import SeaState
from swashline.sim.playback.timeline import Timeline
from swashline.sim.surface.curl_query import Curling

FACE, TOP = 8.0, 2.0  # of a wall


def test_spray_flies_from_surf_and_falls(device):
    timeline = Timeline(surf_setup(drops=20_000, spray_amount=5.0), device)
    before, after = (timeline.snapshot(index).copy().drops for index in (20, 21))
    flying = (before.size >= SMALLEST_DROP) & (after.size > 0)
    assert flying.sum() > 20
    assert (after.position - before.position)[flying] == pytest.approx(after.velocity[flying] / 24, abs=1e-4)
    assert np.median((after.velocity - before.velocity)[flying][:, 2]) * 24 == pytest.approx(-9.81, rel=0.2)
    assert (after.age - before.age)[flying] == pytest.approx(1 / 24, abs=1e-5)
    assert not Timeline(setup_for(beach(), drops=2000), device).snapshot(5).drops.size.any()


@cache
def at_a_wall(device, height, drops=20_000, wind=0.0):
    """All the particles of five seconds, as rows of place, velocity, size and age, and how wet the wall's top gets."""
    bed = np.full((24, 48), -2.5)
    bed[:, 40:] = TOP
    sea = SeaState(height, 5.0, 0.0)
    timeline = Timeline(
        setup_for(bed, sea=sea, drops=drops, warm_up=8.0, controls={"wind_x": np.array([wind])}), device
    )
    found = [
        np.dstack(drops)[drops.size > 0] for index in range(0, 240, 4) if (drops := timeline.snapshot(index).drops)
    ]
    level = timeline.simulation.level
    return np.vstack(found), level.flow.wet.get()[level.domain][:, 41:44].max()


def test_a_harder_blow_throws_more_spray_higher_and_it_wets_what_it_lands_on(device):
    soft, hard = (at_a_wall(device, height)[0] for height in (0.8, 1.6))
    assert len(hard) > 3 * len(soft) > 0
    assert np.quantile(hard[:, 2], 0.99) > max(1.5 * np.quantile(soft[:, 2], 0.99), TOP)
    assert at_a_wall(device, 0.8)[1] < 0.1 < 0.5 < at_a_wall(device, 1.6, wind=9.0)[1]


def test_spray_does_not_pass_through_a_wall(device):
    x, _, z, u, *_ = at_a_wall(device, 1.6)[0].T
    assert ((abs(x - FACE) < 0.3) & (z < TOP) & (u > 0)).sum() > 100
    assert ((x > FACE + 0.01) & (z < TOP - 0.5) & (at_a_wall(device, 1.6)[0][:, 6] >= SMALLEST_DROP)).sum() == 0


def test_a_larger_budget_throws_no_more(device):
    assert len(at_a_wall(device, 1.6, 200_000)[0]) == pytest.approx(len(at_a_wall(device, 1.6)[0]), rel=0.15)


def test_mist_hangs_in_the_air_and_drifts_with_the_wind(device):
    _, _, z, u, _, w, size, age = at_a_wall(device, 1.6, wind=9.0)[0].T
    mist, drops = (size < SMALLEST_DROP) & (age > 0.3) & (z > TOP), (size >= SMALLEST_DROP) & (age > 0.5)
    assert np.median(u[mist]) == pytest.approx(9, rel=0.1)
    assert -1.5 < np.median(w[mist]) < 0
    assert np.quantile(u[drops], 0.9) < 6


def test_mist_rises_where_a_fall_lands(device):
    drops = Timeline(ledge_setup(drops=4000), device).snapshot(48).drops
    x, _, z = drops.position[(drops.size > 0) & (drops.size < SMALLEST_DROP)].T
    assert len(x) > 50
    assert np.median(x) == pytest.approx(ballistic_distance(), abs=0.6)
    assert 0 < np.quantile(z, 0.1) < 1.2 < z.max() < DROP


def test_a_wave_throws_none_from_its_face_before_its_lip_lands(device):
    timeline, ages = Timeline(surf_setup(drops=20_000, spray_amount=5.0), device), []
    for index in range(0, 130, 2):
        shown = timeline.snapshot(index)
        x, y, _ = shown.drops.position[(shown.drops.size > 0) & (shown.drops.age == 0)].T
        front = Curling(shown.fronts).front_at(x, y)
        ages += list(front.age[front.weight > 0.5]) if len(x) else []
    assert len(ages) > 20
    assert np.quantile(ages, 0.05) > 0.8 * LANDS_AT
