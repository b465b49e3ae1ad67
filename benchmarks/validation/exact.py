"""Shallow-water flows with exact solutions, from SWASHES (Delestre and others 2013)."""

import io
import subprocess
import sys

import numpy as np
from swashline.sim import Controls, Simulation

from .common import FLUME, Figure, G, Panel, Result


def _swashes(*arguments):
    command = [sys.executable, "-m", "swashes", *map(str, arguments)]
    return np.loadtxt(io.StringIO(subprocess.run(command, capture_output=True, text=True, check=True).stdout))


def _shallow(min_depth):
    return Controls(dispersion=False, friction=0, min_depth=min_depth)


def _converges(name, errors):
    return [Figure(f"{name}: error at half the cell size, over the error", errors[1] / errors[0], 0.8)]


def _error(depth, exact):
    return abs(depth - exact).sum() / exact.sum()


def _jump(x, depth, level):
    """Where the depth last crosses a level."""
    above = depth > level
    at = np.flatnonzero(above[:-1] != above[1:])[-1]
    return x[at] + (x[1] - x[0]) * (level - depth[at]) / (depth[at + 1] - depth[at])


def _dam_break(name, choice, downstream):
    errors = []
    for cells in (200, 400):
        x, exact = _swashes(1, 3, 1, choice, cells)[:, :2].T
        start = np.where(x < 5, 0.005, downstream)
        sim = Simulation(np.zeros((1, cells)), 10 / cells, surface=start, edges="wall", controls=_shallow(1e-7))
        sim.advance(6.0)
        errors.append(_error(sim.depth[0], exact))
    figures = [*_converges(name, errors), Figure(f"{name}: mean depth error, 400 cells", errors[1], 0.01)]
    if downstream:
        middle = exact[exact > 1.01 * downstream][-1]
        travelled = 6.0 * np.sqrt(G * middle * (middle + downstream) / (2 * downstream))
        found = _jump(x, sim.depth[0], (middle + downstream) / 2) - 5
        figures.append(Figure(f"{name}: error in the bore's travel", found / travelled - 1, 0.01))
    return Result(figures, [Panel(name, (x, sim.depth[0]), (x[::8], exact[::8]))])


def ritter():
    return _dam_break("Ritter", 2, 0.0)


def stoker():
    return _dam_break("Stoker", 1, 0.001)


def thacker():
    """Water sloshes in a paraboloid, and is back where it began after three periods."""
    errors = []
    for cells in (50, 100):
        columns = _swashes(2, 1, 1, 1, cells, cells).reshape(cells, cells, -1)
        x, exact, bed = columns[:, 0, 0], columns[..., 2], columns[..., 6]
        sim = Simulation(bed, 4 / cells, surface=bed + exact, edges="wall", controls=_shallow(1e-5))
        sim.advance(3 * 2 * np.pi / np.sqrt(8 * G * 0.1))
        errors.append(_error(sim.depth, exact))
    figures = [*_converges("Thacker", errors), Figure("Thacker: mean depth error, 100 cells", errors[1], 0.05)]
    return Result(figures, [Panel("Thacker", (x, sim.surface[50]), (x[::2], (bed + exact)[50, ::2]))])


def bump():
    """0.18 m^2/s runs over a bump into water 0.33 m deep, and jumps."""
    errors = []
    for cells in (250, 500):
        x, exact, _, bed = _swashes(1, 1, 1, 3, cells)[:, :4].T
        cell, controls = 25 / cells, _shallow(1e-5)
        controls.current_x = 0.18 / 0.33
        edges = FLUME | {"west": "wall"}
        sim = Simulation(bed[None], cell, sea_level=0.33, velocity=(0, 0), edges=edges, controls=controls)
        sim.add_source(x < 0.2, 0.18 * cell)
        sim.advance(250.0)
        errors.append(_error(sim.depth[0, x > 1], exact[x > 1]))
    fine_x, fine = _swashes(1, 1, 1, 3, 10000)[:, :2].T
    position = _jump(x, sim.depth[0], 0.17) / _jump(fine_x, fine, 0.17) - 1
    figures = [*_converges("Bump", errors), Figure("Bump: error in the jump's position", position, 0.01)]
    return Result(figures, [Panel("Bump with a shock", (x, sim.surface[0]), (x[::8], (bed + exact)[::8]))])


def volume():
    """A spring, a drain and rain on rough ground in a closed basin."""
    random = np.random.default_rng(3)
    x = np.arange(64) * 0.5
    bed = 0.1 * (x - 12) + random.uniform(0, 0.2, (48, 64))
    figures = []
    for name, rate, rain in (("spring", 0.5, 0), ("drain", -0.4, 0), ("rain", 0, 20e-3 / 3600)):
        sim = Simulation(bed, 0.5, edges="wall")
        cells = np.zeros(bed.shape, bool)
        cells[20:26, slice(52, 56) if rate > 0 else slice(1, 5)] = True
        sim.add_source(cells, rate)
        sim.controls.rain = rain
        before, seconds = sim.depth.sum() * 0.25, 600 if rain else 60
        sim.advance(seconds)
        expected = seconds * (rate + rain * bed.size * 0.25)
        figures.append(Figure(f"Volume error, {name}", (sim.depth.sum() * 0.25 - before) / expected - 1, 1e-3))
    return Result(figures)
