import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from profile_shapes import crosses_itself, tube_in
from swashline.kernels.compute.interpreter import on_arrays
from swashline.kernels.curl.bending import LANDS_AT, Front, Style, bent
from swashline.kernels.waves.cascades import TILE_ZERO
from swashline.sim.waves.profiles import profile_table
from swashline.sim.waves.tile import tile_table

FLAT_TILE = np.full((*tile_table().shape, 4), TILE_ZERO, np.uint8).view(np.float32)[..., 0]


def profile(age, psi, curl=1.0, roundness=1.0, weight=1.0):
    ahead = np.linspace(-4, 4, 400)
    front, plain = Front(ahead, age, weight, 1.0, 0.0, psi, 1.0, 0.0, 1.0), 0.5 - 0.5 * np.tanh(ahead / 0.6)
    found = on_arrays(bent)(
        profile_table(), FLAT_TILE, front, Style(curl, roundness, 1.0, 9.81), ahead, 0 * ahead, plain, 0.0
    )
    return ahead + found.shift_x, found.level


@given(st.floats(-2.4, 1.5), st.floats(0.02, 0.13), st.floats(0, 3), st.floats(0.5, 2), st.floats(0, 1))
def test_no_profile_passes_through_itself_before_it_lands(age, psi, curl, roundness, weight):
    assert not crosses_itself(*profile(age, psi, curl, roundness, weight))


@pytest.mark.parametrize("psi", [0.034, 0.045, 0.067, 0.1])
def test_every_kind_of_tube_fits_and_roundness_opens_it(psi):
    area, aspect, _ = tube_in(*profile(LANDS_AT, psi))
    assert area == pytest.approx(5.319 * psi - 0.043, rel=0.2)
    assert aspect == pytest.approx(1.661 * psi + 0.298, rel=0.2)
    assert tube_in(*profile(LANDS_AT, psi, roundness=2.0))[0] > 1.15 * area
