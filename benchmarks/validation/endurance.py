"""An hour of storm surf: python -m benchmarks.validation.endurance. It is meant for a GPU."""

import time

import numpy as np
from swashline.sim import SeaState, Simulation
from swashline.sim.scene.cove import cove

from ..data import COASTS, coast


def cliffs_and_boulders():
    y, x = np.arange(-20, 230, 0.5), np.arange(-130, 130, 0.5)
    bed, random = cove(y, x)[0] - 2, np.random.default_rng(5)
    for east, north, radius in zip(*random.uniform((-120, 0, 0.6), (120, 120, 3), (150, 3)).T, strict=True):
        bed += 2.5 * radius * (np.hypot(x - east, y[:, None] - north) < radius)
    return bed


def main():
    scenes = [(name, coast(name, 1.0), 1.0, COASTS[name][2] + 0.25) for name in COASTS]
    print(
        "| Scene | Finite | Least depth | Mean level, 2nd and last 10 minutes | Clamp reached | Run time |",
        "\n|---|---|---|---|---|---|",
    )
    for name, bed, cell, direction in [*scenes, ("cliffs and boulders", cliffs_and_boulders(), 0.5, -1.8)]:
        sim, started, levels, least = (
            Simulation(bed, cell, SeaState(3.0, 11.0, direction)),
            time.perf_counter(),
            [],
            0.0,
        )
        for _ in range(1200):
            sim.advance(3.0)
            depth = sim.depth
            levels.append((depth + bed)[bed < -1].mean())
            least = min(least, depth.min())
        early, late = np.mean(levels[200:400]), np.mean(levels[1000:])
        print(
            f"| {name} | {np.isfinite(levels).all()} | {least:.0g} | {early:.3f} m, {late:.3f} m |",
            f"{sim.clamped} | {time.perf_counter() - started:.0f} s |",
            flush=True,
        )


if __name__ == "__main__":
    main()
