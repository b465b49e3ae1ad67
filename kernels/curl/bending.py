"""Bends the band round a front into an overturning wave. Kernels, Geometry Nodes and queries all run these functions.

A table gives the wave's profile, in units of its height, by its kind, its age and the place across the band.
"""

from typing import NamedTuple

from ..compute.language import Field, constant, floor, gather_four, maths, record, sqrt
from ..compute.scalars import clamp, mix, ramp
from ..waves.cascades import TILE_WAVES, mix_four, tile_at

BAND = constant(3.6)  # its half width, in heights
BEGINS_AT, LANDS_AT, ENDS_AT = constant(-2.2), constant(1.6), constant(4.8)  # ages
PLACES, AGES, KINDS = constant(160), constant(71), constant(4)  # of the table
FIRST_PSI, PSI_STEP = constant(0.034), constant(0.022)
SHAPE, LOOK, MOTION = PANELS = tuple(map(constant, range(3)))
TIP = constant(-0.15)  # the place that becomes the tip of the lip
TRAVEL = constant(1.4)  # the heights that a front goes in a unit of age
APART = constant(0.8)  # nodes between the readings that give a normal
OLD_FOAM = constant(0.2)  # the most that a face carries before its lip lands


@record
class Front(NamedTuple):
    """The nearest one, as a place sees it."""

    distance: float  # ahead of it
    age: float
    weight: float
    east: float  # the way that it travels
    north: float
    psi: float  # sets the size of its tube
    height: float
    trough: float
    iribarren: float


@record
class Style(NamedTuple):
    curl: float
    roundness: float
    size: float  # the sea's height
    gravity: float


@record
class Entry(NamedTuple):
    """Of the table. Each panel gives these four its own meanings."""

    first: float
    second: float
    third: float
    fourth: float


@record
class Bent(NamedTuple):
    shift_x: float
    shift_y: float
    level: float
    share: float  # of the table's level
    strength: float
    place: float  # where the table was read
    age: float
    kind: float
    start_x: float  # about where this part of the wave pitched
    start_y: float


@record
class Plain(NamedTuple):
    """A vertex before it is bent."""

    x: float  # at rest
    y: float
    bed: float
    shift_x: float
    shift_y: float
    level: float
    normal_x: float
    normal_y: float
    normal_z: float
    u: float
    v: float
    w: float
    foam: float
    spacing: float  # of the mesh


@record
class Curled(NamedTuple):
    x: float
    y: float
    level: float
    normal_x: float
    normal_y: float
    normal_z: float
    u: float
    v: float
    w: float
    foam: float
    share: float
    bed: float  # or the far side of a lip
    rest_x: float  # moved so that patterns are not stretched
    rest_y: float
    start_x: float
    start_y: float


@maths
def entry_at(profiles: Field, column: float, row: float) -> Entry:
    """Between entries. The table has a column and a row to spare."""
    left, low = floor(column), floor(row)
    below = mix_four(
        gather_four(profiles, 4.0 * left, low), gather_four(profiles, 4.0 * left + 4.0, low), column - left
    )
    above = gather_four(profiles, 4.0 * left, low + 1.0), gather_four(profiles, 4.0 * left + 4.0, low + 1.0)
    found = mix_four(below, mix_four(above[0], above[1], column - left), row - low)
    return Entry(found[0], found[1], found[2], found[3])


@maths
def profile_at(profiles: Field, panel: float, place: float, age: float, kind: float) -> Entry:
    column = clamp((place + BAND) * ((PLACES - 1.0) / (2.0 * BAND)), 0.0, PLACES - 1.0) + panel * PLACES
    lesser = min(floor(kind), KINDS - 2.0)
    row = clamp((age - BEGINS_AT) * ((AGES - 1.0) / (ENDS_AT - BEGINS_AT)), 0.0, AGES - 1.0) + lesser * AGES
    a, b, share = entry_at(profiles, column, row), entry_at(profiles, column, row + AGES), kind - lesser
    return Entry(mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share), mix(a[3], b[3], share))


@maths
def kind_of(psi: float) -> float:
    return clamp((psi - FIRST_PSI) / PSI_STEP, 0.0, KINDS - 1.0)


@maths
def plunging(front: Front, curl: float) -> float:
    """1 for a wave that plunges, and 0 for one that spills or surges (Battjes 1974)."""
    return ramp(front.iribarren * curl, 0.38, 0.56) * (1.0 - ramp(front.iribarren, 2.9, 3.7))


