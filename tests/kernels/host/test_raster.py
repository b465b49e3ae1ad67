import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from swashline.sim.terrain.footprint import heights_over


@given(st.integers(0, 999))
def test_a_triangle_gives_its_plane_inside_and_nothing_outside(seed):
    corners = np.random.default_rng(seed).uniform(-5, 5, (3, 2))
    y, x = np.linspace(-5, 5, 41), np.sinh(np.linspace(-2.3, 2.3, 53))
    top, bottom = heights_over(np.column_stack([corners, corners @ (2, -3) + 1]), np.array([[0, 1, 2]]), y, x)
    places = np.stack([*np.meshgrid(x, y), np.ones(top.shape)], -1)
    least = (places @ np.linalg.inv(np.column_stack([corners, np.ones(3)]))).min(axis=-1)
    assert top[least > 0] == pytest.approx((places @ (2, -3, 1))[least > 0])
    assert np.array_equal(top[least > 0], bottom[least > 0])
    assert np.isinf(top[least < -1e-5]).all()
