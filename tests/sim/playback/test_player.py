import numpy as np
import pytest
from scenes import surf_setup
from swashline.sim.playback.player import Player
from swashline.sim.playback.timeline import Timeline

from benchmarks.bodies import box, sailing


@pytest.mark.parametrize("floating", [False, True])
def test_scrubbing_gives_the_same_water_as_playing(device, floating):
    def player():
        bodies = [box("FLOAT", (2, 1, 0.6), (-12, 4, 0)), sailing(box("OBSTACLE", (3, 2, 1), (-22, -5, 0)), 2.0, 90)]
        bodies.append(sailing(box("SOURCE", (1, 1, 1), (20, 0, 0)), 1.0, 90, axis=1))
        return Player(
            Timeline(
                surf_setup(bodies=bodies[not floating :], drops=3000, controls={"tide": np.linspace(0, 0.3, 60)}),
                device,
            )
        )

    playing, jumping = player(), player()
    played = {frame: playing.at(frame).copy() for frame in range(1, 81)}
    for frame in (70, 10, 11, 12, 12, 11, 40.5, 41, 42, 10, 80, 24, 25, 26, 1):
        found = jumping.at(frame)
        if frame in played:
            for ours, theirs in zip(
                (*found.frame, *found.drops, found.poses),
                (*played[frame].frame, *played[frame].drops, played[frame].poses),
                strict=True,
            ):
                assert np.array_equal(ours, theirs)
