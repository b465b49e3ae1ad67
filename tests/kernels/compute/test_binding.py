import numpy as np
import pytest
from swashline.kernels.compute.binding import BindingError
from swashline.kernels.compute.fields import DeviceTable, GridField, MapField, OutputField, RowField, SteppedField, swap
from swashline.kernels.compute.grid import Grid
from swashline.kernels.compute.language import X_FACES, Y_FACES
from swashline.kernels.flow.forcing import ForcingParams, SourceRow, apply_forcing
from swashline.sim.core.devices import open_device
from trial_kernels import BLUR, trial_grid


@pytest.fixture
def grid():
    grid = Grid(open_device("cpu"), (20, 30))
    grid.send(ForcingParams(*[0.0] * len(ForcingParams._fields)))
    return grid


def sound_arrays(grid):
    arrays = {name: GridField(grid) for name in ("surface", "bed", "tracer")}
    arrays |= {"u": GridField(grid, location=X_FACES), "v": GridField(grid, location=Y_FACES)}
    arrays |= {name: MapField(grid, 0.0) for name in ("hollow", "height_map", "source")}
    return arrays | {"sources": DeviceTable(grid.device, [SourceRow()])}


WRONG = {
    "'bed' must be a value for each cell, with a halo, but is one row": lambda grid, _: {"bed": MapField(grid, 0.0)},
    "'hollow' must be .* but is an output": lambda grid, _: {"hollow": OutputField(grid.device, grid.shape)},
    "'sources' must be .* but is one number for each row": lambda grid, _: {"sources": RowField(grid, 0.0)},
    "'u' must lie on x faces, but lies on y faces": lambda _, sound: {"u": sound["v"], "v": sound["u"]},
    "'tracer' is too small": lambda grid, _: {"tracer": GridField(Grid(grid.device, (19, 30)))},
    "'bed' is too small": lambda _, sound: {"bed": sound["bed"].view.at(0, -1)},
    "'tracer' is of another grid": lambda grid, _: {"tracer": GridField(Grid(grid.device, (20, 60)))},
    "'bed' is on another device": lambda grid, _: {"bed": GridField(Grid(open_device("cpu"), grid.shape))},
    "'tracer' is the same memory as 'surface'": lambda _, sound: {"tracer": sound["surface"]},
    "'bed' must be an array on the device, not ndarray": lambda grid, _: {"bed": np.zeros(grid.shape)},
    "it has no array 'foam'": lambda grid, _: {"foam": GridField(grid)},
}


@pytest.mark.parametrize("message", WRONG)
def test_a_wrong_array_is_named(grid, message):
    sound = sound_arrays(grid)
    grid.launch(apply_forcing, **sound)
    with pytest.raises(BindingError, match=f"apply_forcing: {message}"):
        grid.launch(apply_forcing, **sound | WRONG[message](grid, sound))


def test_a_missing_array_or_missing_parameters_are_named(grid):
    sound = sound_arrays(grid)
    with pytest.raises(BindingError, match="no ForcingParams has been sent"):
        Grid(grid.device, grid.shape).launch(apply_forcing, **sound)
    del sound["v"]
    with pytest.raises(BindingError, match="'v' is not bound"):
        grid.launch(apply_forcing, **sound)


def test_a_replay_follows_swaps_made_in_it_and_outside_it(device):
    grid = trial_grid(device, (40, 40), 0.25)
    replayed, direct, listed = SteppedField(grid), SteppedField(grid), []

    def blurring(field):
        listed.append(field)
        yield grid.launch(BLUR, values=field, new_values=field.next)
        swap(field)

    for field in (replayed, direct):
        field.set(np.random.default_rng(0).random(grid.shape))
    for count in range(7):
        grid.run("blur", lambda: blurring(replayed))
        grid.run(count, lambda: blurring(direct))
        if count == 3:
            swap(replayed, direct)
        assert np.array_equal(replayed.get(), direct.get())
    assert listed.count(replayed) == 2
