import itertools

import numpy as np
import pytest
from scenes import POND, beach, setup_for
from swashline.sim import SeaState
from swashline.sim.playback.timeline import Timeline

from benchmarks.bodies import boat, box, sailing, under_way


def overlap(first, second):
    """The least distance that would part two boxes, each a pose and a size, by all fifteen of their axes."""
    ours, theirs = first[0][:3, :3].T, second[0][:3, :3].T
    axes = np.concatenate([ours, theirs, np.cross(ours[:, None], theirs).reshape(-1, 3)])
    axes = axes[np.linalg.norm(axes, axis=1) > 1e-6]
    reach = abs(axes @ ours.T) @ first[1] / 2 + abs(axes @ theirs.T) @ second[1] / 2
    return ((reach - abs(axes @ (first[0] - second[0])[:3, 3])) / np.linalg.norm(axes, axis=1)).min()


def test_fifty_crates_in_surf_pass_through_neither_each_other_nor_a_pier():
    size, pile = np.array([1.0, 0.8, 0.7]), np.array([0.3, 0.3, 9.0])
    crates = [box("FLOAT", size, (-9 + 1.3 * column, 1.1 * row - 5, 0)) for column in range(5) for row in range(10)]
    pier = [(box("OBSTACLE", pile, (x, y, 0)), pile) for x in (0, 3) for y in np.arange(-6, 7, 1.5)]
    pier.append((box("OBSTACLE", (0.1, 14, 9), (6, 0, 0)), np.array([0.1, 14, 9])))
    setup = setup_for(beach(), sea=SeaState(1.2, 6.0, 0.1), warm_up=12.0, bodies=crates + [one for one, _ in pier])
    timeline, among, against = Timeline(setup), [], []
    for index in range(0, 480, 3):
        solids = [(pose, size) for pose in timeline.snapshot(index).poses]
        centres = np.array([pose[:3, 3] for pose, _ in solids])
        close = np.argwhere(np.triu(np.linalg.norm(centres[:, None] - centres, axis=2) < 1.2, 1))
        among += [overlap(solids[a], solids[b]) for a, b in close]
        for solid, (part, sides) in itertools.product(solids, pier):
            if (abs(solid[0][:2, 3] - part.matrices[0, :2, 3]) < sides[:2] / 2 + 0.75).all():
                against.append(overlap(solid, (part.matrices[0], sides)))
    assert min(np.greater(among, -0.02).sum(), np.greater(against, -0.02).sum()) > 100  # they did meet
    assert max(among + against) < 0.03


def test_a_collision_keeps_momentum():
    crates = [box("FLOAT", (1, 1, 1), (x, 0, 0.1), damping=0.0, drag=0.0, ballast=0.0) for x in (-0.7, 0.7)]
    timeline = Timeline(setup_for(POND, mode="INSTANT", bodies=crates))
    timeline.seek(0)
    velocity = timeline.parts[0].motions["velocity"]
    velocity[0, 0] = 2.0
    timeline.seek(12)
    assert velocity[:, 0].sum() == pytest.approx(2.0, abs=0.01)
    assert velocity[1, 0] > velocity[0, 0] > 0.5


@pytest.mark.parametrize("role", ["FLOAT", "OBSTACLE"])
def test_a_fast_boat_shoves_a_crate_aside_and_keeps_its_course(role):
    hull = under_way(boat(role, 10, (-10, 0, 0), guided=1.0), 8.0, 48)
    timeline = Timeline(setup_for(POND, mode="INSTANT", bodies=[box("FLOAT", (1, 1, 1), (0, 0.4, 0)), hull]))
    poses = timeline.snapshot(40).poses
    assert poses[0, 1, 3] > 1.6
    assert role == "OBSTACLE" or poses[1, :2, 3] == pytest.approx(hull.matrices[40, :2, 3], abs=0.05)


def test_a_cliff_stops_a_float_and_does_not_lift_it():
    bed = np.where(np.arange(64) > 40, 5.0, POND)
    timeline = Timeline(setup_for(bed, mode="INSTANT", bodies=[box("FLOAT", (1, 1, 1), (2, 0, 0.1), damping=0.02)]))
    timeline.seek(0)
    timeline.parts[0].motions["velocity"][0, 0] = 3.0
    places = np.array([timeline.snapshot(index).poses[0, :3, 3] for index in range(72)])
    assert 3.4 < places[:, 0].max() < 4.3
    assert places[:, 2].max() < 0.5


def test_breakers_carry_a_crate_up_the_beach_and_strand_it():
    timeline = Timeline(
        setup_for(
            beach(),
            sea=SeaState(1.0, 7.0),
            warm_up=14.0,
            bodies=[box("FLOAT", (0.6, 0.6, 0.4), (4, 0, 0), density=0.25)],
        )
    )
    along = np.array([timeline.snapshot(index).poses[0, 0, 3] for index in range(0, 720, 6)])
    assert np.diff(along).max() * 4 > 1.5  # m/s: it goes with a bore
    assert along.max() > 14.5  # the still waterline


def test_ground_that_slides_makes_a_wave_and_keeps_the_water():
    slide = sailing(box("GROUND", (6, 10, 2), (-9, 0, -3)), 4.0, 48)
    timeline = Timeline(setup_for(POND, closed=True, bodies=[slide]))
    timeline.seek(0)
    volume = timeline.simulation.depth.sum()
    timeline.seek(40)
    assert timeline.simulation.surface[32, 28:].max() > 0.15
    assert timeline.simulation.depth.sum() == pytest.approx(volume, rel=1e-4)
