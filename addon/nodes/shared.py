"""Groups that all the waters of a file use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import bpy

from . import stamps
from .builder import Tree

Build = Callable[[str], Any]
RECIPES: dict[str, Build] = {}
_private: list[dict[str, Any]] = []


def shared(name: str) -> Callable[[Build], Callable[[], Any]]:
    """Turns a function that builds a group into one that finds it, and builds it only if need be."""

    def register(build: Build) -> Callable[[], Any]:
        RECIPES[name] = build
        return partial(_find_or_build, name)

    return register


def _find_or_build(name: str) -> Any:
    current = (group for group in bpy.data.node_groups if stamps.KEY in group and stamps.is_ours(group))
    found = next((group for group in current if _is_current(group, name)), None)
    if not _private:
        return found or RECIPES[name](name)
    if name not in _private[-1]:
        usable = found and not stamps.is_edited(found) and not any(node.type == "GROUP" for node in found.nodes)
        _private[-1][name] = found if usable else RECIPES[name](name)
    return _private[-1][name]


def _is_current(group: Any, name: str) -> bool:
    stamp = stamps.stamp_of(group)
    return stamp.recipe == name and stamps.is_checked(group) and not stamp.newest


@contextmanager
def afresh() -> Iterator[None]:
    """What is built meanwhile holds nothing that an artist has edited, and can be rewired without touching a water."""
    _private.append({})
    try:
        yield
    finally:
        _private.pop()


def own_group(name: str, build: Callable[[Any, None], None]) -> Any:
    """It does nothing, until it is built from the water's data."""
    group = Tree.group(f"Swashline {name}", "GeometryNodeTree").tree
    build(group, None)
    stamps.amend(group, build="")  # so that an upgrade builds it too
    return group
