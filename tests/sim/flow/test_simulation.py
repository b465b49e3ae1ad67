import weakref

import numpy as np
import pytest
from scenes import beach
from swashline.sim import BlowUpError, InputError, SeaState, Simulation, solitary_wave


def test_advance_lands_on_time_and_repeats():
    sims = [Simulation(beach(), 0.5, SeaState(0.8, 5), device="cpu") for _ in range(2)]
    for sim in sims:
        for seconds in (1 / 24, 0.0, 7.3):
            sim.advance(seconds)
    assert sims[0].time == 1 / 24 + 7.3
    assert np.array_equal(sims[0].surface, sims[1].surface)


def test_a_dropped_simulation_is_freed_at_once():
    sim = Simulation(beach(), 0.5, SeaState(0.8, 5), device="cpu")
    sim.advance(0.1)
    grid = weakref.ref(sim.level.grid)
    del sim
    assert grid() is None


def test_deep_terrain_does_not_slow_the_solver():
    sims = [Simulation(np.full((8, 8), -depth), 1.0, SeaState(1, 6)) for depth in (30.0, 200.0)]
    for sim in sims:
        sim.advance(3)
    assert sims[0].steps == sims[1].steps
    assert sims[1].depth.mean() == pytest.approx(200, abs=1)


def test_solitary_wave_enters_with_its_height():
    edges = {"west": solitary_wave(0.1, 1.0), "south": "wall", "north": "wall"}
    sim, highest = Simulation(np.full((1, 300), -1.0), 0.1, edges=edges, friction=0), 0
    for _ in range(300):
        sim.advance(0.05)
        highest = max(highest, sim.surface[0, 150])
    assert highest == pytest.approx(0.1, rel=0.05)


def test_blow_up_names_the_place():
    sim = Simulation(np.full((64, 64), -1.0), 1.0, edges="wall")
    pressure = np.zeros((64, 64))
    pressure[8, 56] = np.nan
    sim.level.flow.pressure.set(pressure)
    with pytest.raises(BlowUpError, match=r"x = 24\.5 m, y = -23\.5 m"):
        sim.advance(0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"bed": [[0, np.nan]]}, "not finite at row 0, column 1"),
        ({"bed": [0, 1]}, "2-D"),
        ({"bed": [[-1, -3.4e38]]}, "no-data"),
        ({"bed": np.broadcast_to(0.0, (10**6, 10**6))}, "too large for memory"),
        ({"cell_size": 0}, "cell size is 0"),
        ({"edges": "soft"}, "'open', 'wall'"),
        ({"device": "tpu"}, "'cuda'"),
        ({"friction": -1}, "friction"),
        ({"surface": np.zeros((3, 3))}, "bed's shape"),
        ({"sea": SeaState(1, 0.5)}, "Lower the cell size"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Simulation(**{"bed": np.full((4, 4), -2.0), "cell_size": 1.0} | arguments)
