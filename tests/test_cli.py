import os
import sys

import pytest
from scenes import python


def test_doctor_reports_a_broken_numba_and_an_unwritable_cache(tmp_path):
    assert python("-m", "swashline", "doctor").returncode == 0
    (tmp_path / "numba.py").write_text("raise ImportError('no LLVM')")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    for change, remedy in (
        ({"PYTHONPATH": path}, "Install Swashline again"),
        ({"SWASHLINE_CACHE": str(tmp_path / "numba.py")}, "writable folder"),
    ):
        done = python("-m", "swashline", "doctor", env=os.environ | change)
        assert (done.returncode, "Traceback" in done.stderr) == (1, False)
        assert remedy in done.stdout


@pytest.mark.usefixtures("blender")
@pytest.mark.slow
def test_demo_command_bakes_and_renders(tmp_path):
    done = python("-m", "swashline", "demo", tmp_path, "--frames=2", "--width=64")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "demo.png").exists()
    assert len(list(tmp_path.glob("swashline_cache/*/*.exr"))) == 12
    assert "already there" in python("-m", "swashline", "demo", tmp_path).stderr
