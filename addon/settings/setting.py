"""One row of a table of settings, and short ways of writing each kind."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from bpy import props

IN_SCENE_UNITS = ("LENGTH", "VELOCITY", "ACCELERATION")


class Setting(NamedTuple):
    name: str
    blender: Any  # the property's declaration
    feeds: Any = None  # a dataclass whose field of this name gets the value, in metres and seconds
    per: float = 1.0  # the setting's units in one of that field's
    shown: Callable[[Any], Any] = lambda settings: True
    drawn: Callable[[Any], dict[str, Any]] = lambda settings: {}  # more arguments for the panel's row
    display_only: bool = False  # it needs no new simulation
    in_preset: bool = True  # off for what belongs to the place or the shot, and not to the sea

    @property
    def in_scene_units(self) -> bool:
        return self.blender.keywords.get("unit") in IN_SCENE_UNITS


def declare(kind: Any, name: str, label: str, tip: str, keyed: bool = False, **more: Any) -> Setting:
    """`more` holds fields of the `Setting`, and arguments for Blender. A setting that feeds a field has its default."""
    ours = {key: more.pop(key) for key in Setting._fields if key in more}
    if feeds := ours.get("feeds"):
        default = feeds.__dataclass_fields__[name].default
        more.setdefault("default", default * ours["per"] if "per" in ours else default)
    more.setdefault("options", {"ANIMATABLE"} if keyed else set())
    if keyed:
        more["update"] = lambda settings, context: settings.id_data.update_tag()  # a script's change would go unseen
    return Setting(name, kind(name=label, description=tip, **more), **ours)


def number(name: str, label: str, tip: str, low: float = 0.0, high: float = 1e6, **more: Any) -> Setting:
    return declare(props.FloatProperty, name, label, tip, min=low, max=high, **more)


def length(name: str, label: str, tip: str, **more: Any) -> Setting:
    return number(name, label, tip, unit="LENGTH", **more)


def seconds(name: str, label: str, tip: str, **more: Any) -> Setting:
    return number(name, label, tip, low=0.01, subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE", **more)


def choice(name: str, label: str, tip: str, *items: tuple[str, str, str], **more: Any) -> Setting:
    return declare(props.EnumProperty, name, label, tip, items=items, **more)


angle = partial(declare, props.FloatProperty, subtype="ANGLE")
count = partial(declare, props.IntProperty)
switch = partial(declare, props.BoolProperty)
text = partial(declare, props.StringProperty)
pair = partial(declare, props.FloatVectorProperty, size=2)
