"""What the command line does with the bpy wheel."""

from pathlib import Path
from typing import Any

import bpy

from ..sim.core.errors import InputError
from ..sim.core.progress import Report
from . import register
from .authoring import demo
from .runtime.baking import Baking
from .settings.properties import waters


def _bake(water: Any, scene: Any, device: str | None, report: Report) -> None:
    chosen = water.swashline.device
    water.swashline.device = device.upper() if device else chosen
    baking = Baking(water, scene)
    water.swashline.device = chosen
    baking.wait(report)


def bake_blend(path: Path, device: str | None, report: Report) -> None:
    """Bake every water of a file, and save it. Blender keeps the old file as .blend1."""
    register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()))
    except RuntimeError as error:
        raise InputError(f"Blender {bpy.app.version_string} cannot open {path}: {str(error).strip()}") from error
    found = [water for water in waters(bpy.data.objects) if water.users_scene]
    if not found:
        raise InputError(f"{path} has no Swashline water. Add one in Blender, and save.")
    if bpy.data.version[:2] > bpy.app.version[:2]:
        raise InputError(
            f"{path} is from a newer Blender than this bpy, and saving it would lose data. Use a newer bpy."
        )
    for water in found:
        _bake(water, water.users_scene[0], device, report)
    bpy.ops.wm.save_mainfile()


def make_demo(folder: Path, frames: int, device: str | None, report: Report, size: tuple[int, int]) -> Path:
    blend = folder.absolute() / "demo.blend"
    if blend.exists():
        raise InputError(f"{blend} is already there. Choose another folder, or remove it.")
    bpy.ops.wm.read_homefile(use_empty=True)
    register()
    scene = bpy.context.scene
    scene.frame_end, scene.render.engine, scene.cycles.samples = frames, "CYCLES", 24
    scene.render.resolution_x, scene.render.resolution_y = size
    water = demo.add_demo(bpy.context)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    _bake(water, scene, device, report)
    scene.frame_set(frames)
    scene.render.filepath = "//demo.png"
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_mainfile()
    bpy.ops.render.render(write_still=True)
    return blend.with_suffix(".png")
