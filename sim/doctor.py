"""Checks that this machine can run Swashline, and gets its kernels ready."""

import itertools
import platform
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..kernels.catalog import KERNELS
from ..kernels.compute.code_cache import cache_folder
from ..kernels.surface.lattice import Eye
from .bake.images import image_library
from .core.devices import open_device, why_no_gpu
from .core.errors import USER_ERRORS
from .core.progress import Progress, Report
from .flow.simulation import Simulation
from .playback.timeline import Timeline
from .scene.body import Body
from .scene.cove import cove_setup
from .scene.wake_layout import lay_out_wakes
from .surface.lattice import FOR_VIEWPORTS, plan_for
from .waves.sea import SeaState


def compiled_mark() -> Path:
    """A file that is there once `compile_all` has run for these kernels, this package and this Python."""
    return cache_folder() / f"{__package__}-{platform.python_version()}.compiled"


def _wedge(role: str, y: float) -> Body:
    matrices, faces = np.tile(np.eye(4), (2, 1, 1)), np.array(list(itertools.combinations(range(4), 3)), np.int32)
    matrices[:, :3, 3] = (-80, y, 0.5), (-79.9, y, 0.5)
    return Body(role, np.array([(0, 0, 0), (2, 0, 0), (0, 2, 0), (0, 0, -1.0)]), faces, matrices)


def compile_all(report: Report) -> None:
    device = open_device("auto")
    for done, kernel in enumerate(KERNELS):
        report(Progress(done, len(KERNELS) + 1, 0.0, device.name))
        device.load(kernel)
    setup = replace(cove_setup(cell=4.0, warm_up=0.1), falls="ON")
    setup.bodies = [_wedge(role, y) for role, y in (("FLOAT", 0.0), ("FLOAT", 2.0), ("OBSTACLE", 1.0))]
    setup.wakes = lay_out_wakes(setup)
    Timeline(setup, device).snapshot(1)  # these two run the code that is not in kernels
    plan_for(setup, to_horizon=True).patches(
        Eye(0, 0, 9, 1, 0, 0, 1, 0), FOR_VIEWPORTS, [(0, 0)] * len(setup.wake_grids)
    )
    compiled_mark().touch()


def _try_device(kind: str) -> str:
    simulation = Simulation(np.full((32, 32), -2.0), 1.0, SeaState(0.2, 5.0), device=kind)
    simulation.advance(1.0)
    return f"{simulation.device.name} works"


def _try_cache() -> str:
    with tempfile.TemporaryFile(dir=cache_folder()):
        return str(cache_folder())


def _try_images() -> str:
    return f"OpenImageIO {image_library().VERSION_STRING}"


def examine() -> Iterator[tuple[str, str, bool]]:
    """Each part, what was found, and whether Swashline can work with that."""
    yield "Python", f"{platform.python_version()} on {platform.system()} {platform.machine()}", True
    no_gpu = why_no_gpu()
    trials: dict[str, Callable[[], str]] = {
        "CPU": lambda: _try_device("cpu"),
        "GPU": lambda: no_gpu or _try_device("cuda"),
        "Kernel cache": _try_cache,
        "Bake files": _try_images,
    }
    for name, trial in trials.items():
        try:
            yield name, trial(), True
        except USER_ERRORS as error:
            yield name, str(error), False
