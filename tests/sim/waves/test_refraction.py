from functools import partial

import numpy as np
import pytest
from swashline.sim.core.arrays import resample
from swashline.sim.scene.cove import rough, terrain_axis
from swashline.sim.terrain.mesh_layout import MeshLayout, RingRule
from swashline.sim.terrain.seabed import Seabed
from swashline.sim.waves.dispersion import linear_wavenumber
from swashline.sim.waves.refraction import Swell, refract


@pytest.mark.parametrize(
    ("size", "relief", "shelf", "direction"), [(9, 0.25, 8, 0), (9, 1.0, 8, 0.5), (30, 0.6, 8, 0), (4, 0.5, 5, -0.2)]
)
def test_swell_crosses_kilometres_of_rough_shelf(size, relief, shelf, direction):
    layout = MeshLayout((200, 280), 0.6, rings=RingRule().rings((200, 280), 0.6, (), (0, 0, 0, 2000)))
    y, x = terrain_axis(80, 0.6, 2500), terrain_axis(100, 0.6, 2500)
    bed = resample(np.maximum(x / 13 - 3, -shelf) + relief * rough(y, x, size, 3, 7), (y, x), layout.axes)
    bed[:, layout.x < -2500] = -8.5
    swell = Swell(2 * np.pi / 12, direction, 8.5, partial(linear_wavenumber, gravity=9.81))
    gain = refract(Seabed(layout, bed), swell).on(np.linspace(-60, 60, 25), np.array([-80.0])).gain
    assert gain == pytest.approx((8.5 / shelf) ** 0.2, abs=0.25)
