"""Run by .ci/windows in Windows' own Python: installs the zip, then bakes, cancels, resumes and frees.

Files are held open throughout, as a player or a virus scanner holds them. The Visual C++ runtime is only where
Blender keeps it, and not where a worker would look by itself.
"""

import ctypes
import importlib
import os
import sys
import time
import traceback
from contextlib import ExitStack
from pathlib import Path

WORK, HOME = Path(sys.argv[1]), Path(sys.executable).parent
PACKAGE, FRAMES = "bl_ext.user_default.swashline", 240


def part(name):
    return importlib.import_module(f"{PACKAGE}.{name}")


def hold_open(stack, folder):
    for path in folder.iterdir():
        stack.enter_context(path.open("rb"))


def frames_in(folder):
    return {path.name: part("sim.bake.images")._read(path).tobytes() for path in folder.glob("*.exr")}


def install(bpy):
    bpy.ops.wm.read_homefile(use_empty=True)
    zip_file = str(next(WORK.glob("*.zip")))
    bpy.ops.extensions.package_install_files(filepath=zip_file, repo="user_default", enable_on_install=True)
    bpy.ops.mesh.primitive_grid_add(size=80, location=(0, 0, -1), rotation=(0, -0.06, 0))
    bpy.ops.swashline.add_water(cell_size=1.0)
    water = bpy.context.object
    bpy.ops.mesh.primitive_cube_add(location=(-20, 0, 0))
    bpy.ops.swashline.float_objects()
    bpy.context.scene.frame_end = FRAMES
    bpy.ops.wm.save_as_mainfile(filepath=str(WORK / "shot.blend"))
    return water


def cancel_after(bpy, water, frames):
    """Returns the frames that the worker found done when it began."""
    baking = part("addon.runtime.baking").Baking(water, bpy.context.scene)
    while baking.poll() and baking.worker.progress().get("done", 0) < frames:
        time.sleep(0.01)
    baking.conclude()
    assert frames <= water.swashline.bake.frames < FRAMES, water.swashline.bake.frames
    return int(baking.worker.log.read_text(encoding="utf-8").split('"done": ')[1].split(",")[0])


def check_baking(bpy, water):
    scene, bake, folder_of = bpy.context.scene, water.swashline.bake, part("addon.datablocks.water_object").folder_of
    assert cancel_after(bpy, water, 20) == 0
    folder, done = folder_of(water), bake.frames
    with ExitStack() as held:
        hold_open(held, folder)
        scene.frame_set(10)
        assert cancel_after(bpy, water, done + 20) == done
        hold_open(held, folder)
        bpy.ops.swashline.bake()
        assert (folder_of(water), bake.frames) == (folder, FRAMES)
        resumed = frames_in(folder)
        print("Cancelled twice, and resumed with every file open")

        scene.frame_end += 5
        bpy.ops.swashline.bake()
        assert frames_in(folder_of(water)).items() > resumed.items()
        print("Extended with its job open")
    bpy.ops.swashline.delete_bakes()

    job = part("sim.bake.job").Job.load(folder_of(water))
    job.folder, job.frames = WORK / "unbroken", FRAMES
    job.save()
    part("sim.bake.bake").bake(job, "cpu")
    assert frames_in(job.folder) == resumed
    print("The frames equal an unbroken bake's")

    folder = folder_of(water)
    with (folder / "motion_000002.exr").open("rb"):
        bpy.ops.swashline.free_bake()
        assert sorted(path.name for path in folder.iterdir()) == ["job.npz", "motion_000002.exr", "owner.txt"]
    bpy.ops.swashline.delete_bakes()
    assert not list(folder.parent.iterdir())
    print("Freed round an open file, and cleaned up after it")


def check_machine(bpy, water):
    profile = Path(bpy.utils.extension_path_user(PACKAGE))
    bpy.ops.swashline.save_preset(name="Mine")
    assert (profile / "presets" / "Mine.json").exists()
    longest = max(len(str(path.relative_to(profile))) for path in profile.rglob("*"))
    assert longest < 100, longest
    print(f"The longest path in the extension's folder has {longest} characters")

    part("addon.runtime.worker")._library_folders = list
    try:
        bpy.ops.swashline.bake()
    except RuntimeError as error:
        assert "Numba does not load" in str(error) and "Visual C++" in str(error), error
        assert "NVIDIA" not in str(error), error
    else:
        raise AssertionError("A worker found a Visual C++ runtime by itself, so the checks above prove less")
    print("A worker with no Visual C++ runtime says so")


def main():
    for name in ("msvcp140.dll", "msvcp140_1.dll", "msvcp140_2.dll", "msvcp140_atomic_wait.dll"):
        ctypes.CDLL(str(HOME / "blender.crt" / name))
    os.environ["BLENDER_USER_RESOURCES"] = str(WORK / "profile")
    import bpy

    water = install(bpy)
    check_baking(bpy, water)
    check_machine(bpy, water)


if __name__ == "__main__":
    status = 1
    try:
        main()
        status = 0
    except Exception:
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(status)  # Blender 4.5 can hang while the interpreter shuts down
