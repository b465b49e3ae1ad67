import numpy as np
import pytest
from scenes import surf_setup
from swashline.sim.core.errors import InputError
from swashline.sim.playback.timeline import Timeline

from benchmarks.bodies import box


def test_the_waves_clock_is_the_one_that_a_simulation_keeps():
    controls = {"time_scale": np.linspace(1, 0.2, 5), "gravity": np.linspace(9.81, 20, 8)}
    setup = surf_setup(controls=controls, warm_up=0.0)
    timeline = Timeline(setup, "cpu")
    for index in (1, 4, 12):
        timeline.seek(index)
        assert setup.clock_at(index) == pytest.approx(timeline.level.clock)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"fps": 0}, "frame rate"),
        ({"controls": {"tied": np.ones(1)}}, "'tied'"),
        ({"bodies": [box("BOAT", 1, 0)]}, "'BOAT'"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(InputError, match=message):
        surf_setup(**given)
