"""Laboratory experiments. docs/validation.md credits each."""

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import brentq
from scipy.special import ellipe, ellipj, ellipk
from swashline.sim import GerstnerWave, SeaState, Simulation, TimeSeries
from swashline.sim.waves.dispersion import linear_wavenumber

from ..data import table
from .common import FLUME, SMOOTH, Figure, G, Panel, Result, best_shift, centres, rms, watch, wave_heights


def _synolakis(height, depth, label, most):
    profiles, runs = table(f"synolakis/profiles_H0p{label}.csv"), table("synolakis/runup.csv")
    cell, unit = depth / 10, np.sqrt(depth / G)
    width = np.sqrt(3 * height / 4)
    crest = 19.85 + np.arccosh(np.sqrt(20)) / width
    x = centres(-15, crest + 7 / width, cell / depth)
    bed, level = -depth * np.minimum(x / 19.85, 1), depth * height / np.cosh(width * (x - crest)) ** 2
    flow = -level * np.sqrt(G / depth), 0
    sim = Simulation(bed[None], cell, surface=level, velocity=flow, edges=FLUME, friction=SMOOTH)
    interval = 0.125
    levels = watch(sim, interval * unit, 720, lambda sim: sim.surface[0]) / depth
    wet = levels - bed / depth > 0.002
    run_up = np.where(wet & (x < 0), levels, 0).max()

    times = np.unique(profiles[:, 0])

    def compare(shift):
        for time in times:
            _, where, measured = profiles[profiles[:, 0] == time].T
            model = levels[round(time / interval) + shift - 1]
            yield time, model, where, measured, rms(np.interp(where, x, model) - measured)

    shift = min(range(-16, 17), key=lambda shift: sum(row[-1] ** 2 for row in compare(shift)))
    near = runs[abs(runs[:, 0] / height - 1) < 0.12]
    measured = np.mean(near[:, 1] * height / near[:, 0])
    name = f"Synolakis {height}"
    figures = [Figure(f"{name}: profile rms/d at t = {row[0]:g}", row[-1], most) for row in compare(shift)]
    figures.append(Figure(f"{name}: run-up error", run_up / measured - 1, 0.07))
    shown = x < 21
    panels = [
        Panel(f"{name}, t = {t:g}", (x[shown], np.where(m > bed / depth + 0.002, m, np.nan)[shown]), (w, y))
        for t, m, w, y, _ in compare(shift)
    ]
    return Result(figures, panels)


def synolakis_low():
    return _synolakis(0.0185, 0.30, "0185", 0.004)


def synolakis_breaking():
    return _synolakis(0.3, 0.15, "3", 0.03)


def dingemans():
    """The first gauge drives the flume."""
    records = table("bar_dingemans/gauges.csv")
    times, gauges = records[:, 0] - records[0, 0], np.array([9.44, 20.04, 26.04, 30.44, 37.04])
    x = centres(3.04, 43.04, 0.04)
    bed = np.interp(x, [11.01, 23.04, 27.04, 33.07], [-0.8, -0.2, -0.2, -0.8])
    edges = FLUME | {"west": TimeSeries(times, records[:, 1])}
    sim = Simulation(bed[None], 0.04, edges=edges, friction=SMOOTH)
    model = watch(sim, 0.05, len(times) - 1, lambda sim: np.interp(gauges, x, sim.surface[0]))
    times, measured = times[1:], records[1:, 2:]
    model = best_shift(model, measured, 4)
    late, shown = times > 30, times > 51
    figures, panels = [], []
    for gauge, ours, theirs in zip(gauges, model.T, measured.T, strict=True):
        error, most = rms((ours - theirs)[late]) / rms(theirs[late]), 0.35 if gauge == gauges[-1] else 0.25
        figures.append(Figure(f"Dingemans bar: rms error over signal at {gauge} m", error, most))
        panels.append(
            Panel(f"Dingemans, {gauge} m", (times[shown], ours[shown]), (times[shown][::2], theirs[shown][::2]))
        )
    return Result(figures, panels[2:])


