"""Marks each tree that Swashline builds, so that a later release can tell it from one that an artist has edited."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ... import __version__
from ...sim.bake.frame_format import DETAIL_PANELS, DROP_LAYERS, SURFACE_LAYERS
from ...sim.surface.frame import ATTRIBUTES
from .digests import digest
from .released import UNSTAMPED

KEY = "swashline"
BUILT_FROM = "swashline_built_from"  # on a group that is built again only when this would differ
# These are built from a water's own data, and again whenever that changes.
FROM_DATA = tuple(
    f"Swashline {name}"
    for name in (
        "Playback",
        "Baked Frame",
        "Far Waves",
        "Wet Ground",
        "Spray",
        "Camera Mesh",
        "Added Waves",
        "Detail Regions",
        "Curl",
        "Curl Spray",
        "Falls",
        "Wakes",
        "Hulls",
    )
)
# Some groups are traced from kernels.
_CODE = (
    "addon/nodes/*.py",
    "kernels/waves/*.py",
    "kernels/surface/*.py",
    "kernels/flow/nesting.py",
    "kernels/curl/*.py",
    "sim/whitewater/lace.py",
)


class Stamp(NamedTuple):
    recipe: str  # the name that it was built under
    digest: str = ""  # as it was built
    build: str = ""  # of the Swashline that last built or checked it
    newest: str = ""  # if that Swashline would build something else, which
    edited: bool = False  # when it was last checked
    declined: str = ""  # the `newest` that the artist did not want


@cache
def this_build() -> str:
    """It changes with the code of the nodes, so that there is no number to forget to raise."""
    paths = (path for pattern in _CODE for path in sorted(Path(__file__).parents[2].glob(pattern)))
    texts = [path.read_text(encoding="utf-8") for path in paths]
    sources = texts, ATTRIBUTES, SURFACE_LAYERS, DROP_LAYERS, DETAIL_PANELS
    return f"{__version__}+{hashlib.sha256(repr(sources).encode()).hexdigest()[:8]}"


def _release(build: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", build.partition("+")[0])]


def stamp_of(tree: Any) -> Stamp:
    stored: dict[str, Any] = tree[KEY].to_dict() if KEY in tree else {"recipe": re.sub(r"\.\d+$", "", tree.name)}
    return Stamp(**{name: value for name, value in stored.items() if name in Stamp._fields})


def amend(tree: Any, **changes: Any) -> None:
    tree[KEY] = stamp_of(tree)._replace(**changes)._asdict()


def recipe_of(tree: Any) -> str:
    return stamp_of(tree).recipe


def digest_of(tree: Any) -> str:
    return digest(tree, recipe_of)


def stamp(tree: Any) -> None:
    tree[KEY] = Stamp(recipe_of(tree), digest_of(tree), this_build())._asdict()


def _described(source: Any) -> Any:
    if isinstance(source, dict):
        return _described([*source.items()])
    if isinstance(source, tuple | list):
        return [_described(part) for part in source]
    return (source.name_full, source.session_uid) if isinstance(source, bpy.types.ID) else source


def build_if_changed(group: Any, build: Callable[[], object], source: Any) -> None:
    """Most edits leave a group as it is, and building takes a while. `source` is all that it is built from."""
    found = hashlib.sha256(repr((_described(source), this_build())).encode()).hexdigest()[:16]
    if group.get(BUILT_FROM) != found:
        build()
        group[BUILT_FROM] = found


def is_ours(tree: Any) -> bool:
    """Swashline's, and this file's to change. A later release's is left as it is."""
    found = stamp_of(tree)
    named = KEY in tree or found.recipe in UNSTAMPED.values()
    return named and not (tree.library or tree.override_library) and _release(found.build) <= _release(__version__)


def is_checked(tree: Any) -> bool:
    return stamp_of(tree).build == this_build()


def is_edited(tree: Any) -> bool:
    if built := stamp_of(tree).digest:
        return digest_of(tree) != built
    return digest(tree, recipe_of, outline=recipe_of(tree) in FROM_DATA) not in UNSTAMPED


def is_offered(tree: Any) -> bool:
    """Whether the panel should offer to upgrade it."""
    found = stamp_of(tree)
    return KEY in tree and bool(found.edited) and found.newest not in ("", found.declined) and is_ours(tree)
