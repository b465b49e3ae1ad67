import bpy
import pytest
from blender_scenes import add_water, render, shore, stage


def test_wet_ground_keeps_the_artists_nodes():
    terrain, material = shore(), bpy.data.materials.new("Mine")
    if not material.node_tree:
        material.use_nodes = True
    terrain.data.materials.append(material)
    add_water(terrain)

    def wiring():
        return sorted((link.from_node.name, link.to_node.name) for link in material.node_tree.links)

    before = wiring()
    bpy.ops.swashline.wet_ground()
    assert len(wiring()) == len(before) + 1
    bpy.ops.swashline.wet_ground(remove=True)
    assert wiring() == before


@pytest.mark.parametrize("bake", [False, True])
@pytest.mark.slow
def test_wet_ground_is_darker(scene, tmp_path, bake):
    stage(scene)
    water = add_water(cache_dir=str(tmp_path))
    if bake:
        bpy.ops.swashline.bake()
    water.visible_camera = water.swashline.white_water_object.visible_camera = False
    wet = render(scene, 3, tmp_path)
    bpy.ops.swashline.wet_ground(remove=True)
    assert ((render(scene, 3, tmp_path) - wet)[..., 0] > 15).mean() > 0.05
