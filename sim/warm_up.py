"""A quick warm-up: most of it runs on cells twice as large, which takes an eighth of the work."""

import math

import numpy as np

from ..kernels.backends.device import Floats
from . import foam
from .arrays import resample
from .band import MEANS
from .seabed import Layout, Seabed
from .simulation import Simulation

FEWEST_CELLS = 24  # of the coarse grid, to a wavelength
WAVE_STATE = ("rise", "impulse", "pressure", "felt_pressure", "breaking")


def _fine_seconds(simulation: Simulation) -> float:
    """At the end, fronts sharpen and the water finds the small rocks. Cells too large for surf need longer."""
    ocean = simulation.ocean
    coarseness = 2 * ocean.cell / max(ocean.height * simulation.controls.wave_scale, 1e-9)
    return ocean.period * max(0.45 * coarseness**2, 0.25)


def _suits(simulation: Simulation, seconds: float) -> bool:
    """A river is left out, since its banks and its source can be a cell wide."""
    ocean = simulation.ocean
    resolved = ocean.swell.length > 2 * FEWEST_CELLS * ocean.cell and min(ocean.seabed.layout.shape) > 16
    return bool(
        ocean.long_waves and resolved and seconds > 2 * _fine_seconds(simulation) and not simulation.forces.sources
    )


def _coarse_seabed(fine: Simulation) -> Seabed:
    """Each cell takes the highest ground near it, so that a thin wall still holds."""
    layout, heights, bed = fine.seabed.layout, fine.seabed.heights.copy(), fine.grid.get("bed")[fine.domain]
    np.copyto(heights[layout.domain], bed, where=bed > np.float32(-fine.ocean.deepest))  # with the obstacles
    for lines in (heights, heights.T):
        lines[1:-1] = np.maximum(np.maximum(lines[:-2], lines[2:]), lines[1:-1])
    coarse = Layout((math.ceil(layout.shape[0] / 2), math.ceil(layout.shape[1] / 2)), 2 * layout.cell, layout.walls)
    return Seabed(coarse, resample(heights, (layout.y, layout.x), (coarse.y, coarse.x)))


def _coarser(fine: Simulation) -> Simulation:
    seabed = _coarse_seabed(fine)
    coarse = Simulation(seabed, seabed.layout.cell, fine.ocean.over(seabed), device=fine.device, controls=fine.controls)
    for name in ("friction_map", "height_map", "head"):
        if fine.grid.view(name).row:
            coarse.grid.set(name, resample(fine.grid.get(name), fine.centres, coarse.centres))
    return coarse


def _hand_over(coarse: Simulation, fine: Simulation) -> None:
    def refined(values: Floats) -> Floats:
        return resample(values, coarse.centres, fine.centres)

    tide, bed, level = fine.controls.tide, fine.grid.get("bed"), coarse.grid.get("surface")
    depth = level - coarse.grid.get("bed")
    wet = ((depth > 0) & ~coarse.hollows.cells).astype(np.float32)
    level = (tide + refined(wet * (level - tide)) / np.maximum(refined(wet), 1e-6)).astype(np.float32)
    # On land the two beds differ by more than a swash is deep, so there the depth is what carries over.
    level = np.where((bed > tide) | fine.hollows.cells, np.minimum(level, bed + refined(depth)), level)
    u, v = map(refined, coarse.solver.centred_velocity())
    fine.solver.start(bed, level, (u, v))
    for name in WAVE_STATE:
        fine.grid.set(name, refined(coarse.grid.get(name)) * (level > bed))
    reached = refined(coarse.grid.get("wet")) > 0
    fine.solver.flood(fine.solver.greatest_in_blocks(reached))
    for name in foam.STATE:
        fine.grid.set(name, refined(coarse.grid.get(name)) * reached)
    for name in MEANS:
        fine.band.set_mean(name, refined(coarse.band.mean(name)))
    fine.solver.measure()


def warm_up(simulation: Simulation, seconds: float) -> None:
    """As `Simulation.warm_up`, for water that is still at rest."""
    if not _suits(simulation, seconds):
        simulation.warm_up(seconds)
        return
    coarse, last = _coarser(simulation), _fine_seconds(simulation)
    coarse.clock = simulation.clock - last * simulation.ocean.clock_rate(simulation.controls)
    warm_up(coarse, seconds - last)
    _hand_over(coarse, simulation)
    simulation.catch_up(last)
