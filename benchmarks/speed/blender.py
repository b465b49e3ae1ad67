"""Frames in Blender, against its Ocean modifier with foam at the same number of vertices."""

import contextlib
import itertools
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np
from swashline.sim.core.devices import why_no_gpu
from swashline.sim.scene.cove import COVE
from swashline.sim.terrain.mesh_layout import MeshLayout

from ..bodies import boat
from ..data import MissingDataError
from .common import SCENES, bed_of, median_seconds, ms, row

_FIRST_FRAME = """
import os, time, bpy, swashline
swashline.register()
from swashline.addon.authoring import create, demo
for item in demo.build_terrain(bpy.context):
    item.select_set(True)
bpy.data.objects.remove(bpy.data.objects["Cube"])
start = time.perf_counter()
water = create.add_water(bpy.context, bpy.context.selected_objects, demo.COVE)
create.start(water, bpy.context.scene)
bpy.context.scene.frame_set(2)
print(time.perf_counter() - start, flush=True)
os._exit(0)
"""
_PEBBLES = """
import os, re, sys, time, bpy, swashline
swashline.register()
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5, radius=0.15, location=(0, 0, -100))
pebble = bpy.context.object
bpy.ops.mesh.primitive_grid_add(size=120, location=(0, 0, -2), rotation=(0, -0.067, 0))
hair = bpy.context.object.modifiers.new("Pebbles", "PARTICLE_SYSTEM").particle_system.settings
hair.type, hair.count, hair.render_type, hair.instance_object = "HAIR", int(sys.argv[1]), "OBJECT", pebble
hair.hair_length = hair.particle_size = 1
start = time.perf_counter()
bpy.ops.swashline.add_water()
peak = re.search(r"VmHWM:(.*)kB", open("/proc/self/status").read())[1]  # getrusage would count the parent's
print(time.perf_counter() - start, int(peak) / 1e3, flush=True)
os._exit(0)
"""


def _frame_seconds(scene, repeats, first=2):
    frames = itertools.count(first)
    # In fours, since some of the water's work comes round only every second or fourth frame.
    return median_seconds(lambda: [scene.frame_set(next(frames)) for _ in range(4)], repeats, warm=1) / 4


@cache
def _ocean(resolution):
    import bpy

    bpy.ops.wm.read_homefile()
    cube = bpy.data.objects["Cube"]
    modifier = cube.modifiers.new("Ocean", "OCEAN")
    modifier.use_foam, modifier.foam_layer_name, modifier.viewport_resolution = True, "foam", resolution
    modifier.driver_add("time").driver.expression = "frame / 24"
    seconds = _frame_seconds(bpy.context.scene, 3)
    return seconds, len(cube.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices)


def _water_with(vertices, name):
    """A scene in 0.5 m cells, grown until its mesh, horizon included, has that many vertices."""
    import bpy
    from swashline.addon.authoring import create
    from swashline.addon.datablocks import meshes

    bpy.ops.wm.read_homefile(use_empty=True)
    side = next(side for side in itertools.count(200) if np.prod(MeshLayout((side, side), 0.5).mesh_shape) >= vertices)
    if name == "cove":
        bpy.ops.swashline.add_demo()
    else:
        (bed, direction), axis = bed_of(name, side + 2), (np.arange(side + 2) - (side + 1) / 2) * 0.5
        terrain = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        bpy.context.collection.objects.link(terrain)
        meshes.build_grid(terrain.data, meshes.grid_points(axis, axis, bed))
        create.add_water(bpy.context, [terrain], replace(COVE, centre=(0, 0), direction=direction))
    bpy.ops.swashline.wet_ground(remove=True)
    water, scene = bpy.context.object, bpy.context.scene
    water.swashline.device, water.swashline.size, scene.frame_end = "CPU", (side / 2, side / 2), 41
    water.swashline.viewport_detail = "FULL"
    return water, scene


