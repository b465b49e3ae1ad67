"""Alembic and USD files, read back."""

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, baked, box, collection, drops_of, keyed

FRAMES = (2, 5)
STORMY = dict(wave_height=1.8, spray_amount=8.0)


def read_back(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.wm.alembic_import if path.suffix == ".abc" else bpy.ops.wm.usd_import)(filepath=str(path))
    assert all(item.name.startswith("Water_") for item in bpy.data.objects)
    return [next(item for item in bpy.data.objects if item.data and part in item.name) for part in ("Surface", "Spray")]


def at_vertices(item, name, field, width):
    """Of an attribute of the faces' corners."""
    mesh = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    values, corners = np.empty((len(mesh.loops), width), np.float32), np.empty(len(mesh.loops), np.int32)
    mesh.attributes[name or mesh.uv_layers[0].name].data.foreach_get(field, values.ravel())
    mesh.loops.foreach_get("vertex_index", corners)
    found = np.full((len(mesh.vertices), width), np.nan)
    found[corners] = values
    return found


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["abc", "usdc"])
@pytest.mark.parametrize("is_baked", [False, True])
def test_the_surface_and_its_spray_come_back(tmp_path, suffix, is_baked):
    water = baked(tmp_path / "a.blend", **STORMY) if is_baked else add_water(**STORMY)
    before = bpy.data.objects.keys()
    bpy.ops.swashline.export_cache(filepath=str(path := tmp_path / f"water.{suffix}"))
    assert (bpy.data.objects.keys(), water.swashline.viewport_detail) == (before, "CAMERA")
    water.swashline.viewport_detail = "FULL"
    expected = [[attribute(water, name, frame) for name in ("position", "velocity", "foam")] for frame in FRAMES]
    drops = [drops_of(water.swashline.spray_object, frame) for frame in FRAMES]
    planar, place = attribute(water, "rest")[:, :2] / water.swashline.size + 0.5, water.location.copy()

    surface, spray = read_back(path)
    assert surface.matrix_world.translation[:] == pytest.approx(place[:], abs=1e-4)
    for frame, (position, velocity, foam), thrown in zip(FRAMES, expected, drops, strict=True):
        assert abs(attribute(surface, frame=frame) - position).max() < 1e-4
        assert abs(attribute(surface, "velocity") - velocity).max() < 1e-4
        found = at_vertices(surface, "foam", "color", 4)[:, :1] if suffix == "abc" else attribute(surface, "foam")
        assert abs(found.clip(0, 1) - foam.clip(0, 1)).max() < 0.006 < 0.5 < foam.max()
        assert np.allclose(at_vertices(surface, None, "vector", 2), planar, rtol=0.01, atol=0.01)
        assert thrown.shape[1] > 3
        assert abs(np.array([attribute(spray, name) for name in ("position", "velocity")]) - thrown).max() < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["abc", "usdc"])
def test_uvs_stay_in_place_while_a_hull_changes_the_faces(tmp_path, suffix):
    water = add_water()
    water.swashline.keep_dry = collection("Dry")
    keyed(box("Hull", (0, 0, 0), (9, 5, 6), water.swashline.keep_dry), "location", {1: (-25, 0, 0), 6: (-15, 5, 0)})
    size = np.array(water.swashline.size)
    bpy.ops.swashline.export_cache(filepath=str(path := tmp_path / f"water.{suffix}"))
    surface, _ = read_back(path)
    holes = []
    for frame in (1, 6):
        places, uv = attribute(surface, frame=frame)[:, :2], at_vertices(surface, None, "vector", 2)
        assert np.nanmax(abs((uv - 0.5) * size - places)[(abs(places) < size / 2).all(axis=1)]) < 2
        holes.append(set(np.flatnonzero(np.isnan(uv[:, 0]))))
    assert holes[0] != holes[1]


def test_another_kind_of_file_is_refused_and_kept(tmp_path):
    water, path = add_water(), tmp_path / "notes.txt"
    path.write_text("mine")
    with pytest.raises(RuntimeError, match=r"End its name with \.usdc"):
        bpy.ops.swashline.export_cache(filepath=str(path))
    assert path.read_text() == "mine"
    water.hide_viewport = True
    with pytest.raises(RuntimeError, match="is hidden"):
        bpy.ops.swashline.export_cache(filepath=str(tmp_path / "water.abc"))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["abc", "usdc"])
def test_spray_that_starts_late_comes_back(tmp_path, scene, suffix):
    water, scene.render.fps, scene.frame_end = add_water(**STORMY, warm_up=0), 1, 20
    first, last = (drops_of(water.swashline.spray_object, frame) for frame in (1, 20))
    assert first.shape[1] == 0 < last.shape[1]
    bpy.ops.swashline.export_cache(filepath=str(path := tmp_path / f"water.{suffix}"))
    _, spray = read_back(path)
    bpy.context.scene.render.fps = 1
    assert not attribute(spray, frame=1).any()
    assert abs(np.array([attribute(spray, name, 20) for name in ("position", "velocity")]) - last).max() < 1e-4
