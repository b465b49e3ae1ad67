import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    attribute,
    baked,
    render,
    stage,
)
from swashline.addon.authoring import demo
from swashline.addon.runtime import playback


@pytest.mark.parametrize("bake", [False, True])
@pytest.mark.slow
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
    assert not playback.refresh(water, scene).stale_bake
    water.hide_render = True
    scene.frame_set(2)
    assert skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).hide_render


def test_water_casts_shadows_in_cycles_alone(scene):
    water = add_water()
    for engine in ("EEVEE", "CYCLES", "EEVEE"):
        stage(scene, engine)
        scene.frame_set(1)
        assert water.evaluated_get(bpy.context.evaluated_depsgraph_get()).visible_shadow == (engine == "CYCLES")


@pytest.mark.slow
def test_eevee_draws_water_and_foam(eevee, scene, tmp_path):
    stage(scene, "EEVEE")
    water = baked(tmp_path / "a.blend")
    wet = render(scene, 3, tmp_path)
    water.hide_render = True
    dry = render(scene, 3, tmp_path)
    assert (wet[..., 2] - wet[..., 0]).mean() > (dry[..., 2] - dry[..., 0]).mean() + 10


@pytest.mark.slow
def test_eevee_has_no_dark_band_where_the_seabed_leaves_the_screen(eevee, scene, tmp_path):
    stage(scene, "EEVEE")
    scene.world, scene.eevee.use_raytracing = None, True
    scene.eevee.ray_tracing_options.resolution_scale = "1"
    water = add_water(wave_height=0.0, render_detail="FULL")
    demo.aim(scene.camera, (10, 0, water.location.z + 2), (4, 0, water.location.z))
    rows = render(scene, 1, tmp_path).mean(axis=(1, 2))
    assert rows[-5:].min() > 0.8 * rows[20:25].mean() > 30


def test_under_water_is_as_clear_in_any_unit(tmp_path):
    def seen(unit):
        bpy.ops.wm.read_homefile(use_empty=True)
        scene = bpy.context.scene
        scene.unit_settings.scale_length = unit
        stage(scene)
        bpy.ops.swashline.add_water(cell_size=4 / unit)
        bpy.context.object.swashline.under_water = True
        scene.camera.location, scene.camera.rotation_euler = (0, 0, -3 / unit), (np.pi, 0, 0)
        scene.camera.data.clip_end = 1e5 / unit
        return render(scene, 1, tmp_path).mean(axis=(0, 1))

    assert seen(0.01) == pytest.approx(seen(1.0), abs=8)
