"""Small beds and setups."""

import numpy as np
from swashline.sim import SeaState
from swashline.sim.sea import following_wind
from swashline.sim.seabed import SIDES, Layout, continued
from swashline.sim.setup import Setup


def rough_bed(shape, seed=0, relief=1.0):
    """About half of it is dry."""
    random = np.random.default_rng(seed)
    return relief * (random.uniform(-1, 1, shape) + np.sin(np.arange(shape[1]) / 5))


def beach(rows=48, columns=110, cell=0.5, depth=3.0):
    return np.tile(np.maximum(np.arange(columns) * cell / 12 - depth - 0.5, -depth), (rows, 1))


def setup_for(bed, cell=0.5, sea=None, closed=False, **settings):
    layout = Layout(bed.shape, cell, SIDES if closed else ())
    return Setup(continued(bed, layout), sea or SeaState(height=0.0), **settings)


def surf_setup(**settings):
    sea = SeaState(0.8, 5.0, 0.15, wind=following_wind(0.8, 0.5))
    return setup_for(beach(), sea=sea, **{"warm_up": 10.0} | settings)
