"""Keeps each .blend playing its own bake through Save As, Save Copy, undo and recovery."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...sim.core.errors import USER_ERRORS
from ..datablocks.water_object import folder_of
from ..settings.properties import waters
from .bake_folders import adopt, moved_to, own_copy, owned_folders, point_at
from .baking import running
from .sessions import complain


class _Handover(NamedTuple):
    """A bake on its way to the file that is being saved."""

    water: Any
    old: Path
    copy: Path


@dataclass
class _History:
    """Of the open file, since it was opened."""

    saving_from: str = ""
    handovers: list[_Handover] = field(default_factory=list)
    resaving: bool = False
    left_behind: dict[str, Path] = field(default_factory=dict)  # by Save As, and still named by undo steps
    played_when_saved: set[Path] = field(default_factory=set)


_history = _History()


def played_by_the_saved_file(folder: Path) -> bool:
    return folder in _history.played_when_saved


def _note_what_plays() -> None:
    folders = (folder_of(water) for water in waters(bpy.data.objects) if bpy.data.filepath)
    _history.played_when_saved = set(filter(None, folders))


def find_bakes() -> None:
    """An undo step or an autosave can name a folder that has moved, or that is now another file's."""
    blend = bpy.data.filepath
    for water in waters(bpy.data.objects):
        if named := folder_of(water):
            folder = moved_to(named) or named
            if (origin := _history.left_behind.get(folder.name)) and origin.is_dir():
                folder = own_copy(water, origin, blend)
            if folder != named:
                point_at(water, folder, blend)


def after_load() -> None:
    _history.left_behind.clear()
    find_bakes()
    _note_what_plays()


def before_save(target: str) -> None:
    old = bpy.data.filepath
    if _history.resaving:
        return
    _history.saving_from = old
    if not target or (old and Path(old) == Path(target)):
        return
    for water in waters(bpy.data.objects):
        playing = folder_of(water)
        _history.left_behind |= {folder.name: folder for folder in (*owned_folders(water, old), playing) if folder}
        if playing and playing.is_dir():
            try:
                copy = own_copy(water, playing, target)
            except USER_ERRORS as error:  # the new file then plays the old one's bake
                complain(water, error)
                copy = playing
            _history.handovers.append(_Handover(water, playing, copy))
            point_at(water, copy, old or target)  # Blender's Remap Relative carries the path to the new file


def _was_remapped(target: str, handover: _Handover) -> bool:
    """Blender does not tell a handler whether Remap Relative is on, so this looks at what it wrote."""
    if Path(bpy.data.filepath) == Path(target):
        return folder_of(handover.water) == handover.copy
    with bpy.data.temp_data() as scratch:
        with scratch.libraries.load(target, link=True) as (_, wanted):
            wanted.images = [handover.water.swashline.bake.folder_link.name]
        written = wanted.images[0].filepath.replace("\\", "/")
    return Path(os.path.normpath(bpy.path.abspath(written, start=str(Path(target).parent)))) == handover.copy


def _save_again(target: str) -> None:
    """As it has just been saved, but with no new backup, which would push out the real one."""
    preferences, is_copy = bpy.context.preferences, Path(bpy.data.filepath) != Path(target)
    backups, dirty = preferences.filepaths.save_version, preferences.is_dirty
    with Path(target).open("rb") as file:
        compress = file.read(7) != b"BLENDER"
    preferences.filepaths.save_version, _history.resaving = 0, True
    try:
        bpy.ops.wm.save_as_mainfile(filepath=target, copy=is_copy, compress=compress, relative_remap=False)
    finally:
        preferences.filepaths.save_version, preferences.is_dirty, _history.resaving = backups, dirty, False


def after_save(target: str, succeeded: bool) -> None:
    if _history.resaving:
        return
    handovers, _history.handovers, old = _history.handovers, [], _history.saving_from
    elsewhere = old and Path(old).parent != Path(target).parent
    if succeeded and elsewhere and not all(_was_remapped(target, handover) for handover in handovers):
        for water, _, copy in handovers:
            point_at(water, copy, target)
        _save_again(target)
    if not (succeeded and Path(bpy.data.filepath) == Path(target)):  # a copy, so this file keeps what it had
        for water, folder, _ in handovers:
            point_at(water, folder, old)
        return
    busy = {baking.job.folder for baking in running.values()}
    for water in waters(bpy.data.objects):
        for folder in set(owned_folders(water, "") if not old else ()) - busy:
            adopt(water, folder)
    _note_what_plays()
