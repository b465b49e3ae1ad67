"""The gallery's scenes. Each function builds one in an empty file, and returns its water."""

import math

import bpy
import numpy as np
import props
from swashline.addon.authoring import demo, reef_demo, river_demo
from swashline.sim.core.arrays import smoothstep
from swashline.sim.scene.cove import rough, terrain_axis

from benchmarks.data import coast

STONE = np.array([6.0, 0.0, 2.6 * math.tanh(0.2)])  # on the beach's sand
BOAT_STEP = 0.2  # metres a frame


def _select(*items):
    bpy.context.view_layer.update()
    for item in bpy.context.view_layer.objects:
        item.select_set(item in items)


def _ground(y, x, heights, rock=0.0):
    return demo.add_ground(bpy.context, "Ground", y, x, heights, rock + 0 * heights)


def _water(*terrain, preset="", place=None, size=None, heading=None, **options):
    _select(*terrain)
    bpy.ops.swashline.add_water(**({"scale": 1} if options else {}), **options)
    water = bpy.context.object
    if size:
        water.swashline.size, water.location.xy = size, place
    if preset:
        bpy.ops.swashline.apply_preset(name=preset)
    if heading is not None:
        water.swashline.wave_direction = heading
    return water


def _enlist(water, item, role, **settings):
    _select(item, water)
    bpy.context.view_layer.objects.active = water
    bpy.ops.swashline.float_objects() if role == "FLOAT" else bpy.ops.swashline.add_bodies(role=role)
    for name, value in settings.items():
        setattr(item.swashline_body, name, value)
    item.hide_render = role != "FLOAT" and item.type == "MESH"


def _obstruct(water, item):
    water.swashline.obstacles = bpy.data.collections.new("Obstacles")
    water.swashline.obstacles.objects.link(item)


def cove(preset):
    water = demo.add_demo(bpy.context)
    bpy.ops.swashline.apply_preset(name=preset)
    return water


def reef():
    return reef_demo.add_demo(bpy.context)


def gorge():
    return river_demo.add_demo(bpy.context)


def beach(*stones):
    x, y = terrain_axis(90, 0.5, 2500) - 40, terrain_axis(80, 0.5, 2500)
    east, north = np.meshgrid(x, y)
    inland = east + 2 * np.sin(north / 9) * np.exp(-((east / 25) ** 2)) + 12 * np.sin(north / 70)
    sand = 2.6 * np.tanh(np.maximum(inland, -14) / 30) + np.minimum(inland + 14, 0) / 26
    bar = 0.45 * np.exp(-(((inland + 48) / 9) ** 2)) * (1 + np.sin(north / 23))
    heights = np.maximum(sand + bar, -7) + smoothstep(inland, 25, 200) * (22 + 14 * rough(y, x, 90, 4, 5))
    domain = dict(place=(-50, 0), size=(140, 160), cell_size=0.5)
    return _water(_ground(y, x, heights), *stones, preset="Beach Break", heading=0.1, **domain)


def stone_on_a_beach():
    water = beach(props.stone(np.add(STONE, (0, 0, 0.06)), 0.1, roughness=0.12))
    for size, cell in (((7, 6, 1), 1 / 8), ((1.6, 1.6, 1), 1 / 32)):
        _enlist(water, props.block(size, STONE), "DETAIL", cell_size=cell)
    return water


def point_break():
    x, y = terrain_axis(100, 0.6, 2500), terrain_axis(80, 0.6, 2500)
    east, north = np.meshgrid(x, y)
    inland = east - 52.5 * np.tanh(north / 70) + 3 * np.sin(north / 17)
    shelf = np.clip(inland / 13 - 3.2, -8, np.maximum(inland - 40, 0) / 14 - 1.9) + 0.25 * rough(y, x, 9, 3, 7)
    heights = np.minimum(shelf, 2 + smoothstep(inland, 90, 400) * (50 + 30 * rough(y, x, 140, 4, 8)))
    rock = smoothstep(rough(y, x, 8, 3, 9), 0, 0.3) * smoothstep(heights, -6, -3) * (heights < -1)
    domain = dict(place=(0, 0), size=(170, 130), cell_size=0.6)
    water = _water(_ground(y, x, heights, rock), preset="Reef Barrel", heading=0, **domain)
    marker = demo.link(bpy.context, "Hero Wave", None)
    marker.location, marker.rotation_euler.z = (-16, -20, 0), math.radians(52)
    _enlist(water, marker, "HERO", frame=60, height=2.6)
    return water


def rocks():
    x, y = terrain_axis(60, 0.3, 2000) - 30, terrain_axis(45, 0.3, 2000)
    inland = x + 4 * rough(y, x, 14, 3, 31)
    crags = 4.2 * smoothstep(inland, -1.5, 1.5) + 0.7 * smoothstep(inland, -5, 0) * rough(y, x, 4, 4, 32, ridged=True)
    heights = np.minimum(np.maximum(inland / 30 - 2.6, -7) + crags + 14 * smoothstep(inland, 8, 90), 25)
    terrain = _ground(y, x, heights, smoothstep(inland, -12, -5)), props.stone((-8, 2, -0.6), 2.9, 1.05)
    return _water(*terrain, preset="Rocky Storm", heading=0, place=(-35, 0), size=(100, 90), cell_size=0.45)


