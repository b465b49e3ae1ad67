import bpy
import numpy as np
import psutil
import pytest
from blender_scenes import WIDTHS, add_water, attribute, grid_object, select, shore
from swashline.addon import sample_water
from swashline.addon.runtime.sessions import session_of


def blocks():
    return [len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "node_groups", "scenes")]


def _terrain_of_kind(kind):
    axis = np.linspace(-1, 1, 129)
    x, y = np.meshgrid(axis, axis)
    bumps = 0.06 * np.sin(7 * x + 2 * np.sin(5 * y)) * np.cos(6 * y)
    return {
        "small landscape": lambda: grid_object(axis, axis, 0.1 + 0.35 * np.exp(-3 * (x * x + y * y)) * (1 + 3 * bumps)),
        "height map": lambda: grid_object(2500 * axis, 2500 * axis, 120 * (x + 1.3 + 3 * bumps)),
        "island": lambda: grid_object(150 * axis, 150 * axis, np.maximum(25 * (0.5 - np.hypot(x, y) + bumps), 0)),
        "deep": lambda: grid_object(
            300 * axis, 300 * axis, np.interp(x + bumps, [-1, -0.3, 0.5, 1], [-200, -12, 0, 15])
        ),
    }[kind]()


def test_add_water_is_warmed_up_and_has_every_attribute():
    water = add_water()
    assert {name: attribute(water, name).shape[1] for name in WIDTHS} == WIDTHS
    assert attribute(water, "foam").max() > 0.5
    assert attribute(water, "depth").min() == 0
    assert abs(attribute(water)[:, 0]).max() > 30_000


def test_nothing_selected_gives_open_ocean():
    assert bpy.ops.swashline.add_water() == {"FINISHED"}
    assert 4 * sample_water(
        bpy.context.object, np.random.default_rng(0).uniform(-150, 150, (999, 2))
    ).height.std() == pytest.approx(1.4, rel=0.4)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("empty", "No mesh is selected"),
        ("edges", "has no faces"),
        ("nan", "not finite"),
        (0.0, "cell size is 0"),
        (0.006, "memory"),
        (1e-5, "memory"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(monkeypatch, fault, message):
    memory = psutil.virtual_memory()._replace(available=8 << 30)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    terrain = shore()
    if fault == "empty":
        bpy.ops.object.empty_add()
        terrain = bpy.context.object
    elif fault == "edges":
        bpy.ops.mesh.primitive_circle_add()
        terrain = bpy.context.object
    elif fault == "nan":
        terrain.data.attributes["position"].data.foreach_set("vector", np.full(3 * 25 * 41, np.nan, np.float32))
    elif fault == 0.006:
        terrain.scale.y = 2
    select(terrain)
    before = blocks()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.swashline.add_water(**({} if isinstance(fault, str) else {"cell_size": fault}))
    assert blocks() == before
    assert bpy.context.selected_objects == [terrain]


@pytest.mark.parametrize("kind", ["small landscape", "height map", "island", "deep"])
@pytest.mark.slow
def test_defaults_give_surf_on_any_terrain(kind):
    select(_terrain_of_kind(kind))
    bpy.ops.swashline.add_water()
    simulation = session_of(bpy.context.object).player.timeline.simulation
    assert (simulation.level.flow.breaking.get()[simulation.level.domain] > 0.8).sum() > 50
    assert (simulation.foam > 0.3).sum() > 300
