"""Render the documentation's pictures from the demo and its presets: python tools/gallery.py [NAME ...]"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

os.environ.setdefault("EGL_PLATFORM", "surfaceless")

import bpy
import swashline
from PIL import Image
from scipy import ndimage
from swashline.addon.authoring import demo, reef_demo, river_demo
from swashline.addon.datablocks import meshes
from swashline.addon.nodes.builder import new_material


class Shot(NamedTuple):
    preset: str
    frame: int
    view: tuple | None = demo.VIEW
    lens: float = 30
    engine: str = "CYCLES"
    frames: int = 1  # more makes an animation, of every second frame at half the size


SHOTS = {
    "cove": Shot("Beach Break", 100),
    "beach": Shot("Beach Break", 222, ((4, 0, 2.0), (-13, 50, -1.5)), 35),
    "headland": Shot("Beach Break", 120, ((22, 158, 46), (-36, 62, 0)), 32),
    "storm": Shot("Rocky Storm", 84, ((2, 60, 7.0), (-42, 86, 3.0)), 35),
    "under-water": Shot("Calm Lagoon", 30, ((-21, 73, -1.9), (-31, 85, 1.2)), 14),
    "boat": Shot("Calm Lagoon", 240, ((58, 90, 12), (32, 108, 0)), 32),
    "barrel": Shot("", 112, None, 40),
    "river": Shot("Beach Break", 1, ((-44, -13, 9), (2, 1, 0)), 35),
    "waterfall": Shot("", 4, None),
    "open-sea": Shot("", 30, ((0, 0, 5), (0, 30, 0))),
    "eevee": Shot("Beach Break", 100, engine="BLENDER_EEVEE"),
    "surf": Shot("Beach Break", 40, frames=64),
}


def add_boat():
    stations = ((-4, 1.05, 0.1), (-1, 1.3, 0), (2, 1.0, 0), (4.2, 0.03, 0.5))
    section = ((1, 1.25), (0.8, 0.25), (0, 0), (-0.8, 0.25), (-1, 1.25))
    points = [(x, beam * y, keel + z) for x, beam, keel in stations for y, z in section]
    faces = [
        (5 * s + n, 5 * s + (n + 1) % 5, 5 * s + 5 + (n + 1) % 5, 5 * s + 5 + n) for s in range(3) for n in range(5)
    ]
    points += [
        (x - 0.25 * z * (x > 0), y, z)
        for z in (1.2, 2.3)
        for x, y in ((-1.4, -0.7), (1.5, -0.6), (1.5, 0.6), (-1.4, 0.7))
    ]
    cabin = [(20 + n, 20 + (n + 1) % 4, 24 + (n + 1) % 4, 24 + n) for n in range(4)] + [(24, 25, 26, 27)]
    mesh = bpy.data.meshes.new("Boat")
    mesh.from_pydata(points, [], [*faces, (4, 3, 2, 1, 0), *cabin])
    for colour in ((0.45, 0.05, 0.03, 1), (0.75, 0.72, 0.65, 1)):
        paint, tree = new_material("Paint")
        tree.add("ShaderNodeOutputMaterial", tree.node("ShaderNodeBsdfPrincipled", colour[:3], Roughness=0.35))
        mesh.materials.append(paint)
    for face in mesh.polygons:
        face.material_index = abs(face.normal.z) > 0.9 or face.center.z > 1.3
    boat = bpy.data.objects.new("Boat", mesh)
    bpy.context.collection.objects.link(boat)
    for frame, x in ((1, -12), (420, 75)):
        boat.location = x, 108, -0.4
        boat.keyframe_insert("location", frame=frame)
    boat.select_set(True)
    bpy.ops.swashline.float_objects()


def add_river():
    y, x = np.linspace(-45, 45, 301), np.linspace(-60, 90, 501)
    east, north = np.meshgrid(x, y)
    across, chance = abs(north - 5 * np.sin(east / 13)), np.random.default_rng(3)
    heights = (
        2 + east / 45 + 0.5 * np.tanh(east / 3) + 0.045 * np.minimum(across, 7) ** 2 + 0.2 * np.maximum(across - 7, 0)
    )
    heights += ndimage.gaussian_filter(chance.normal(0, 7, east.shape), 12) * np.minimum(across / 6, 1.5)
    rock = np.zeros_like(heights)
    for along, off, radius in chance.uniform((-45, -8, 0.5), (60, 8, 1.5), (70, 3)):
        distance = np.hypot(east - along, north - 5 * np.sin(along / 13) - off)
        rock = np.maximum(rock, np.sqrt(np.maximum(radius**2 - distance**2, 0)))
    valley = bpy.data.objects.new("Valley", bpy.data.meshes.new("Valley"))
    meshes.build_grid(valley.data, meshes.grid_points(y, x, heights + 0.8 * rock))
    meshes.set_attribute(valley.data, "rock", rock > 0)
    bpy.context.collection.objects.link(valley)
    valley.select_set(True)
    bpy.ops.swashline.add_water(sea=False, cell_size=0.25)
    water = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(size=4, location=(75, 5 * np.sin(75 / 13), 5))
    bpy.ops.swashline.add_bodies(role="SOURCE")
    bpy.context.object.swashline_body.rate, water.swashline.warm_up = 9, 130
    add_light_and_camera("Khronos PBR Neutral", -0.2)
    return water


def add_open_sea():
    bpy.ops.swashline.add_water()
    water = bpy.context.object
    water.swashline.wind_sea, water.swashline.wind_speed, water.swashline.wind_fetch = "SPEED", 9, 40
    add_light_and_camera("AgX", 0)
    bpy.data.objects["Sun"].rotation_euler = np.radians((65, 0, 170))
    return water


def add_light_and_camera(view_transform, exposure):
    demo.light(bpy.context)
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.clip_end = 5e4
    scene.collection.objects.link(scene.camera)
    scene.view_settings.view_transform, scene.view_settings.exposure = view_transform, exposure


def render(name, shot, options):
    bpy.ops.wm.read_homefile(use_empty=True)
    scenes = {"river": add_river, "open-sea": add_open_sea, "barrel": lambda: reef_demo.add_demo(bpy.context)}
    scenes["waterfall"] = lambda: river_demo.add_demo(bpy.context)
    water = scenes.get(name, lambda: demo.add_demo(bpy.context))()
    scene = bpy.context.scene
    if shot.preset:
        bpy.ops.swashline.apply_preset(name=shot.preset)
    if name == "river":
        water.swashline.foam_life = 1.5
    water.swashline.under_water = bool(shot.view) and shot.view[0][2] < 0
    if name == "boat":
        add_boat()
    if shot.view:
        demo.aim(scene.camera, *shot.view)
    frames = options.frames or shot.frames
    width = options.width // 2 if shot.frames > 1 else options.width
    scene.camera.data.lens, scene.render.engine, scene.eevee.use_raytracing = shot.lens, shot.engine, True
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.cycles.samples, scene.eevee.taa_render_samples = options.samples // (2 if shot.frames > 1 else 1), 12
    scene.cycles.denoising_prefilter, scene.cycles.transparent_max_bounces = "ACCURATE", 48
    scene.render.use_persistent_data, scene.render.use_motion_blur = frames > 1, shot.preset == "Rocky Storm"
    if options.gpu:
        cycles = bpy.context.preferences.addons["cycles"].preferences
        cycles.compute_device_type = "CUDA"
        cycles.refresh_devices()
        scene.cycles.device, scene.cycles.denoising_use_gpu = "GPU", True
    pictures = []
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/frame.png"
        for frame in range(shot.frame, shot.frame + options.step * frames, options.step):
            scene.frame_set(frame)
            bpy.ops.render.render(write_still=True)
            pictures.append(Image.open(scene.render.filepath).convert("RGB"))
    if frames > 1:
        pictures[0].save(
            options.output / f"{name}.webp",
            save_all=True,
            append_images=pictures[1:],
            duration=round(options.step * 1000 / 24),
            quality=70 if shot.frames > 1 else 92,
        )
    else:
        pictures[0].save(options.output / f"{name}.jpg", quality=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SHOTS))
    parser.add_argument("--output", type=Path, default=Path(__file__).resolve().parents[1] / "docs" / "images")
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--samples", type=int, default=10)
    parser.add_argument("--gpu", action="store_true", help="render Cycles with CUDA")
    parser.add_argument("--frames", type=int, help="render a run of this many frames of each")
    parser.add_argument("--step", type=int, default=2, help="between the frames of a run")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    swashline.register()
    for name in options.names or SHOTS:
        render(name, SHOTS[name], options)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # Blender 4.5 can hang while the interpreter shuts down
