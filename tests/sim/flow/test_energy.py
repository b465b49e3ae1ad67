"""Whatever the bed, the solver may lose energy but never make it."""

from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from swashline.kernels.flow.step import BETA, GAMMA, STIFFNESS
from swashline.sim import Controls, Simulation
from swashline.sim.flow import solver

G, SIDE = 9.81, 24


def random_bed(kind, depth, random):
    y, x = np.mgrid[:SIDE, :SIDE]
    if kind == "ledges":
        return -depth * np.kron(random.uniform(0.02, 1, (6, 6)), np.ones((4, 4)))
    if kind == "pits":
        return -depth * np.where(random.random((SIDE, SIDE)) < 0.2, 1, 0.04)
    if kind == "boulders":
        boulders = [np.hypot(x - i, y - j) < r for i, j, r in random.uniform((0, 0, 0.7), (SIDE, SIDE, 2.5), (14, 3))]
        return depth * (np.max(boulders * random.uniform(0.5, 1.3, (14, 1, 1)), axis=0) - 1)
    return depth * random.uniform(-1, 1, (SIDE, SIDE))


def moving_parts(sim):
    return {
        name: getattr(sim.level.flow, name).get().astype(float)
        for name in ("u", "v", "flux_x", "flux_y", "w", "impulse")
    }


def stiffness(sim, bed, dt):
    """The pressure is softer in thin water and beside steps of the bed."""
    steps, level = 0, sim.surface
    for axis in (0, 1):
        top, sill = (np.maximum(part, np.roll(part, -1, axis)) for part in (level, bed))
        ahead = np.where(top - sill > 1e-3, np.diff(bed, axis=axis, append=bed.take([-1], axis)) ** 2, 0)
        steps = steps + ahead + np.roll(ahead, 1, axis)
    swing = np.maximum(GAMMA, 2 * steps / sim.cell_size**2)
    return np.minimum(STIFFNESS * G, np.maximum(sim.depth, 1e-3) / (2 * dt * dt * swing))


def energy(sim, bed, dt):
    """What the equations conserve, less that of still water; docs/solver.md has the terms. It takes one step.

    Velocities are stored between the times of the levels, so their squares are products across that step.
    """
    depth, old = sim.depth, moving_parts(sim)
    potential = G / 2 * (sim.surface**2 - np.maximum(bed, 0) ** 2).sum()
    pressure = (sim.level.flow.pressure.get().astype(float) ** 2 / (2 * stiffness(sim, bed, dt))).sum()
    sim.advance(dt)
    new = moving_parts(sim)
    flow = (old["u"] * new["flux_x"] + old["v"] * new["flux_y"]).sum() / 2
    rise = (depth * old["w"] * new["w"]).sum() / GAMMA
    for axis, faces in enumerate((np.minimum(depth[1:], depth[:-1]), np.minimum(depth[:, 1:], depth[:, :-1]))):
        slopes = np.diff(old["impulse"], axis=axis) * np.diff(new["impulse"], axis=axis) / sim.cell_size**2
        rise += BETA * (faces * slopes).sum()
    return potential + pressure + flow + rise


def energies(kind, cells_deep, size, seed, friction, damping, cell=0.5):
    random, depth = np.random.default_rng(seed), cells_deep * cell
    bed = random_bed(kind, depth, random).astype(np.float32)
    shallows = np.quantile(-bed[bed < 0], 0.3)
    slosh = np.cos(np.pi * (np.arange(SIDE) + 0.5) / SIDE) + random.uniform(-0.2, 0.2, bed.shape)
    level = np.where(bed < 0, size * min(shallows, 6 * cell) * slosh, bed)
    controls = Controls(friction=friction, damping=damping)
    sim = Simulation(bed, cell, surface=level, edges="wall", controls=controls, device="cpu")
    dt = 0.25 * cell / np.sqrt(G * (depth + level[bed < 0].max()))
    found = [energy(sim, bed, dt)]
    for _ in range(24):
        sim.advance(120 * dt)
        found.append(energy(sim, bed, dt))
    return np.array(found) / found[0]


@settings(max_examples=60)
@given(
    kind=st.sampled_from(["ledges", "pits", "boulders", "half dry"]),
    cells_deep=st.sampled_from([2, 5, 12, 30, 60, 100]),
    size=st.sampled_from([0.002, 0.05, 0.5]),
    seed=st.integers(0, 9999),
    friction=st.sampled_from([0.0, 0.03]),
    damping=st.sampled_from([0.0, 0.3]),
    viscous=st.booleans(),
)
def test_no_bed_makes_energy(kind, cells_deep, size, seed, friction, damping, viscous):
    with patch.object(solver, "breaking_for", lambda _: solver.Breaking(**{} if viscous else {"mixing": 0})):
        found = energies(kind, cells_deep, size, seed, friction, damping)
    # The sum wavers by a few hundredths as cells dry and flood. Any real growth outruns that.
    assert found.max() < 1.02
    assert found[-6:].mean() <= found[6:12].mean() + 0.01
