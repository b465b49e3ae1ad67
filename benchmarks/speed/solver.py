"""The solver's step against `reference_step.py`, on a wholly wet basin with waves on it."""

import numba
import numpy as np
from swashline.sim import Simulation

from .. import reference_step as reference
from .common import median_seconds, ms, row

DEPTH, CELL = 6.0, 0.5
DT = 0.9 * reference.time_step(CELL, DEPTH + 0.5)
STEPS = 8


def _rough_sea(side):
    y, x = np.ogrid[:side, :side]
    noise = np.random.default_rng(0).normal(0, 1e-3, (side, side))
    return (0.3 * np.sin(x / 17) * np.cos(y / 23) + noise).astype(np.float32)


def our_step(side, device):
    sim = Simulation(np.full((side, side), -DEPTH), CELL, surface=_rough_sea(side), edges="wall", device=device)
    sim.advance(20 * DT)
    sim.solver.prepare(DT, sim.controls)

    def steps():
        sim.grid.run("benchmark", lambda: sim.solver.step_launches(STEPS))
        sim.device.wait()

    return median_seconds(steps, 15) / STEPS


def _numpy_step(side):
    bed = np.full((side, side), -DEPTH, np.float32)
    state = reference.at_rest(np, bed)._replace(surface=_rough_sea(side))
    return median_seconds(lambda: reference.step(np, state, bed, CELL, DT), 5)


def _torch_step(side):
    import torch

    bed = torch.full((side, side), -DEPTH, device="cuda")
    state = reference.at_rest(torch, bed)._replace(surface=torch.from_numpy(_rough_sea(side)).cuda())
    step = torch.compile(lambda old: reference.step(torch, old, bed, CELL, DT), dynamic=False)
    state = reference.step(torch, state, bed, CELL, DT)
    for _ in range(3):
        state = step(state)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        later = state
        for _ in range(STEPS):
            later = step(later)

    def steps():
        graph.replay()
        torch.cuda.synchronize()

    return median_seconds(steps, 15) / STEPS


def cpu_step():
    ours, theirs = our_step(1024, "cpu"), _numpy_step(1024)
    row(f"CPU step, 1024², {numba.get_num_threads()} threads", ms(ours), f"NumPy {ms(theirs)}", theirs / ours, "35x")


def gpu_step():
    for side in (1024, 4096):
        ours, theirs = our_step(side, "cuda"), _torch_step(side)
        row(f"GPU step, {side}²", ms(ours), f"torch.compile {ms(theirs)}", theirs / ours, "4x")


def threads():
    count = numba.get_num_threads()
    numba.set_num_threads(1)
    one = our_step(2048, "cpu")
    numba.set_num_threads(count)
    many = our_step(2048, "cpu")
    row(f"CPU step, 2048², {count} threads", ms(many), f"1 thread {ms(one)}", one / many, "8x on 16 cores")


def growth():
    small, large = our_step(400, "cpu") / 400**2, our_step(1280, "cpu") / 1280**2
    row("CPU step for each cell, 1280²", f"{large * 1e9:.2f} ns", f"400² {small * 1e9:.2f} ns", small / large, "1x")
