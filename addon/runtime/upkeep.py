"""Keeps waters, their children and their floats in order while the artist duplicates, moves and deletes things."""

from typing import Any

import bpy

from ..datablocks import children
from ..datablocks.duplicates import make_independent
from ..datablocks.floats import tidy_floats
from ..datablocks.following import follow_collections, follow_visibility
from ..datablocks.hulls import sync_hulls
from ..datablocks.migrations import is_behind, upgrade_file
from ..datablocks.sync import apply_display, apply_time_stretch
from ..reading.placement import time_stretch
from ..settings.migrations import is_newer, migrate
from ..settings.properties import waters, why_read_only
from . import bakes
from .change_detection import display_changed
from .sessions import forget_missing, session_of


def adopt_waters() -> None:
    """Some may have been duplicated, or have come from an older file."""
    found, originals = sorted(waters(bpy.data.objects), key=lambda item: item.session_uid), dict[str, Any]()
    for water in found:
        if not is_newer(water):
            migrate(water)
        if (original := originals.setdefault(water.swashline.identity, water)) != water:
            make_independent(water, original)
    if any(map(is_behind, found)):
        upgrade_file()


def follow_settings(water: Any, scene: Any) -> None:
    """Those that need no new simulation."""
    first = session_of(water).display is None
    if not why_read_only(water) and display_changed(water):
        apply_display(water)
        if not first:
            sync_hulls(water)
        if water.swashline.bake.frames and not first:
            bakes.retime(water)
    apply_time_stretch(water, time_stretch(scene))


def lead_children(water: Any, scene: Any) -> None:
    session, now = session_of(water), {collection.session_uid for collection in water.users_collection}
    follow_collections(water, has_moved=session.collections not in (None, now))
    session.collections = now
    follow_visibility(water, scene)


def tidy(scene: Any, present: Any) -> None:
    """`present` are the scene's waters."""
    adopt_waters()
    forget_missing()
    children.remove_orphans(scene)
    tidy_floats()
    for water in present:
        lead_children(water, scene)
        follow_settings(water, scene)
        if not (why_read_only(water) or is_newer(water)):
            sync_hulls(water)
