import numpy as np
from trial_kernels import run_formulas


def test_cos_sin_is_good_to_two_hundred_thousandths(device):
    turns = np.linspace(-3, 3, 4000, dtype=np.float32).reshape(20, -1)
    found = run_formulas(device, turns, 0 * turns)["waves"]
    exact = np.exp(2j * np.pi * turns.astype(float))
    assert abs(found[..., 0] + 1j * found[..., 1] - exact).max() < 2e-5


def test_noise_is_smooth_bounded_and_zero_on_its_lattice(device):
    y, x = np.mgrid[-10 : 10 : 1 / 16, 280 : 300 : 1 / 16]  # it wraps at 289
    noise = run_formulas(device, x, y)["waves"][..., 2]
    assert not noise[::16, ::16].any()
    assert 0.15 < noise.std() < abs(noise).max() <= 1
    assert max(abs(np.diff(noise, axis=axis)).max() for axis in (0, 1)) < 0.15
