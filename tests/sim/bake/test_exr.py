"""OpenEXR's own reader, through OpenImageIO, is the judge."""

import numpy as np
import OpenImageIO
import pytest
from hypothesis import given
from hypothesis import strategies as st
from swashline.sim.bake.exr import encoded


@pytest.mark.parametrize("kind", [np.float16, np.float32])
@given(st.integers(0, 999), st.integers(1, 50), st.integers(1, 70), st.sampled_from(["noise", "smooth", "blank"]))
def test_every_bit_is_read_back(tmp_path_factory, kind, seed, rows, columns, content):
    luck, shape = np.random.default_rng(seed), (rows, columns + 3, 4)
    noise = np.nan_to_num(luck.integers(0, 256, (*shape[:2], 4 * kind().itemsize), np.uint8).view(kind))
    smooth = (luck.integers(-1, 2, shape).cumsum(1) / 64).astype(kind)
    pixels = {"noise": noise, "smooth": smooth, "blank": np.zeros(shape, kind)}[content][::-1, :columns]
    (path := tmp_path_factory.mktemp("exr") / "a.exr").write_bytes(encoded(pixels, {"a:number": seed}))
    image = OpenImageIO.ImageInput.open(str(path))
    assert (image.spec().channelnames, image.spec().get_int_attribute("a:number", -1)) == (tuple("RGBA"), seed)
    assert image.read_image("unknown").tobytes() == pixels.tobytes()


def test_it_is_as_small_as_openexr_makes_it(tmp_path):
    y, x = np.mgrid[:200, :300]
    pixels = (np.round(np.dstack([np.sin(x / n + y / 9) for n in (5, 11, 17, 40)]) * 256) / 256).astype(np.float16)
    theirs = OpenImageIO.ImageBuf(pixels)
    theirs.specmod().attribute("compression", "pxr24")
    assert theirs.write(str(tmp_path / "a.exr"), "half")
    assert len(encoded(pixels, {})) < 1.5 * (tmp_path / "a.exr").stat().st_size
