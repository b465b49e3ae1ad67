import numpy as np
import pytest
from trial_kernels import run_formulas


def test_scrambled_numbers_are_even_and_unrelated_to_their_seeds(device):
    seeds = np.random.default_rng(0).random((100, 200))
    found = run_formulas(device, seeds, 0 * seeds)["random"]
    assert np.histogram(found, 10, (0, 1))[0] == pytest.approx(2000, rel=0.1)
    assert abs(np.corrcoef(seeds.ravel(), found.ravel())[0, 1]) < 0.03
