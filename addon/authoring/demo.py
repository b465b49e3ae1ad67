"""The demo: a cove, with a sky, a sun and a camera."""

import math
from collections.abc import Callable
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Vector, noise

from ...sim.core.arrays import Array
from ...sim.scene.cove import COVE, ROCKS, cove, terrain_axis
from ...sim.terrain.auto_domain import AutoDomain
from ..datablocks import meshes
from ..nodes.builder import FLAT, Tree
from ..reading.placement import metres_per_unit
from . import create, render_checks

SUN_HEIGHT, SUN_BEARING = math.radians(38), math.radians(115)  # from +y towards +x
VIEW = (27.0, -13.0, 9.0), (-22.0, 52.0, -2.5)


def link(context: Any, name: str, data: Any) -> Any:
    item = bpy.data.objects.new(name, data)
    context.collection.objects.link(item)
    item.scale = (1 / metres_per_unit(context.scene),) * 3
    return item


def _rocks(mesh: Any) -> None:
    shape = bmesh.new()
    for number, (x, y, radius) in enumerate(ROCKS):
        floor = cove(*(np.array([value], float) for value in (y, x)))[0].item()
        centre, shift = Vector((x, y, max(floor + 0.25 * radius, -0.12 * radius))), Vector((7.3 * number, 0, 0))
        for vertex in bmesh.ops.create_icosphere(shape, subdivisions=5 if radius > 2 else 4, radius=1)["verts"]:
            place = vertex.co + shift
            facets = [noise.voronoi(place * scale)[0] for scale in (1.1, 2.9)]
            lumps = 0.4 * (facets[0][1] - facets[0][0]) + 0.12 * (facets[1][1] - facets[1][0])
            reach = 0.82 + 0.3 * noise.noise(place * 0.9) + lumps + 0.045 * noise.fractal(place * 5, 0.8, 2, 4)
            squash = 0.85 if vertex.co.z > 0 else 1.3
            vertex.co = centre + Vector((vertex.co.x, vertex.co.y, squash * vertex.co.z)) * (radius * reach)
    shape.to_mesh(mesh)
    shape.free()
    meshes.set_attribute(mesh, "rock", [1.0] * len(mesh.vertices))


def add_ground(context: Any, name: str, y: Array, x: Array, heights: Array, rock: Array) -> Any:
    ground = link(context, name, bpy.data.meshes.new(name))
    meshes.build_grid(ground.data, meshes.grid_points(y, x, heights))
    meshes.set_attribute(ground.data, "rock", rock)
    return ground


def build_terrain(context: Any) -> list[Any]:
    x, y = terrain_axis(95, 0.42, 1500) - 10, terrain_axis(85, 0.42, 1500) + 45
    ground, rocks = add_ground(context, "Cove", y, x, *cove(y, x)), link(context, "Rocks", bpy.data.meshes.new("Rocks"))
    _rocks(rocks.data)
    return [ground, rocks]


def aim(camera: Any, place: tuple[float, ...], target: tuple[float, ...]) -> None:
    camera.location = Vector(place) * camera.scale.x
    camera.rotation_euler = (Vector(target) - Vector(place)).to_track_quat("-Z", "Y").to_euler()


def light(context: Any) -> None:
    """A sun lamp and a clear sky, at strengths that need no change of exposure."""
    sun = link(context, "Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color, sun.data.angle = 4.2, (1.0, 0.93, 0.81), math.radians(0.6)
    sun.rotation_euler = math.pi / 2 - SUN_HEIGHT, 0, math.pi - SUN_BEARING
    world = context.scene.world = bpy.data.worlds.new("Sky")
    if not world.node_tree:
        world.use_nodes = True
    tree = Tree(world.node_tree)
    with tree.section("Sky"):
        sight = tree.node("ShaderNodeTexCoord")["Generated"]
        up = tree.math("MAXIMUM", sight.xyz()[2], 0)
        low = tree.mix((0.66, 0.77, 0.88), (0.29, 0.48, 0.78), tree.math("POWER", tree.remap(up, 0, 0.25), 0.6))
        sky = tree.mix(low, (0.11, 0.23, 0.5), tree.remap(up, 0.15, 0.85))
        # EEVEE falls back on the world wherever it cannot find the seabed on screen.
        sky = tree.mix(sky, (0.42, 0.33, 0.2), tree.ramp(sight.xyz()[2], -0.12, -0.02, 1, 0))
    with tree.section("Clouds"):
        billows = tree.noise(sight * FLAT / (up + 0.09), 0.75, 5.0, 0.58, flat=True)
        cover = tree.ramp(billows, 0.54, 0.74) * tree.ramp(up, 0.01, 0.09) * 0.85
        tree.add(
            "ShaderNodeOutputWorld", tree.node("ShaderNodeBackground", tree.mix(sky, (0.98, 0.97, 0.96), cover), 1.0)
        )
    tree.finish()


def add_demo(context: Any, terrain: Callable[[Any], list[Any]] = build_terrain, fit: AutoDomain = COVE) -> Any:
    """In a scene of its own, so that nothing of the artist's is changed. Blender's untouched start scene is reused."""
    scene = context.scene
    if {item.name for item in scene.objects} <= {"Cube", "Light", "Camera"} and not bpy.data.filepath:
        for item in scene.objects:
            item.hide_render = True
            item.hide_set(True)
    elif context.window:
        scene = context.window.scene = bpy.data.scenes.new("Swashline Demo")
    water = create.add_water(context, terrain(context), fit)
    light(context)
    scene.camera = link(context, "Demo Camera", bpy.data.cameras.new("Demo Camera"))
    scene.camera.data.lens = 30
    aim(scene.camera, *VIEW)
    scene.view_settings.view_transform = "Khronos PBR Neutral"
    scene.view_settings.exposure = -0.2
    for check in render_checks.CHECKS:
        if check.spoils_any_render:
            check.mend(context, water)
    return water