def harbour():
    x, y = terrain_axis(70, 0.6, 2500) - 30, terrain_axis(60, 0.6, 2500)
    heights = np.minimum(np.maximum(x / 22 - 2.6, -8) + 6 * smoothstep(x, 25, 70), 3 + 50 * smoothstep(x, 60, 400))
    domain = dict(place=(-35, 0), size=(130, 120), cell_size=0.5)
    water = _water(_ground(y, x, np.tile(heights, (len(y), 1))), preset="Rocky Storm", heading=0.15, **domain)
    _obstruct(water, props.painted(props.block((4, 100, 9), (0, -30, -1.5)), (0.3, 0.28, 0.25), 0.9))
    props.painted(props.block((2, 2, 6), (0, 17, 6)), (0.7, 0.68, 0.65))
    bpy.context.view_layer.objects.active = water
    bpy.ops.swashline.wet_ground()
    return water


def river():
    y, x = np.linspace(-30, 30, 301), np.linspace(-40, 50, 451)
    east, north = np.meshgrid(x, y)
    across, boulders = abs(north - 4 * np.sin(east / 13)), np.zeros(east.shape)
    heights = 2 + east / 28 + 0.35 * np.tanh(east / 2) + 0.25 * rough(y, x, 4, 4, 41)
    heights += 0.05 * np.minimum(across, 6) ** 2 + 0.3 * np.maximum(across - 6, 0)
    for along, off, radius in np.random.default_rng(3).uniform((-30, -6, 0.35), (30, 6, 1.1), (70, 3)):
        distance = np.hypot(east - along, north - 4 * np.sin(along / 13) - off)
        boulders = np.maximum(boulders, np.sqrt(np.maximum(radius**2 - distance**2, 0)))
    ground = _ground(y, x, heights + 0.8 * boulders, across < 7)
    water = _water(ground, preset="Mountain River", sea=False, cell_size=0.2)
    _enlist(water, props.block((3, 3, 3), (40, 4 * np.sin(40 / 13), 4)), "SOURCE", rate=9)
    water.swashline.warm_up = 60
    return water


def ledge():
    x, y = terrain_axis(15, 0.1, 200), terrain_axis(12, 0.1, 200)
    east, north = np.meshgrid(x, y)
    past = east + 0.35 * rough(y, x, 2, 3, 51, ridged=True) - 0.04 * np.minimum(north**2, 60)
    pool = 2.5 * smoothstep(past, 0, 1.5) * (1 - smoothstep(past, 6, 10))
    bank = np.maximum(abs(north) + 0.5 * rough(y, x, 3, 3, 52) - 2.6 - pool, 0)
    heights = 4 - 4.6 * smoothstep(past, 0, 0.5) - 0.015 * east + 0.6 * smoothstep(past, 6, 9)
    heights += 1.1 * smoothstep(bank, 0, 1.5) + 20 * np.tanh(bank / 80)
    heights += rough(y, x, 2, 4, 53, ridged=True) * (0.08 + 0.35 * smoothstep(bank, 0, 2))
    domain = dict(place=(0, 0), size=(30, 22), cell_size=0.2)
    water = _water(_ground(y, x, heights, 1 - smoothstep(bank, 3, 7)), preset="Mountain River", sea=False, **domain)
    _enlist(water, props.block((2, 3, 3), (-11, 0, 4.5)), "SOURCE", rate=2)
    water.swashline.warm_up = 50
    return water


def open_sea():
    water = _water()
    water.swashline.wind_sea, water.swashline.wind_speed, water.swashline.wind_fetch = "SPEED", 9, 40
    return water


def boat_at_sea():
    water, boat = _water(heading=2.5), props.open_boat(12)
    water.swashline.wave_height, water.swashline.wave_period, bpy.context.scene.frame_end = 3, 8.5, 2600
    boat.driver_add("location", 0).driver.expression = f"frame * {BOAT_STEP}"
    _enlist(water, boat, "FLOAT")
    return water


def wader():
    axis = terrain_axis(30, 0.5, 800)
    ground = _ground(axis, axis, np.clip(axis / 22 - 0.55, -2.5, 2) + 0.04 * rough(axis, axis, 3, 2, 61))
    water = _water(ground, preset="Calm Lagoon", place=(-5, 0), size=(60, 50), cell_size=0.4)
    figure, water.swashline.wave_height, bpy.context.scene.frame_end = props.walker(), 0.12, 150
    figure.parent.location.z = -0.55
    figure.parent.driver_add("location", 1).driver.expression = "frame / 24 - 3"
    _obstruct(water, figure)
    return water


def survey(name, lowest):
    """It needs the benchmarks' data. Cut at a `lowest` of 0, it gets a grown seabed."""
    heights = np.maximum(coast(name, 2.0), lowest)
    return _water(_ground(*(2.0 * np.arange(count) for count in heights.shape), heights))
