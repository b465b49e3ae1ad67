import numpy as np
import pytest
from swashline.sim import SeaState, wind_sea
from swashline.sim.waves.spectrum import components, density


@pytest.mark.parametrize("spectrum", ["jonswap", "pierson_moskowitz", "tma"])
def test_spectra_agree_with_wavespectra(spectrum):
    shapes = pytest.importorskip("wavespectra.construct.frequency")
    frequencies, sea = np.linspace(0.06, 0.5, 900), SeaState(2.0, 10.0, spectrum=spectrum)
    theirs = np.asarray(getattr(shapes, spectrum)(frequencies, fp=0.1, hs=2.0, dep=9.0))
    ours = density(sea, 2 * np.pi * frequencies, 9.0, 9.81)
    assert ours / ours.sum() == pytest.approx(theirs / theirs.sum(), abs=0.02 * (theirs / theirs.sum()).max())
    waves = components(sea, 9.0, 9.81)
    sampled = np.cumsum(waves.amplitude**2 / 2) - waves.amplitude**2 / 4
    exact = np.interp(waves.omega, 2 * np.pi * frequencies, np.cumsum(theirs)) * np.diff(frequencies)[0]
    assert sampled == pytest.approx(exact, abs=0.03 * 0.25)


def test_fully_developed_wind_sea():
    sea = wind_sea(15.0)
    assert (sea.height, sea.period) == pytest.approx((5.05, 11.2), rel=0.02)
