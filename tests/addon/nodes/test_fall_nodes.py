import bpy
import numpy as np
import pytest
from blender_scenes import attribute, cube, grid_object, in_plain_blender, render, reopen, save, select, stage
from ledge_scenes import DROP, RATE, WIDTH, ballistic_distance, ledge_bed
from swashline.addon.authoring import demo
from swashline.addon.datablocks import migrations
from swashline.addon.datablocks.water_object import look_of, material_of, modifier_tree
from swashline.addon.nodes import stamps


@pytest.fixture
def river(scene):
    """Its space is the world's, but for the height."""
    y, x = np.arange(-5, 5.1, 0.25), np.sort([*np.arange(-9, 9.1, 0.25), 0.01])
    select(grid_object(y, x, ledge_bed(y, x) + np.where(x > 0, 1 - 0.01 * x, 0)))
    bpy.ops.swashline.add_water(sea=False, cell_size=0.25)
    water = bpy.context.object
    water.swashline.spray = False
    source = cube(2, (-5.5, 0, DROP))
    bpy.ops.swashline.add_bodies(role="SOURCE")
    source.swashline_body.rate, water.swashline.warm_up, scene.frame_end = RATE, 10, 4
    scene.frame_set(2)
    select(water)
    bpy.context.view_layer.objects.active = water
    return water


def sheet_of(water, name="position", frame=None):
    values = attribute(water.swashline.falls_object, name, frame)
    return values + water.location if name == "position" else values


def drops_of(water, name):
    falls = water.swashline.falls_object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    geometry = falls.evaluated_geometry()
    values = np.empty((len(geometry.pointcloud.points), 3), np.float32)
    geometry.pointcloud.attributes[name].data.foreach_get("vector", values.ravel())
    return values


def test_the_sheet_flies_clear_of_the_cliff_at_its_true_velocity(scene, river):
    place, velocity, landing = (sheet_of(river, name) for name in ("position", "velocity", "landing"))
    assert np.average(place[:, 0], weights=landing[:, 0]) == pytest.approx(ballistic_distance(), rel=0.1)
    low = (place[:, 2] < 2) & (abs(place[:, 1]) < WIDTH / 2 - 0.5)
    assert place[low, 0].min() > 0.8
    assert np.median(velocity[low, 2] ** 2 / (2 * 9.81) + place[low, 2]) == pytest.approx(DROP + 0.15, abs=0.25)

    # What left the lip at one moment is found a frame later where that velocity takes it.
    before = sheet_of(river, "pattern")[low][::50]
    later, moved = sheet_of(river, "pattern", 3), sheet_of(river)
    is_kept = place[low][::50, 2] > 0.7
    found = moved[np.linalg.norm((later - before[:, None]) * (1, 20, 20), axis=-1).argmin(1)] - place[low][::50]
    assert np.median((found[:, 2] * 24 / velocity[low][::50, 2])[is_kept]) == pytest.approx(1, abs=0.15)

    river.swashline.time_scale = 0.5
    assert sheet_of(river, "velocity", 2)[:, 2].min() == pytest.approx(velocity[:, 2].min() / 2, rel=0.05)


def test_drops_fall_with_it_and_splash_and_are_fewer_from_afar(scene, river):
    stage(scene)
    counts = []
    for distance in (300, 10):
        demo.aim(scene.camera, (distance, 0, 2), (0, 0, 2))
        place, velocity = drops_of(river, "position") + river.location, drops_of(river, "velocity")
        counts.append(len(place))
    assert counts[1] > max(20 * counts[0], 5000)
    assert (velocity[abs(place[:, 2] - 2.7) < 0.6, 2] < -2).all()
    assert np.median(place[velocity[:, 2] > 0, 0]) == pytest.approx(ballistic_distance(), rel=0.15)