def berkhoff():
    sections, cell, amplitude = table("berkhoff/sections.csv"), 0.04, 0.0232
    x, y = centres(-10, 12, cell), centres(-10, 10, cell)
    turned = (x + 1j * y[:, None]) * np.exp(1j * np.radians(20))
    across, along = turned.real, turned.imag
    shoal = 0.5 * np.sqrt(np.maximum(1 - (across / 3.75) ** 2 - (along / 5) ** 2, 0)) - 0.3
    depth = 0.45 - np.maximum(0, 5.82 + across) / 50 - np.where((across / 3) ** 2 + (along / 4) ** 2 <= 1, shoal, 0)
    length = 2 * np.pi / linear_wavenumber(2 * np.pi, 0.45)
    sea = SeaState(waves=[GerstnerWave(amplitude, length, steepness=0)])
    # The far corner is kept wet, so that the waves leave as they did into the basin's absorber.
    sim = Simulation(-np.maximum(depth, 0.07), cell, sea, edges=FLUME, friction=SMOOTH)
    sim.advance(32.0)
    heights = wave_heights(watch(sim, 0.05, 80), 4) / (2 * amplitude)
    ours = RegularGridInterpolator((y, x), heights)(sections[:, [2, 1]])
    figures = [
        Figure("Berkhoff shoal: rms error of H/H0", rms(ours - sections[:, 3]), 0.15),
        Figure("Berkhoff shoal: error of the focus", ours.max() / sections[:, 3].max() - 1, 0.10),
    ]
    panels = []
    for number, place in ((2, 3), (3, 5), (5, 9)):
        line, rows = heights[:, abs(x - place).argmin()], sections[sections[:, 0] == number]
        panels.append(Panel(f"Berkhoff, x = {place} m", (y[abs(y) < 5], line[abs(y) < 5]), (rows[:, 2], rows[:, 3])))
    rows = sections[sections[:, 0] == 7]
    panels.append(Panel("Berkhoff, y = 0", (x[x > 0], heights[len(y) // 2, x > 0]), (rows[:, 1], rows[:, 3])))
    return Result(figures, panels)


def _cnoidal(height, period, depth, duration):
    """The wave of permanent form that the flume's paddle made."""

    def speed(m):
        return np.sqrt(G * (depth + height / m * (2 - m - 3 * ellipe(m) / ellipk(m))))

    def excess(m):
        return 4 * ellipk(m) * depth * np.sqrt(m * depth / (3 * height)) - speed(m) * period

    m = brentq(excess, 0.3, 1 - 1e-9)
    times = np.arange(0, duration, period / 64)
    levels = height * ellipj(2 * ellipk(m) * times / period, m)[1] ** 2
    return TimeSeries(times, (levels - levels[:64].mean()) * np.clip(times / (2 * period), 0, 1), speed(m))


def _hansen_svendsen(label, height, period):
    where, measured, mean_level = table(f"hansen_svendsen/test_{label}.csv").T
    x = centres(0, 14, 0.025)
    edges = FLUME | {"west": _cnoidal(height, period, 0.36, 70)}
    sim = Simulation((x / 34.26 - 0.36)[None], 0.025, edges=edges, friction=SMOOTH)
    sim.advance(40.0)
    levels = watch(sim, period / 100, 600, lambda sim: sim.surface[0])
    heights, mean = wave_heights(levels, 6), levels.mean(axis=0)
    name = f"Hansen and Svendsen {label}"
    figures = [
        Figure(f"{name}: peak height error", heights.max() / measured.max() - 1, 0.10),
        Figure(f"{name}: height rms error", rms(np.interp(where, x, heights) - measured) / rms(measured), 0.12),
        Figure(f"{name}: set-up error at the last gauge", np.interp(where[-1], x, mean) / mean_level[-1] - 1, 0.25),
    ]
    wet = x < 12
    panels = [
        Panel(f"{label}: height", (x[wet], heights[wet]), (where, measured)),
        Panel(f"{label}: mean level", (x[wet], mean[wet]), (where, mean_level)),
    ]
    return Result(figures, panels)


def hansen_svendsen_plunging():
    return _hansen_svendsen("031041", 0.041, 3.33)


def hansen_svendsen_spilling():
    return _hansen_svendsen("061071", 0.069, 1.67)


def monai():
    bed, cell = table("monai/bed.csv", header=False), 0.014
    wave, gauges, runs = (table(f"monai/{name}.csv") for name in ("input_wave", "gauges", "runup"))
    edges = {"west": TimeSeries(*wave.T), "east": "wall", **FLUME}
    sim = Simulation(bed, cell, edges=edges, friction=SMOOTH)
    rows, column = [round(y / cell) for y in (1.196, 1.696, 2.196)], round(4.521 / cell)
    gully = np.s_[round(1.7 / cell) : round(2.05 / cell), round(4.9 / cell) :]

    def read(sim):
        surface = sim.surface
        return [*surface[rows, column], np.where(surface - bed > 1e-3, surface, 0)[gully].max()]

    model, gauges = watch(sim, 0.05, 500, read), gauges[1:501]
    model[:, :3] = best_shift(model[:, :3], gauges[:, 1:], 8)
    figures, panels = [], []
    for index, name in enumerate(("5", "7", "9")):
        error = 1e3 * rms(model[:, index] - gauges[:, index + 1])
        figures.append(Figure(f"Monai: rms error at gauge {name}, mm", error, 4.0))
        panels.append(
            Panel(f"Monai, gauge {name}", (gauges[:, 0], model[:, index]), (gauges[::4, 0], gauges[::4, index + 1]))
        )
    figures.append(Figure("Monai: gully run-up error", model[:, 3].max() / runs[0, 2:].mean() - 1, 0.15))
    return Result(figures, panels)
