"""The Mountain River demo: a source, a waterfall and its pool."""

from typing import Any

import bmesh
import bpy
from mathutils import Vector

from ...sim.scene.cove import terrain_axis
from ...sim.scene.gorge import FLOW, GORGE, SPRING, gorge
from . import demo, presets
from .enlist import enlist

WARM_UP = 45.0  # seconds, for the pool to fill
VIEW = (-3.0, -10.5, 2.2), (0.2, 0.0, 2.0)


def _terrain(context: Any) -> list[Any]:
    x, y = terrain_axis(13, 0.1, 300), terrain_axis(19, 0.1, 300)
    return [demo.add_ground(context, "Gorge", y, x, *gorge(y, x))]


def _spring(context: Any) -> Any:
    spring, shape = demo.link(context, "Spring", bpy.data.meshes.new("Spring")), bmesh.new()
    bmesh.ops.create_cube(shape, size=3)
    shape.to_mesh(spring.data)
    shape.free()
    spring.location, spring.display_type, spring.hide_render = Vector(SPRING) * spring.scale.x, "WIRE", True
    return spring


def add_demo(context: Any) -> Any:
    water, scene = demo.add_demo(context, _terrain, GORGE), context.scene
    presets.apply(water, scene, "Mountain River")
    spring = _spring(context)
    enlist(water, scene, [spring], "SOURCE")
    spring.swashline_body.rate, water.swashline.warm_up = FLOW, WARM_UP
    demo.aim(scene.camera, *VIEW)
    return water
