import re
import shutil

import bpy
import numpy as np
import pytest
from blender_scenes import (
    WIDTHS,
    add_water,
    attribute,
    baked,
    in_plain_blender,
    picture,
    render,
    select,
    stage,
)
from swashline.addon.runtime import bakes

PACK = """
from blender_asset_tracer.cli import cli_main
try:
    cli_main()
except SystemExit as end:
    assert not end.code
"""
RENDER = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene = bpy.context.scene
scene.frame_start, scene.frame_end, scene.render.filepath = int(sys.argv[2]), int(sys.argv[3]), "//farm_"
bpy.ops.render.render(animation=True)
"""


@pytest.mark.parametrize(("start", "fps", "base"), [(1, 24, 1.0), (-3, 24, 1.001), (1, 60, 1.0)])
def test_baked_water_is_the_live_water(scene, tmp_path, start, fps, base):
    bpy.context.preferences.edit.use_negative_frames = True
    scene.render.fps, scene.render.fps_base = fps, base
    water = add_water(cache_dir=str(tmp_path / "mit Lücke 波"), start_frame=start)
    frames = start, start + 2.25, 6
    expected = {(name, frame): attribute(water, name, frame) for frame in frames for name in (*WIDTHS, "clock")}
    bpy.ops.swashline.bake()
    near = abs(expected["position", start]).max(axis=1) < 5000
    for (name, frame), values in expected.items():
        error = np.linalg.norm(attribute(water, name, frame) - values, axis=1)[near].max()
        assert error < {"position": 2e-3, "depth": 2e-3, "clock": 1e-3, "foam": 0.005, "velocity": 0.06}.get(
            name, 0.04
        ), (name, frame)


def test_half_size_attributes_play_on_their_own_vertices(tmp_path):
    water = baked(tmp_path / "a.blend", wave_height=1.2)
    expected = bakes.cache_of(water).read(3)
    kept = np.s_[:-1:2, :-1:2]
    for name, values in (
        ("tracer", expected.tracer[..., None]),
        ("drift", expected.drift),
        ("slip", expected.slip[..., None]),
    ):
        played = attribute(water, name, 4).reshape(*values.shape[:2], -1)[..., : values.shape[2]]
        assert values.max() > 0.1
        assert played[kept] == pytest.approx(values[kept], abs=1e-6)


def test_offset_and_speed(tmp_path):
    water = baked(tmp_path / "a.blend")
    expected = attribute(water, frame=3)
    water.swashline.bake_offset, water.swashline.bake_speed = 10, 0.5
    assert np.array_equal(attribute(water, frame=15), expected)


@pytest.mark.slow
def test_a_bad_frame_never_passes_for_calm_water(scene, tmp_path, capfd):
    stage(scene)
    water = baked(tmp_path / "a.blend")
    folder = bakes.folder_of(water)
    (folder / "surface_000002.exr").unlink()
    (folder / "shading_000003.exr").write_bytes((folder / "shading_000003.exr").read_bytes()[:-40])
    shutil.copy(folder / "surface_000001.exr", folder / "surface_000004.exr")
    log = in_plain_blender(RENDER, tmp_path / "a.blend", "1", "4")
    assert set(re.findall(r"Swashline: missing, cut or foreign cache file number (\d)", log)) == set("234")
    magenta = [((image[..., 0] - image[..., 1]) > 20).mean() for image in map(picture, sorted(tmp_path.glob("farm_*")))]
    assert magenta[0] < 0.3 < min(magenta[1:])
    render(scene, 2, tmp_path)
    assert "surface_000002.exr is missing" in capfd.readouterr().out
    assert any("cache file number 2" in note.message for note in water.modifiers["Swashline"].node_warnings)


@pytest.mark.slow
def test_a_packed_project_renders_alike_in_chunks_with_no_extension(scene, tmp_path):
    stage(scene)
    baked(tmp_path / "project" / "shot.blend", spray=True, spray_particles=2000)
    expected = [render(scene, frame, tmp_path) for frame in range(1, 5)]
    separator = ["--"] * (bpy.app.version >= (5, 0))  # the packer's 2.x line runs inside Blender
    in_plain_blender(PACK, *separator, "pack", tmp_path / "project" / "shot.blend", tmp_path / "farm")
    shutil.rmtree(tmp_path / "project")
    for chunk in (("1", "2"), ("3", "4")):
        in_plain_blender(RENDER, tmp_path / "farm" / "shot.blend", *chunk)
    found = list(map(picture, sorted((tmp_path / "farm").glob("farm_*"))))
    assert abs(np.array(found) - expected).max() <= 2
    assert abs(expected[0] - expected[3]).max() > 20


@pytest.mark.parametrize("kind", ["alembic", "usd"])
@pytest.mark.slow
def test_exports_carry_the_moving_surface(tmp_path, kind):
    water = baked(tmp_path / "a.blend")
    expected, foam = [attribute(water, frame=frame) for frame in (2, 5)], attribute(water, "foam")
    path = str(tmp_path / f"water.{kind[:1]}{'bc' if kind == 'alembic' else 'sdc'}")
    select(water)
    if kind == "alembic":
        bpy.ops.wm.alembic_export(filepath=path, selected=True, as_background_job=False)
    else:
        bpy.ops.wm.usd_export(filepath=path, selected_objects_only=True, export_animation=True, export_materials=False)
    bpy.ops.wm.read_homefile(use_empty=True)
    getattr(bpy.ops.wm, f"{kind}_import")(filepath=path)
    imported = next(item for item in bpy.data.objects if item.type == "MESH")
    assert np.array([attribute(imported, frame=frame) for frame in (2, 5)]) == pytest.approx(
        np.array(expected), abs=1e-4
    )
    if kind == "usd":
        assert attribute(imported, "foam") == pytest.approx(foam, abs=1e-4)


@pytest.mark.slow
def test_memory_stays_flat_over_a_thousand_frames_of_playback(scene, tmp_path):
    import psutil

    scene.frame_end, used = 1000, []
    baked(tmp_path / "a.blend", mode="INSTANT", walls={"WEST", "EAST", "NORTH"})
    for frame in range(1, 1001):
        scene.frame_set(frame)
        used.append(psutil.Process().memory_info().rss)
    assert np.median(used[900:]) - np.median(used[100:200]) < 40e6  # every frame kept would be 400 MB
