import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import surf_setup
from scipy.spatial import KDTree
from swashline.kernels.surface.lattice import Eye
from swashline.sim.playback.player import Player
from swashline.sim.playback.timeline import Timeline


def eye_at(x, y, z, bearing=0.0, pitch=-0.3, wideness=1.2):
    return Eye(x, y, z, np.cos(bearing) * np.cos(pitch), np.sin(bearing) * np.cos(pitch), np.sin(pitch), wideness, 0.0)


def seen(player, eye, curl=1.0):
    view = player.view(to_horizon=True)
    count = len(view.plan.patches(eye, view.fineness))
    found = {
        name: values.reshape(view.patches, view.side, view.side, -1) for name, values in view.sample(eye, curl).items()
    }
    return {name: values[:count].copy() for name, values in found.items()}


@pytest.fixture(scope="module")
def player():
    player = Player(Timeline(surf_setup(), "cpu"))
    player.draw(5)
    return player


@given(
    st.builds(
        eye_at,
        st.floats(-300, 300),
        st.floats(-40, 40),
        st.floats(-3, 300),
        st.floats(-3, 3),
        st.floats(-1.5, 0.5),
        st.floats(0.1, 4),
    )
)
def test_the_mesh_has_no_cracks_and_reaches_the_horizon(player, eye):
    """Each edge on a patch's rim is also another patch's, unless the water ends there."""
    found, layout = seen(player, eye), player.timeline.setup.seabed.layout
    places = np.concatenate([found["position"], found["rest"][..., :2]], -1)
    rims = np.concatenate([places[:, 0], places[:, -1], places[:, :, 0], places[:, :, -1]])
    edges = np.concatenate([rims[:, :-1], rims[:, 1:]], -1).reshape(-1, 10)
    ends = np.float32([[layout.x[0], layout.y[0]], [layout.x[-1], layout.y[-1]]])
    at_an_end = ((edges[:, None, 3:5] == ends) & (edges[:, None, 8:] == ends)).any(axis=(1, 2))
    inner = edges[(edges[:, :5] != edges[:, 5:]).any(axis=1) & ~at_an_end]
    _, first, same, counts = np.unique(inner[:, [3, 4, 8, 9]], True, True, True, axis=0)
    assert (counts >= 2).all()
    assert abs(inner - inner[first][same.ravel()]).max() < 1e-5
    assert np.array_equal(
        [found["rest"][..., :2].min(axis=(0, 1, 2)), found["rest"][..., :2].max(axis=(0, 1, 2))], ends
    )


def test_nothing_pops_as_the_eye_moves(player):
    """Where patches split or merge, each vertex has been there already."""
    for z in (0.5, 3.0):
        views = [seen(player, eye_at(-20 + 0.01 * (z + 5) * step, 1.0, z)) for step in range(30)]
        assert len({len(view["rest"]) for view in views}) > 1
        for before, after in itertools.pairwise(views):
            jumps = KDTree(before["position"].reshape(-1, 3)).query(after["position"].reshape(-1, 3))[0]
            assert (jumps / after["mesh_step"].ravel()).max() < 0.25


def test_at_the_grids_vertices_it_has_the_grids_water(device):
    player = Player(Timeline(surf_setup(), device))
    player.draw(5)
    found, layout = (
        seen(player, eye_at(0, 0, 20, pitch=-1.5, wideness=3), curl=0.0),
        player.timeline.setup.seabed.layout,
    )
    frame, rest = player.at(5).frame, found["rest"].reshape(-1, 3)
    apart, index = KDTree(np.stack(np.meshgrid(layout.x, layout.y), -1)[layout.domain].reshape(-1, 2)).query(
        rest[:, :2]
    )
    assert len(set(index[apart < 1e-4])) == np.prod(layout.shape)
    for name in ("position", "velocity", "foam", "tracer"):
        expected = getattr(frame, name)[layout.domain].reshape(np.prod(layout.shape), -1)[index]
        assert found[name].reshape(len(rest), -1)[apart < 1e-4] == pytest.approx(expected[apart < 1e-4], abs=1e-3)


def test_the_gpu_gives_the_cpus_view(gpu):
    players = [Player(Timeline(surf_setup(mode="INSTANT"), device)) for device in ("cpu", "cuda")]
    for player in players:
        player.draw(5.5)
    ours, theirs = (seen(player, eye_at(-90, 3, 1.0)) for player in players)
    near = abs(ours["rest"][..., :2]).max(axis=-1) < 500
    for name, values in ours.items():
        assert np.quantile(abs(theirs[name] - values)[near], 0.999) < 5e-3, name
