"""The spray of a plunging wave: the feather off its crest, drops off its lip, and the plumes of its splash.

Each drop belongs to a fixed place, and leaves when the front passes there. So it needs no memory, and no bake.
"""

from typing import NamedTuple

from ..compute.language import Field, maths, record, sqrt
from ..compute.scalars import mix, ramp
from ..waves.cascades import TILE_WAVES, tile_at
from .bending import LANDS_AT, MOTION, SHAPE, TIP, TRAVEL, Front, Style, kind_of, plunging, profile_at


@record
class Luck(NamedTuple):
    """From 0 to 1."""

    forward: float
    upward: float
    sideways: float
    size: float


@record
class Drop(NamedTuple):
    x: float
    y: float
    z: float
    u: float
    v: float
    w: float
    radius: float  # about 1, and 0 unless it is in the air
    torn: float  # 0 as it leaves, and 1 once it is loose drops


@maths
def thrown(profiles: Field, tile: Field, front: Front, style: Style, x: float, y: float, luck: Luck) -> Drop:
    """Lengths are in heights, and times in units of age, until the last line."""
    flown = -front.distance / (TRAVEL * max(front.height, 1.0e-6))
    born, kind, tiles = front.age - flown, kind_of(front.psi * style.curl), 0.42 / (TILE_WAVES * style.size)
    shift, rise, _, _ = profile_at(profiles, SHAPE, TIP, born, kind)
    forward, upward, _, _ = profile_at(profiles, MOTION, TIP, born, kind)
    # Neighbours leave together, in tufts and plumes.
    gust = tile_at(tile, tiles * (x + 0.7 * y), tiles * (y - 0.7 * x))
    vigour, splash = ramp(gust.height + 0.6 * gust.cross, -1.5, 2.0), ramp(born, LANDS_AT - 0.25, LANDS_AT - 0.05)
    fine = tile_at(tile, 7.0 * tiles * (x - 0.4 * y), 7.0 * tiles * (y + 0.4 * x))
    finger = ramp(fine.height + 0.5 * gust.cross_lead, -0.5, 1.5)
    lightness = (1.0 - luck.size) * (1.0 - splash)
    lift = luck.upward * sqrt(luck.upward)
    u = mix(
        forward * (1.0 + 0.22 * finger * luck.forward - 0.7 * lightness * lift),
        1.6 + 0.35 * luck.forward + 0.16 * gust.lead + 0.08 * fine.lead,
        splash,
    )
    w = mix(
        min(upward, 0.0) + (0.2 + 0.7 * vigour) * lightness * lift,
        (0.75 + 0.9 * vigour + 0.45 * finger) * (0.62 + 0.38 * sqrt(luck.upward)),
        splash,
    )
    aside, falling = (luck.sideways - 0.5) * mix(0.05, 0.16, splash) + 0.08 * gust.cross_lead, 1.0 - 0.5 * lightness
    ahead = TIP + shift + u * flown + (luck.forward - 0.5) * 0.06
    up = rise + flown * (w - 0.5 * falling * flown) + (luck.sideways - 0.5) * 0.05
    alive = (
        ramp(flown, 0.0, 0.05)
        * (1.0 - ramp(flown, mix(0.5, 2.0, splash), mix(1.3 + lightness, 2.7, splash)))
        * ramp(up, -0.1, 0.0)
    )
    alive *= ramp(born, -0.7, 0.1) * (1.0 - ramp(born, LANDS_AT + 1.0, LANDS_AT + 2.2))
    radius = (
        mix(0.5, 0.8, splash)
        * (0.35 + 0.85 * finger)
        * (0.7 + 0.6 * luck.size)
        * alive
        * front.weight
        * plunging(front, style.curl)
    )
    east, north, height, pace = front.east, front.north, front.height, sqrt(style.gravity * front.height)
    return Drop(
        x + height * (ahead * east - aside * flown * north),
        y + height * (ahead * north + aside * flown * east),
        front.trough + height * up,
        pace * (u * east - aside * north),
        pace * (u * north + aside * east),
        pace * (w - falling * flown),
        radius,
        ramp(flown + 0.6 * lightness, 0.2, 1.6),
    )
