"""Geometry is read as it is rendered."""

import tracemalloc

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, box, collection, keyed, linked_object, rail, select, shore
from swashline.addon.authoring.create import set_terrain
from swashline.addon.reading.read_scene import read_scene

pytestmark = pytest.mark.thorough


def bed(water):
    seabed = read_scene(water, bpy.context.scene).setup.seabed
    return seabed.heights[seabed.layout.domain]


def obstacles(water):
    return [body.name for body in read_scene(water, bpy.context.scene).setup.bodies]


def lifted(terrain, **switches):
    modifier = terrain.modifiers.new("Lift", "DISPLACE")
    modifier.direction, modifier.strength = "Z", 1.0
    for name, value in switches.items():
        setattr(modifier, name, value)


def lifted_by_nodes(terrain):
    tree = terrain.modifiers.new("Nodes", "NODES").node_group = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = (
        "NodeGroupInput",
        "GeometryNodeSetPosition",
        "NodeGroupOutput",
        "GeometryNodeIsViewport",
        "FunctionNodeBooleanMath",
    )
    source, move, result, viewport, render = map(tree.nodes.new, kinds)
    render.operation, move.inputs["Offset"].default_value = "NOT", (0, 0, 0.5)
    for start, end in (
        (source, move.inputs[0]),
        (move, result.inputs[0]),
        (viewport, render.inputs[0]),
        (render, move.inputs[1]),
    ):
        tree.links.new(start.outputs[0], end)


@pytest.mark.parametrize(
    ("change", "lift"),
    [
        (lambda terrain: lifted(terrain, show_viewport=False), 0.5),
        (lambda terrain: lifted(terrain, show_render=False), 0.0),
        (lifted_by_nodes, 0.5),
        (lambda terrain: setattr(terrain, "hide_viewport", True), 0.0),
        (lambda terrain: setattr(terrain, "hide_render", True), 0.0),
    ],
)
def test_terrain_has_its_render_modifiers(change, lift):
    terrain = shore()
    water = add_water(terrain, mode="INSTANT")
    before = bed(water)
    change(terrain)
    assert bed(water) - before == pytest.approx(lift, abs=1e-5)


def test_subdivision_is_the_renders_and_obeys_simplify(scene):
    water = add_water(mode="INSTANT", obstacles=collection("Obstacles"))
    modifier = box("Rock", (-20, 0, 0), (4, 4, 4), water.swashline.obstacles).modifiers.new("Round", "SUBSURF")
    modifier.levels, modifier.render_levels = 0, 2
    assert len(read_scene(water, scene).setup.bodies[0].points) == 98
    scene.render.use_simplify, scene.render.simplify_subdivision_render = True, 1
    assert len(read_scene(water, scene).setup.bodies[0].points) == 26


HIDERS = {
    "eye": (lambda rock, layer: rock.hide_set(True), True),
    "viewport": (lambda rock, layer: setattr(rock, "hide_viewport", True), True),
    "collection in viewport": (lambda rock, layer: setattr(layer.collection, "hide_viewport", True), True),
    "render": (lambda rock, layer: setattr(rock, "hide_render", True), False),
    "collection in render": (lambda rock, layer: setattr(layer.collection, "hide_render", True), False),
    "excluded": (lambda rock, layer: setattr(layer, "exclude", True), False),
}


@pytest.mark.parametrize("hider", HIDERS)
def test_what_a_render_hides_does_not_count_unless_asked(hider):
    terrain, rocks, (hide, counts) = shore(), collection("Rocks"), HIDERS[hider]
    rock = box("Rock", (-20, 0, 0), (4, 4, 8), rocks)
    water = add_water(terrain, mode="INSTANT", obstacles=rocks)
    set_terrain(water, [terrain, rock])
    hide(rock, bpy.context.view_layer.layer_collection.children["Rocks"])
    assert (obstacles(water), bed(water).max() == 4) == (["Rock"] * counts, counts)
    water.swashline.count_hidden = True
    assert (obstacles(water), bed(water).max()) == (["Rock"], 4)


def test_an_obstacle_that_appears_later_and_one_with_no_faces(scene):
    water = add_water(mode="INSTANT", obstacles=collection("Obstacles"))
    late, growing = (box(name, (-20, 0, 0), (2, 2, 2), water.swashline.obstacles) for name in ("Late", "Growing"))
    keyed(late, "hide_render", {1: True, 4: False})
    keyed(growing, "scale", {1: (0, 0, 0), 6: (1, 1, 1)})
    water.swashline.obstacles.objects.link(rail((0, 0, 0), (9, 0, 0)))
    late, growing = read_scene(water, scene).setup.bodies
    assert [late.settings_at(index).present for index in range(5)] == [False, False, False, True, True]
    assert np.ptp(growing.placed(5), axis=0) == pytest.approx(2)


def scattered(terrain, count, subdivisions, radius):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=subdivisions, radius=radius, location=(0, 0, -100))
    hair = terrain.modifiers.new("Pebbles", "PARTICLE_SYSTEM").particle_system.settings
    hair.type, hair.count, hair.render_type, hair.instance_object = "HAIR", count, "OBJECT", bpy.context.object
    hair.hair_length, hair.particle_size, hair.size_random, hair.display_percentage = 1, 1, 0.5, 1


@pytest.mark.slow
def test_thirty_thousand_pebbles_raise_the_bed_without_being_made_real():
    terrain = shore()
    water = add_water(terrain, mode="INSTANT")
    bare = bed(water)
    scattered(terrain, 30_000, 5, 0.15)
    tracemalloc.start()
    raised = bed(water) - bare
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6
    assert 0.05 < raised.mean() < raised.max() < 0.25


def test_a_body_with_no_faces_is_refused():
    water = add_water(mode="INSTANT")
    select(linked_object("Bare", bpy.data.meshes.new("Bare")), water)
    with pytest.raises(RuntimeError, match="'Bare' has no faces"):
        bpy.ops.swashline.add_bodies(role="SOURCE")
    assert not water.swashline.bodies


def test_children_that_are_instanced_on_the_terrains_faces(scene):
    terrain = shore()
    water = add_water(terrain, mode="INSTANT")
    terrain.instance_type = "FACES"
    before = attribute(water, "rest", frame=2)
    box("Tile", (0, 0, 0), (1.5, 1.5, 1)).parent = terrain
    assert (attribute(water, "rest", frame=2) - before)[:, 2].max() > 0.3
