import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from swashline.sim.core.regions import labelled, nearest


@given(st.integers(0, 999), st.floats(0.2, 0.8))
def test_regions_and_distances_agree_with_scipy(seed, share):
    chosen = np.random.default_rng(seed).random((23, 31)) < share
    ours, (theirs, count) = labelled(chosen), ndimage.label(chosen)
    assert (ours[~chosen] == -1).all()
    assert len(set(zip(ours[chosen], theirs[chosen], strict=True))) == len(set(ours[chosen])) == count
    distance = nearest(chosen, np.arange(23.0), np.arange(31.0) * 2)[1]
    assert distance == pytest.approx(ndimage.distance_transform_edt(~chosen, (1, 2)), rel=0.12)
