import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from trial_kernels import run_formulas


@given(st.integers(0, 999))
def test_upwind_makes_no_new_extreme(seed):
    values, courant = np.random.default_rng(seed).uniform(-1, 1, (2, 4, 40)).astype(np.float32)
    face = run_formulas("cpu", values, courant)["flow"][:, :-1, 0]
    assert (np.minimum(values[:, :-1], values[:, 1:]) - 1e-6 <= face).all()
    assert (face <= np.maximum(values[:, :-1], values[:, 1:]) + 1e-6).all()


def test_upwind_and_nearby_are_exact_on_a_plane(device):
    y, x = np.mgrid[:9, :40]
    courant = np.random.default_rng(0).uniform(-1, 1, x.shape)
    found = run_formulas(device, 2 * x + 3 * y, courant)["flow"]
    exact = np.dstack([2 * (x + 0.5 - 0.5 * courant) + 3 * y, 2 * (x + courant) + 3 * (y - 0.5 * courant)])
    assert found[2:-2, 2:-2] == pytest.approx(exact[2:-2, 2:-2], abs=1e-4)
