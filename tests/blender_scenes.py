"""Small Blender scenes, and reading what Blender evaluates."""

import shutil
import subprocess
import sys

import bpy
import numpy as np
from scenes import ROOT
from swashline.addon.datablocks import meshes
from swashline.addon.reading.render_graph import unnoticed
from swashline.addon.runtime import playback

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


def drops_of(item, frame):
    """The places and velocities of its points."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    geometry = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
    found = [geometry.pointcloud.attributes[name].data for name in ("position", "velocity")]
    values = np.empty((2, len(found[0]), 3), np.float32)
    for data, into in zip(found, values, strict=True):
        data.foreach_get("vector", into.ravel())
    return values


def as_in_a_render(scene, water, folder):
    """The vertices and faces that an exporter finds in a render's graph."""
    found = []

    def note(_, graph):
        if graph.mode == "RENDER":
            mesh = water.evaluated_get(graph).data
            places, corners = np.empty((len(mesh.vertices), 3), np.float32), np.empty((len(mesh.polygons), 4), np.int32)
            mesh.attributes["position"].data.foreach_get("vector", places.ravel())
            mesh.loops.foreach_get("vertex_index", corners.ravel())
            found[:] = places, corners

    playback.show(water, scene, for_render=True)
    bpy.app.handlers.depsgraph_update_post.append(note)
    try:
        with unnoticed(scene):
            path = str(folder / "nothing.obj")
            bpy.ops.wm.obj_export(
                filepath=path, export_eval_mode="DAG_EVAL_RENDER", export_animation=True, end_frame=0, start_frame=1
            )
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(note)
    return found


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


def linked_object(name, data=None, collection=None):
    item = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(item)
    return item


def box(name, place, size, collection=None):
    mesh = bpy.data.meshes.new(name)
    corners = np.stack(np.meshgrid(*[(-0.5, 0.5)] * 3, indexing="ij"), -1).reshape(-1, 3) * size
    mesh.from_pydata(corners, [], [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    item = linked_object(name, mesh, collection)
    item.location = place
    return item


def collection(name):
    made = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(made)
    return made


def keyed(owner, path, values, index=-1):
    """`values` is by frame."""
    for frame, value in values.items():
        getattr(owner, path).__setitem__(index, value) if index >= 0 else setattr(owner, path, value)
        owner.keyframe_insert(path, index=index, frame=frame)


def pushed_down(item, start=1):
    animation = item.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    animation.action = None
    return strip


def rail(start, end):
    curve = bpy.data.curves.new("Rail", "CURVE")
    curve.dimensions, curve.use_path = "3D", True
    points = curve.splines.new("POLY").points
    points.add(1)
    points[0].co, points[1].co = (*start, 1), (*end, 1)
    return linked_object("Rail", curve)


def place(item, frame):
    bpy.context.scene.frame_set(frame)
    return np.array(item.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world)


def afloat(water, *items):
    select(*items, water)
    bpy.context.view_layer.objects.active = water
    bpy.ops.swashline.float_objects()
    return items[0]


def is_marked(water, frame):
    bpy.context.scene.frame_set(frame)
    evaluated = water.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return "missing" in evaluated.data.attributes and attribute(water, "missing").min() == 1
