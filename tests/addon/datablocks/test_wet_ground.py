import bpy
import pytest
from blender_scenes import add_water, box, render, shore, stage
from swashline.addon.authoring import demo
from swashline.addon.nodes.builder import new_material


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


@pytest.mark.slow
def test_an_obstacle_is_wet_near_the_water_and_dry_above(scene, tmp_path):
    stage(scene)
    water, piers = add_water(wave_height=0.6), bpy.data.collections.new("Piers")
    scene.collection.children.link(piers)
    pier, (material, tree) = box("Pier", (-15, 0, water.location.z + 1), (4, 10, 9), piers), new_material("White")
    tree.add("ShaderNodeOutputMaterial", tree.node("ShaderNodeEmission", 0.6))
    pier.data.materials.append(material)
    water.swashline.obstacles, water.swashline.spray = piers, False
    demo.aim(scene.camera, (-26, 0, water.location.z + 2), (-17, 0, water.location.z + 2))
    water.visible_camera = water.swashline.white_water_object.visible_camera = False
    dry = render(scene, 3, tmp_path)
    bpy.ops.swashline.wet_ground()
    darkening = (dry - render(scene, 3, tmp_path)).mean(axis=(1, 2))
    assert abs(darkening[:8]).max() < 2 < 15 < darkening[-3:].min()
