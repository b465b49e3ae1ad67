import bpy
import pytest
from blender_scenes import add_water, afloat, box, collection, keyed
from swashline.addon.datablocks.following import USUAL

pytestmark = pytest.mark.thorough


@pytest.fixture
def water(scene):
    water = add_water(spray=True, spray_particles=512, warm_up=0)
    scene.frame_set(1)
    assert len(water.children) == 3
    return water


def test_children_follow_each_switch_and_a_hidden_seabed_stays_hidden(scene, water):
    for name, usual in USUAL.items():
        for value in (not usual, usual):
            setattr(water, name, value)
            scene.frame_set(1)
            assert [getattr(child, name) for child in water.children] == [value] * 3, name
    water.swashline.seabed.hide_render = True
    water.swashline.seabed.hide_set(True)
    for hidden in (True, False):
        water.hide_render = hidden
        water.hide_set(hidden)
        scene.frame_set(1)
        assert [(child.hide_get(), child.hide_render) for child in water.children] == [
            (True, True),
            *[(hidden, hidden)] * 2,
        ]


def test_children_follow_keyframed_visibility_until_it_is_cleared(scene, water):
    keyed(water, "hide_render", {1: False, 3: True})
    for frame in (1, 3, 2):
        scene.frame_set(frame)
        assert [child.hide_render for child in water.children] == [frame == 3] * 3
    water.animation_data.action = None
    scene.frame_set(3)
    assert not any(child.hide_render for child in water.children)
    assert not water.swashline.seabed.animation_data.drivers


def test_children_move_to_the_waters_collection(scene, water):
    afloat(water, box("Boat", (-20, 0, 0), (2, 4, 1)))
    scene.frame_set(1)
    sea = collection("Sea")
    sea.objects.link(water)
    scene.collection.objects.unlink(water)
    bpy.context.view_layer.update()
    assert [child.users_collection for child in water.children] == [(sea,)] * 4
