import bpy
import numpy as np
import pytest
from blender_scenes import attribute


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
