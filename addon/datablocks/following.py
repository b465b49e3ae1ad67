"""A water's children are hidden, held out and moved between collections with it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..reading.animation import animated_paths
from ..reading.cast import floats_of
from ..settings.properties import CHILDREN, why_read_only
from .children import mirror
from .floats import helper_of

OWN_VALUES = "swashline_own_values"  # of a child, for each switch that it has from the water for now
USUAL = {"hide_viewport": False, "hide_render": False, "is_holdout": False, "is_shadow_catcher": False}
USUAL |= {f"visible_{rays}": True for rays in ("camera", "diffuse", "glossy", "transmission", "volume_scatter")}


def _children(water: Any) -> list[Any]:
    return list(filter(None, (getattr(water.swashline, name) for name in CHILDREN)))


def _follow(child: Any, name: str, now: bool, wanted: bool | None, change: Callable[[bool], None]) -> None:
    """With nothing wanted it gets its own value back, so a seabed that the artist hid stays hidden."""
    own = dict(child.get(OWN_VALUES, {}))
    if wanted is not None and name not in own:
        child[OWN_VALUES] = own | {name: now}
    elif wanted is None and name in own:
        wanted = bool(own.pop(name))
        child[OWN_VALUES] = own
    if wanted not in (None, now):
        change(bool(wanted))


def _follow_switch(water: Any, child: Any, name: str, is_animated: bool) -> None:
    """An animated switch is passed on by a driver, which works without the extension."""
    usual, now = USUAL[name], getattr(child, name)
    driven = bool(child.animation_data and child.animation_data.drivers.find(name))
    borrowed = child.get(OWN_VALUES, {}).get(name)
    if driven and (borrowed is None or why_read_only(water)):  # the effect's own driver, or the artist's
        return
    if is_animated and (now if borrowed is None else bool(borrowed)) == usual and not why_read_only(water):
        if not driven:
            child[OWN_VALUES] = dict(child.get(OWN_VALUES, {})) | {name: usual}
            mirror(child, water, name)
        return
    if driven:
        child.driver_remove(name)
    _follow(child, name, now, None if getattr(water, name) == usual else not usual, partial(setattr, child, name))


def follow_visibility(water: Any, scene: Any) -> None:
    animated = animated_paths(water)
    for child in _children(water):
        for name in USUAL:
            _follow_switch(water, child, name, name in animated)
        for layer in scene.view_layers:
            if all(layer.objects.get(item.name) == item for item in (water, child)):
                now, wanted = child.hide_get(view_layer=layer), water.hide_get(view_layer=layer) or None
                _follow(child, f"eye {layer.name}"[:60], now, wanted, partial(child.hide_set, view_layer=layer))


def _is_ours(collection: Any) -> bool:
    return not (collection.library or collection.override_library)


def follow_collections(water: Any, has_moved: bool) -> None:
    """A library's water may have been linked without its children, which then join it."""
    homes, from_library = water.users_collection, bool(why_read_only(water))
    if not (homes and (has_moved or from_library)):
        return
    for child in filter(None, [*_children(water), *map(helper_of, floats_of(water))]):
        old = child.users_collection
        if (has_moved and old) or (from_library and not old):
            for collection in filter(_is_ours, set(homes) - set(old)):
                collection.objects.link(child)
            for collection in filter(_is_ours, set(old) - set(homes)):
                collection.objects.unlink(child)