def _three_ways(water, scene):
    import bpy

    yield "Live CPU frame", "20x", _frame_seconds(scene, 9)
    with tempfile.TemporaryDirectory() as water.swashline.cache_dir:
        with contextlib.redirect_stdout(None):
            bpy.ops.swashline.bake()
        yield "Baked playback", "15x", _frame_seconds(scene, 9)
        bpy.ops.swashline.free_bake()
    water.swashline.mode = "INSTANT"
    yield "Instant CPU frame", "25x", _frame_seconds(scene, 9)


def in_blender():
    import bpy
    import swashline

    baselines = [_ocean(resolution) for resolution in (23, 32)]
    swashline.register()
    for (theirs, vertices), name in itertools.product(baselines, SCENES):
        with contextlib.suppress(MissingDataError):
            for measure, target, ours in _three_ways(*_water_with(vertices, name)):
                label = f"{measure} in Blender, {round(vertices**0.5)}² vertices, {name}"
                row(label, ms(ours), f"Ocean {ms(theirs)}", theirs / ours, target)
    bpy.ops.wm.read_homefile()
    swashline.unregister()


def demo():
    """With every default: a live frame, and a changed setting to the next moving frame."""
    import bpy
    import swashline

    swashline.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.swashline.add_demo()
    settings, scene, rates = bpy.context.object.swashline, bpy.context.scene, {}
    settings.device = "CPU"
    for settings.coarsen in (False, True):
        rates[settings.coarsen] = 1 / _frame_seconds(scene, 25)
    row("The demo, live", f"{rates[True]:.1f} frames/s", f"One grid: {rates[False]:.1f}", target="24 frames/s")

    def change(name):
        scene.frame_set(1)
        setattr(settings, name, 1.02 * getattr(settings, name))
        scene.frame_set(2)

    for name in ("friction", "wave_period", "wave_height"):
        row(f"A changed {name} to the next moving frame", ms(median_seconds(partial(change, name), 3, 0)), target="1 s")
    bpy.ops.wm.read_homefile()
    swashline.unregister()


def following():
    """The default viewport, on the cove with wet ground. The camera stands still, and then flies."""
    import bpy
    import swashline

    theirs, _ = _ocean(32)
    swashline.register()
    runs = [("CPU", 424, ""), ("CPU", 1024, "20x")] + [("CUDA", 1024, "8 ms"), ("CUDA", 2048, "12 ms")] * (
        not why_no_gpu()
    )
    for device, side, target in runs:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.swashline.add_demo()
        settings, scene = bpy.context.object.swashline, bpy.context.scene
        settings.device, settings.cell_size, settings.size, scene.frame_end = device, 0.5, (side / 2, side / 2), 41
        times = {"Live": _frame_seconds(scene, 9)}
        flight = scene.camera.driver_add("location", 1).driver
        flight.expression = "frame / 10"
        times["Live, flying"] = _frame_seconds(scene, 9)
        with tempfile.TemporaryDirectory() as settings.cache_dir, contextlib.redirect_stdout(None):
            if device == "CPU":
                bpy.ops.swashline.bake()
                times["Baked, flying"] = _frame_seconds(scene, 9)
        for measure, ours in times.items():
            row(
                f"{measure}, camera detail, {side}² cells, {device}",
                ms(ours),
                f"Ocean {ms(theirs)}",
                theirs / ours,
                target,
            )
    bpy.ops.wm.read_homefile()
    swashline.unregister()


