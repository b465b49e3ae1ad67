import bpy
import numpy as np
import pytest
from blender_scenes import add_water, afloat, attribute, box, cube, linked_object, place, rail, select
from swashline.addon.datablocks.water_object import folder_of
from swashline.addon.nodes.wet_ground import wet_nodes
from swashline.addon.runtime import playback

pytestmark = pytest.mark.thorough


def test_floats_live_baked_and_freed(scene, tmp_path):
    water, boat = add_water(cache_dir=str(tmp_path)), cube(1.5, (-20, 0, 2))
    for frame in (1, 6):
        boat.location.y = frame / 5
        boat.keyframe_insert("location", frame=frame)
    keys, actions = boat.animation_data.action, len(bpy.data.actions)
    select(boat, water)
    bpy.ops.swashline.float_objects()

    riding = place(boat, 6)
    assert riding[1, 3] == pytest.approx(1.2, abs=0.05)
    assert riding[2, 3] < 1.9
    bpy.ops.swashline.bake()
    assert len(bpy.data.actions) == actions + 1
    assert place(boat, 6) == pytest.approx(riding, abs=1e-4)
    assert not playback.refresh(water, scene).stale_bake
    bpy.ops.swashline.free_bake()
    assert len(bpy.data.actions) == actions
    assert boat.animation_data.action == keys
    bpy.ops.swashline.remove_body(index=0)
    assert place(boat, 6)[2, 3] == 2


def two_floats(tmp_path):
    water = add_water(cache_dir=str(tmp_path), warm_up=0.5)
    return water, *(afloat(water, box(name, (-25, y, 0), (2, 3, 1))) for name, y in (("A", -10), ("B", 10)))


def duplicate(*items):
    select(*items)
    bpy.context.view_layer.objects.active = items[0]
    bpy.ops.object.duplicate()
    return bpy.context.object


def swap_names(water, first, second):
    first.name, second.name = "Swapping", "A"
    first.name = "B"


def duplicate_and_delete(water, first, second):
    copy = duplicate(first)
    copy.location.y = 0
    assert place(copy, 6)[1, 3] == 0
    afloat(water, copy)
    bpy.ops.swashline.remove_body(index=2)
    bpy.data.objects.remove(copy)


def remove_and_float_again(water, first, second):
    bpy.ops.swashline.remove_body(index=0)
    afloat(water, first)


@pytest.mark.slow
@pytest.mark.parametrize(
    "meddle",
    [
        swap_names,
        duplicate_and_delete,
        lambda water, first, second: afloat(water, first),
        remove_and_float_again,
        lambda water, first, second: water.swashline.bodies.move(0, 1),
    ],
)
def test_baked_floats_keep_their_own_motion(tmp_path, meddle):
    water, *floats = two_floats(tmp_path)
    bpy.ops.swashline.bake()
    expected, folder = np.array([place(item, 6) for item in floats]), folder_of(water).name
    meddle(water, *floats)
    assert np.array_equal([place(item, 6) for item in floats], expected)
    select(water)
    bpy.context.view_layer.objects.active, water.swashline.seed = water, 1
    bpy.ops.swashline.bake()
    bpy.ops.swashline.use_bake(folder=folder)
    assert np.array_equal([place(item, 6) for item in floats], expected)


@pytest.mark.slow
def test_deleting_a_float_leaves_the_other_and_no_helper(tmp_path):
    water, first, second = two_floats(tmp_path)
    bpy.ops.swashline.bake()
    expected = place(second, 6)
    select(first)
    bpy.ops.object.delete()
    water.swashline.bake_offset = 1
    assert place(second, 7) == pytest.approx(expected, abs=1e-6)
    assert [child.name for child in water.children if child.type == "EMPTY"] == ["B Afloat"]


@pytest.mark.parametrize("root", ["hull", "empty"])
def test_a_boat_in_parts_floats_as_its_hull_does(scene, root):
    water, scene.frame_end = add_water(warm_up=0.5), 24
    hull = afloat(water, box("Hull", (-25, 0, 0), (6, 2, 1)))
    alone = place(hull, 24)
    bpy.ops.swashline.remove_body(index=0)
    top = hull if root == "hull" else linked_object("Boat")
    parts = [box("Cabin", (0, 0, 1.2), (2, 1.5, 1.4)), box("Mast", (1.5, 0, 4), (0.1, 0.1, 9))]
    for part in parts:
        part.parent = hull
    hull.parent = top if top != hull else None
    afloat(water, top, hull, *parts)
    assert [link.object for link in water.swashline.bodies] == [top]
    assert place(hull, 24) == pytest.approx(alone, abs=1e-3)
    assert np.linalg.inv(place(hull, 24)) @ place(parts[0], 24)[:, 3] == pytest.approx((0, 0, 1.2, 1), abs=1e-4)


def test_a_path_that_is_added_later_guides_a_float(scene):
    water = add_water(warm_up=0.5)
    boat = afloat(water, box("Boat", (0, 0, 0), (2, 3, 1)))
    scene.frame_set(1)
    boat.constraints.new("FOLLOW_PATH").target = rail((-25, 5, 0), (-25, 9, 0))
    assert place(boat, 2)[:2, 3] == pytest.approx((-25, 5), abs=0.3)


def test_a_rigid_body_cannot_float():
    water, crate = add_water(), cube(2, (-20, 0, 0))
    bpy.ops.rigidbody.object_add()
    with pytest.raises(RuntimeError, match="Remove its Rigid Body"):
        afloat(water, crate)


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.slow
def test_a_full_copy_of_the_scene_is_the_same_and_its_own(scene, tmp_path, baked):
    water, *floats = two_floats(tmp_path)
    water.swashline.spray, water.swashline.spray_particles = True, 512
    select(box("Spring", (5, 5, 0), (3, 3, 3)), water)
    bpy.ops.swashline.add_bodies(role="SOURCE")
    surface, pose = attribute(water, frame=6), place(floats[0], 6)
    if baked:
        bpy.ops.swashline.bake()
    count = len(scene.objects)
    bpy.ops.scene.new(type="FULL_COPY")
    copies = bpy.context.scene.objects
    twin = copies["Water.001"]
    assert np.array_equal(attribute(twin, frame=6), surface)
    assert (place(copies["A.001"], 6), len(copies)) == (pytest.approx(pose, abs=1e-5), count)
    for own, ground in ((water, scene.objects["Terrain"]), (twin, copies["Terrain.001"])):
        assert wet_nodes(ground.material_slots[0].material, own.swashline.wet_group)
    twin.swashline.wave_height = 0.1
    assert not np.array_equal(attribute(twin, frame=6), surface)
    bpy.context.window.scene = scene
    assert attribute(water, frame=6) == pytest.approx(surface, abs=0.01)
    assert place(floats[0], 6) == pytest.approx(pose, abs=1e-4)
