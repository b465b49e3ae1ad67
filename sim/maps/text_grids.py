"""Reads Esri's ASCII grids, and lists of x, y and z."""

import itertools
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError
from .raster import Raster, place_by_guess, room_for

CHUNK = 1 << 22  # characters
NUMBER = r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?|[-+]?(?i:nan)"
COLUMNS = ("x|e|east.*|lon.*|lng", "y|n|north.*|lat.*", "z|h|elev.*|height.*|alt.*|depth.*|value|band.*")


def _numbers(path: Path, lines: list[str], first: int) -> Array:
    """`first` is the first line's number."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", DeprecationWarning)  # which is all that NumPy 1 says of a word
        try:
            return np.fromstring(text, sep=" ") if (text := " ".join(lines).strip()) else np.zeros(0)
        except (ValueError, DeprecationWarning):
            words = ((number, word) for number, line in enumerate(lines, first) for word in line.split())
            number, word = next(
                (one for one in words if not re.fullmatch(NUMBER, one[1]) or "," in one[1]), (first, "")
            )
            raise InputError(f"{path.name}, line {number}: '{word[:20]}' is not a number. Mend or remove it.") from None


def _header(file: Any) -> tuple[list[str], str]:
    """The lines before the first that starts with a number, and that one."""
    lines: list[str] = []
    for line in itertools.islice(file, 100):
        if re.match(rf'[\s"]*({NUMBER})"?([\s,;|]|$)', line):
            return lines, line
        lines.append(line)
    return lines, ""


def _chunks(file: Any, header: list[str], line: str) -> Iterator[tuple[list[str], int]]:
    lines, number = [line], len(header) + 1
    while lines:
        yield lines, number
        lines, number = file.readlines(CHUNK), number + len(lines)


def read_asc(path: Path) -> Raster:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header, first = _header(file)
        pairs = (re.fullmatch(rf"\s*(\w+)\s+({NUMBER})\s*", line) for line in header)
        keys = {pair[1].lower(): float(pair[2].replace(",", ".")) for pair in pairs if pair}
        keys = dict.fromkeys(("dx", "dy"), keys.get("cellsize", 0.0)) | keys
        if not all(0 < keys.get(name, 0) < np.inf for name in ("ncols", "nrows", "dx", "dy")):
            raise InputError(f"{path.name} lacks ncols, nrows or cellsize. Export it as an Esri ASCII grid, in UTF-8.")
        raster, count = (
            Raster(room_for(path, int(keys["nrows"]), int(keys["ncols"])), gap=keys.get("nodata_value", np.nan)),
            0,
        )
        for lines, number in _chunks(file, header, first):
            found = _numbers(path, [line.replace(",", ".") for line in lines], number)
            with np.errstate(over="ignore"):
                raster.values.ravel()[count : count + len(found)] = found[: max(raster.values.size - count, 0)]
            count += len(found)
    if count != raster.values.size:
        raise InputError(
            f"{path.name} has {count} heights, and its header promises {raster.values.size}. Export it again."
        )
    steps = np.diag([keys["dx"], -keys["dy"]])
    corner = np.array([keys.get(f"{axis}llcorner", keys.get(f"{axis}llcenter", 0.0)) for axis in "xy"])
    place_by_guess(raster, path, steps, corner + abs(steps) @ raster.values.shape[::-1] / 2)
    return raster


def _order(path: Path, header: list[str], count: int) -> tuple[list[int], float]:
    """The columns of x, y and z, and the sign of z."""
    titles = next((line for line in reversed(header) if line.strip(' \t\n,;"')), "").lower()
    names = re.findall(r"[a-z]\w*", re.sub(r"\(.*?\)|\[.*?\]", "", titles))
    found = [[n for n, name in enumerate(names) if re.fullmatch(f"({pattern})(_.*)?", name)] for pattern in COLUMNS]
    if len(names) == count and all(found):
        return [places[0] for places in found], -1.0 if names[found[2][0]].startswith("depth") else 1.0
    if count != 3:
        raise InputError(f"{path.name} has {count} numbers on a line. Give it three, or head its columns x, y and z.")
    return [0, 1, 2], 1.0


def _lattice(path: Path, places: Array) -> tuple[Any, float]:
    """Each one's index, and their spacing. They may have been rounded when they were written."""
    distinct = np.unique(places)
    gaps = np.diff(distinct)
    if len(gaps):
        counts = np.concatenate([[0], np.cumsum(np.rint(gaps / np.median(gaps[gaps < 1.5 * gaps.min()])))])
        step = np.ptp(distinct) / counts[-1]
        if abs(distinct - distinct[0] - counts * step).max() < 0.2 * step and counts[-1] < 4 * len(distinct):
            return np.rint((places - distinct[0]) / step).astype(np.int64), float(step)
    raise InputError(f"The points of {path.name} do not lie on a grid. Grid them first, or export a GeoTIFF.")


def read_xyz(path: Path) -> Raster:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header, first = _header(file)
        # A comma is a decimal point where something else parts the columns.
        is_decimal = bool(re.search(r"[;|]|[\d\"]\s+[-+\d\"]", first.strip()))
        signs = str.maketrans({",": "." if is_decimal else " "} | dict.fromkeys(';|"', " "))
        count, parts = len(first.translate(signs).split()), []
        for number, line in enumerate(header, 1):  # a faulty first point would pass for a heading
            words = line.translate(signs).split()
            numbers = sum(word.lstrip("-+")[:1].isdigit() for word in words)
            if numbers >= max(count - 1, len(words) - 1, 2) and words[0] not in ("#", "//"):
                raise InputError(f"{path.name}, line {number}: it is neither a heading nor a point. Mend or remove it.")
        for lines, number in _chunks(file, header, first):
            parts.append(_numbers(path, lines := [line.translate(signs) for line in lines], number))
            if len(parts[-1]) != count * sum(map(bool, map(str.strip, lines))):
                wrong = next(n for n, line in enumerate(lines, number) if len(line.split()) not in (0, count))
                raise InputError(f"{path.name}, line {wrong}: there are not {count} numbers. Mend or remove it.")
    order, sign = _order(path, header, count)
    x, y, z = np.concatenate(parts).reshape(-1, count).T[order]
    (columns, dx), (rows, dy) = _lattice(path, x), _lattice(path, -y)
    if len(z) < 0.02 * (rows.max() + 1) * (columns.max() + 1):
        raise InputError(f"The points of {path.name} do not lie on a grid. Grid them first, or export a GeoTIFF.")
    raster = Raster(room_for(path, rows.max() + 1, columns.max() + 1), scale=sign)
    with np.errstate(over="ignore"):
        raster.values[rows, columns] = z
    place_by_guess(raster, path, np.diag([dx, -dy]), np.array([x.min() + x.max(), y.min() + y.max()]) / 2)
    return raster
