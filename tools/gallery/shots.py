"""The manual's pictures, and trials: hard shots on ground that the look was not tuned to."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import places
from swashline.addon.authoring import demo

FLIGHT = range(200, 260)


class Shot(NamedTuple):
    scene: tuple  # a function of `places`, and its arguments
    frame: int
    view: tuple | Callable | None = None  # the camera's place and target, or a function of the frame that gives them
    lens: float = 30
    sun: tuple | None = None  # its height and bearing, in degrees
    frames: int = 1  # more makes an animation, of every second frame at half the size
    engine: str = "CYCLES"
    blur: bool = False


def dive(frame):
    """From 300 m up to 40 cm above the stone, where it waits for the swash."""
    share = np.interp(frame, (FLIGHT[0], FLIGHT[-1]), (0, 1))
    share += 0.6 * share * (1 - share)
    height, stone = 0.4 * 750 ** (1 - share), np.add(places.STONE, (0, 0, 0.05))
    return stone + height * np.array([0.6 + 0.9 * share, -0.45 * (1 + share), 1]), stone - (0.12 * height, 0, 0)


def following(velocity, view, start=0):
    return lambda frame: np.add(view, np.multiply(velocity, max(frame - start, 0)))


COVE, STORM, LAGOON = ((places.cove, preset) for preset in ("Beach Break", "Rocky Storm", "Calm Lagoon"))
BEACH, STONE, POINT = (places.beach,), (places.stone_on_a_beach,), (places.point_break,)
BOAT, SAILING = (places.boat_at_sea,), (places.BOAT_STEP, 0, 0)
PICTURES = {
    "cove": Shot(COVE, 100, demo.VIEW),
    "eevee": Shot(COVE, 100, demo.VIEW, engine="BLENDER_EEVEE"),
    "surf": Shot(COVE, 40, demo.VIEW, frames=64),
    "headland": Shot(COVE, 120, ((22, 158, 46), (-36, 62, 0)), 32),
    "beach": Shot(COVE, 222, ((4, 0, 2.0), (-13, 50, -1.5)), 35),
    "storm": Shot(STORM, 84, ((2, 60, 7.0), (-42, 86, 3.0)), 35, blur=True),
    "under-water": Shot(LAGOON, 30, ((-21, 73, -1.9), (-31, 85, 1.2)), 14),
    "barrel": Shot((places.reef,), 112, None, 40),
    "waterfall": Shot((places.gorge,), 4),
    "river": Shot((places.river,), 2, ((-15, -5, 3.6), (-2, 0, 1.7)), 35, (42, 200)),
    "boat": Shot(BOAT, 180, following(SAILING, ((14, -15, 6), (-3, 0, 0))), 35, (38, 130)),
    "open-sea": Shot((places.open_sea,), 30, ((0, 0, 5), (0, 30, 2)), 24, (25, 10)),
}
TRIALS = {
    "sea-from-250-m": Shot((places.open_sea,), 30, ((0, 0, 250), (0, 1000, 130)), 24, (17, 8)),
    "dive": Shot(STONE, FLIGHT[0], dive, 30, (30, 60)),
    "swash": Shot(STONE, 280, np.add(places.STONE, ((0.8, -0.5, 0.45), (-0.2, 0.1, 0))), 30, (35, 140)),
    "bore": Shot(BEACH, 116, ((-3, -2, 1.1), (-20, 2, 0.3)), 45, (14, 280)),
    "surf-from-above": Shot(BEACH, 150, ((-22, 0, 60), (-22.1, 0, 0)), 30, (48, 150)),
    "channel": Shot(POINT, 88, following((0.26, 0.31, 0), ((-6, 2, 1.3), (-13, -20, 0.9)), 75), 40, (35, 100)),
    "tube-from-shore": Shot(POINT, 96, ((30, -12, 4), (-4, -8, 0.8)), 55, (40, 120)),
    "tube-from-above": Shot(POINT, 96, ((6, -14, 30), (-4, -9, 0)), 32, (50, 140)),
    "tube-back-lit": Shot(POINT, 92, ((13, 2, 1.5), (-6, -11, 1)), 35, (16, 255)),
    "burst": Shot((places.rocks,), 22, ((-6, -22, 5), (-3, 2, 3)), 35, (35, 140)),
    "wall": Shot((places.harbour,), 212, ((-7, -42, 6), (-2, 0, 3)), 35, (30, 160)),
    "ledge": Shot((places.ledge,), 2, ((9.5, -3, 2.2), (0.5, 0, 2.1)), 30, (42, 120)),
    "wake": Shot(BOAT, 200, following(SAILING, ((-38, -14, 16), (-10, 0, 0))), 32, (22, 75)),
    "wader": Shot((places.wader,), 60, ((3.4, 2.8, 1.6), (0, 0, 0.1)), 35, (40, 100)),
}
for kind, lowest in (("survey", -math.inf), ("land", 0.0)):
    duck, rock = ((places.survey, name, lowest) for name in ("coast_duck", "coast_pyramid_rock"))
    TRIALS[f"duck-{kind}"] = Shot(duck, 2, ((172, 300, 4), (260, 330, 0)), 35, (15, 80))
    TRIALS[f"pyramid-rock-{kind}"] = Shot(rock, 2, ((470, 150, 9), (420, 330, 0)), 35, (15, 345))
