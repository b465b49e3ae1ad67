import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

bpy = pytest.importorskip("bpy")
from blender_scenes import WIDTHS, add_water, attribute, in_plain_blender, picture, render, select, stage  # noqa: E402
from swashline.addon import bakes, live  # noqa: E402
from swashline.sim.devices import why_no_gpu  # noqa: E402

pytestmark = pytest.mark.usefixtures("scene")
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


def save(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects["Water"]


def baked(path, **settings):
    water = add_water(**settings)
    save(path)
    bpy.ops.swashline.bake()
    save(path)
    return water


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


def test_baking_and_freeing_print_progress_and_no_alarm(tmp_path):
    add_water(spray=True, spray_particles=2000)
    save(tmp_path / "a.blend")
    script = "import swashline; swashline.register(); bpy.ops.wm.open_mainfile(filepath=sys.argv[1])"
    log = in_plain_blender(f"{script}\nbpy.ops.swashline.bake(); bpy.ops.swashline.free_bake()", tmp_path / "a.blend")
    assert "6 of 6 on " in log
    assert "missing" not in log


def test_half_size_attributes_play_on_their_own_vertices(tmp_path):
    water = baked(tmp_path / "a.blend", wave_height=1.2)
    expected = bakes.cache_of(water).read(3)
    kept = np.s_[:-1:2, :-1:2]
    for name, values in (("tracer", expected.tracer[..., None]), ("drift", expected.drift)):
        played = attribute(water, name, 4).reshape(*values.shape[:2], -1)[..., : values.shape[2]]
        assert values.max() > 0.1
        assert played[kept] == pytest.approx(values[kept], abs=1e-6)


def test_offset_and_speed(tmp_path):
    water = baked(tmp_path / "a.blend")
    expected = attribute(water, frame=3)
    water.swashline.bake_offset, water.swashline.bake_speed = 10, 0.5
    assert np.array_equal(attribute(water, frame=15), expected)


def test_bake_before_the_first_save_survives_it(tmp_path):
    water = add_water()
    bpy.ops.swashline.bake()
    expected, waiting = attribute(water, frame=4), bakes.folder_of(water)
    save(tmp_path / "a" / "first.blend")
    shutil.move(tmp_path / "a", tmp_path / "moved")
    assert not waiting.exists()
    assert np.array_equal(attribute(reopen(tmp_path / "moved" / "first.blend"), frame=4), expected)


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("other", ["b.blend", "elsewhere/b.blend"])
def test_save_as_gives_each_file_its_own_bake(tmp_path, other, copy):
    water = baked(tmp_path / "a.blend")
    expected = attribute(water, frame=4)
    save(tmp_path / other, copy=copy)
    freed = bakes.folder_of(water)
    bpy.ops.swashline.free_bake()
    assert not freed.exists()
    assert np.array_equal(attribute(reopen(tmp_path / (other if copy else "a.blend")), frame=4), expected)


def test_a_copied_file_does_not_delete_the_originals_bake(tmp_path):
    folder = bakes.folder_of(baked(tmp_path / "a.blend"))
    reopen(shutil.copy(tmp_path / "a.blend", tmp_path / "b.blend"))
    bpy.ops.swashline.free_bake()
    assert len(list(folder.glob("*.exr"))) == 18


def test_duplicated_and_renamed_waters_keep_to_their_own(scene, tmp_path):
    water = baked(tmp_path / "a.blend")
    expected, folder = attribute(water, frame=4), bakes.folder_of(water)
    select(water)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    twin.swashline.wave_height, water.name = 0.2, "Renamed"
    bpy.ops.swashline.bake()
    assert bakes.folder_of(twin) != folder
    bpy.ops.swashline.free_bake()
    assert np.array_equal(attribute(water, frame=4), expected)
    bpy.context.view_layer.objects.active = water
    bpy.ops.swashline.free_bake()
    assert not folder.exists()


def test_rebaking_replaces_only_when_it_succeeds(scene, tmp_path):
    water = baked(tmp_path / "a.blend")
    expected, old = attribute(water, frame=4), bakes.folder_of(water)
    assert not live.refresh(water, scene).stale_bake
    water.swashline.wave_height = 0.3
    assert live.refresh(water, scene).stale_bake
    (tmp_path / "blocked").write_text("a file where the folder should be")
    water.swashline.cache_dir = "//blocked\\cache"
    with pytest.raises(RuntimeError, match="Cannot write to"):
        bpy.ops.swashline.bake()
    assert np.array_equal(attribute(water, frame=4), expected)
    (tmp_path / "blocked").unlink()
    bpy.ops.swashline.bake()
    assert bakes.folder_of(water).parent == tmp_path / "blocked" / "cache"
    assert not old.exists()
    bpy.data.objects["Terrain"].location.z = 0.2
    assert live.refresh(water, scene).stale_bake


def test_asking_for_a_missing_gpu_is_an_error(tmp_path):
    if not why_no_gpu():
        pytest.skip("this machine has a GPU")
    add_water(device="CUDA", cache_dir=str(tmp_path))
    with pytest.raises(RuntimeError, match="use the CPU"):
        bpy.ops.swashline.bake()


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


@pytest.mark.parametrize("bake", [False, True])
def test_renders_in_any_order_with_persistent_data_and_motion_blur(scene, tmp_path, bake):
    stage(scene)
    scene.frame_end = 41
    add_water(cache_dir=str(tmp_path))
    scene.render.use_persistent_data, scene.render.use_lock_interface = True, False
    if bake:
        bpy.ops.swashline.bake()
    first, later, again = (render(scene, frame, tmp_path) for frame in (10, 40, 10))
    assert abs(first - again).max() <= 2 < 20 < abs(first - later).max()
    scene.render.use_motion_blur, scene.render.use_persistent_data = True, False
    for scene.render.motion_blur_position in ("START", "CENTER", "END"):
        assert 0 < abs(render(scene, 10, tmp_path) - first).mean() < 0.7 * abs(later - first).mean()


def test_white_water_rises_from_thick_foam_and_needs_no_new_bake(scene, tmp_path):
    water = baked(tmp_path / "a.blend", wave_height=1.2)
    settings, skin = water.swashline, water.swashline.white_water_object
    assert not len(skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)
    settings.viewport_detail, heights = "DOUBLE", []
    for settings.white_water in (1.0, 2.0):
        heights.append(attribute(skin, frame=3)[:, 2])
    assert 0.02 < np.mean(heights[1] - heights[0]) < 0.3
    assert np.median(attribute(skin, "foam")) > 0.6
    assert not live.refresh(water, scene).stale_bake
    water.hide_render = True
    scene.frame_set(2)
    assert skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).hide_render


