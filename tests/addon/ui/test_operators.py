import bpy
from blender_scenes import add_water, stage
from swashline.addon.authoring import render_checks
from swashline.addon.reading.read_scene import read_scene


def test_mend_clears_each_warning(scene):
    stage(scene, "EEVEE")
    water = add_water(spray=True)
    scene.camera.location.z, scene.render.use_lock_interface = water.location.z - 1, False
    for check in render_checks.CHECKS:
        assert check.found(bpy.context, water)
        bpy.ops.swashline.mend(check=check.name)
        assert not check.found(bpy.context, water)


def test_waves_of_a_list_are_added_and_removed(scene):
    water = add_water(sea_type="LIST")
    for _ in range(3):
        bpy.ops.swashline.edit_waves()
    water.swashline.waves[2].wavelength = 33
    bpy.ops.swashline.edit_waves(remove=0)
    assert [wave.wavelength for wave in read_scene(water, scene).setup.sea.waves][1:] == [33]
