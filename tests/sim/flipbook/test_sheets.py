import pytest
from hypothesis import given
from hypothesis import strategies as st
from swashline.sim import InputError
from swashline.sim.flipbook.sheets import plan_for
from swashline.sim.terrain.mesh_layout import MeshLayout


@given(st.integers(2, 900), st.integers(2, 900), st.integers(1, 2000), st.sampled_from([1024, 4096]), st.booleans())
def test_all_frames_fit_and_the_mesh_keeps_its_extent(rows, columns, frames, largest, to_horizon):
    layout = MeshLayout((rows, columns), 1.0)
    plan = plan_for(layout, to_horizon, frames, largest)
    assert plan.across * plan.down >= frames
    assert max(plan.across * len(plan.columns), plan.down * len(plan.rows)) <= largest
    assert plan.rows[-1] - plan.rows[0] + 1 == (layout.mesh_shape[0] if to_horizon else rows)


def test_too_many_frames_are_refused():
    with pytest.raises(InputError, match="Raise Frame Step"):
        plan_for(MeshLayout((100, 100), 1.0), True, 5000, 256)
