"""What every validation case shares."""

from typing import NamedTuple

import numpy as np

G = 9.81
FLUME = {"south": "wall", "north": "wall"}
SMOOTH = 0.01  # Manning's n of a laboratory's glass, steel or plywood


class Figure(NamedTuple):
    name: str
    value: float
    most: float

    @property
    def met(self):
        return abs(self.value) <= self.most


class Panel(NamedTuple):
    title: str
    model: tuple
    truth: tuple
    labels: tuple = ("Swashline", "exact or measured")


class Result(NamedTuple):
    figures: list
    panels: list = []  # noqa: RUF012


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def centres(start, end, cell):
    return start + cell * (np.arange(round((end - start) / cell)) + 0.5)


def watch(sim, interval, count, read=lambda sim: sim.surface):
    """`read` after each of `count` advances."""
    records = []
    for _ in range(count):
        sim.advance(interval)
        records.append(read(sim))
    return np.array(records)


def harmonic(sim, period, cycles=2, samples=16):
    """The complex amplitude of the surface at one frequency."""
    levels = watch(sim, period / samples, cycles * samples)
    turns = np.exp(2j * np.pi * np.arange(len(levels)) / samples)
    return 2 * np.tensordot(turns, levels, 1) / len(levels)


def wave_heights(levels, cycles):
    """Crest to trough, averaged over whole periods."""
    return np.ptp(levels.reshape(cycles, -1, *levels.shape[1:]), axis=1).mean(axis=0)


def best_shift(model, measured, most):
    """The model's records, [time, gauge], moved by the one number of samples that fits all gauges best."""
    index = np.arange(len(model))
    moved = (
        np.stack([np.interp(index + shift, index, gauge) for gauge in model.T], 1)
        for shift in np.arange(-most, most, 0.1)
    )
    return min(moved, key=lambda records: rms(records - measured))
