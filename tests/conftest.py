import os
import sys

import pytest
from hypothesis import Phase, settings
from swashline.sim.devices import why_no_gpu

from benchmarks.data import MissingDataError

os.environ.setdefault("EGL_PLATFORM", "surfaceless")
settings.register_profile(
    "quick", max_examples=25, deadline=None, derandomize=True, database=None, phases=[Phase.generate]
)
settings.load_profile("quick")


@pytest.fixture
def gpu():
    if reason := why_no_gpu():
        pytest.skip(reason)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(scope="session")
def _registered(tmp_path_factory):
    os.environ["BLENDER_USER_RESOURCES"] = str(tmp_path_factory.mktemp("profile"))
    import swashline

    bpy = pytest.importorskip("bpy")
    swashline.register()
    return bpy


@pytest.fixture
def scene(_registered):
    """An empty Blender scene of six frames, with Swashline enabled."""
    _registered.ops.wm.read_homefile(use_empty=True)
    _registered.context.scene.frame_end = 6
    return _registered.context.scene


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
