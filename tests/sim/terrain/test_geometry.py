import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from swashline.sim.terrain.geometry import Geometry, Piece, joined

AXIS = np.linspace(-10, 10, 41)


def ball(rings=24):
    up, round_ = np.meshgrid(np.linspace(0, np.pi, rings), np.linspace(0, 2 * np.pi, rings), indexing="ij")
    points = np.stack([np.sin(up) * np.cos(round_), np.sin(up) * np.sin(round_), np.cos(up)], -1).reshape(-1, 3)
    first = np.arange(rings**2, dtype=np.int32).reshape(rings, rings)[:-1, :-1].reshape(-1, 1)
    return points, np.concatenate([first + np.int32([0, 1, rings]), first + np.int32([1, rings + 1, rings])])


def scatter(seed, mesh, smallest, largest):
    random = np.random.default_rng(seed)
    matrices = np.tile(np.eye(4), (60, 1, 1))
    matrices[:, :3, :3] = np.linalg.qr(random.normal(size=(60, 3, 3)))[0] * random.uniform(
        smallest, largest, (60, 1, 1)
    )
    matrices[:, :2, 3] = random.uniform(-12, 12, (60, 2))
    return Piece(*mesh, matrices, {"paint": mesh[0][:, 2] ** 2})


def heights(geometry):
    top, bottom = (np.nan_to_num(part, posinf=0, neginf=0) for part in geometry.heights_over(AXIS, AXIS))
    geometry.keep_walls(AXIS, AXIS, top, bottom)
    return top


@given(st.integers(0, 999))
def test_batches_give_exactly_what_real_instances_do(seed):
    piece = scatter(seed, ball(8), 0.05, 1.5)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("swashline.sim.terrain.geometry.BATCH", 500)
        batched = Geometry([], [piece])
        assert np.array_equal(heights(batched), heights(Geometry.of(*joined([piece]))))
        assert batched.paint_over("paint", AXIS, AXIS).max() > 0.3


@given(st.integers(0, 999))
@pytest.mark.slow
def test_thinning_keeps_heights_to_a_fraction_of_a_cell(seed):
    piece = scatter(seed, ball(48), 0.1, 0.6)
    thinned, whole = Geometry([], [piece]).thinned(0.5), heights(Geometry([piece]))
    assert sum(part.count for part in thinned.pieces) < piece.count / 4
    assert np.quantile(abs(heights(thinned) - whole)[whole > 0], 0.75) < 0.05


def test_a_pole_thinner_than_the_thinning_is_kept():
    points, triangles = ball(8)
    matrices = np.eye(4)[None]
    pole = Piece(points * (9, 0.01, 0.01) + (0, 0.06, 2.06), triangles, matrices)
    assert (heights(Geometry([], [pole]).thinned(0.5)).max(axis=0)[5:-5] > 2).all()
