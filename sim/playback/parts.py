"""The parts that a scene can have, in the order that they act."""

from ..bodies.floats import FloatingBodies
from ..bodies.obstacles import Obstacles
from ..bodies.sources import Sources
from ..curl.fronts import Fronts
from ..detail.regions import DetailRegions
from ..surface.scene_part import ScenePart
from ..wakes.wakes import Wakes
from ..whitewater.falls import Falls
from ..whitewater.spray import Spray

PARTS: tuple[type[ScenePart], ...] = (FloatingBodies, Sources, Obstacles, Falls, DetailRegions, Fronts, Spray, Wakes)
