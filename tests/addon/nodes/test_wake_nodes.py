import bpy
import numpy as np
import pytest
from blender_scenes import (
    add_water,
    afloat,
    as_in_a_render,
    attribute,
    box,
    collection,
    drops_of,
    grid_object,
    in_plain_blender,
    keyed,
    linked_object,
    picture,
    place,
    save,
    stage,
)
from swashline.addon import sample_water
from swashline.addon.authoring import demo
from swashline.addon.datablocks.hulls import HULLS
from swashline.addon.nodes.builder import new_material
from swashline.addon.reading.animation import all_curves

from benchmarks.bodies import boat

pytestmark = pytest.mark.thorough
FAR = 700.0  # out of the domain


def open_boat(x, speed):
    hull, mesh = boat("FLOAT", 8, (0, 0, 0)), bpy.data.meshes.new("Boat")
    mesh.from_pydata(hull.points, [], hull.triangles.tolist())
    item = linked_object("Boat", mesh)
    keyed(item, "location", {-24: (x - speed, 0, 0), 24: (x + speed, 0, 0)})
    for key in (key for curve in all_curves(item) for key in curve.keyframe_points):
        key.interpolation = "LINEAR"
    return item


def deep_water(**settings):
    ground = grid_object(np.linspace(-20, 20, 3), np.linspace(-20, 20, 3), -30.0)
    return add_water(
        ground, **{"sea_level": 0, "wave_height": 0.2, "warm_up": 0, "time_scale": 1, "scale": 1} | settings
    )


def over_the_floor(points, pose):
    own = (points - pose[:3, 3]) @ pose[:3, :3]
    return (abs(own[:, 0] + 0.8) < 2.5) & (abs(own[:, 1]) < 0.5) & (abs(own[:, 2] - 0.15) < 0.3)


def test_a_wake_far_out_is_the_same_live_baked_and_sampled(scene, tmp_path):
    stage(scene)
    demo.aim(scene.camera, (FAR - 14, -9, 6), (FAR - 6, 0, 0))
    water = deep_water(mode="INSTANT", cache_dir=str(tmp_path), curl=0)
    hull = afloat(water, open_boat(FAR, 5.0))
    names = ("position", "custom_normal", "velocity", "foam", "shelter")
    live = {name: attribute(water, name, 4) for name in names}
    astern = (abs(live["position"][:, 0] - FAR + 12) < 6) & (abs(live["position"][:, 1]) < 8)
    assert np.ptp(live["position"][astern, 2]) > 0.25
    assert min(live["foam"][astern].max(), live["shelter"][astern].max()) > 0.3
    assert not over_the_floor(live["position"], place(hull, 4)).any()
    assert len(drops_of(water.swashline.spray_object, 4)[0]) > 500

    def require_sampled_as_rendered(frame):
        scene.frame_set(int(frame), subframe=frame % 1)
        points = as_in_a_render(scene, water, tmp_path)[0]
        points = points[(abs(points[:, 0] - FAR + 10) < 4) & (abs(points[:, 1]) < 5)][::7]
        assert points[:, 2].std() > 0.06
        assert np.quantile(abs(sample_water(water, points, frame).height - points[:, 2]), 0.95) < 0.012

    require_sampled_as_rendered(4)
    bpy.ops.swashline.bake()
    assert "wakes" in water.swashline.bake.images
    baked = {name: attribute(water, name, 4) for name in names}
    order = [{tuple(row): n for n, row in enumerate(one["position"][:, :2].round(1).tolist())} for one in (live, baked)]
    pairs = np.array([(n, order[1][key]) for key, n in order[0].items() if astern[n] and key in order[1]]).T
    assert pairs.shape[1] > 100
    for name in names:
        assert np.quantile(abs(live[name][pairs[0]] - baked[name][pairs[1]]), 0.95) < 0.06, name
    require_sampled_as_rendered(3.5)


