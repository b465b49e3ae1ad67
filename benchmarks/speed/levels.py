"""`levels="auto"` against one grid, in the same run."""

import itertools
import time

import numpy as np
from swashline.sim import SeaState, Simulation

from ..data import COASTS, coast
from .common import row

SURF = 2.5  # the depth of the surf zone, in wave heights


def _compare(label, bed, cell, sea, device, target, periods=8):
    """The two take turns, so that both meet the same load. The surface is read outside the timing."""
    sims = [Simulation(bed, cell, sea, device=device, levels=levels) for levels in (1, "auto")]
    surf, spent, seen = (bed < -0.2 * sea.height) & (bed > -SURF * sea.height), np.zeros(2), ([], [])
    for sim in sims:
        sim.warm_up(3 * sea.period)
    for _, (number, sim) in itertools.product(range(8 * periods), enumerate(sims)):
        start = time.perf_counter()
        sim.advance(sea.period / 8)
        sim.device.wait()
        spent[number] += time.perf_counter() - start
        seen[number].append(sim.surface[surf].astype(np.float32))
    (theirs, ours), (uniform, height) = periods * sea.period / spent, np.std(seen, axis=1).mean(axis=1)
    figures = f"{ours:.3g} simulated s/s, surf {height / uniform - 1:+.1%}"
    row(label, figures, f"One grid: {theirs:.3g}", ours / theirs, target)


def _plane_beach(side):
    """10 m deep for half its width, and then rising to 2 m above the sea."""
    return np.tile(np.interp(np.arange(side), [side / 2, side - 1], [-10, 2]), (side, 1))


def cpu_levels():
    _compare("CPU, plane beach, 1024²", _plane_beach(1024), 1.0, SeaState(1.0, 10.0), "cpu", "", periods=4)
    for name, (*_, direction) in COASTS.items():
        _compare(f"CPU, {name}, 1 m cells", coast(name, 1.0), 1.0, SeaState(1.0, 10.0, direction), "cpu", "4x")


def cpu_fine_levels():
    for name, (*_, direction) in COASTS.items():
        sea = SeaState(1.0, 10.0, direction)
        _compare(f"CPU, {name}, 0.5 m cells", coast(name, 0.5), 0.5, sea, "cpu", "4x", periods=2)


def gpu_levels():
    for side, target in ((1024, "830 and 250 s/s"), (2048, "360 and 80 s/s")):
        _compare(f"GPU, plane beach, {side}²", _plane_beach(side), 1.0, SeaState(1.0, 10.0), "cuda", target)
