"""A quick warm-up: most of it runs on a level of cells twice as large, which takes an eighth of the work."""

import math
from collections.abc import Sequence

import numpy as np

from ...kernels.compute.device import Floats
from ..core.arrays import resample
from ..core.parts import Part
from ..terrain.mesh_layout import MeshLayout
from ..terrain.seabed import Seabed
from .level import FEWEST_CELLS, Level


def _fine_seconds(level: Level) -> float:
    """At the end, fronts sharpen and the water finds the small rocks. Cells too large for surf need longer."""
    coarseness = 2 * level.cell / max(level.ocean.height * level.controls.wave_scale, 1e-9)
    return level.ocean.period * max(0.45 * coarseness**2, 0.25)


def _suits(level: Level, seconds: float) -> bool:
    """A river is left out, since its banks and its source can be a cell wide."""
    ocean = level.ocean
    resolved = ocean.swell.length > 2 * FEWEST_CELLS * ocean.cell and min(ocean.seabed.layout.shape) > 16
    resolved &= level.cell == ocean.seabed.layout.cell or bool(level.coarser and not level.is_obstructed)
    return bool(ocean.long_waves and resolved and seconds > 2 * _fine_seconds(level) and not level.forcing.sources)


def _coarse_seabed(fine: Level) -> Seabed:
    """Each cell takes the highest ground near it, so that a thin wall still holds."""
    layout, heights, bed = fine.ocean.seabed.layout, fine.ocean.seabed.heights.copy(), fine.flow.bed.get()[fine.domain]
    np.copyto(heights[layout.domain], bed, where=bed > np.float32(-fine.ocean.deepest))  # with the obstacles
    for lines in (heights, heights.T):
        lines[1:-1] = np.maximum(np.maximum(lines[:-2], lines[2:]), lines[1:-1])
    coarse = MeshLayout((math.ceil(layout.shape[0] / 2), math.ceil(layout.shape[1] / 2)), 2 * layout.cell, layout.walls)
    return Seabed(coarse, resample(heights, layout.axes, coarse.axes))


def _coarser(fine: Level) -> Level:
    ocean = fine.ocean.over(_coarse_seabed(fine))
    coarse = Level(ocean, fine.controls, fine.grid.device, most_levels=max(len(fine.levels) - 1, 1))
    coarse.start()
    for name in ("friction_map", "height_map", "head"):
        if (ours := getattr(fine.flow, name)).varies:
            for level in coarse.levels:
                getattr(level.flow, name).set(resample(ours.get(), fine.centres, level.centres))
    return coarse


def _hand_over(coarse: Level, fine: Level) -> None:
    def refined(values: Floats) -> Floats:
        return resample(values, coarse.centres, fine.centres)

    old, new = coarse.flow, fine.flow
    tide, bed, level = fine.controls.tide, new.bed.get(), old.surface.get()
    depth = level - old.bed.get()
    wet = ((depth > 0) & ~coarse.hollows.cells).astype(np.float32)
    level = (tide + refined(wet * (level - tide)) / np.maximum(refined(wet), 1e-6)).astype(np.float32)
    # On land the two beds differ by more than a swash is deep, so there the depth is what carries over.
    level = np.where((bed > tide) | fine.hollows.cells, np.minimum(level, bed + refined(depth)), level)
    u, v = map(refined, old.centred_velocity())
    fine.solver.start(bed, level, (u, v))
    for source, target in zip(old.wave_state, new.wave_state, strict=True):
        target.set(refined(source.get()) * (level > bed))
    reached = refined(old.wet.get()) > 0
    fine.blocks.flood_cells(reached)
    for source, target in zip((*old.carried, old.wet), (*new.carried, new.wet), strict=True):
        target.set(refined(source.get()) * reached)
    fine.zone.set_means([refined(mean) for mean in coarse.zone.means()])
    fine.blocks.measure()


def warm_up(level: Level, seconds: float, extra: Sequence[Part] = (), to_follow: float = 0.0) -> None:
    """For water that is still at rest. The `extra` parts take no part in the coarse stretch.

    `to_follow` is the seconds that the level will run after this, before it is first seen.
    """
    if not _suits(level, seconds):
        level.catch_up(seconds, fill=True, extra=extra)
        return
    # Only the finest level knows of obstacles, so with those the coarse stretch needs levels of its own.
    own = None if level.is_obstructed else level.coarser
    coarse, last = own or _coarser(level), max(_fine_seconds(level) - to_follow, 0.0)
    coarse.controls, coarse.after_tick = level.controls, level.after_tick
    coarse.clock = level.clock - last * level.ocean.clock_rate(level.controls)
    warm_up(coarse, seconds - last)
    coarse.after_tick = None
    for source, target in zip([coarse, *coarse.levels], [level] if own else level.levels, strict=False):
        _hand_over(source, target)
    level.catch_up(last, fill=False, extra=extra)
