"""Small Blender scenes, and reading what Blender evaluates."""

import shutil
import subprocess
import sys

import bpy
import numpy as np
from scenes import ROOT
from swashline.addon.datablocks import meshes

WIDTHS = {"position": 3, "custom_normal": 3, "velocity": 3, "depth": 1, "jacobian": 1, "foam": 1}


def grid_object(y, x, heights, name="Terrain"):
    item = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    meshes.build_grid(item.data, meshes.grid_points(y, x, heights))
    bpy.context.scene.collection.objects.link(item)
    return item


def shore():
    y, x = np.linspace(-24, 24, 25), np.linspace(-40, 40, 41)
    return grid_object(y, x, x / 14 - 1.5 + 0.3 * np.sin(y / 7)[:, None])


def select(*items):
    bpy.context.view_layer.update()
    for item in bpy.context.view_layer.objects:
        item.select_set(item in items)


def add_water(*terrain, **settings):
    select(*(terrain or [shore()]))
    assert bpy.ops.swashline.add_water(cell_size=1.0 / bpy.context.scene.unit_settings.scale_length) == {"FINISHED"}
    water = bpy.context.object
    for name, value in settings.items():
        setattr(water.swashline, name, value)
    return water


def cube(size, place):
    bpy.ops.mesh.primitive_cube_add(size=size, location=place)
    return bpy.context.object


def attribute(item, name="position", frame=None):
    if frame is not None:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
    layer = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes[name]
    values = np.empty((len(layer.data), 3 if layer.data_type == "FLOAT_VECTOR" else 1), np.float32)
    layer.data.foreach_get("vector" if values.shape[1] == 3 else "value", values.ravel())
    return values


def stage(scene, engine="CYCLES"):
    from swashline.addon.authoring import demo

    demo.light(bpy.context)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    demo.aim(scene.camera, (30, -20, 22), (5, 0, 0))
    scene.render.engine = engine if engine == "CYCLES" else "BLENDER_EEVEE" + "_NEXT" * (bpy.app.version < (5, 0))
    scene.render.resolution_x, scene.render.resolution_y = 64, 40
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = 4, False, 1


def picture(path):
    from PIL import Image

    return np.asarray(Image.open(path).convert("RGB"), float)


def render(scene, frame, folder):
    scene.frame_set(frame)
    scene.render.filepath = str(folder / "render.png")
    bpy.ops.render.render(write_still=True)
    return picture(folder / "render.png")


def in_plain_blender(script, *arguments, **options):
    """Run a script in a new Blender that has no Swashline enabled, and return what it printed."""
    whole = f"import os, sys, bpy, numpy as np\n{script}\nsys.stdout.flush(); os._exit(0)"
    done = subprocess.run([sys.executable, "-c", whole, *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def save(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.data.objects["Water"]


def baked(path, **settings):
    water = add_water(**settings)
    save(path)
    bpy.ops.swashline.bake()
    save(path)
    return water


def opened(name, folder):
    shutil.copytree(ROOT / "tests" / "stored" / name, folder, dirs_exist_ok=True)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))
    select(bpy.data.objects["Water"])
    return bpy.data.objects["Water"]
