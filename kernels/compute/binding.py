"""Checks the arrays that are bound to a kernel. Kernels index raw memory, so a mistake would be silent."""

import math
from typing import Any, NamedTuple

import numpy as np

from .device import ARRAYS, WIDTHS, Buffer, Device
from .language import CENTRES, Kernel

_ACCEPTED = {
    "field": ("grid", "profile"),
    "plane": ("grid",),
    "singles": ("singles",),
    "pairs": ("pairs",),
    "triples": ("triples",),
    "quads": ("quads",),
    "whole": ("grid", "singles", "pairs", "triples", "table"),
    "table": ("table",),
    "per_row": ("per_row",),
    "row_table": ("table",),
}
_DESCRIPTIONS = {
    "grid": "a value for each cell, with a halo",
    "profile": "one row that stands for all rows",
    "singles": "an output of one number a cell",
    "pairs": "an output of two numbers a cell",
    "triples": "an output of three numbers a cell",
    "quads": "four finer cells for each cell",
    "table": "a table",
    "per_row": "one number for each row",
}
UNREAD = "unread"


class BindingError(TypeError):
    """A kernel was given an array that does not fit it. The message names both."""


class View(NamedTuple):
    """An array as one launch sees it."""

    owner: Any  # the `DeviceArray`
    buffer: Buffer
    kind: str
    offset: int  # of cell (0, 0), in floats
    row: int  # floats from one row to the next
    extent: tuple[float, float]  # the rows and columns that it holds from there on
    location: str = CENTRES

    @property
    def address(self) -> int:
        return self.buffer.address + 4 * self.offset

    def at(self, row: int, column: int) -> "View":
        """Seen from another cell."""
        offset = self.offset + row * self.row + column * WIDTHS.get(self.kind, 1)
        inside = min(row, column) >= 0
        extent = (self.extent[0] - row, self.extent[1] - column) if inside else (0, 0)
        return self._replace(offset=offset, extent=extent)

    def component(self, index: int) -> "View":
        """One of the numbers that each cell of an output holds, for `gather`."""
        return self._replace(offset=self.offset + index)

    def every(self, rows: int) -> "View":
        """Only the first of each so many rows."""
        return self._replace(row=self.row * rows, extent=(math.ceil(self.extent[0] / rows), self.extent[1]))

    def in_quads(self) -> "View":
        """For a launch over cells twice as wide."""
        rows, columns = (size if math.isinf(size) else math.ceil(size / 2) for size in self.extent)
        return self._replace(kind="quads", row=2 * self.row, extent=(rows, columns))

    def flipped(self, rows: int) -> "View":
        """The first `rows` rows, last first."""
        return self.at(rows - 1, 0)._replace(row=-self.row, extent=(rows, self.extent[1]))

    def as_profile(self) -> "View":
        """The first row, for every row."""
        return self._replace(kind="profile", row=0, extent=(math.inf, self.extent[1]))

    def for_gathering(self) -> "View":
        """A profile too, whose one row then answers for all."""
        return self._replace(kind="grid")

    def overlapping(self) -> "View":
        """For a launch that reaches past this array, by a kernel that reads it only where the two overlap."""
        return self._replace(extent=(math.inf, math.inf))

    def unread(self) -> "View":
        """A stand-in for an array that this launch never reads."""
        return self._replace(kind=UNREAD)


def _problem(kernel: Kernel, name: str, view: Any, shape: tuple[int, int], device: Device) -> str:
    kind = kernel.kinds[name]
    if kind == "int":
        return "" if isinstance(view, int | np.integer) else f"must be an integer, not {type(view).__name__}"
    if not isinstance(view, View):
        return f"must be an array on the device, not {type(view).__name__}"
    if view.owner.device is not device:
        return "is on another device"
    if view.kind == UNREAD:
        return ""
    if view.kind not in _ACCEPTED[kind]:
        return (
            f"must be {' or '.join(_DESCRIPTIONS[one] for one in _ACCEPTED[kind])}, but is {_DESCRIPTIONS[view.kind]}"
        )
    if view.location != kernel.locations.get(name, view.location):
        return f"must lie on {kernel.locations[name]}, but lies on {view.location}"
    needed = shape if kind in WIDTHS else (shape[0], 0) if kind in ("per_row", "row_table") else (0, 0)
    if view.extent[0] < needed[0] or view.extent[1] < needed[1]:
        return f"is too small for a launch of {shape[0]} rows and {shape[1]} columns"
    return ""


def _check_planes(kernel: Kernel, views: dict[str, Any]) -> None:
    planes = [(name, views[name]) for name in kernel.locations if views[name].kind != UNREAD]
    users: dict[int, str] = {}
    for name, view in planes:
        if view.row != views[next(iter(kernel.locations))].row:
            raise BindingError(f"{kernel.name}: '{name}' is of another grid than '{planes[0][0]}'.")
        if (first := users.setdefault(view.address, name)) != name:
            raise BindingError(f"{kernel.name}: '{name}' is the same memory as '{first}'.")


def argument_words(kernel: Kernel, shape: tuple[int, int], device: Device, views: dict[str, Any]) -> list[int]:
    """A launch's arrays as integers, in the order that `codegen.arguments` names them."""
    wanted = [name for name, kind in kernel.kinds.items() if kind == "int" or kind in ARRAYS]
    for name in views.keys() - wanted:
        raise BindingError(f"{kernel.name}: it has no array '{name}'.")
    words = []
    for name in wanted:
        if problem := _problem(kernel, name, views[name], shape, device) if name in views else "is not bound":
            raise BindingError(f"{kernel.name}: '{name}' {problem}.")
        words += [views[name].address, views[name].row] if isinstance(views[name], View) else [int(views[name])]
    _check_planes(kernel, views)
    return words
