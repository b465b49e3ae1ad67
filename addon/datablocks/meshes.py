"""Builds grid meshes, and writes frames onto them."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...sim.core.arrays import Array, first_corners, quads_from
from ...sim.core.errors import InputError
from ...sim.surface.frame import MESH_NAMES, Frame
from ...sim.surface.lattice import lookup_tables
from ...sim.surface.view import STEP
from ...sim.terrain.mesh_layout import MeshLayout
from ...sim.terrain.seabed import Seabed
from ...sim.whitewater.spray import Drops

MISSING = "missing"  # where this attribute is 1, the material is magenta
_KINDS = {1: ("FLOAT", "value"), 2: ("FLOAT2", "vector"), 3: ("FLOAT_VECTOR", "vector")}


def _write(items: Any, field: str, values: NDArray[Any]) -> None:
    """`foreach_set` silently skips a library's mesh, so its memory is written directly. That is never saved."""
    mesh = items.id_data
    if not (mesh.library or mesh.override_library):
        items.foreach_set(field, values)
    elif count := len(items):
        first, last = items[0].as_pointer(), items[count - 1].as_pointer()
        if count * (last - first) != (count - 1) * values.nbytes:
            raise InputError(
                f"Swashline cannot write to the linked mesh '{mesh.name}'. Bake the water in its own file."
            )
        ctypes.memmove(first, values.ctypes.data, values.nbytes)