@pytest.mark.parametrize("engine", ["CYCLES", pytest.param("EEVEE", marks=pytest.mark.slow)])
def test_no_water_shows_in_a_baked_boat_with_no_extension(scene, tmp_path, engine, request):
    if engine == "EEVEE":
        request.getfixturevalue("eevee")
    scene.frame_end = 2
    stage(scene, engine)
    water = deep_water(spray=False, mode="INSTANT")
    hull = afloat(water, open_boat(0, 0.5))
    glow, tree = new_material("Glow")
    tree.add("ShaderNodeOutputMaterial", tree.node("ShaderNodeEmission", (1.0, 0.0, 0.0), 0.6))
    hull.data.materials.append(glow)
    hull.delta_location.z = -0.2
    demo.aim(scene.camera, (0, 0.01, 11), (0, 0, 0))
    scene.camera.data.lens, scene.view_settings.view_transform, scene.render.filter_size = 40, "Standard", 0.01
    scene.cycles.filter_width = 0.01
    save(tmp_path / "boat.blend")
    bpy.ops.swashline.bake()
    save(tmp_path / "boat.blend")
    in_plain_blender(
        "bpy.ops.wm.open_mainfile(filepath=sys.argv[1])\n"
        "for bpy.data.objects['Water'].hide_render in (False, True):\n"
        "    bpy.context.scene.render.filepath = f\"//{bpy.data.objects['Water'].hide_render}.png\"\n"
        "    bpy.ops.render.render(write_still=True)",
        str(tmp_path / "boat.blend"),
    )
    wet, dry = (picture(tmp_path / f"{hidden}.png") for hidden in (False, True))
    inside = (dry[..., 0] > 150) & (dry[..., 1] < 5)
    assert inside.sum() > 400
    assert abs(wet - dry)[inside].max() < 6
    assert abs(wet - dry)[~inside].mean() > 10


def test_keep_dry_takes_any_object_and_leaves_the_water_over_a_sunken_one(scene, tmp_path):
    water = deep_water(wave_height=0)
    assert HULLS not in water.modifiers
    crate = afloat(water, box("Crate", (-8, 0, 0), (1, 1, 1)))
    scene.frame_set(2)
    assert HULLS not in water.modifiers
    dry = water.swashline.keep_dry = collection("Dry")
    cabin, _ = box("Cabin", (5, 0, 0), (2.3, 1.3, 2), dry), box("Wreck", (5, 8, -1.1), (3, 3, 2), dry)
    cabin.hide_render, cabin.rotation_euler.z = True, 0.5
    bpy.data.objects.remove(crate)

    def missing_area():
        scene.frame_set(1)
        points, faces = as_in_a_render(scene, water, tmp_path)
        corners = points[faces] + water.location
        corners = corners[(abs(corners[..., :2].mean(axis=1) - (5, 4)) < 7.5).all(axis=1)]
        return 225 - 0.5 * np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])[:, 2].sum()

    assert missing_area() == pytest.approx(2.3 * 1.3, abs=0.02)
    water.swashline.keep_dry = None
    assert missing_area() == pytest.approx(0, abs=0.01)
    assert HULLS not in water.modifiers


def test_no_spray_is_left_in_a_hull_and_a_deleted_boat_leaves_no_hole(scene, tmp_path):
    water = deep_water(mode="INSTANT", cache_dir=str(tmp_path))
    hull = afloat(water, open_boat(0, 6.0))
    bpy.ops.swashline.bake()
    room = box("Room", (3, 1.2, 0.3), (3, 1, 2), collection("Dry"))

    def in_the_room():
        return (
            (abs(drops_of(water.swashline.spray_object, 3)[0] + water.location - room.location) < (1.4, 0.4, 0.9))
            .all(axis=1)
            .sum()
        )

    assert in_the_room() > 50
    water.swashline.keep_dry = room.users_collection[0]
    assert in_the_room() == 0
    water.swashline.keep_dry = None
    hull.users_collection[0].objects.unlink(hull)
    bpy.context.view_layer.update()
    assert HULLS not in water.modifiers
