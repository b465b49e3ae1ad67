"""The Reef Barrel demo: a hero wave, and a camera that rides ahead of its tube."""

import math
from typing import Any

from mathutils import Vector

from ...sim.scene.cove import terrain_axis
from ...sim.scene.reef import PEAK, REEF, reef
from . import demo, presets
from .enlist import enlist_markers

FRAME, HEIGHT, PEEL = 60, 3.0, math.radians(50)  # the last is from the waves' heading
RIDE_SPEED = (6.6, 8.1)  # m/s


def _terrain(context: Any) -> list[Any]:
    x, y = terrain_axis(90, 0.6, 1500), terrain_axis(65, 0.6, 1500)
    return [demo.add_ground(context, "Reef", y, x, *reef(y, x))]


def add_demo(context: Any) -> Any:
    water, scene = demo.add_demo(context, _terrain, REEF), context.scene
    presets.apply(water, scene, "Reef Barrel")
    marker = demo.link(context, "Hero Wave", None)
    marker.empty_display_type, marker.empty_display_size, marker.rotation_euler.z = "ARROWS", 4, PEEL
    marker.location = Vector((*PEAK, 0)) * marker.scale.x
    enlist_markers(water, scene, [marker], "HERO")
    marker.swashline_body.frame, marker.swashline_body.height = FRAME, HEIGHT * marker.scale.x
    scene.camera.data.lens, fps = 40, scene.render.fps / scene.render.fps_base
    demo.aim(scene.camera, (PEAK[0] + 10, PEAK[1] + 22, 1.3), (PEAK[0] + 3, PEAK[1], 0.9))
    for axis, speed in enumerate(RIDE_SPEED):
        start, step = scene.camera.location[axis], speed * marker.scale.x / fps
        scene.camera.driver_add(
            "location", axis
        ).driver.expression = f"{start:.4g} + {step:.4g} * max(frame - {FRAME + 15}, 0)"
    return water