@pytest.mark.parametrize("bake", [False, True])
def test_wet_ground_is_darker(scene, tmp_path, bake):
    stage(scene)
    water = add_water(cache_dir=str(tmp_path))
    if bake:
        bpy.ops.swashline.bake()
    water.visible_camera = water.swashline.white_water_object.visible_camera = False
    wet = render(scene, 3, tmp_path)
    bpy.ops.swashline.wet_ground(remove=True)
    assert ((render(scene, 3, tmp_path) - wet)[..., 0] > 15).mean() > 0.05


def test_water_casts_shadows_in_cycles_alone(scene):
    water = add_water()
    for engine in ("EEVEE", "CYCLES", "EEVEE"):
        stage(scene, engine)
        scene.frame_set(1)
        assert water.evaluated_get(bpy.context.evaluated_depsgraph_get()).visible_shadow == (engine == "CYCLES")


def test_eevee_draws_water_and_foam(scene, tmp_path):
    stage(scene, "EEVEE")
    water = baked(tmp_path / "a.blend")
    wet = render(scene, 3, tmp_path)
    water.hide_render = True
    dry = render(scene, 3, tmp_path)
    assert (wet[..., 2] - wet[..., 0]).mean() > (dry[..., 2] - dry[..., 0]).mean() + 10


@pytest.mark.parametrize("kind", ["alembic", "usd"])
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


def test_command_line_bakes_a_blend(tmp_path):
    water = add_water()
    expected = attribute(water, frame=4)
    save(path := Path(tmp_path / "a; b.blend"))
    subprocess.run([sys.executable, "-m", "swashline", "bake", path], check=True)
    water = reopen(path)
    assert water.swashline.bake.frames == 6
    assert attribute(water, frame=4) == pytest.approx(expected, abs=4e-3)


def test_two_unsaved_sessions_keep_to_their_own(tmp_path):
    water = add_water(cache_dir=str(tmp_path))
    bpy.ops.swashline.bake()
    other = "import swashline; swashline.register(); bpy.ops.wm.read_homefile(use_empty=True); ops = bpy.ops.swashline"
    other += "\nops.add_water(cell_size=8); bpy.context.scene.frame_end = 1; settings = bpy.context.object.swashline"
    other += "\nsettings.cache_dir, settings.identity = sys.argv[1:]; ops.bake(); ops.free_bake()"
    in_plain_blender(other, tmp_path, water.swashline.identity)
    assert list(tmp_path.iterdir()) == [bakes.folder_of(water)]
    assert not bakes.fault_at(water, 6)


def test_a_path_written_on_windows_plays(tmp_path):
    water = baked(tmp_path / "a.blend")
    expected = attribute(water, frame=4)
    for slot in water.swashline.bake.images:
        slot.image.filepath = "//" + slot.image.filepath[2:].replace("/", "\\")
    save(tmp_path / "a.blend")
    water = reopen(tmp_path / "a.blend")
    assert np.array_equal(attribute(water, frame=4), expected)
    assert not bakes.fault_at(water, 4)


def test_memory_stays_flat_over_a_thousand_frames_of_playback(scene, tmp_path):
    import psutil

    scene.frame_end, used = 1000, []
    baked(tmp_path / "a.blend", mode="INSTANT", walls={"WEST", "EAST", "NORTH"})
    for frame in range(1, 1001):
        scene.frame_set(frame)
        used.append(psutil.Process().memory_info().rss)
    assert np.median(used[900:]) - np.median(used[100:200]) < 40e6  # every frame kept would be 400 MB