def test_no_water_clings_to_the_cliff_unless_falls_are_off(scene, river):
    def clings():
        """Whether a face joins the river to the ground under its lip."""
        mesh = river.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        corners = (attribute(river) + river.location)[[list(face.vertices) for face in mesh.polygons]]
        heights = corners[(abs(corners[..., :2]) < 1.5).all((1, 2)), :, 2]
        return ((heights.max(1) > DROP) & (heights.min(1) < 1)).any()

    assert not clings()
    river.swashline.falls = "OFF"
    scene.frame_set(3)
    assert clings()
    assert not river.swashline.falls_object


def test_a_bake_plays_the_same_fall_with_no_extension_and_after_an_upgrade(scene, river, tmp_path):
    live = {frame: sheet_of(river, frame=frame) for frame in (3, 3.25)}
    save(path := tmp_path / "shot.blend")
    bpy.ops.swashline.bake()
    for frame, places in live.items():
        assert sheet_of(river, frame=frame) == pytest.approx(places, abs=0.02)
    river.swashline.nodes_build = ""
    stamps.amend(modifier_tree(river.swashline.falls_object), build="")
    migrations.upgrade_file()
    assert stamps.is_checked(modifier_tree(river.swashline.falls_object))
    save(path)
    script = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(3)
falls = bpy.data.objects["Water Falls"].evaluated_get(bpy.context.evaluated_depsgraph_get())
np.save(sys.argv[2], [falls.matrix_world @ vertex.co for vertex in falls.data.vertices])
"""
    in_plain_blender(script, str(path), str(tmp_path / "plain.npy"))
    assert np.load(tmp_path / "plain.npy") == pytest.approx(live[3], abs=0.02)

    river = reopen(path)
    select(river)
    bpy.ops.swashline.free_bake()
    assert sheet_of(river, frame=3) == pytest.approx(live[3], abs=1e-4)


def test_it_is_clear_at_the_lip_and_whitens_as_foam_amount_says(scene, river, tmp_path):
    stage(scene)
    demo.aim(scene.camera, (12, 0, 2.2), (0, 0, 2.2))
    dark = bpy.data.materials.new("Dark")
    if not dark.node_tree:
        dark.use_nodes = True
    dark.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = 0, 0, 0, 1
    bpy.data.objects["Terrain"].data.materials[0] = dark
    usual = render(scene, 2, tmp_path)[:, 27:37]
    look_of(river).inputs["Foam Amount"].default_value = 0
    clear = render(scene, 2, tmp_path)[:, 27:37]
    top, bottom = np.s_[6:10], np.s_[22:28]
    assert usual[bottom].mean() > 1.3 * max(usual[top].mean(), clear[bottom].mean())
    assert material_of(river.swashline.falls_object) != material_of(river)


def test_the_demo_has_a_fall_in_front_of_its_camera(scene):
    from bpy_extras.object_utils import world_to_camera_view
    from mathutils import Vector

    bpy.ops.swashline.add_demo(coast="RIVER")
    places = sheet_of(bpy.data.objects["Water"])[::20]
    seen = np.array([world_to_camera_view(scene, scene.camera, Vector(place)) for place in places])
    in_shot = (abs(seen[:, :2] - 0.5) < 0.5).all(1) & (seen[:, 2] < 13)
    assert np.ptp(places[in_shot, 2]) > 3.8
    assert np.ptp(seen[in_shot, 0]) > 0.3


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["abc", "usdc"])
def test_a_fall_that_starts_dry_is_exported(tmp_path, scene, river, suffix):
    river.swashline.warm_up, scene.frame_end, scene.render.fps = 0, 10, 2
    expected = sheet_of(river, frame=10) - river.location
    bpy.ops.swashline.export_cache(filepath=str(path := tmp_path / f"water.{suffix}"))
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.wm.alembic_import if suffix == "abc" else bpy.ops.wm.usd_import)(filepath=str(path))
    bpy.context.scene.render.fps = 2
    falls = next(item for item in bpy.data.objects if item.data and "Falls" in item.name)
    assert not attribute(falls, frame=1).any()
    assert len(expected) > 100
    assert abs(attribute(falls, frame=10) - expected).max() < 1e-4
    assert attribute(falls, "velocity")[:, 2].min() < -3
