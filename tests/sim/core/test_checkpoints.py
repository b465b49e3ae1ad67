import numpy as np
import pytest
from scenes import beach
from swashline.sim.core.errors import InputError
from swashline.sim.core.versions import CHECKPOINT, MODEL
from swashline.sim.flow.simulation import Simulation
from swashline.sim.waves.sea import SeaState


def simulation(bed=None, cell=0.5, period=5.0):
    sim = Simulation(beach(20) if bed is None else bed, cell, SeaState(0.8, period), device="cpu")
    sim.advance(1.0)
    return sim


def test_a_state_survives_a_file_and_holds_no_padding(tmp_path):
    first, second = simulation(), simulation()
    first.advance(2.0)
    np.savez(tmp_path / "state.npz", **first.save())
    second.restore(state := dict(np.load(tmp_path / "state.npz")))
    for sim in (first, second):
        sim.advance(1.0)
    assert (first.time, first.steps) == (second.time, second.steps)
    assert np.array_equal(first.surface, second.surface)
    assert state["FlowFields.0/surface"].shape == first.level.grid.shape


U = "FlowFields.0/u"
MISFITS = {
    "another bed": lambda: simulation(beach(20) - 0.1).save(),
    "or cell size": lambda: simulation(cell=0.4).save(),
    "has shape": lambda: simulation(period=6.0).save(),  # whose relaxation zone is wider
    f"lacks {U}": lambda: {name: part for name, part in simulation().save().items() if name != U},
    "also holds Spray.0/x": lambda: simulation().save() | {"Spray.0/x": np.zeros(3)},
    "holds <U1": lambda: simulation().save() | {"Level.0/time": np.array("a")},
    "another version": lambda: {"surface": np.zeros((64, 192)), "counters": np.zeros(7)},
    "version of Swashline saved": lambda: simulation().save() | {"version": np.array([CHECKPOINT.version, MODEL + 1])},
    "newer Swashline": lambda: simulation().save() | {"version": np.array([CHECKPOINT.version + 1, MODEL])},
}


@pytest.mark.parametrize("message", MISFITS)
def test_a_state_that_does_not_fit_is_refused_and_changes_nothing(message):
    sim = simulation()
    sim.advance(1.0)
    before = sim.save()
    with pytest.raises(InputError, match=message):
        sim.restore(MISFITS[message]())
    assert all(np.array_equal(values, before[name]) for name, values in sim.save().items())
