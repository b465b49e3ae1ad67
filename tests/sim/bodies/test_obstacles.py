import numpy as np
import pytest
from scenes import POND, setup_for, surf_setup
from swashline.sim.playback.timeline import Timeline

from benchmarks.bodies import box, sailing


def wake(froude, length, shape, start, frames):
    speed = froude * np.sqrt(9.81 * 2)
    hull = sailing(box("OBSTACLE", (length, 2.0, 0.1), (start, 0, 0)), speed, frames)
    timeline = Timeline(
        setup_for(np.full(shape, -2.0), 0.125, closed=True, bodies=[hull], controls={"friction": np.zeros(1)})
    )
    timeline.seek(0)
    volume = timeline.simulation.depth.sum()
    height = timeline.snapshot(frames - 1).frame.position[:, :, 2]
    assert timeline.simulation.depth.sum() == pytest.approx(volume, rel=1e-3)
    return height, np.searchsorted(timeline.setup.seabed.layout.x, hull.matrices[-1, 0, 3])


@pytest.mark.slow
def test_transverse_wavelength_at_froude_half():
    height, hull = wake(0.5, 1.5, (240, 400), -22, 440)
    track = height[120, hull - 110 : hull - 15]
    length = 0.125 * 4096 / (np.argmax(abs(np.fft.rfft(track - track.mean(), 4096))[40:]) + 40)
    assert length == pytest.approx(2 * np.pi * 2 / 3.9973, rel=0.1)  # tanh(kh) / kh = 1/4


@pytest.mark.slow
def test_wedge_angle_at_froude_one_and_a_half():
    """The front of a dispersive wedge is where its level passes two thirds of the first crest's."""
    height, hull = wake(1.5, 5.0, (560, 880), -52, 370)
    rows = np.arange(420, 530, 8)
    fronts = []
    for line in height[rows, :hull]:
        first = np.flatnonzero(line > 5e-4)[-1]
        crest = first - np.argmax(np.diff(line[first::-1]) < 0)
        fronts.append(crest + np.argmax(line[crest:] < 0.66 * line[crest]))
    assert np.degrees(np.arctan(-1 / np.polyfit(rows, fronts, 1)[0])) == pytest.approx(41.8, abs=3)


def test_rising_gate_lets_a_flood_through():
    gate = box("OBSTACLE", (1, 40, 4), (0, 0, 2.9))
    gate.matrices = np.concatenate([np.repeat(gate.matrices, 48, 0), sailing(gate, 2.0, 48, axis=2).matrices])
    lake = box("VOLUME", (16, 40, 2), (-8, 0, 2))
    timeline = Timeline(setup_for(np.ones((24, 64)), closed=True, bodies=[gate, lake]))
    timeline.seek(47)
    held = timeline.simulation.depth
    timeline.seek(200)
    assert held[:, 34:].max() == 0
    assert timeline.simulation.depth[:, 34:].mean() > 0.5
    assert timeline.simulation.depth.sum() == pytest.approx(held.sum(), rel=1e-3)


def test_water_passes_under_a_deck_and_round_a_leg():
    def surf(*bodies):
        timeline = Timeline(surf_setup(bodies=list(bodies)))
        timeline.seek(3)
        return timeline.simulation.depth

    assert np.array_equal(surf(box("OBSTACLE", (9, 9, 0.5), (-15, 0, 3))), surf())
    depth = surf(box("OBSTACLE", (2, 2, 9), (-15, 0, 0)))
    assert depth[24, 25] == 0
    assert depth[24, 32] > 1


def test_dropped_rock_makes_rings():
    rock = sailing(box("OBSTACLE", (2, 2, 2), (0, 0, 1.2)), -4.0, 37, axis=2)
    timeline = Timeline(setup_for(POND, bodies=[rock]))
    timeline.seek(60)
    level = timeline.simulation.surface
    assert np.ptp(level[32, 40:]) > 0.02
    assert level[32, 40:] == pytest.approx(level[40:, 32], abs=2e-3)
