import re

import numpy as np
import pytest
from scenes import setup_for
from swashline.sim import SeaState
from swashline.sim.bake import bake
from swashline.sim.bake.job import Job
from swashline.sim.playback.timeline import Timeline
from swashline.sim.scene.body import Body
from swashline.sim.surface.curl_query import Curling

Y, X = np.mgrid[:96, :150] * 0.7
BEDS = {
    "deep": np.full(X.shape, -7.0),
    "beach": np.maximum(X / 17 - 6, -5.5),
    "bar": np.maximum(X / 11 - 9, -6) + 1.2 * np.exp(-(((X - 35) / 9) ** 2)) * (1 + 0.5 * np.sin(Y / 11)),
}


def hero(place, frame, height, turn=0.8, path=((0, 0, 0), (1, 0, 0))):
    matrix = np.eye(4)
    matrix[:2, :2], matrix[:2, 3] = [[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]], place
    settings = {"frame": np.array([frame]), "height": np.array([height])}
    return Body("HERO", np.array(path, float), np.zeros((0, 3), np.int32), matrix[None], settings, name="Hero")


def staged(bed, *heroes, mode="INSTANT", device="cpu", sea=None):
    sea = sea or SeaState(0.8, 8.0, 0.1, seed=2)
    return Timeline(setup_for(BEDS[bed], 0.7, sea, mode=mode, warm_up=24.0, bodies=list(heroes)), device)


def first_overhang(timeline, y, near, frames):
    """The frame, the x and the height at which the drawn surface along a line first passes the vertical."""
    x = near + np.arange(-16, 16, 0.03)
    for frame in frames:
        shot = timeline.snapshot(frame - 1)
        line = Curling(shot.fronts).at_rest(shot.frame, timeline.surface.layout, x, np.full(len(x), y))
        if (back := np.diff(line.x) < 0).any():
            at = line.x[:-1][back].mean()
            return (
                frame,
                at,
                line.level[abs(line.x - at) < 3].max() - line.level[(line.x > at) & (line.x < at + 7)].min(),
            )
    return np.inf, np.nan, np.nan


@pytest.mark.parametrize("bed", BEDS)
@pytest.mark.parametrize("mode", ["INSTANT", pytest.param("SIMULATED", marks=pytest.mark.slow)])
def test_a_hero_wave_pitches_on_cue(device, mode, bed):
    timeline = staged(bed, hero((-4, -8), 60, 2.0), mode=mode, device=device)
    assert timeline.staging.problems == ()
    frame, x, height = first_overhang(timeline, -8, -4, range(30, 90))
    assert frame == pytest.approx(60, abs=3)
    assert x == pytest.approx(-4, abs=2)
    assert height == pytest.approx(2.0, rel=0.1)


def test_its_rotation_or_its_curve_sets_which_way_and_how_fast_it_peels():
    def reaches(y, **more):
        return first_overhang(staged("deep", hero((-15, 0), 30, 2.0, **more)), y, -6, range(10, 200))[0] - 30

    fast, slow = reaches(14, turn=1.1), reaches(14, turn=0.65)
    assert 0 < 1.5 * fast < slow < np.inf
    assert reaches(-14, turn=-1.1) < 0.7 * reaches(-14, turn=1.1)
    assert reaches(14, turn=0.0, path=((0, 0, 0), (6, 12, 0), (12, 24, 0))) == pytest.approx(fast, abs=5)


def test_several_heroes_keep_their_cues():
    timeline = staged("deep", hero((-10, 12), 400, 1.7), hero((0, -14), 40, 2.2, -0.8))
    assert timeline.staging.problems == ()
    assert first_overhang(timeline, 12, -10, range(370, 430))[0] == pytest.approx(400, abs=3)


@pytest.mark.parametrize(
    ("marker", "sea", "words"),
    [
        (hero((28, 0), 60, 3.0), None, r"too tall for 1.3 m of water. Lower it to 1.1 m, or move it 3\d m out to sea"),
        (hero((0, 31), 60, 2.0), None, r"too near the domain's edge. Move it \d+ m further in"),
        (hero((0, 0), -5, 2.0), None, "never plays"),
        (hero((0, 0), 60, 2.0), SeaState(0.0), "needs a swell"),
    ],
)
def test_one_that_cannot_be_met_says_why_and_what_is_nearest(marker, sea, words):
    assert re.search(words, staged("beach", marker, sea=sea).staging.problems[0])


def test_a_bake_reports_its_rehearsals_and_can_be_cancelled_in_them(tmp_path, monkeypatch):
    monkeypatch.setattr(bake, "REPORT_SECONDS", 0.0)
    setup = setup_for(BEDS["beach"], 0.7, SeaState(0.8, 8.0), mode="INSTANT", bodies=[hero((0, 0), 40, 1.5)])
    job, reports = Job(tmp_path, setup, 4, stamp=5), []
    job.save()
    assert not bake.bake(job, "cpu", reports.append, lambda: len(reports) >= 3)
    assert [(one.done, one.warm_up) for one in reports] == [(0, 0.0)] * 3
