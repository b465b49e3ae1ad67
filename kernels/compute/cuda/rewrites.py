"""Edits to the compiler's PTX. Each one checks that it took effect, since a miss would only be slow or wrong."""

import re

from ..device import DeviceError
from .target import ENTRY, OLDEST_CHIP, PTX_VERSION


def _require(done: object, what: str) -> None:
    if not done:
        raise DeviceError(
            f"The GPU kernels are not as Swashline expects: it could not {what}. Install a built zip, or the "
            "package with its `cuda` extra, which pins the compiler."
        )


def finished(text: str, staged: bool) -> str:
    """Name the entry, drop the inlined helpers, admit older chips, and use the quick division and loads."""
    text = re.sub(r"_Z5entry\w+?(?=\(|_param_)", ENTRY, text)
    _require(f".entry {ENTRY}(" in text, "name the entry")
    if not re.search(r"^\s*call", text, re.MULTILINE):
        text = re.sub(r"^\.visible \.func.*?^}\n", "", text, flags=re.MULTILINE | re.DOTALL)
    text = re.sub(r"^\s*//.*\n", "", text, flags=re.MULTILINE)
    header = ".version {}\n.target sm_{}{}".format(PTX_VERSION, *OLDEST_CHIP)
    text, count = re.subn(r"^\.version \S+\s+\.target \w+", header, text, flags=re.MULTILINE)
    _require(count == 1, "set the oldest chip and driver")
    # These are within two units in the last place; the exact forms cost ten times as much.
    text = re.sub(r"\b(div|sqrt|rcp)\.rn\.f32", r"\1.approx.ftz.f32", text)
    _require(not re.search(r"\b(div|sqrt|rcp)\.r[nzmp]\S*\.f32", text), "replace every exact division")
    if staged:  # it never writes an array that it reads, so the driver may share and reorder its loads
        _require("ld.global.f32" in text, "find the loads")
        text = text.replace("ld.global.f32", "ld.global.nc.f32")
    return text


def with_constants(text: str, constants: dict[int, int]) -> str:
    """Fix some integer arguments, by their places, for the driver's compiler to fold."""

    def fixed(load: re.Match[str]) -> str:
        register, place = load[1], int(load[2])
        return (
            f"mov.b{64 if 'd' in register else 32} {register}, {constants[place]};" if place in constants else load[0]
        )

    edited = re.sub(rf"ld\.param\.[us]32\s+(%rd?\d+), \[{ENTRY}_param_(\d+)\];", fixed, text)
    missed = [place for place in constants if f"[{ENTRY}_param_{place}]" in edited]
    _require(not missed and (edited != text or not constants), "fix the row lengths")
    return edited
