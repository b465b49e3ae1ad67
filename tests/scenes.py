"""Small beds, setups and jobs."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from swashline.sim import SeaState
from swashline.sim.bake.images import image_library
from swashline.sim.bake.job import Job
from swashline.sim.core.sides import SIDES
from swashline.sim.scene.setup import Setup
from swashline.sim.terrain.mesh_layout import MeshLayout
from swashline.sim.terrain.seabed import continued
from swashline.sim.waves.sea import following_wind

from benchmarks.bodies import box


def rough_bed(shape, seed=0, relief=1.0):
    """About half of it is dry."""
    random = np.random.default_rng(seed)
    return relief * (random.uniform(-1, 1, shape) + np.sin(np.arange(shape[1]) / 5))


def beach(rows=48, columns=110, cell=0.5, depth=3.0):
    return np.tile(np.maximum(np.arange(columns) * cell / 12 - depth - 0.5, -depth), (rows, 1))


def setup_for(bed, cell=0.5, sea=None, closed=False, **settings):
    layout = MeshLayout(bed.shape, cell, SIDES if closed else ())
    return Setup(continued(bed, layout), sea or SeaState(height=0.0), **settings)


def surf_setup(**settings):
    sea = SeaState(0.8, 5.0, 0.15, wind=following_wind(0.8, 0.5))
    return setup_for(beach(), sea=sea, **{"warm_up": 10.0} | settings)


POND = np.full((64, 64), -4.0)


def job_in(folder, frames, **settings):
    settings = {"drops": 1000, "bodies": [box("FLOAT", (2, 1, 0.6), (-12, 4, 0))]} | settings
    job = Job(folder, surf_setup(**settings), frames, stamp=77)
    job.save()
    return job


def contents(job):
    """Each file's pixels, or its bytes if it is damaged."""
    found = {}
    for path in job.folder.glob("*.exr"):
        image = image_library().ImageInput.open(str(path))
        pixels = image and image.read_image("unknown")
        found[path.name] = path.read_bytes() if pixels is None else pixels.tobytes()
    return found


ROOT = Path(__file__).resolve().parents[1]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