@maths
def bent(
    profiles: Field, tile: Field, front: Front, style: Style, x: float, y: float, level: float, spacing: float
) -> Bent:
    height, unit = max(front.height, 1.0e-6), 1.0 / sqrt(front.east * front.east + front.north * front.north + 1.0e-12)
    east, north, place = front.east * unit, front.north * unit, front.distance / height
    strength = front.weight * plunging(front, style.curl) * (1.0 - ramp(spacing / height, 0.45, 0.9))
    # The lip is uneven, in a way that stays with each part of it as it flies.
    back = front.distance + TRAVEL * height * front.age
    start_x, start_y, tiles = x - back * east, y - back * north, 1.0 / (TILE_WAVES * style.size)
    luck = tile_at(tile, 0.31 * tiles * start_x, 0.31 * tiles * start_y).height
    luck += tile_at(tile, 0.37 * tiles * start_y, 0.37 * tiles * start_x).lead
    fine = tile_at(tile, tiles * (start_x + 0.9 * start_y), tiles * (start_y - 0.9 * start_x)).height
    luck += fine * ramp(front.age, 0.0, 1.0) * (1.0 - ramp(spacing / style.size, 0.1, 0.3))
    age, psi = front.age + 0.05 * luck, front.psi * style.curl
    kind = kind_of(psi)
    shift, rise, hollow_ahead, hollow_up = profile_at(profiles, SHAPE, place, age, kind)
    beyond = clamp((psi - FIRST_PSI) / PSI_STEP + 1.0 - KINDS, 0.0, 2.0)  # the table's widest tube is opened further
    opening = min(style.roundness - 1.0 + 0.5 * beyond, 1.0)
    share = strength * ramp(place + shift, -BAND, -1.5) * (1.0 - ramp(place + shift, 2.6, BAND))
    level = mix(level, front.trough + height * (rise + opening * hollow_up), share)
    shift = strength * height * (shift + opening * hollow_ahead)
    return Bent(shift * east, shift * north, level, share, strength, place, age, kind, start_x, start_y)


@maths
def towards(a: Front, b: Front, share: float) -> Front:
    return Front(
        mix(a[0], b[0], share), mix(a[1], b[1], share), mix(a[2], b[2], share), mix(a[3], b[3], share),
        mix(a[4], b[4], share), mix(a[5], b[5], share), mix(a[6], b[6], share), mix(a[7], b[7], share),
        mix(a[8], b[8], share),
    )  # fmt: skip


@maths
def curled(
    profiles: Field, tile: Field, front: Front, to_east: Front, to_north: Front, apart: float, style: Style, at: Plain
) -> Curled:
    """The other two fronts are read that far to the east and to the north. So wide a step keeps the normals smooth."""
    step, steep = 0.02 * max(front.height, 0.05 * style.size), -1.0 / max(at.normal_z, 0.05)
    own = bent(profiles, tile, front, style, at.x, at.y, at.level, at.spacing)
    level_east, level_north = at.level + step * steep * at.normal_x, at.level + step * steep * at.normal_y
    east = bent(profiles, tile, towards(front, to_east, step / apart), style, at.x + step, at.y, level_east, at.spacing)
    north = bent(
        profiles, tile, towards(front, to_north, step / apart), style, at.x, at.y + step, level_north, at.spacing
    )
    ax, ay, az = east.shift_x - own.shift_x + step, east.shift_y - own.shift_y, east.level - own.level
    bx, by, bz = north.shift_x - own.shift_x, north.shift_y - own.shift_y + step, north.level - own.level
    normal_x, normal_y, normal_z = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    unit = 1.0 / sqrt(normal_x * normal_x + normal_y * normal_y + normal_z * normal_z + 1.0e-30)

    white, clear, thickness, carried = profile_at(profiles, LOOK, own.place, own.age, own.kind)
    forward, upward, _, _ = profile_at(profiles, MOTION, own.place, own.age, own.kind)
    share, pace, carried = own.share, sqrt(style.gravity * front.height), carried * own.strength * front.height
    depth = max(own.level - at.bed, 0.5 * (own.level - front.trough) + 0.03 * front.height)
    bent_normal = min(50.0 * own.strength, 1.0)  # the plain one is better, where nothing bends
    return Curled(
        at.x + at.shift_x * (1.0 - share) + own.shift_x,
        at.y + at.shift_y * (1.0 - share) + own.shift_y,
        own.level,
        mix(at.normal_x, unit * normal_x, bent_normal),
        mix(at.normal_y, unit * normal_y, bent_normal),
        mix(at.normal_z, unit * normal_z, bent_normal),
        mix(at.u, pace * forward * front.east, share),
        mix(at.v, pace * forward * front.north, share),
        mix(at.w, pace * upward, share),
        max(mix(at.foam, min(at.foam, OLD_FOAM), ramp(clear * own.strength, 0.0, 0.8)), white * own.strength),
        share,
        mix(at.bed, own.level - min(depth, thickness * front.height), share),
        at.x + carried * front.east,
        at.y + carried * front.north,
        own.start_x,
        own.start_y,
    )
