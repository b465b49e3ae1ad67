import os
import sys

import pytest
from scenes import ROOT, python, surf_setup
from swashline.kernels.compute.code_cache import cache_folder, cache_root
from swashline.kernels.compute.cpu import NUMBA_SERIES
from swashline.sim.playback.timeline import Timeline

from benchmarks.bodies import box


@pytest.mark.parametrize(("features", "lanes"), [("+avx,+avx2,+fma,-avx512f", 8), ("+avx2,+avx512f", 16)])
def test_vectors_are_as_wide_as_the_features_that_numba_compiles_for(features, lanes):
    script = "from swashline.kernels.compute.cpu import simd; print(simd.LANES)"
    assert python("-c", script, env=os.environ | {"NUMBA_CPU_FEATURES": features}).stdout.strip() == str(lanes)


def test_another_numba_is_named_before_its_internals_are_used():
    script = "import numba; numba.__version__ = '0.71.0'; from swashline.cli import run; run()"
    done = python("-c", script, "doctor")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "needs Numba 0.68, and found 0.71.0" in done.stdout


def test_the_checked_numba_is_the_one_that_is_installed_and_shipped():
    assert f'"numba>={NUMBA_SERIES},' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    assert f'"numba=={NUMBA_SERIES}.' in (ROOT / "tools" / "build_extension.py").read_text(encoding="utf-8")


def test_compiled_code_has_short_paths_and_adds_no_module():
    Timeline(surf_setup(drops=512, bodies=[box("FLOAT", 1, 0)], warm_up=0.0), "cpu").snapshot(1)
    # Windows allows 260 characters, and Blender's folder for an extension takes 107 and the user's name.
    longest = max(len(str(path.relative_to(cache_root()))) for path in cache_folder().rglob("*"))
    assert 40 < longest <= 90
    assert not [
        name
        for name, module in sys.modules.items()
        if str(cache_root()) in str(getattr(module, "__dict__", {}).get("__file__"))
    ]
