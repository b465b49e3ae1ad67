"""Small pieces of layout that panels and dialogs share."""

import textwrap
import time
from collections.abc import Iterable
from typing import Any

from ..runtime.earlier_bakes import EarlierBake, what_differs
from ..runtime.saving import played_by_the_saved_file
from ..settings.setting import Setting


def draw_settings(layout: Any, owner: Any, rows: Iterable[Setting]) -> None:
    column = layout.column()
    for row in rows:
        if row.shown(owner):
            (column.row() if row.drawn(owner).get("expand") else column).prop(owner, row.name, **row.drawn(owner))


def say(layout: Any, context: Any, text: str, icon: str = "INFO", width: int | None = None) -> None:
    """Wrapped to the region, or to a dialog's `width`."""
    column = layout.column(align=True)
    column.alert = icon == "ERROR"
    room = width or (context.region.width if context.region else 300) / (context.preferences.system.ui_scale or 1)
    for index, line in enumerate(textwrap.wrap(text, max(int(room / 7.4) - 6, 20))):
        column.label(text=line, icon="BLANK1" if index else icon)


def size_text(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def draw_bake(layout: Any, context: Any, water: Any, bake: EarlierBake, width: int | None = None) -> None:
    column = layout.column(align=True)
    column.label(text=time.strftime("%d %b %Y, %H:%M", time.localtime(bake.made)), icon="TIME")
    column.label(text=f"{bake.frames} frames, {size_text(bake.size)}", icon="DISK_DRIVE")
    say(column, context, ", ".join(what_differs(water, context.scene, bake)) or "The same settings", "OPTIONS", width)
    if played_by_the_saved_file(bake.folder):
        say(column, context, "The saved file plays this one", "FILE_BLEND", width)
