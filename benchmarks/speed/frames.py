"""Whole frames and bakes, with no Blender."""

import itertools
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from swashline.sim import SeaState, Simulation
from swashline.sim.bake.bake import bake
from swashline.sim.bake.job import Job
from swashline.sim.core.devices import open_device
from swashline.sim.playback.player import Player
from swashline.sim.playback.timeline import Timeline
from swashline.sim.scene.cove import cove_setup
from swashline.sim.scene.setup import Setup
from swashline.sim.surface.scene_part import FrameStep
from swashline.sim.terrain.mesh_layout import MeshLayout
from swashline.sim.terrain.seabed import continued

from ..bodies import box, sailing
from ..data import coast
from .common import median_seconds, ms, row, setups


def frame_seconds(setup, device, repeats=24):
    player, frames = Player(Timeline(setup, device)), itertools.count(1)
    return median_seconds(lambda: player.at(next(frames)), repeats, warm=12)


def gpu_frame():
    for side, target in ((1024, "2 ms"), (4096, "35 ms")):
        for scene, setup in setups(side):
            row(f"GPU frame with read-back, {side}², {scene}", ms(frame_seconds(setup, "cuda")), target=target)


def _baked(setup, frames, device):
    """Frames a second after the warm-up, and bytes for each vertex of a frame."""
    with tempfile.TemporaryDirectory() as folder:
        job, times = Job(Path(folder), setup, frames), []
        bake(job, device, lambda progress: progress.warm_up == 1 and times.append(time.perf_counter()))
        stored = sum(path.stat().st_size for path in job.folder.glob("*.exr"))
    return (frames - 1) / (times[-1] - times[1]), stored / frames / np.prod(setup.seabed.layout.mesh_shape)


def gpu_bake():
    for scene, setup in setups(1024, warm_up=30.0, drops=300_000):
        rate, size = _baked(setup, 240, "cuda")
        row(
            f"GPU bake to disk, 1024², {scene}",
            f"{rate:.0f} frames/s, {size:.1f} B a vertex",
            target="100 frames/s, 8 B",
        )


def cpu_bake():
    rate, size = _baked(replace(cove_setup(), drops=40_000), 48, "cpu")
    row("CPU bake to disk, demo cove", f"{rate:.0f} frames/s, {size:.1f} B a vertex", target="8 B")


def gpu_memory():
    device = open_device("cuda")
    for side in (1024, 4096, 8192):
        _, setup = next(setups(side, ["basin"], warm_up=0.2))
        before = device.free_memory()
        timeline = Timeline(setup, device)
        timeline.snapshot(1)
        used, cells = before - device.free_memory(), np.prod(timeline.simulation.level.grid.shape)
        figures = f"{used / side**2:.0f} B a cell of the domain, {used / cells:.0f} B with the band's"
        row(f"GPU memory, {side}², basin", figures, target="200 B")
        del timeline
    row("GPU bake, 8192², basin", f"{_baked(setup, 2, 'cuda')[1]:.1f} B a vertex", target="runs")


def long_coast():
    """5 km by 1 km in 0.5 m cells, with the shore 200 m from one side."""
    bed = np.tile(np.interp(np.arange(2000), [0, 1600, 1999], [-14, 0, 4]), (10_000, 1))
    bed += 0.5 * np.sin(np.arange(10_000) / 150)[:, None]
    return Setup(continued(bed, MeshLayout(bed.shape, 0.5)), SeaState(1.3, 8.7, 0.2), warm_up=0.2, drops=300_000)


def gpu_long_coast():
    device, setup = open_device("cuda"), long_coast()
    before = device.free_memory()
    timeline = Timeline(setup, device)
    timeline.snapshot(1)
    used = before - device.free_memory()
    del timeline
    row("GPU bake, 5 km of coast", f"{used / 1e9:.1f} GB, {_baked(setup, 4, 'cuda')[0]:.1f} frames/s", target="8 GB")


def gpu_spray():
    _, setup = next(setups(512, warm_up=30.0, drops=1_000_000, spray_amount=10.0))
    timeline, indices = Timeline(setup, "cuda"), itertools.count(1)
    timeline.snapshot(0)
    spray, controls = timeline.parts[-1], setup.controls_at(0)
    seconds = median_seconds(
        lambda: (spray.after_frame(FrameStep(next(indices), 1 / 24, controls)), spray.outputs()), 24
    )
    flying = np.count_nonzero(spray.outputs()["drops"].size)
    row(f"GPU spray with read-back, a million particles ({flying} in the air)", ms(seconds), target="1 ms")


def floats():
    _, setup = next(setups(512, ["basin"]))
    bare = frame_seconds(setup, "cpu")
    places = np.random.default_rng(0).uniform(-100, 100, (50, 2))
    setup.bodies = [sailing(box("OBSTACLE", (10, 3, 1.6), (-60, 0, 0)), 4.0, 100)]
    setup.bodies += [box("FLOAT", (2, 1.5, 1), (*place, 0)) for place in places]
    busy = frame_seconds(setup, "cpu")
    row(
        "CPU frame with a boat and 50 floats, 512²",
        f"{ms(busy)}, {busy / bare - 1:+.0%}",
        f"without {ms(bare)}",
        target="+30%",
    )


def anuga_peer():
    """The same 300 m of the Duck beach in 1 m cells. ANUGA cuts each into four triangles, and has no dispersion."""
    import anuga

    bed = coast("coast_duck", 1.0)[:200, :300]
    sim = Simulation(bed, 1.0, SeaState(1.0, 9.0, np.pi), device="cpu")
    sim.advance(1.0)
    ours = 10 / median_seconds(lambda: sim.advance(10.0), 3, warm=0)
    domain = anuga.rectangular_cross_domain(300, 200, len1=300, len2=200)
    domain.set_store(False)
    domain.set_quantity(
        "elevation",
        lambda x, y: bed[np.minimum(y, 199).astype(int), np.minimum(x, 299).astype(int)],
        location="centroids",
    )
    domain.set_quantity("stage", np.maximum(domain.quantities["elevation"].centroid_values, 0), location="centroids")
    domain.set_quantity("friction", 0.02)
    wall = anuga.Reflective_boundary(domain)
    waves = anuga.Transmissive_n_momentum_zero_t_momentum_set_stage_boundary(domain, lambda t: 0.35 * np.sin(0.7 * t))
    domain.set_boundary({"left": wall, "right": waves, "top": wall, "bottom": wall})
    if hasattr(domain, "set_omp_num_threads"):
        domain.set_omp_num_threads(sim.device.threads)
    stamps = [time.perf_counter() for _ in domain.evolve(yieldstep=2.0, finaltime=6.0)]
    theirs = 2 / np.median(np.diff(stamps))
    row("CPU, Duck beach, 300 x 200 m in 1 m cells", f"{ours:.0f} simulated s/s", f"ANUGA {theirs:.2f}", ours / theirs)
