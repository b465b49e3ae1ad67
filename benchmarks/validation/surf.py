"""Surf must not depend on the grid: not on the size of its cells, nor on the way that it is turned."""

import numpy as np
from swashline.sim import Controls, GerstnerWave, SeaState, Simulation
from swashline.sim.terrain.mesh_layout import MeshLayout
from swashline.sim.terrain.seabed import Seabed
from swashline.sim.waves.dispersion import linear_wavenumber

from .common import FLUME, Figure, Panel, Result, centres, watch

HEIGHT = 1.0


def _regular(period, depth, direction=0.0):
    length = 2 * np.pi / linear_wavenumber(2 * np.pi / period, depth)
    return SeaState(waves=[GerstnerWave(HEIGHT / 2, length, direction, steepness=0)])


def _heights_across(profile, sea, cells, periods):
    """Along a flume in cells of HEIGHT / `cells`: the still depth, and the mean range of a period's levels."""
    x = centres(0, profile[0][-1], HEIGHT / cells)
    bed = np.interp(x, *profile)
    sim = Simulation(bed[None], HEIGHT / cells, sea, edges=FLUME | {"east": "wall"}, controls=Controls())
    period = sim.level.ocean.period
    sim.warm_up(4 * period)
    levels = watch(sim, period / 80, 80 * periods, lambda sim: sim.surface[0])
    return x, -bed, np.ptp(levels.reshape(periods, 80, -1), axis=1).mean(axis=0)


def _converges(name, profile, sea, periods):
    (x, depth, coarse), (fine_x, _, fine) = (_heights_across(profile, sea, cells, periods) for cells in (5, 20))
    change = (np.interp(x, fine_x, fine) / np.maximum(coarse, 1e-9) - 1)[depth > 0.1 * HEIGHT]
    figure = Figure(f"{name}: greatest change of height, cells H/5 to H/20", change[abs(change).argmax()], 0.1)
    return Result([figure], [Panel(f"{name}: height", (x, coarse), (fine_x[::30], fine[::30]), ("H/5", "H/20"))])


def steep_beach():
    return _converges("Slope 1:18", ([0, 90], [-4, 1]), _regular(9.0, 4.0), 3)


def flat_beach():
    return _converges("Slope 1:45", ([0, 162], [-3, 0.6]), _regular(7.0, 3.0), 3)


def barred_beach():
    profile = [0, 60, 72, 85, 125], [-4, -1.0, -1.6, -1.4, 0.9]
    return _converges("Bar, irregular sea", profile, SeaState(HEIGHT, 8.0, spread=0), 12)


REEF_DEPTH, REEF_PERIOD, REEF_SLOPE, REEF_TOP = 7.0, 7.0, 1 / 7, 0.7
ALONG = np.arange(-14.0, 15.0, 2.0)


def break_line(reef_degrees, turn_degrees, cell):
    """Where waves start to break on a straight reef: metres up its slope, at places ALONG it."""
    turn, layout = np.radians(turn_degrees), MeshLayout((round(100 / cell),) * 2, cell)
    # Up the slope is real, and along the reef imaginary.
    places = (layout.x + 1j * layout.y[:, None]) * np.exp(-1j * (turn + np.radians(reef_degrees)))
    bed = np.clip(-REEF_TOP + REEF_SLOPE * (places.real - 22), -REEF_DEPTH, -REEF_TOP).astype(np.float32)
    sim = Simulation(Seabed(layout, bed), cell, _regular(REEF_PERIOD, REEF_DEPTH, turn), controls=Controls())
    sim.warm_up(4 * REEF_PERIOD)
    broken = (
        watch(sim, REEF_PERIOD / 16, 16, lambda sim: sim.level.flow.breaking.get()[sim.level.domain]).max(axis=0) > 0.8
    )
    places = places[layout.domain]
    return np.array([places.real[broken & (abs(places.imag - at) < 1)].min() for at in ALONG])


def reef(degrees=35, cell=HEIGHT / 3):
    square, turned = (break_line(degrees, turn, cell) for turn in (0, 30))
    askew = max((np.degrees(np.arctan(np.polyfit(ALONG, line, 1)[0])) for line in (square, turned)), key=abs)
    name = f"Reef at {degrees}°"
    figures = [
        Figure(f"{name}: degrees from the break to the contour", askew, 10),
        Figure(f"{name}: furthest that turning the scene 30° moves the break, over H", abs(turned - square).max(), 1),
    ]
    return Result(figures, [Panel(f"{name}: break", (ALONG, square), (ALONG, turned), ("square", "turned"))])


def reefs():
    results = [reef(degrees, HEIGHT / 5) for degrees in (20, 35, 50)]
    return Result(*([part for result in results for part in result[index]] for index in (0, 1)))
