import bpy
import numpy as np
import pytest
from blender_scenes import add_water, drops_of, in_plain_blender, save, stage
from scipy.spatial import KDTree
from swashline.addon.authoring import demo
from swashline.addon.datablocks.water_object import look_of
from swashline.addon.nodes.look import AOVS

pytestmark = pytest.mark.thorough


@pytest.fixture
def surf(scene, tmp_path):
    stage(scene)
    return add_water(wave_height=1.2, spray_amount=5.0, viewport_detail="DOUBLE", curl=0.0, cache_dir=str(tmp_path))


def test_grains_and_spray_move_as_their_velocity_says(surf):
    """A grain's leaves out how its string opens and its billow grows, so it is only better than none."""
    for child, share in ((surf.swashline.spray_object, 0.02), (surf.swashline.white_water_object, 0.75)):
        (places, velocity), later = drops_of(child, 3), KDTree(drops_of(child, 3.1)[0])
        assert np.median(later.query(places + velocity / 240)[0]) < share * np.median(later.query(places)[0])


def test_foam_amount_governs_white_water_and_spray_with_no_extension(surf, tmp_path):
    save(tmp_path / "a.blend")
    bpy.ops.swashline.bake()
    amount = look_of(surf).inputs["Foam Amount"]
    for frame, amount.default_value in ((2, 1.0), (3, 0.0), (4, 3.0)):
        amount.keyframe_insert("default_value", frame=frame)
    save(tmp_path / "a.blend")
    script = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
def count(name):
    found = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    return len(found.pointcloud.points) if found.pointcloud else 0
np.save(sys.argv[2], [
    [count("Water White Water"), count("Water Spray")] for frame in (2, 3, 4) if not bpy.context.scene.frame_set(frame)
])
"""
    in_plain_blender(script, tmp_path / "a.blend", tmp_path / "counts.npy")
    usual, none, more = np.load(tmp_path / "counts.npy")
    assert usual.min() > 100
    assert not none.any()
    assert more[0] > 1.2 * usual[0]


def passes_of(scene, folder):
    import OpenImageIO

    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "MULTI_LAYER_IMAGE"
    settings.file_format, scene.render.filepath = "OPEN_EXR_MULTILAYER", str(folder / "passes.exr")
    bpy.ops.render.render(write_still=True)
    file, found, part = OpenImageIO.ImageInput.open(scene.render.filepath), {}, 0
    while file.seek_subimage(part, 0):
        names, part = [name.partition(".")[2] for name in file.spec().channelnames], part + 1
        found |= zip(names, np.atleast_3d(file.read_image("float")).transpose(2, 0, 1), strict=True)
    return found


@pytest.mark.slow
def test_the_foam_pass_matches_the_picture(scene, surf, tmp_path):
    demo.aim(scene.camera, (-4, 0, 30), (-4, 0.1, 0))
    look_of(surf).inputs["Foam Color"].default_value = (1, 0, 0, 1)
    surf.swashline.spray, surf.swashline.white_water, scene.cycles.samples = False, 0.0, 16
    look_of(surf).inputs["Shallow Color"].default_value = (0.01, 0.3, 0.5, 1)  # so that only foam is red
    for _ in range(2):
        assert bpy.ops.swashline.add_passes() == {"FINISHED"}
    assert [one.name for one in bpy.context.view_layer.aovs] == list(AOVS)
    found = passes_of(scene, tmp_path)
    foam, white, wet, depth = (found[f"{name}.X"] for name in AOVS)
    afloat = depth > 0.4
    assert afloat.mean() > 0.5
    assert foam[afloat].max() > 0.8 > 0.05 > foam[afloat].min()
    assert np.corrcoef(foam[afloat], found["Combined.R"][afloat])[0, 1] > 0.9
    assert 0 < white.sum() < foam.sum()
    assert wet[afloat].min() > 0.99
    assert np.median(depth[:, 0]) - np.median(depth[:, 32]) == pytest.approx(10.8 / 14, abs=0.6)
