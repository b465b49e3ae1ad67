"""From triangles to a seabed: what lies beyond the terrain, hollows, and walls thinner than a cell."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import ROOT, python, setup_for
from swashline.sim import SeaState, Simulation
from swashline.sim.core.sides import SIDES
from swashline.sim.playback.timeline import Timeline
from swashline.sim.scene.setup import Setup
from swashline.sim.terrain.geometry import Geometry
from swashline.sim.terrain.ground import SampledTerrain
from swashline.sim.terrain.hollows import hollows
from swashline.sim.terrain.mesh_layout import MeshLayout
from swashline.sim.terrain.shoreface import Beach

from benchmarks.bodies import box

LAYOUT = MeshLayout((80, 80), 2.0)
X, Y = np.meshgrid(LAYOUT.x, LAYOUT.y)
FAR = np.hypot(X, Y) > 400


def ground_under(terrain, layout, *more, **options):
    return SampledTerrain(terrain, layout).ground(*more, **options)


def turned(points, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])


def tile(height, keep=lambda x, y: x == x, half=80):
    y, x = np.mgrid[-half:half:81j, -half:half:81j]
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1][keep(x, y)[:-1, :-1]]
    corners = first[:, None] + [0, 1, 82, 0, 82, 81]
    return np.stack([x, y, height(x, y) + 0 * x], -1).reshape(-1, 3), corners.reshape(-1, 3)


def joined(mesh, body):
    return np.concatenate([mesh[0], body.placed(0)]), np.concatenate([mesh[1], body.triangles + len(mesh[0])])


def heights(mesh, **options):
    return ground_under(Geometry.of(*mesh), LAYOUT, 1.4, **options).seabed.heights


@pytest.mark.parametrize("degrees", [0, 30])
@pytest.mark.parametrize("shape", ["square", "round", "land only"])
def test_land_goes_on_behind_a_mainland_tile(shape, degrees):
    keep = {"square": lambda x, y: x == x, "round": lambda x, y: np.hypot(x, y) < 78, "land only": lambda x, y: x >= 0}
    points, corners = tile(lambda x, y: x / 12, keep[shape])
    found = heights((turned(points, degrees), corners))
    inland = X * np.cos(np.radians(degrees)) + Y * np.sin(np.radians(degrees))
    assert (found[inland > 20 + 0.15 * np.hypot(X, Y)] > 0).all()
    assert (found[inland < -20 - 0.15 * np.hypot(X, Y)] < 0).all()
    assert found[inland < -2000].min() < -3.5


def test_a_beach_keeps_its_profile_along_the_coast():
    found = heights(tile(lambda x, y: x / 40))
    near = (LAYOUT.x > -50) & (LAYOUT.x < 12)  # further inland it is smoothed
    assert found[[0, -1]][:, near] == pytest.approx(np.tile(LAYOUT.x[near] / 40, (2, 1)), abs=0.06)


ISLANDS = {
    "on a seabed": lambda: tile(lambda x, y: 8 - np.hypot(x, y) / 7),
    "on a flat sea": lambda: tile(lambda x, y: np.maximum(8 - np.hypot(x, y) / 7, 0)),
    "cut at its shore": lambda: tile(lambda x, y: 14 - np.hypot(x, y) / 4, lambda x, y: np.hypot(x, y) < 55),
    "a block": lambda: joined((np.zeros((0, 3)), np.zeros((0, 3), int)), box("OBSTACLE", (60, 60, 20), (0, 0, 0))),
    "a rock on the rim": lambda: joined(tile(lambda x, y: -4), box("OBSTACLE", (10, 10, 12), (75, 0, 0))),
}


@pytest.mark.parametrize("kind", ISLANDS)
def test_an_island_stays_an_island(kind):
    found = heights(ISLANDS[kind]())
    assert found.max() > 5
    assert found[FAR].max() < -3


def test_with_no_sea_nothing_is_made_up():
    ground = ground_under(Geometry.of(*tile(lambda x, y: 3 + abs(y) / 9)), LAYOUT, 1.0, sea=False)
    assert ground.seabed.heights.min() >= 3
    assert not ground.surroundings.made_up.any()


def polder(x, y):
    return np.interp(x, [-80, 0, 10, 20, 50, 80], [-6, 0, 3, -2, -2, 4])


@pytest.mark.parametrize("mode", ["SIMULATED", "INSTANT"])
@pytest.mark.parametrize("cell", [2.0, 0.8])  # the finer one warms up on coarse cells
def test_a_hollow_behind_a_dune_stays_dry_as_the_tide_rises(mode, cell):
    layout = MeshLayout((round(40 / cell), round(160 / cell)), cell)
    seabed = ground_under(Geometry.of(*tile(polder)), layout, 1.0).seabed
    setup = Setup(seabed, SeaState(0.8, 7.0), mode, fps=2, warm_up=20, controls={"tide": np.linspace(0, 0.8, 20)})
    timeline = Timeline(setup)
    for index in (0, 19):
        depth = timeline.snapshot(index).frame.position[..., 2] - seabed.heights
        assert depth[:, layout.x > 12].max() < 0
        assert depth[:, layout.x < -20].min() > 0.3


def test_a_tide_over_the_sill_or_an_inlet_reaches_the_hollow():
    seabed = ground_under(Geometry.of(*tile(polder)), LAYOUT, 1.0).seabed
    assert hollows(seabed, 0.0).any()
    assert not hollows(seabed, 3.2).any()
    inlet = tile(lambda x, y: np.where((abs(y) < 5) & (x < 30), np.minimum(polder(x, y), -1), polder(x, y)))
    assert not hollows(ground_under(Geometry.of(*inlet), LAYOUT, 1.0).seabed, 0.0).any()


@pytest.mark.parametrize("edges", ["wall", "open"])
def test_a_lake_with_no_sea_beside_it_is_full(edges):
    y, x = np.mgrid[-10:11, -10:11]
    assert Simulation(np.hypot(x, y) / 2 - 3, 1.0, edges=edges).depth[10, 10] == pytest.approx(3)


def test_obstacles_can_shut_the_sea_out():
    dock = box("OBSTACLE", (12, 12, 8), (0, 0, 0), without=("top", "bottom"))
    timeline = Timeline(setup_for(np.full((60, 60), -3.0), 0.5, SeaState(0.3, 6.0), bodies=[dock], warm_up=15))
    timeline.seek(5)
    assert timeline.simulation.depth[22:38, 22:38].max() == 0
    assert timeline.simulation.depth[:15].min() > 2


WALLS = {
    "thin": ((0.2, 90, 8), ()),
    "a single face": ((0.0, 90, 8), ("top", "bottom", "east", "south", "north")),
    "thin with no bottom": ((0.2, 90, 8), ("bottom",)),
    "thick with no bottom": ((4.0, 90, 8), ("bottom",)),
}


def share_past(wall, as_terrain, degrees, offset):
    """Of a lake that is let go on one side."""
    wall.points = turned(wall.points + np.array([offset, 0, 0]), degrees)
    layout, floor = MeshLayout((28, 40), 1.0, SIDES), tile(lambda x, y: 1.0)
    seabed = ground_under(Geometry.of(*(joined(floor, wall) if as_terrain else floor)), layout, 1.0).seabed
    lake = box("VOLUME", (5, 28, 2), (-17.5, 0, 4))
    timeline = Timeline(Setup(seabed, SeaState(0.0), fps=1, bodies=[lake, wall][: 2 - as_terrain]), "cpu")
    timeline.seek(8)
    depth = timeline.simulation.depth
    across = layout.x * np.cos(np.radians(degrees)) + layout.y[:, None] * np.sin(np.radians(degrees)) - offset
    assert depth[(across < 0) & (across > -5)].max() > 0.1
    return depth[across > 3].sum() / depth.sum()


@pytest.mark.parametrize("as_terrain", [False, True])
@pytest.mark.parametrize("kind", WALLS)
@given(degrees=st.floats(-38, 38), offset=st.floats(-0.5, 0.5))
def test_a_wall_holds_water(kind, as_terrain, degrees, offset):
    size, without = WALLS[kind]
    assert share_past(box("OBSTACLE", size, (0, 0, 5), without), as_terrain, degrees, offset) == 0


def test_a_dyke_with_no_bottom_holds_water():
    dyke = box("OBSTACLE", (6, 90, 6), (0, 0, 4), without=("bottom",))
    dyke.points[dyke.points[:, 2] > 0, 0] *= 0.02
    assert share_past(dyke, False, 10, 0.3) == 0


def test_water_passes_under_a_thin_wall_that_hangs_above_it():
    assert share_past(box("OBSTACLE", (0.2, 90, 2), (0, 0, 7)), False, 10, 0.3) > 0.1


def land_only(height):
    return tile(lambda x, y: np.maximum(height(x, y), 0), lambda x, y: x >= 0)


def test_a_beach_is_concave_and_as_steep_as_asked():
    for slope in (0.02, 0.04):
        depths = -heights(land_only(lambda x, y: x / 15), beach=Beach(slope, 0))[len(LAYOUT.y) // 2]
        width = 2 * 1.4 / slope
        found = np.interp(-np.linspace(0, 1, 5) * width, LAYOUT.x, depths)
        assert found[-1] == pytest.approx(2 * 1.4, rel=0.05)
        assert (np.diff(found) > 0).all()
        assert (np.diff(found, 2) < 0).all()


def test_bars_are_cut_by_rips_and_fade_with_their_setting():
    layout, coast = MeshLayout((400, 80), 2.0), Geometry.of(*land_only(lambda x, y: x / 15))
    plain, half, barred = (
        ground_under(coast, layout, 1.4, beach=Beach(bars=bars)).seabed.heights[layout.domain] for bars in (0, 0.5, 1)
    )
    rise = (barred - plain)[:, 6:20].max(axis=1)  # the outer bar
    assert np.median(rise) > 0.6
    assert 2 <= np.count_nonzero(np.diff((rise < 0.3) * 1) > 0) <= 10
    assert barred[:, :38].max() < 0
    assert 0.4 < abs(half - plain).sum() / abs(barred - plain).sum() < 0.6


def test_the_water_is_deep_off_cliffs_and_shallow_off_the_sand_beside_them():
    found = heights(land_only(lambda x, y: np.minimum(x * np.where(y > 0, 2, 0.06), 20)))
    off = found[:, np.searchsorted(LAYOUT.x, -20)]
    assert off[np.searchsorted(LAYOUT.y, 55)] < -5 < -2.2 < off[np.searchsorted(LAYOUT.y, -55)]
    assert abs(np.diff(off[LAYOUT.domain[0]])).max() < 0.6


def test_a_cliff_with_no_face_has_deep_water_at_its_foot():
    found = heights(tile(lambda x, y: 12 + x / 10, lambda x, y: np.hypot(x, y) < 50))
    assert found[(np.hypot(X, Y) > 70) & ~FAR].max() < -4


@pytest.mark.slow
def test_the_grown_seabed_is_the_same_to_the_bit_on_another_machine(tmp_path, monkeypatch):
    script = "import sys; sys.path[:0] = sys.argv[2:]; from test_ground import *\n"
    script += "np.save(sys.argv[1], heights(land_only(lambda x, y: x / 15)))"
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")
    done = python("-c", script, tmp_path / "bed.npy", ROOT, ROOT / "tests", Path(__file__).parent)
    assert done.returncode == 0, done.stderr
    assert np.array_equal(np.load(tmp_path / "bed.npy"), heights(land_only(lambda x, y: x / 15)))
