"""Timing, and the scenes that are timed."""

import statistics
import time

import numpy as np
from swashline.sim import SeaState
from swashline.sim.scene.cove import cove
from swashline.sim.scene.setup import Setup
from swashline.sim.terrain.mesh_layout import MeshLayout
from swashline.sim.terrain.seabed import continued
from swashline.sim.waves.sea import following_wind

from ..data import COASTS, MissingDataError, coast

SCENES = ("cove", *COASTS, "basin")


def median_seconds(action, repeats, warm=2):
    times = []
    for _ in range(warm + repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm:])


def row(measure, ours, baseline="", ratio=None, target=""):
    print(f"| {measure} | {ours} | {baseline} | {f'{ratio:.1f}x' if ratio else ''} | {target} |", flush=True)


def ms(seconds):
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def bed_of(scene, side):
    """`side` squared cells of 0.5 m, and the way that the waves travel. Real coasts are tiled to fit."""
    axis = (np.arange(side) - side / 2) * 0.5
    if scene == "basin":
        return np.full((side, side), -6.0), 0.3
    if scene == "cove":
        return cove(axis + 0.15 * side, axis)[0], -1.7
    whole = coast(scene, 0.5)
    return np.pad(whole, [(0, max(side - size, 0)) for size in whole.shape], mode="symmetric")[-side:, :side], COASTS[
        scene
    ][2]


def setups(side, scenes=SCENES, **settings):
    for scene in scenes:
        try:
            bed, direction = bed_of(scene, side)
        except MissingDataError:
            continue
        sea = SeaState(1.3, 8.7, direction, wind=following_wind(1.3, direction + 0.45))
        yield scene, Setup(continued(bed, MeshLayout(bed.shape, 0.5)), sea, **{"warm_up": 2.0} | settings)
