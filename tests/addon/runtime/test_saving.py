"""No file loses its bake, whatever is done to it or to another."""

import itertools
import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, reopen, save
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test
from swashline.addon.datablocks.water_object import folder_of
from swashline.addon.runtime import bakes
from swashline.addon.runtime.bake_folders import owns
from swashline.addon.runtime.baking import Baking, stop_all
from swashline.addon.runtime.earlier_bakes import earlier_bakes
from swashline.sim.bake.bake import bake
from swashline.sim.bake.frame_format import SURFACE_LAYERS

pytestmark = pytest.mark.thorough


def small_water():
    return add_water(walls={"NORTH", "SOUTH", "EAST"}, cell_size=2.0, warm_up=0.5, device="CPU")


@pytest.mark.parametrize(("copy", "remap"), list(itertools.product([False, True], repeat=2)))
def test_each_file_gets_its_own_bake_whatever_is_pending_and_whatever_remap_says(tmp_path, copy, remap):
    water, other = small_water(), tmp_path / "away" / "deeper" / "b.blend"
    save(other)  # a file to overwrite, whose backup must survive
    overwritten = other.read_bytes()
    save(tmp_path / "home" / "a.blend")
    bpy.ops.swashline.bake()
    expected, water.swashline.seed = attribute(water, frame=4), 1
    bpy.ops.swashline.write_job()
    save(tmp_path / "home" / "a.blend")
    save(other, copy=copy, relative_remap=remap, compress=remap)
    if copy:
        bpy.ops.wm.save_mainfile()
    assert other.with_suffix(".blend1").read_bytes() == overwritten
    assert other.read_bytes().startswith(b"BLENDER") != remap
    for name, path in (("home", "a.blend"), ("away", "deeper/b.blend")):
        moved = shutil.move(tmp_path / name, tmp_path / f"only {name}")
        water = reopen(Path(moved, path))
        assert np.array_equal(attribute(water, frame=4), expected)
        assert folder_of(water).is_relative_to(moved)


@pytest.mark.parametrize("first", ["", "a.blend"])
@pytest.mark.slow
def test_undo_past_a_save_as_plays_the_new_files_own_copy_of_the_earlier_bake(tmp_path, first):
    water = small_water()
    if first:
        save(tmp_path / "home" / first)
    bpy.ops.ed.undo_push()
    expected = []
    for water.swashline.seed in (1, 2):
        bpy.ops.swashline.bake()
        expected.append(attribute(water, frame=4))
        bpy.ops.ed.undo_push()
    save(tmp_path / "away" / "deeper" / "b.blend")
    for step, shown in ((bpy.ops.ed.undo, expected[0]), (bpy.ops.ed.redo, expected[1])):
        step()
        water = bpy.data.objects["Water"]
        assert np.array_equal(attribute(water, frame=4), shown)
        assert owns(water, folder_of(water), bpy.data.filepath)
    assert len(earlier_bakes(water)) == 1


@pytest.mark.slow
def test_a_bake_that_ends_after_save_as_is_the_new_files(tmp_path):
    water = small_water()
    save(tmp_path / "a.blend")
    baking = Baking(water, bpy.context.scene)
    save(tmp_path / "away" / "b.blend")
    baking.wait(lambda progress: None)
    assert (folder_of(water).parents[1], bakes.fault_at(water, 6)) == (tmp_path / "away", "")


