import importlib.util
import os
import sys

import pytest
from hypothesis import Phase, settings
from swashline.sim.core.devices import why_no_gpu

from benchmarks.data import MissingDataError
from tools.system_libraries import why_no_eevee

os.environ.setdefault("EGL_PLATFORM", "surfaceless")
settings.register_profile(
    "quick", max_examples=25, deadline=None, derandomize=True, database=None, phases=[Phase.generate]
)
settings.load_profile("quick")
LEFT_OUT = ("slow", "thorough")
HAS_BPY = bool(importlib.util.find_spec("bpy"))
collect_ignore = [] if HAS_BPY else ["addon"]


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that take long")


def pytest_report_header():
    return [] if HAS_BPY else ["tests/addon is left out: it needs the blender extra"]


def pytest_collection_modifyitems(config, items):
    slow = [] if config.getoption("--slow") else [item for item in items if any(map(item.get_closest_marker, LEFT_OUT))]
    config.hook.pytest_deselected(items=slow)
    items[:] = [item for item in items if item not in slow]


@pytest.fixture
def gpu():
    if reason := why_no_gpu():
        pytest.skip(reason)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def ptx_compiler():
    if not importlib.util.find_spec("numba_cuda_mlir"):
        pytest.skip("needs the cuda extra")


@pytest.fixture(scope="session")
def eevee():
    """Without EGL, an EEVEE render would abort the whole process."""
    if reason := why_no_eevee():
        pytest.skip(reason)


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    if not HAS_BPY:
        pytest.skip("needs the blender extra")
    os.environ["BLENDER_USER_RESOURCES"] = str(tmp_path_factory.mktemp("profile"))
    import bpy
    import swashline

    swashline.register()
    return bpy


@pytest.fixture
def scene(blender):
    """An empty Blender scene of six frames, with Swashline enabled."""
    blender.ops.wm.read_homefile(use_empty=True)
    blender.context.scene.frame_end = 6
    return blender.context.scene


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except MissingDataError as error:
        pytest.skip(str(error))


def pytest_sessionfinish(session, exitstatus):
    session.config.status = exitstatus


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    if "bpy" in sys.modules:  # Blender 4.5 can hang while the interpreter shuts down
        sys.stdout.flush()
        os._exit(int(getattr(config, "status", 1)))
