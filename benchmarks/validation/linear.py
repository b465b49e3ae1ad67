"""Small waves, against linear theory."""

import numpy as np
from swashline.sim import SeaState, Simulation, TimeSeries

from .common import FLUME, Figure, G, Panel, Result, centres, harmonic, watch

CELLS = 20  # a wavelength
DEPTHS = (0.5, 1.0, 2.0, 3.0)  # kh


def _period(kh):
    return 2 * np.pi / np.sqrt(G * np.tanh(kh))  # k is 1


def standing_wave():
    figures, cell = [], 2 * np.pi / CELLS
    x = centres(0, 2 * np.pi, cell)
    for kh in DEPTHS:
        bed = np.full((1, CELLS), -kh)
        sim = Simulation(bed, cell, surface=1e-3 * np.cos(x), edges="wall", friction=0)
        swing = watch(sim, _period(kh) / 40, 480, lambda sim: sim.surface[0] @ np.cos(x))
        falls = np.flatnonzero((swing[:-1] > 0) & (swing[1:] <= 0))
        crossings = falls + swing[falls] / (swing[falls] - swing[falls + 1])
        figures.append(Figure(f"Speed error between walls, kh {kh}", 40 / np.diff(crossings).mean() - 1, 0.01))
    return Result(figures)


def _wave_train(kh, lengths):
    """The complex amplitude along a flume, of waves whose length in theory is 2 pi."""
    cell, period = 2 * np.pi / CELLS, _period(kh)
    x = centres(0, 2 * np.pi * lengths, cell)
    times = np.arange(0, (3 * lengths + 16) * period, period / 32)
    levels = 1e-3 * kh * np.sin(2 * np.pi * times / period) * np.clip(times / (4 * period), 0, 1)
    edges = FLUME | {"west": TimeSeries(times, levels)}
    sim = Simulation(np.full((1, len(x)), -kh), cell, edges=edges, friction=0)
    sim.advance((2.5 * lengths + 10) * period)
    return x, harmonic(sim, period)[0] / (1e-3 * kh)


def travelling_wave():
    figures = []
    for kh in DEPTHS:
        x, wave = _wave_train(kh, 5)
        k = np.polyfit(x, np.unwrap(np.angle(wave)), 1)[0]
        figures.append(Figure(f"Speed error, travelling, kh {kh}", 1 / k - 1, 0.01))
    x, wave = _wave_train(1.0, 11)
    heights = abs(wave).reshape(-1, CELLS).mean(axis=1)
    figures.append(Figure("Height lost in 10 wavelengths, kh 1", 1 - heights[10] / heights[0], 0.01))
    return Result(figures, [Panel("Height along 11 wavelengths", (x, abs(wave)), (x[::10], np.ones(len(x))[::10]))])


def reflection():
    """A long packet zigzags down a channel and out. The same packet in a longer one is the truth."""
    figures, cell = [], 2 * np.pi / 32  # fine enough that the band has its usual width
    for kh in (0.5, 1.5):
        period = _period(kh)
        quiet = SeaState(height=1e-9, period=period)  # sets the band's width, as in a real scene
        for degrees in (0, 15, 30, 45):
            rows = round(np.pi / np.sin(np.radians(degrees)) / cell) if degrees else 1
            across = np.pi / (rows * cell) * (degrees > 0)
            along, y, records = np.sqrt(1 - across**2), centres(0, rows * cell, cell)[:, None], []
            for spare in (0, 60):
                x = centres(-120, spare, cell)
                envelope, speed = 1e-4 * np.exp(-(((x + 60) / 25) ** 2)), 2 * np.pi / period / kh
                level = envelope * np.cos(along * x) * np.cos(across * y)
                flow = speed * along * level, -speed * across * envelope * np.sin(along * x) * np.sin(across * y)
                bed = np.full(level.shape, -kh)
                sim = Simulation(bed, cell, quiet, surface=level, velocity=flow, edges=FLUME, friction=0)
                records.append(watch(sim, period / 3.3, 100, lambda sim: sim.surface[0, 530:605]))
            error = abs(records[0] - records[1]).max() / abs(records[1]).max()
            figures.append(Figure(f"Reflection at {degrees} degrees, kh {kh}", error, 0.03))
    return Result(figures)
