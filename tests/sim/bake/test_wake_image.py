import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from swashline.sim.bake.wake_image import wakes_from_image, wakes_to_image
from swashline.sim.scene.wake import WakeGrid
from swashline.sim.surface.wake_frame import WakeFrame

places = st.floats(-20_000, 20_000)
patches = st.tuples(places, places, st.floats(0.02, 8), st.integers(2, 9))


@given(st.lists(patches, min_size=1, max_size=4))
def test_patches_keep_their_places_in_half_floats(found):
    wakes = [
        WakeFrame(np.random.default_rng(size).random((size, size, 4), np.float32), (y, x), WakeGrid(cell, size))
        for y, x, cell, size in found
    ]
    stored = wakes_to_image(wakes).astype(np.float16).astype(np.float32)
    for ours, theirs in zip(wakes, wakes_from_image(stored[1:], [wake.grid for wake in wakes]), strict=True):
        assert theirs.first == pytest.approx(ours.first, abs=ours.grid.cell / 1000)
        assert theirs.values == pytest.approx(ours.values, abs=1 / 60)
