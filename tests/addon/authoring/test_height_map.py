import bpy
import numpy as np
import pytest
from blender_scenes import attribute
from map_files import UTM, written


@pytest.mark.parametrize("suffix", ["png", "exr", "tif"])
def test_height_maps_load_as_terrain(tmp_path, suffix):
    import OpenImageIO

    heights, path = np.random.default_rng(0).random((5, 7, 1), np.float32), str(tmp_path / f"höhe.{suffix}")
    output = OpenImageIO.ImageOutput.create(path)
    output.open(path, OpenImageIO.ImageSpec(7, 5, 1, "float" if suffix == "exr" else "uint16"))
    output.write_image(heights)
    output.close()
    bpy.ops.swashline.import_height_map(filepath=path, width=60, low=-10, high=30)
    assert attribute(bpy.context.object)[:, 2] == pytest.approx((40 * heights[::-1] - 10).ravel(), abs=2e-3)


def test_a_geotiff_is_life_size_in_any_unit_unless_a_script_sizes_it(scene, tmp_path):
    path, scene.unit_settings.scale_length = str(written(tmp_path / "a.tif")), 0.01
    for given, expected in ((dict(width=59, low=0, high=2), (59, 39, 432)), ({}, (29_500, 19_500, 21_600))):
        bpy.ops.swashline.import_height_map(filepath=path, **given)
        assert np.ptp(attribute(bpy.context.object), axis=0) == pytest.approx(expected, rel=1e-5)
        assert not bpy.context.object.data.validate()


def test_a_thinned_map_of_land_alone_gets_a_sea_and_a_seabed(scene, tmp_path):
    y, x = np.mgrid[:200, :200]
    path = written(tmp_path / "a.tif", np.maximum(x - 80 + 9 * np.sin(y / 20), 0) / 15, transform=UTM @ UTM.scale(0.2))
    bpy.ops.swashline.import_height_map(filepath=str(path), most_vertices=15_000)
    assert not bpy.context.object.data.validate()
    bpy.ops.swashline.add_water(cell_size=1.5)
    water = bpy.context.object
    assert abs(water.location.z) < 0.3
    assert np.cos(water.swashline.wave_direction) > 0.7
    assert attribute(water, "foam", 1).max() > 0.8
