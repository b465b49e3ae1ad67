"""Follows docs/architecture.md on a copy of the source: a new setting, attribute and part each work as it says."""

import os
import shutil

import pytest
from scenes import ROOT, python

START = """
import os, sys, numpy as np, bpy, swashline
sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))  # Blender 4.5 can hang as it exits
assert sys.argv[1] in swashline.__file__
sys.path.append(sys.argv[2])
from blender_scenes import *
from swashline.addon.runtime import bakes, playback
from swashline.sim.bake.bake import bake
from swashline.sim.bake.job import Job
swashline.register()
"""
# Bakes that were made before the change: this release's, and an earlier one's.
STORED_BAKES_HOLD = """
for path in ("now/shot.blend", "then/shot.blend"):
    water = reopen(path)
    assert not playback.refresh(water, bpy.context.scene).stale_bake, path
    assert not bakes.fault_at(water, 2), path
    assert "missing" not in water.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes
    assert Job.load(bakes.folder_of(water)).sound_frames() >= 2
water = reopen("now/shot.blend")
"""


@pytest.fixture
def grown(blender, scene, tmp_path):
    """Runs a script on a copy of the source, in which each `(path, old, new)` has been applied."""
    from blender_scenes import baked, cube, select

    water = baked(tmp_path / "now" / "shot.blend")
    select(cube(1, (-20, 0, 0)), water)
    blender.ops.swashline.float_objects()
    blender.ops.swashline.bake()
    blender.ops.wm.save_mainfile()
    shutil.copytree(ROOT / "tests" / "stored" / "version-1-coast", tmp_path / "then")
    package = tmp_path / "source" / "swashline"
    for name in ("addon", "kernels", "sim"):
        shutil.copytree(ROOT / name, package / name)
    for name in ("__init__.py", "cli.py"):
        shutil.copy(ROOT / name, package)

    def run(edits, script):
        for name, old, new in edits:
            path = package / name
            path.parent.mkdir(exist_ok=True)
            text = path.read_text(encoding="utf-8") if old else ""
            assert text.count(old) == 1, (name, old)
            path.write_text(text.replace(old, new), encoding="utf-8")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(package.parent), str(ROOT)])}
        environment["PWD"] = str(tmp_path)  # where Blender 4.5 looks for relative paths
        whole = f"{START}{script}\nsys.stdout.flush(); os._exit(0)"
        done = python("-c", whole, package, ROOT / "tests", env=environment, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_a_setting_takes_two_files_and_leaves_stored_bakes_up_to_date(grown):
    rows = """PHYSICS = (
    number("evaporation", "Evaporation", "", **CONTROL), number("sets", "Sets", "", feeds=SeaState),
    switch("mist", "Mist", "", feeds=Setup),"""
    edits = [
        ("addon/settings/table.py", "PHYSICS = (", rows),
        ("sim/core/controls.py", "    tide: float", "    evaporation: float = 0.3\n    tide: float"),
        # The same for each other kind of setting.
        ("sim/waves/sea.py", "    seed: int", "    sets: float = 0.7\n    seed: int"),
        ("sim/scene/setup.py", "    model: int", "    mist: bool = True\n    model: int"),
        ("addon/settings/table.py", "BODY = (", 'BODY = (number("keel", "Keel", "", **OF_FLOAT),'),
        ("sim/scene/body.py", "    drag: float", "    keel: float = 0.1\n    drag: float"),
    ]
    script = """
folder, bpy.context.scene.frame_end, seen = bakes.folder_of(water), 8, []
job, _ = bakes.write_job(water, bpy.context.scene)
bake(Job.load(folder), "cpu", seen.append)
assert (job.folder, seen[0].done) == (folder, 6)
for owner, name in ((water.swashline, "evaporation"), (water.swashline, "sets"), (water.swashline, "mist"),
                    (bpy.data.objects["Cube"].swashline_body, "keel")):
    setattr(owner, name, 0)
    assert playback.refresh(water, bpy.context.scene).stale_bake, name
    owner.property_unset(name)
    assert not playback.refresh(water, bpy.context.scene).stale_bake, name
water.swashline.evaporation = 2
assert Job.load(bakes.write_job(water, bpy.context.scene)[0].folder).setup.controls_at(0).evaporation == 2
"""
    grown(edits, STORED_BAKES_HOLD + script)


@pytest.mark.slow
def test_an_attribute_takes_three_files(grown):
    edits = [
        ("sim/surface/frame.py", "    foam: A", "    lift: Annotated[Floats, Attribute()]\n    foam: A"),
        ("kernels/surface/draw.py", "    out_wet: S", "    out_lift: Singles\n    out_wet: S"),
        ("kernels/surface/draw.py", "    put(f.out_wet", "    put(f.out_lift, water.w)\n    put(f.out_wet"),
        (
            "sim/bake/frame_format.py",
            '    "motion": ',
            '    "extra": Layer((Channel("lift", 2**-8),)),\n    "motion": ',
        ),
    ]
    script = """
select(water)
bpy.ops.swashline.free_bake()
lift = attribute(water, "lift", 3)
assert lift.any() and np.allclose(lift, attribute(water, "velocity")[:, 2:] / water.swashline.time_scale, atol=1e-5)
bpy.ops.swashline.bake()
assert abs(attribute(water, "lift", 3) - lift).max() < 0.004
water.swashline.viewport_detail = "HALF"
assert 0 < len(attribute(water, "lift", 3)) < len(lift) and attribute(water, "lift").any()
"""
    grown(edits, STORED_BAKES_HOLD + script)


KERNEL = """
from typing import NamedTuple
from ..compute.language import Plane, here, pointwise, put, record

@record
class AgeArrays(NamedTuple):
    age: Plane

@record
class AgeParams(NamedTuple):
    dt: float

@pointwise
def grow_older(f: AgeArrays, p: AgeParams) -> None:
    put(f.age, here(f.age) + p.dt)
"""
PART = """
from ...kernels.ageing.older import AgeParams, grow_older
from ...kernels.compute.fields import GridField
from ..surface.scene_part import ScenePart

class Ageing(ScenePart):
    @classmethod
    def create(cls, given):
        return cls(given.simulation.level.grid) if given.simulation else None

    def __init__(self, grid):
        self.grid, self.age = grid, GridField(grid)

    def prepare(self, tick):
        self.grid.send(AgeParams(tick.seconds))
        return True

    def launches(self):
        yield self.grid.launch(grow_older, age=self.age)

    def state(self):
        return {"age": self.age}
"""


@pytest.mark.slow
def test_a_part_takes_its_own_folders_and_one_list(grown):
    edits = [
        ("kernels/ageing/older.py", "", KERNEL),
        ("sim/ageing/ageing.py", "", PART),
        ("sim/playback/parts.py", "PARTS: ", "from ..ageing.ageing import Ageing\nPARTS: "),
        ("sim/playback/parts.py", ")\n", ", Ageing)\n"),
    ]
    script = """
from swashline.kernels.catalog import KERNELS
assert "grow_older" in [kernel.name for kernel in KERNELS]
select(water)
bpy.ops.swashline.free_bake()
ages = []
for frame in (1, 49, 25):
    bpy.context.scene.frame_set(frame)
    ages.append(playback.refresh(water, bpy.context.scene).player.timeline.parts[-1].age.get().max())
assert np.allclose(np.diff(ages) / water.swashline.time_scale, [2, -1], atol=1e-3), ages
"""
    grown(edits, STORED_BAKES_HOLD + script)
