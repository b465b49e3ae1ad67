"""The solver's step against `reference_step.py`, on a wholly wet basin with waves on it."""

import time
import tracemalloc
from dataclasses import replace

import numba
import numpy as np
from swashline.sim import Simulation
from swashline.sim.core.arrays import resample
from swashline.sim.core.parts import Tick
from swashline.sim.playback.timeline import Timeline
from swashline.sim.terrain.auto_domain import CELLS
from swashline.sim.terrain.mesh_layout import MeshLayout
from swashline.sim.terrain.seabed import continued

from .. import reference_step as reference
from .common import median_seconds, ms, row, setups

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
    solver = sim.level.solver
    solver.prepare(Tick(STEPS, DT, 0.0, 0.0, 1.0, sim.controls))

    def steps():
        sim.level.grid.run("benchmark", solver.launches)
        sim.device.wait()

    return median_seconds(steps, 15) / STEPS


def _numpy_step(side):
    bed = np.full((side, side), -DEPTH, np.float32)
    state = reference.at_rest(np, bed)._replace(surface=_rough_sea(side))
    return median_seconds(lambda: reference.step(np, state, bed, CELL, DT, DEPTH), 5)


def _torch_step(side):
    import torch

    bed = torch.full((side, side), -DEPTH, device="cuda")
    state = reference.at_rest(torch, bed)._replace(surface=torch.from_numpy(_rough_sea(side)).cuda())
    step = torch.compile(lambda old: reference.step(torch, old, bed, CELL, DT, DEPTH), dynamic=False)
    state = reference.step(torch, state, bed, CELL, DT, DEPTH)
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


def _step_and_bytes(setup):
    """In a running scene: its band and its tick's other work included."""
    tracemalloc.start()
    timeline = Timeline(setup, "cpu")
    timeline.snapshot(0)
    used, sim = tracemalloc.get_traced_memory()[0], timeline.simulation
    tracemalloc.stop()
    steps, start = sim.steps, time.perf_counter()
    sim.advance(1.0)
    return np.array([(time.perf_counter() - start) / (sim.steps - steps), used])


def growth():
    sides = round(CELLS**0.5), round((10 * CELLS) ** 0.5)
    _step_and_bytes(next(setups(64))[1])  # loads the kernels
    for scene, small in setups(sides[0]):
        axes = [(np.linspace(0, 1, side),) * 2 for side in sides]  # the same coast, stretched
        bed = resample(small.seabed.heights[small.seabed.layout.domain], *axes)
        large = replace(small, seabed=continued(bed, MeshLayout(bed.shape, CELL)))
        seconds, memory = _step_and_bytes(large) / _step_and_bytes(small)
        row(f"Ten times the default cells, CPU, {scene}", f"{seconds:.1f}x a step, {memory:.1f}x memory", target="10x")
    small, large = (our_step(side, "cpu") for side in sides)
    row("Ten times the default cells, CPU, bare step between walls", f"{large / small:.1f}x a step", target="10x")