def sailing():
    """A live frame with a 12 m boat and without: in the demo cove, and in open ocean with the camera following."""
    import bpy
    import swashline

    swashline.register()
    hull = boat("FLOAT", 12, (0, 0, 0))
    for name, add, start in (("cove", "add_demo", (-10, 100)), ("open ocean", "add_water", (600, 0))):
        bpy.ops.wm.read_homefile(use_empty=True)
        with contextlib.redirect_stdout(None):
            getattr(bpy.ops.swashline, add)()
        scene, item = bpy.context.scene, bpy.data.objects.new("Boat", bpy.data.meshes.new("Boat"))
        item.data.from_pydata(hull.points, [], hull.triangles.tolist())
        scene.collection.objects.link(item)
        item.location.y, item.driver_add("location", 0).driver.expression = start[1], f"{start[0]} + frame / 5"
        if not scene.camera:
            scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
            scene.collection.objects.link(scene.camera)
            scene.camera.location, scene.camera.rotation_euler = (0, -22, 8), (1.25, 0, -0.6)
            scene.camera.driver_add("location", 0).driver.expression = f"{start[0] - 15} + frame / 5"
            scene.frame_end = 2600
        without = _frame_seconds(scene, 15)
        item.select_set(True)
        bpy.ops.swashline.float_objects()
        ours = _frame_seconds(scene, 15)
        row(f"Live frame with a boat, {name}", ms(ours), f"Without: {ms(without)}", ours / without, "1.3x")
    later = _frame_seconds(scene, 15, first=2500)
    row("The same after 500 m", ms(later), f"At the start: {ms(ours)}", later / ours, "1x")
    bpy.ops.wm.read_homefile()
    swashline.unregister()


def curling():
    """A live frame of the demo cove, against the same with no fronts followed or curled; and their share of a bake."""
    import bpy
    import swashline
    from swashline.sim.curl.fronts import Fronts
    from swashline.sim.playback import timeline

    swashline.register()
    times = []
    for parts in ([part for part in timeline.PARTS if part is not Fronts], timeline.PARTS):
        with mock.patch.object(timeline, "PARTS", parts):
            bpy.ops.wm.read_homefile(use_empty=True)
            bpy.ops.swashline.add_demo()
            settings, scene = bpy.context.object.swashline, bpy.context.scene
            times.append(_frame_seconds(scene, 25))
    row("Live frame with curling waves", ms(times[1]), f"Without: {ms(times[0])}", times[1] / times[0], "1.3x")
    scene.frame_end = 100
    with tempfile.TemporaryDirectory() as settings.cache_dir:
        with contextlib.redirect_stdout(None):
            bpy.ops.swashline.bake()
        ours, whole = (
            sum(path.stat().st_size for path in Path(settings.cache_dir).rglob(name)) for name in ("fronts*", "*.exr")
        )
    row(
        "Bake with curling waves",
        f"{whole / 1e6:.1f} MB",
        f"Without: {(whole - ours) / 1e6:.1f} MB",
        whole / (whole - ours),
        "1.15x",
    )
    bpy.ops.wm.read_homefile()
    swashline.unregister()


def start_up():
    theirs, _ = _ocean(32)
    with tempfile.TemporaryDirectory() as folder:
        for name, frames in (("First use after install", 20), ("Add Water to the first moving frame", 4)):
            done = subprocess.run(
                [sys.executable, "-c", _FIRST_FRAME],
                env=os.environ | {"SWASHLINE_CACHE": folder},
                capture_output=True,
                check=True,
            )
            ours = float(done.stdout.split()[-1])
            row(
                f"{name}, demo cove, CPU",
                f"{ms(ours)}, {ours / theirs:.1f} Ocean frames",
                f"Ocean {ms(theirs)}",
                target=f"{frames} frames",
            )


def scatter():
    """Each pebble has 5,120 triangles. Memory is the whole process's at its peak, Blender included."""

    def figures(count):
        done = subprocess.run([sys.executable, "-c", _PEBBLES, str(count)], capture_output=True, check=True)
        seconds, megabytes = map(float, done.stdout.split()[-2:])
        return f"{ms(seconds)}, {megabytes:.0f} MB"

    figures(0)  # compiles the kernels
    row("Add Water on a beach with 30,000 pebbles", figures(30_000), f"Bare: {figures(0)}", target="seconds, 1 GB")