def test_an_autosave_finds_a_bake_that_the_first_save_has_moved(tmp_path):
    water = small_water()
    bpy.ops.swashline.bake()
    expected = attribute(water, frame=4)
    bpy.data.libraries.write(str(tmp_path / "autosave.blend"), {bpy.context.scene})  # no handler hears of it
    save(tmp_path / "a" / "first.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "autosave.blend"))
    water = bpy.data.objects["Water"]
    assert not bakes.fault_at(water, 4)
    assert np.array_equal(attribute(water, frame=4), expected)


def frames_in(folder, count):
    paths = [folder / f"{layer}_{number + 1:06}.exr" for layer in SURFACE_LAYERS for number in range(count)]
    return [path.read_bytes() if path.exists() else None for path in paths]


def folder_named_by(path):
    """Read from the file itself, without opening it."""
    with bpy.data.temp_data() as scratch:
        copy = shutil.copy(path, path.with_name("peek.blend"))
        with scratch.libraries.load(str(copy), link=True) as (found, wanted):
            wanted.images = [name for name in found.images if "surface" in name]
        named = [bpy.path.abspath(image.filepath, start=str(path.parent)) for image in wanted.images]
    return Path(os.path.normpath(named[0])).parent


class Played(NamedTuple):
    folder: Path
    frames: int
    files: list
    last_position: np.ndarray
    owner: Path  # the .blend that may free it


def artist_in(root):
    class Artist(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            bpy.ops.wm.read_homefile(use_empty=True)
            self.home = Path(tempfile.mkdtemp(dir=root))
            self.files = self.home / "a.blend", self.home / "other" / "b.blend"
            self.saved, self.freed, self.seen, self.baking = {}, set(), {}, None
            bpy.context.scene.frame_end = 3
            small_water()
            bpy.ops.ed.undo_push()
            self.bake()

        @property
        def water(self):
            return bpy.data.objects["Water"]

        def idle(self):
            return not self.baking

        def is_saved(self):
            return bool(bpy.data.filepath) and self.idle()

        def free_folders(self, *folders):
            self.freed |= {folder.name for folder in folders}
            owner = Path(bpy.data.filepath)
            self.saved = {
                path: one for path, one in self.saved.items() if one.folder not in folders or one.owner != owner
            }

        @rule(height=st.sampled_from([0.5, 0.8]), frames=st.sampled_from([2, 3, 5]))
        def edit(self, height, frames):
            self.water.swashline.wave_height, bpy.context.scene.frame_end = height, frames
            bpy.ops.ed.undo_push()

        @precondition(idle)
        @rule(height=st.sampled_from([0.5, 0.8, 1.1]), frames=st.sampled_from([2, 3, 5]))
        def edit_and_bake(self, height, frames):
            self.edit(height, frames)
            self.bake()

        def bake(self):
            bpy.ops.swashline.bake()
            bpy.ops.ed.undo_push()
            assert not bakes.fault_at(self.water, bpy.context.scene.frame_end)

        @precondition(idle)
        @rule()
        def begin_baking(self):
            self.baking = Baking(self.water, bpy.context.scene)

        @precondition(lambda self: self.baking)
        @rule(cancel=st.booleans())
        def end_baking(self, cancel):
            if cancel:
                self.baking.conclude()
            else:
                self.baking.wait(lambda progress: None)
            self.baking = None
            bpy.ops.ed.undo_push()

        @precondition(idle)
        @rule()
        def cancel_after_a_frame(self):
            job, _ = bakes.write_job(self.water, bpy.context.scene)
            bake(job, "cpu", cancelled=lambda: (job.folder / "motion_000001.exr").exists())

        @rule(which=st.integers(0, 1), copy=st.booleans(), remap=st.booleans())
        def save_as(self, which, copy, remap):
            path, water = self.files[which], self.water
            playing = folder_of(water)
            whole = playing and not bakes.fault_at(water, 1)
            frames, backup = water.swashline.bake.frames, path.with_suffix(".blend1")
            expected = whole and (frames_in(playing, frames), attribute(water, frame=frames))
            self.saved.pop(backup, None)
            if path in self.saved:
                self.saved[backup] = self.saved.pop(path)
            save(path, copy=copy, relative_remap=remap)
            if whole:
                self.saved[path] = Played(folder_named_by(path), frames, *expected, path)

        @precondition(lambda self: bpy.data.filepath)
        @rule()
        def save(self):
            self.save_as(self.files.index(Path(bpy.data.filepath)), copy=False, remap=True)

        @rule(which=st.integers(0, 1))
        def copy_outside_blender(self, which):
            if (path := self.files[which]) in self.saved:
                self.saved[Path(shutil.copy(path, path.with_name("copy.blend")))] = self.saved[path]

        @rule(steps=st.integers(1, 3))
        def undo(self, steps):
            for _ in range(steps):
                if bpy.ops.ed.undo.poll():
                    bpy.ops.ed.undo()

        @rule(which=st.sampled_from([None, 0, 1]))
        def revert_or_open(self, which):
            path = Path(bpy.data.filepath) if which is None else self.files[which]
            if path.is_file():
                stop_all()
                self.baking = None
                reopen(path)
                bpy.ops.ed.undo_push()

        @precondition(idle)
        @rule()
        def free(self):
            self.free_folders(*filter(None, [folder_of(self.water)]))
            bpy.ops.swashline.free_bake()
            bpy.ops.ed.undo_push()

        @precondition(is_saved)
        @rule()
        def clean_up(self):
            self.free_folders(*(one.folder for one in earlier_bakes(self.water)))
            bpy.ops.swashline.delete_bakes()

        @invariant()
        def every_saved_file_has_its_frames(self):
            for path, played in self.saved.items():
                assert frames_in(played.folder, played.frames) == played.files, path

        @invariant()
        def the_open_file_plays_what_it_always_did(self):
            folder, frames = folder_of(self.water), self.water.swashline.bake.frames
            if folder and folder.name not in self.freed:
                files = frames_in(folder, frames)
                assert None not in files
                assert self.seen.setdefault((folder.name, frames), files) == files

        def teardown(self):
            stop_all()
            for path, played in self.saved.items():
                assert np.array_equal(attribute(reopen(path), frame=played.frames), played.last_position), path

    return Artist


@pytest.mark.parametrize("sessions", [2, pytest.param(14, marks=pytest.mark.slow)])
def test_no_file_ever_loses_a_bake_that_was_not_freed(tmp_path, sessions):
    run_state_machine_as_test(artist_in(tmp_path), settings=settings(max_examples=sessions, stateful_step_count=30))