def set_attribute(mesh: Any, name: str, values: ArrayLike) -> None:
    flat = np.ascontiguousarray(values, np.float32).ravel()
    kind, field = _KINDS[flat.size // len(mesh.vertices)]
    layer = mesh.attributes.get(name) or mesh.attributes.new(name, kind, "POINT")
    _write(layer.data, field, flat)


def grid_points(y: Array, x: Array, z: ArrayLike) -> NDArray[np.float32]:
    return np.stack(np.broadcast_arrays(x, y[:, None], z), -1, dtype=np.float32)


def build_grid(mesh: Any, points: NDArray[np.float32], kept: NDArray[np.bool_] | None = None) -> None:
    """Quads between neighbouring points, or those of them that `kept` marks."""
    rows, columns, _ = points.shape
    first = first_corners(rows, columns)
    build_faces(mesh, points, *quads_from(first if kept is None else first[kept.ravel()], columns))


def build_faces(mesh: Any, points: NDArray[Any], corners: NDArray[Any], sizes: NDArray[np.int32]) -> None:
    """`corners` are those of each face in turn."""
    mesh.clear_geometry()
    mesh.vertices.add(points.size // 3)
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(sizes))
    set_attribute(mesh, "position", points)
    if len(sizes):
        _write(mesh.attributes[".corner_vert"].data, "value", np.ascontiguousarray(corners, np.int32))
        _write(mesh.polygons, "loop_start", np.cumsum(sizes, dtype=np.int32) - sizes)
    mesh.update(calc_edges=True)


def is_view(mesh: Any) -> bool:
    """Whether it holds what one eye sees, and not the grid."""
    return STEP in mesh.attributes


def show_view(mesh: Any, attributes: dict[str, NDArray[np.float32]], side: int, clock: float) -> None:
    """Patch after patch, each of `side` by `side` vertices."""
    count = attributes[STEP].size
    if not is_view(mesh) or len(mesh.vertices) != count:
        first = np.arange(count).reshape(-1, side, side)[:, :-1, :-1].ravel()
        build_faces(mesh, attributes["position"], *quads_from(first, side))
        mesh["columns"] = 0
    _show(mesh, attributes, clock)


def build_water(mesh: Any, seabed: Seabed, shelter: ArrayLike, baked: bool, to_horizon: bool) -> None:
    """The mesh at rest, with the attributes that never change."""
    layout = seabed.layout
    (rows, columns), y, x = layout.mesh_shape, layout.y, layout.x
    flat = grid_points(y, x, 0.0)
    faces = np.full((rows - 1, columns - 1), to_horizon)
    faces[tuple(slice(max(part.start - 1, 0), part.stop) for part in layout.domain)] = True
    if (len(mesh.vertices), len(mesh.polygons), mesh.get("columns")) != (rows * columns, faces.sum(), columns):
        build_grid(mesh, flat, faces)
        mesh["columns"] = columns
    for name in (*MESH_NAMES.values(), "clock", MISSING):
        if name != "position" and name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
    set_attribute(mesh, "position", flat)
    set_fixed_attributes(mesh, seabed, shelter, baked)


def set_fixed_attributes(mesh: Any, seabed: Seabed, shelter: ArrayLike, baked: bool) -> None:
    (rows, columns), (y, x) = seabed.layout.mesh_shape, seabed.layout.axes
    for name in ("texel", "tile_index"):
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
    set_attribute(mesh, "rest", grid_points(y, x, seabed.heights))
    set_attribute(mesh, "spacing", grid_points(np.gradient(y), np.gradient(x), 0.0)[..., :2])
    east, north = (np.diff(seabed.heights, axis=axis, append=seabed.heights.take([-1], axis)) for axis in (1, 0))
    set_attribute(mesh, "bed_steps", np.dstack([east, north, np.diff(east, axis=0, append=east[-1:])]))
    set_attribute(mesh, "shelter", np.broadcast_to(shelter, (rows, columns)))
    tables = lookup_tables(seabed.layout)[1].T
    set_attribute(mesh, "lookup", np.pad(tables, ((0, rows * columns - len(tables)), (0, 0))))
    if baked:  # an image's bottom row is its mark
        set_attribute(
            mesh, "texel", grid_points((np.arange(rows) + 1.5) / (rows + 1), (np.arange(columns) + 0.5) / columns, 0.0)
        )
        row, column = (np.minimum(np.arange(size, dtype=np.int32) // 2, size // 2 - 1) for size in (rows, columns))
        mesh.attributes.new("tile_index", "INT", "POINT").data.foreach_set(
            "value", (row[:, None] * columns + column).ravel()
        )
    mesh.update()


def show_frame(mesh: Any, frame: Frame, clock: float) -> None:
    _show(mesh, {name: getattr(frame, member) for member, name in MESH_NAMES.items()}, clock)


def _show(mesh: Any, attributes: dict[str, NDArray[np.float32]], clock: float) -> None:
    for name, values in attributes.items():
        set_attribute(mesh, name, values)
    set_attribute(mesh, "clock", np.full(len(mesh.vertices), clock, np.float32))
    if MISSING in mesh.attributes:
        mesh.attributes.remove(mesh.attributes[MISSING])
    mesh.update()


def mark_missing(mesh: Any, size: tuple[float, float]) -> None:
    """As a bad baked frame is marked. A water that has never started gets a sheet of that size to show it."""
    if not mesh.polygons:
        x, y = np.outer(size, (-0.5, 0.5))
        build_grid(mesh, grid_points(y, x, 0.0))
    if MISSING not in mesh.attributes:
        set_attribute(mesh, MISSING, np.ones(len(mesh.vertices)))
        mesh.update()


def build_drops(mesh: Any, count: int) -> None:
    mesh.clear_geometry()
    mesh.vertices.add(count)


def show_drops(mesh: Any, drops: Drops) -> None:
    if len(mesh.vertices) != drops.size.size:
        build_drops(mesh, drops.size.size)
    for name, values in drops._asdict().items():
        set_attribute(mesh, name, values)
    mesh.update()


def bed_of(mesh: Any, layout: MeshLayout) -> Seabed | None:
    """The seabed that a water's mesh was built over, unless the mesh has been edited."""
    rest = np.empty((*layout.mesh_shape, 3), np.float32)
    if "rest" not in mesh.attributes or 3 * len(mesh.vertices) != rest.size:
        return None
    mesh.attributes["rest"].data.foreach_get("vector", rest.ravel())
    return Seabed(layout, rest[..., 2])
