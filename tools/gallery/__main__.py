"""Render the manual's pictures, or trial shots: python tools/gallery [SHOT ...]"""

import argparse
import math
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("EGL_PLATFORM", "surfaceless")
ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT))

import bpy  # noqa: E402
import swashline  # noqa: E402
from PIL import Image  # noqa: E402
from shots import PICTURES, TRIALS  # noqa: E402
from swashline.addon.authoring import demo  # noqa: E402

SHOTS = PICTURES | TRIALS


def build(shot, options):
    bpy.ops.wm.read_homefile(use_empty=True)
    water, scene = shot.scene[0](*shot.scene[1:]), bpy.context.scene
    if not scene.camera:
        demo.light(bpy.context)
        scene.camera = demo.link(bpy.context, "Camera", bpy.data.cameras.new("Camera"))
        scene.view_settings.view_transform, scene.view_settings.exposure = "Khronos PBR Neutral", -0.2
    scene.camera.data.clip_start, scene.camera.data.clip_end = 0.05, 5e4
    scene.cycles.transparent_max_bounces, scene.eevee.use_raytracing = 48, True
    scene.cycles.samples = scene.eevee.taa_render_samples = options.samples
    scene.render.use_persistent_data, scene.render.image_settings.file_format = True, "BMP"
    if options.gpu:
        cycles = bpy.context.preferences.addons["cycles"].preferences
        cycles.compute_device_type = "CUDA"
        cycles.refresh_devices()
        scene.cycles.device, scene.cycles.denoising_use_gpu = "GPU", True
    return water


def picture(shot, water, frame, width):
    scene, started = bpy.context.scene, time.monotonic()
    if shot.view is not None:
        demo.aim(scene.camera, *(shot.view(frame) if callable(shot.view) else shot.view))
    if shot.sun:
        bpy.data.objects["Sun"].rotation_euler = math.radians(90 - shot.sun[0]), 0, math.radians(180 - shot.sun[1])
    scene.camera.data.lens, water.swashline.under_water = shot.lens, scene.camera.location.z < 0
    scene.render.engine, scene.render.use_motion_blur = shot.engine, shot.blur
    scene.render.resolution_x, scene.render.resolution_y = width, width * 9 // 16
    scene.frame_set(frame)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/frame.bmp"
        bpy.ops.render.render(write_still=True)
        print(f"Frame {frame} took {time.monotonic() - started:.1f} s", flush=True)
        return Image.open(scene.render.filepath).convert("RGB")


def render(name, shot, run, water, options):
    stem = options.output / name
    if run:
        for frame in run:
            picture(shot, water, frame, options.width).save(f"{stem}-{frame:04d}.jpg", quality=88)
    elif shot.frames > 1:
        frames = range(shot.frame, shot.frame + 2 * shot.frames, 2)
        first, *rest = (picture(shot, water, frame, options.width // 2) for frame in frames)
        first.save(f"{stem}.webp", save_all=True, append_images=rest, duration=round(2000 / 24), quality=70)
    else:
        picture(shot, water, shot.frame, options.width).save(f"{stem}.jpg", quality=90)


def wanted(text):
    name, *numbers = text.split(":")
    if name not in SHOTS:
        raise argparse.ArgumentTypeError(f"there is no shot '{name}'")
    return name, numbers and range(*map(int, numbers))


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog=", ".join(SHOTS))
    parser.add_argument("shots", nargs="*", type=wanted, metavar="SHOT", help="NAME, or NAME:START:STOP[:STEP]")
    parser.add_argument("--output", type=Path, help="docs/images for all of the manual's pictures, and otherwise out")
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--samples", type=int, default=12)
    parser.add_argument("--gpu", action="store_true", help="render Cycles with CUDA")
    parser.add_argument("--eevee", action="store_true")
    options = parser.parse_args()
    options.output = options.output or ROOT / ("out" if options.shots else "docs/images")
    options.output.mkdir(parents=True, exist_ok=True)
    swashline.register()
    built = None
    for name, run in options.shots or map(wanted, PICTURES):
        shot = SHOTS[name]._replace(engine="BLENDER_EEVEE") if options.eevee else SHOTS[name]
        if shot.scene != built:
            built, water = shot.scene, build(shot, options)
        render(name + "-eevee" * options.eevee, shot, run, water, options)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # Blender 4.5 can hang while the interpreter shuts down
