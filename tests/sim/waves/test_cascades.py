import numpy as np
import pytest
from scenes import setup_for
from swashline.kernels.compute.interpreter import on_arrays
from swashline.kernels.surface.added import Afloat, ripple_gain, sharpened, site_of, with_added
from swashline.kernels.waves import cascades as maths
from swashline.kernels.waves.gerstner import no_waves
from swashline.sim import SeaState, wind_sea
from swashline.sim.playback.timeline import Timeline, ocean_of
from swashline.sim.waves.cascades import Cascades
from swashline.sim.waves.sea import wind_that_grew
from swashline.sim.waves.tile import tile_table

X, Y = np.random.default_rng(0).uniform(-2e4, 2e4, (2, 60_000))


def cascades_of(sea, **settings):
    return Cascades(ocean_of(setup_for(np.full((8, 8), -300.0), 1.0, sea, mode="INSTANT", **settings)))


def shaded(cascades, finest):
    """The slopes and the roughness that the shader finds far from the domain, where the grid holds nothing."""
    tile, at = tile_table(), Afloat(X, Y, 7.0, 1e4, 1e4, 300.0, 0.0, 0.0)
    site, gust, slick = on_arrays(site_of)(tile, cascades.wind, at, finest)

    def summed(some, site):
        found = on_arrays(no_waves)(), 0.0
        for cascade in some:
            found = on_arrays(with_added)(tile, cascade, site, *found)
        return found

    waves, unseen = summed(cascades.shaping, site)
    gain = on_arrays(ripple_gain)(tile, cascades.wind, at, gust, slick, waves.stretch, 1.0)
    ripples, unseen_ripples = summed(cascades.ripples, site._replace(chop_gain=gain))
    slope_x, slope_y, _ = on_arrays(sharpened)(waves)
    return slope_x + ripples.slope_x, slope_y + ripples.slope_y, unseen + unseen_ripples


@pytest.mark.parametrize("fetch", [1.5e4, 1e9])
@pytest.mark.parametrize("speed", [3, 6, 10, 15])
def test_the_mean_square_slope_is_cox_and_munks_however_fine_the_pixels(speed, fetch):
    cascades = cascades_of(SeaState(0.0, wind=wind_sea(speed, 0.3, fetch)))
    for finest in (0.001, 0.05, 1.0, 100.0):
        slope_x, slope_y, unseen = shaded(cascades, finest)
        assert np.mean(slope_x**2 + slope_y**2 + unseen) == pytest.approx(0.003 + 0.00512 * speed, rel=0.2)


@pytest.mark.parametrize("fetch", [2e3, 5e4, 1e9])
def test_the_wind_is_found_again_from_its_sea(fetch):
    assert wind_that_grew(wind_sea(9.0, 0.0, fetch)) == pytest.approx(9.0, rel=0.01)


def test_far_waves_are_as_high_as_the_sea():
    cascades = cascades_of(SeaState(2.0, 10.0, wind=wind_sea(8, 0.4, 2e4)))
    heights = sum(
        one.deviation * on_arrays(maths.wave_at)(tile_table(), one, X, Y, 3.0).height for one in cascades.shaping
    )
    assert 4 * heights.std() == pytest.approx(np.hypot(2.0, wind_sea(8, 0.4, 2e4).height), rel=0.05)


@pytest.mark.parametrize("current", [0.0, 0.8, -0.5])
def test_crests_travel_at_the_speed_of_theory_plus_the_current(current):
    cascade = cascades_of(SeaState(1.0, 9.0, wind=wind_sea(7)), controls={"current_x": np.array([current])}).chop[0]

    def wave(x, time):
        found = on_arrays(maths.wave_at)(tile_table(), cascade, x, Y, time)
        return found.height + 1j * found.lead

    k, omega = (
        np.angle(np.vdot(wave(X, 0), wave(X + 0.2, 0))) / 0.2,
        np.angle(np.vdot(wave(X, 0.05), wave(X, 0))) / 0.05,
    )
    assert omega == pytest.approx(np.sqrt(9.81 * 2 * np.pi * cascade.turns) + k * current, rel=0.02)


def test_the_cascades_of_a_loop_repeat():
    cascades = cascades_of(SeaState(1.0, 9.0, wind=wind_sea(7)), loop_frames=240, controls={"current_y": np.ones(1)})
    for cascade in (*cascades.shaping, *cascades.ripples):
        start, later, end = (
            on_arrays(maths.wave_at)(tile_table(), cascade, X, Y, time).height for time in (0, 3.3, 10)
        )
        assert abs(end - start).max() < 1e-3 < abs(later - start).max()


@pytest.mark.parametrize("speed", [8, 12, 16])
def test_whitecaps_cover_about_what_monahan_found(speed):
    cascades = cascades_of(SeaState(0.0, wind=wind_sea(speed, 0.0, 3e4)))
    gust = on_arrays(maths.gusts_at)(tile_table(), cascades.wind, X, Y, 5.0)[0]
    foam = on_arrays(maths.whitecaps)(tile_table(), cascades.chop[cascades.breaker], cascades.wind, X, Y, 5.0, gust)
    assert 0.5 < (foam > 0.15).mean() / (3.84e-6 * speed**3.41) < 2


def test_chop_is_lower_in_the_lee_of_land():
    bed = np.full((120, 240), -20.0)
    bed[20:100, 100:110] = 5.0
    sea = SeaState(0.3, 14.0, np.pi / 2, wind=wind_sea(5, 0.0, 8e3))
    setup = setup_for(bed, 0.5, sea, mode="INSTANT")
    timeline, inside = Timeline(setup, "cpu"), setup.seabed.layout.domain
    slopes = np.array([timeline.snapshot(index).frame.normal[(*inside, 0)].copy() for index in range(0, 2000, 100)])
    assert slopes[:, 45:75, 115:135].std() < 0.6 * slopes[:, 45:75, 20:80].std()
