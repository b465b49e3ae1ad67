"""In a window, a long start-up runs in the background. These drive it as the window's timer does."""

import time

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute
from swashline.addon.runtime import playback
from swashline.addon.runtime.sessions import session_of
from swashline.addon.runtime.start_up import under_way

pytestmark = pytest.mark.thorough


def poll_until(water, done, **options):
    deadline = time.monotonic() + 120
    while not done(session := playback.refresh(water, bpy.context.scene, wait=False, **options)):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return session


def test_a_background_start_gives_the_same_water(scene):
    water = add_water()
    expected, water.swashline.seed = attribute(water, frame=5), 1
    poll_until(water, lambda session: session.player)
    water.swashline.seed = 0
    player = poll_until(water, lambda session: session.player).player
    assert player.timeline.index == 4
    assert np.array_equal(attribute(water, frame=5), expected)
    assert session_of(water).player is player


def test_a_mistyped_period_shows_progress_and_can_be_cancelled_or_corrected(scene):
    water = add_water(device="CPU")
    expected, period = attribute(water, frame=2), water.swashline.wave_period
    water.swashline.wave_period, water.swashline.warm_up = 900, 4
    start_up = poll_until(water, lambda session: session.start_up.share > 0).start_up
    assert start_up.doing == "Warming up"
    bpy.ops.swashline.start(cancel_it=True)
    start_up.join()
    assert start_up.result.cancelled()
    assert "cancelled" in playback.refresh(water, scene, wait=False).error
    assert not under_way()
    poll_until(water, lambda session: session.start_up.share > 0, confirmed=True)
    water.swashline.wave_period, water.swashline.warm_up = period, 3
    assert np.array_equal(attribute(water, frame=2), expected)


def test_a_far_larger_mesh_waits_for_start_but_not_in_a_script(scene, monkeypatch):
    water = add_water()
    before, water.swashline.cell_size = len(water.data.vertices), 0.8
    monkeypatch.setattr(playback, "ASKS_FIRST", 1000)
    session = playback.refresh(water, scene, wait=False)
    assert (session.start_up, "Check the Cell Size" in session.error) == (None, True)
    assert len(attribute(water, frame=2)) > before


def test_an_error_in_the_background_reaches_the_panel():
    water = add_water(wave_period=0.3)
    assert "Lower the cell size" in poll_until(water, lambda session: session.error).error


def test_closing_the_file_ends_a_start_up():
    water = add_water(device="CPU", wave_period=900)
    start_up = poll_until(water, lambda session: session.start_up.share > 0).start_up
    bpy.ops.wm.read_homefile(use_empty=True)
    start_up.join()
    assert start_up.result.cancelled()
