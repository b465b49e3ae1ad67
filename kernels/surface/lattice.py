"""Where the vertices of the mesh that follows the camera lie. Kernels and Geometry Nodes both run these functions.

The sea is cut into square patches, and a patch into four wherever the wanted spacing is finer than its own. That
spacing never changes faster than `growth`, so neighbours differ by one step at most, and a patch's odd vertices can
slide onto the even ones before it meets a coarser patch or becomes one. So nothing cracks or pops.
"""

from typing import NamedTuple

from ..compute.language import constant, floor, maths, record, sqrt
from ..compute.scalars import clamp, mix

SLIDING_FROM = constant(1.5)  # the wanted spacing over a patch's own. At 2, the sliding is complete
GROWTH_A_PATCH = constant(0.32)  # `growth` times the quads along a patch. At 0.35, patches could crack
WHOLE_CELLS = constant(1.35)  # a wanted spacing of this many cells gives exactly one vertex a cell
FRAME = constant(0.63)  # half the picture's diagonal, over the sensor's width


@record
class Eye(NamedTuple):
    x: float
    y: float
    z: float
    ahead_x: float
    ahead_y: float
    ahead_z: float
    wideness: float  # the sensor's width over the focal length
    all_round: float  # 1 if the picture is no cone


@record
class Fineness(NamedTuple):
    quads: float  # along a patch
    finest: float
    near: float  # the spacing over the distance, in shot
    sharp: float  # the same where there are cells to show
    overview: float  # however far out of shot it is, a zone has about this many vertices across


@record
class Lattice(NamedTuple):
    """Patches are measured in cells from the origin, so that all their numbers are exact."""

    origin_x: float
    origin_y: float
    cell: float
    west: float  # where the water ends
    east: float
    south: float
    north: float
    level: float  # the surface lies within `swing` of this
    swing: float
    far: float  # beyond this distance, the mesh coarsens as quickly as it can


@record
class Zone(NamedTuple):
    """A rectangle with cells of its own to show."""

    west: float
    east: float
    south: float
    north: float
    cell: float
    overviewed: float  # 1 if it keeps the overview's vertices, however far off


@record
class GridAxis(NamedTuple):
    """Finds the grid's column or row at a place. Beyond the domain, a table gives the rest."""

    first: float  # the domain's first and last vertices
    last: float
    first_index: float
    cell: float
    reach: float  # of the table, to each side
    entries: float


@maths
def spacing_for_eye(eye: Eye, fine: Fineness, lattice: Lattice, x: float, y: float) -> tuple[float, float]:
    """The wanted spacing in open water, and the finest that a zone may ask for."""
    east, north, down = x - eye.x, y - eye.y, lattice.level - eye.z
    flat, height = east * east + north * north, max(abs(down) - lattice.swing, 0.0)
    distance, growth, tangent = sqrt(flat + height * height), GROWTH_A_PATCH / fine.quads, FRAME * eye.wideness
    ahead = east * eye.ahead_x + north * eye.ahead_y + down * eye.ahead_z
    aside = sqrt(max(flat + down * down - ahead * ahead, 0.0))
    out_of_shot = (aside - ahead * tangent) * ((1.0 - eye.all_round) / sqrt(1.0 + tangent * tangent)) - lattice.swing
    unseen = growth * max(out_of_shot, distance - max(lattice.far, 4.0 * height))
    near = distance * min(fine.near * sqrt(tangent) * mix(1.0, 2.0, eye.all_round), growth)
    return max(max(near, unseen), fine.finest), max(distance * min(fine.sharp * tangent, growth), growth * out_of_shot)


@maths
def spacing_in_zone(zone: Zone, fine: Fineness, x: float, y: float, spacing: float, least: float) -> float:
    east, north = x - clamp(x, zone.west, zone.east), y - clamp(y, zone.south, zone.north)
    overview = WHOLE_CELLS * sqrt((zone.east - zone.west) * (zone.north - zone.south)) / fine.overview
    wanted = max(mix(least, min(least, overview), zone.overviewed), WHOLE_CELLS * zone.cell)
    return min(spacing, max(wanted, sqrt(east * east + north * north) * (GROWTH_A_PATCH / fine.quads)))


@maths
def in_metres(lattice: Lattice, column: float, row: float) -> tuple[float, float]:
    return column * lattice.cell + lattice.origin_x, row * lattice.cell + lattice.origin_y


@maths
def shortfall(lattice: Lattice, step: float, spacing: float) -> float:
    """Above 0 if some part of a patch may want a finer step. `spacing` is the one wanted at its middle."""
    return step * lattice.cell * (1.0 + 0.7072 * GROWTH_A_PATCH) - spacing


@maths
def overlap(lattice: Lattice, fine: Fineness, step: float, x: float, y: float) -> float:
    """Above 0 if a patch with this middle holds any water."""
    beyond = max(max(lattice.west - x, x - lattice.east), max(lattice.south - y, y - lattice.north))
    return 0.4999 * step * lattice.cell * fine.quads - beyond


@maths
def slid(lattice: Lattice, column: float, row: float, step: float, spacing: float) -> tuple[float, float]:
    """A vertex's place in metres."""
    share = clamp((spacing / (step * lattice.cell) - SLIDING_FROM) * (1.0 / (2.0 - SLIDING_FROM)), 0.0, 1.0)
    even_column, even_row = floor(column * 0.5 / step + 0.25) * 2.0 * step, floor(row * 0.5 / step + 0.25) * 2.0 * step
    x, y = in_metres(lattice, mix(column, even_column, share), mix(row, even_row, share))
    return clamp(x, lattice.west, lattice.east), clamp(y, lattice.south, lattice.north)


@maths
def along_axis(axis: GridAxis, place: float) -> tuple[float, float]:
    """The nearest index within the domain, and the entry of the table that holds what to add to it."""
    inside = clamp(place, axis.first, axis.last)
    root = sqrt(sqrt(min(abs(place - inside) / axis.reach, 1.0))) * clamp((place - inside) * 1.0e20, -1.0, 1.0)
    return axis.first_index + (inside - axis.first) / axis.cell, axis.entries * root + axis.entries
