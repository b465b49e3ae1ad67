import numpy as np
import pytest
from scenes import beach
from swashline.sim import Controls, SeaState, Simulation

BASIN = np.full((24, 64), -2.0)
SLOSH = 0.05 * np.cos(np.pi * (np.arange(64) + 0.5) / 64)


def sloshed(seconds, surface=SLOSH, **controls):
    sim = Simulation(BASIN, 0.5, surface=surface, edges="wall", controls=Controls(**{"friction": 0.0} | controls))
    sim.advance(seconds)
    return sim


def test_gravity_and_time_scale_change_the_pace_alike():
    usual = sloshed(4).surface
    assert sloshed(2, gravity=4 * 9.81).surface == pytest.approx(usual, abs=1e-3)
    assert sloshed(8, time_scale=0.5).surface == pytest.approx(usual, abs=1e-6)


def test_damping_decays_a_slosh_at_half_its_rate():
    period = 64 / np.sqrt(9.81 * 2)
    assert sloshed(period, damping=0.1).surface[0, 0] / sloshed(period).surface[0, 0] == pytest.approx(
        np.exp(-0.05 * period), rel=0.02
    )


@pytest.mark.parametrize(("clamp", "most"), [({"max_speed": 0.3}, 0.3), ({"max_acceleration": 0.2}, 0.2)])
def test_clamps_limit_the_vector_length(clamp, most):
    diagonal = 0.03 * np.add.outer(np.arange(24), np.arange(64)) - 1.2
    assert np.hypot(*sloshed(1, diagonal).velocity)[12, 32] > 0.7
    assert np.hypot(*sloshed(1, diagonal, **clamp).velocity)[12, 32] == pytest.approx(most, rel=0.03)


def test_wind_tilts_a_lake_by_the_stress_balance():
    sim = sloshed(120, 0.0, wind_x=30.0, damping=0.3)
    slope = np.polyfit(np.arange(64) * 0.5, sim.surface[12], 1)[0]
    assert slope == pytest.approx(1.2 / 1025 * 1.5e-3 * 900 / (9.81 * 2), rel=0.01)


def test_tide_floods_the_beach_and_ebbs():
    sim = Simulation(beach(), 0.5)
    for tide in (0.6, -0.4):
        for level in np.linspace(sim.controls.tide, tide, 60):
            sim.controls.tide = level
            sim.advance(0.5)
        sim.advance(40)
        assert sim.surface[beach() < tide - 0.05] == pytest.approx(tide, abs=0.02)


def test_current_flows_through_and_carries_dye():
    sim = Simulation(BASIN, 0.5, controls=Controls(current_x=0.5, friction=0, tracer_life=1e6))
    sim.add_source(np.pad([[1]], ((12, 11), (10, 53))), 0.02, dye=1)
    sim.advance(30)
    assert sim.velocity[0] == pytest.approx(0.5, abs=0.02)
    assert sim.tracer[12, 30] > 0.02 > 100 * sim.tracer[12, 3]


def test_river_reaches_manning_depth_with_painted_friction():
    bed = np.tile(3 - 0.01 * np.arange(300.0), (4, 1))
    manning = np.where(np.arange(300) < 150, 0.06, 0.03) * np.ones((4, 1))
    sim = Simulation(bed, 1.0, sea_level=-1, friction=manning, edges={"west": "wall", "south": "wall", "north": "wall"})
    sim.add_source(np.arange(300) < 3, 4 * 0.3)
    sim.advance(700)
    assert sim.depth[1, [80, 230]] == pytest.approx((np.array([0.06, 0.03]) * 0.3 / 0.1) ** 0.6, rel=0.02)


def test_lake_rests_above_the_sea():
    bed = np.tile(np.interp(np.arange(64), [0, 20, 30, 40, 63], [-2, -2, 6, 3, 6]), (8, 1))
    sim = Simulation(bed, 0.5, edges="wall")
    sim.fill(np.arange(64) > 30, 5.0)
    sim.advance(20)
    assert sim.surface[4, [5, 40]] == pytest.approx([0, 5], abs=1e-5)


def test_swash_soaks_away():
    def film(soak):
        start = np.where(beach() > 0.3, beach() + 0.0009, 0)
        sim = Simulation(beach(), 0.5, SeaState(0.5, 5), surface=start, controls=Controls(soak=soak))
        sim.advance(3)
        return sim.depth[24, 96]

    assert film(1) == 0 < film(0)
