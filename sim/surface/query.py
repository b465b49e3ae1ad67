"""Asks a frame for the water at any points."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...kernels.compute.device import Floats
from ...kernels.compute.interpreter import on_arrays
from ...kernels.flow.nesting import share_in
from ...kernels.host import probe
from ...kernels.surface.added import Afloat, added_to, site_of, with_added
from ...kernels.waves.cascades import Cascade, Site, added_share, wind_in
from ...kernels.waves.gerstner import WaveSums
from ..core.arrays import Array, between, spacing_of
from ..core.compiled import compiled
from ..core.errors import InputError
from ..terrain.mesh_layout import MeshLayout
from ..terrain.seabed import Seabed
from ..waves.tile import tile_table
from .curl_query import Curling
from .frame import DetailFrame, Frame
from .wake_frame import Vertices, WakeFrame

ROUNDS = 4  # of finding the place that the added waves have moved over a point
AT_ONCE = 8000  # points, times cascades


class WaterSample(NamedTuple):
    height: Array
    normal: Array
    velocity: Array


class Unheld(NamedTuple):
    """The waves that the mesh which follows the camera adds to a frame."""

    table: Array  # of the cascades, at the frame's moment
    seabed: Seabed
    shelter: Floats
    finest: float  # the spacing of that mesh
    rounds: int = ROUNDS


class Stirring(NamedTuple):
    seabed: Seabed
    wakes: Sequence[WakeFrame]
    spacing: float  # of the mesh that shows them


def _on_grid(frame: Frame, layout: MeshLayout, points: Array) -> NDArray[Any]:
    found = np.zeros(len(points), probe.PROBED)
    arrays = (np.ascontiguousarray(part) for part in (frame.position, frame.normal, frame.velocity))
    compiled(probe.probe)(*arrays, layout.x, layout.y, np.ascontiguousarray(points), found)
    found["foam"] = frame.foam[_nearest(found)]
    return found


def _nearest(found: NDArray[Any]) -> tuple[Any, ...]:
    return tuple(found["index"].round().astype(int).T)


def _overlaid(name: str, frame: Frame, layout: MeshLayout, details: Sequence[DetailFrame], rest: Array) -> Any:
    """An attribute as the mesh has it, at places of rest. Both are [component, place]."""
    column, row = (np.interp(at, line, np.arange(len(line))) for at, line in zip(rest, layout.axes[::-1], strict=True))
    found = 0.0 if name == "relief" else between(getattr(frame, name), column, row)
    for detail in details:
        share, column, row = on_arrays(share_in)(detail.grid.window(detail.corner), *rest)
        finer = detail.relief if name == "relief" else getattr(detail.frame, name)
        found = found + share * (between(finer, column, row) - found)
    return found


def _on_finest(frame: Frame, layout: MeshLayout, points: Array, details: Sequence[DetailFrame]) -> NDArray[Any]:
    found = _on_grid(frame, layout, points)
    near = [on_arrays(share_in)(one.grid.window(one.corner)._replace(fade=1), *points.T[:2])[0] > 0 for one in details]
    if np.any(near):
        inside, overlaid = np.any(near, axis=0), partial(_overlaid, frame=frame, layout=layout, details=details)
        rest = wanted = points[inside, :2].T
        for _ in range(2 * ROUNDS):
            rest = rest + 0.8 * (wanted - overlaid("position", rest=rest)[:2])
        found["level"][inside], found["ground"][inside] = (
            overlaid("position", rest=rest)[2],
            overlaid("relief", rest=rest),
        )
        for name in ("normal", "velocity", "foam"):
            found[name][inside] = overlaid(name, rest=rest).T
        for axis, line in enumerate(layout.axes):
            found["index"][inside, axis] = np.interp(rest[1 - axis], line, np.arange(len(line)))
    return found


def _afloat(unheld: Unheld, found: NDArray[Any]) -> Afloat:
    layout, (row, column), nearest = unheld.seabed.layout, found["index"].T, _nearest(found)
    x, y, dx, dy = (
        np.interp(index, np.arange(len(line)), line)
        for lines in (layout.axes[::-1], [spacing_of(line, layout.cell) for line in layout.axes[::-1]])
        for index, line in zip((column, row), lines, strict=True)
    )
    shelter = np.broadcast_to(unheld.shelter, layout.mesh_shape)
    depth = found["level"] - found["ground"] - between(unheld.seabed.heights, column, row)
    return Afloat._make([x, y, 0.0, dx, dy, depth, found["foam"], shelter[nearest]])


def _added_waves(table: Array, site: Site) -> WaveSums:
    """Several cascades at once, since a call costs more than a few points do."""
    sums = np.zeros((len(WaveSums._fields), np.size(site.x)))
    for start in range(0, len(table), together := max(AT_ONCE // np.size(site.x), 1)):
        rows = table[start : start + together]
        if len(rows := rows[on_arrays(added_share)(Cascade(*rows.T[..., None]), site)[0].any(axis=1)]):
            found = on_arrays(with_added)(
                tile_table(), Cascade(*rows.T[..., None]), site, WaveSums(*[0.0] * len(sums)), 0.0
            )
            sums += np.sum(np.broadcast_arrays(*found[0]), axis=1)
    return WaveSums(*sums)


def probed(
    frame: Frame, layout: MeshLayout, points: Array, unheld: Unheld | None = None, details: Sequence[DetailFrame] = ()
) -> NDArray[Any]:
    """A `PROBED` record for each point, whose ground is measured from the seabed."""
    found = _on_finest(frame, layout, points, details)
    first, last = np.transpose([(part.start, part.stop - 1) for part in layout.domain])
    inside = ((first <= found["index"]) & (found["index"] <= last)).all()
    if not unheld or (inside and unheld.finest >= layout.cell):
        return found
    for left in reversed(range(unheld.rounds)):
        site = on_arrays(site_of)(tile_table(), wind_in(unheld.table[0]), _afloat(unheld, found), unheld.finest)[0]
        sums = _added_waves(unheld.table[1:], site)
        added = on_arrays(added_to)(sums, *found["normal"].T)
        if left:
            found = _on_finest(frame, layout, points - np.stack(np.broadcast_arrays(*added[:2], 0.0), -1), details)
    found["level"] += sums.height
    found["normal"] = np.stack(added[2:5], -1)
    found["velocity"] += np.stack([sums.u, sums.v, sums.w], -1)
    return found


def add_wakes(found: NDArray[Any], points: Array, seabed: Seabed, wakes: Sequence[WakeFrame], spacing: float) -> None:
    """To what has been probed at the points, as a mesh of that spacing shows them."""
    (row, column), level = found["index"].T, found["level"]
    depth = np.maximum(level - found["ground"] - between(seabed.heights, column, row), 0)
    parts = (
        0 * found["normal"],
        found["normal"],
        found["velocity"],
        depth,
        found["foam"],
        0 * level,
        0 * level + spacing,
    )
    at = Vertices(*(np.array(part, np.float32) for part in parts))
    at.position[:, :2] = points[:, :2]
    at.stir(wakes)
    found["level"], found["normal"], found["velocity"] = level + at.position[:, 2], at.normal, at.velocity


def checked_points(points: ArrayLike) -> Array:
    """As (n, 3), with z = 0 where only x and y are given."""
    given = np.atleast_2d(np.asarray(points, float))
    if given.ndim != 2 or given.shape[1] not in (2, 3) or not np.isfinite(given).all():
        raise InputError("Points must be finite, in an array of shape (n, 2) or (n, 3).")
    return np.pad(given, ((0, 0), (0, 3 - given.shape[1])))


def sample(
    frame: Frame,
    layout: MeshLayout,
    points: ArrayLike,
    unheld: Unheld | None = None,
    details: Sequence[DetailFrame] = (),
    curling: Curling | None = None,
    stirring: Stirring | None = None,
) -> WaterSample:
    found = probed(frame, layout, places := checked_points(points), unheld, details)
    if curling:
        curling.raise_to_top(frame, layout, places, found)
    if stirring:
        add_wakes(found, places, *stirring)
    normal = found["normal"] / np.linalg.norm(found["normal"], axis=1, keepdims=True)
    return WaterSample(found["level"], normal, found["velocity"])
