"""Time Swashline: python -m benchmarks.speed [PART ...]. With no parts, all that this machine can run."""

import argparse
import importlib.util
import os
import sys

from swashline.sim.core.devices import open_device

from ..data import MissingDataError
from . import blender, frames, levels, maps, solver

NEEDS = {
    solver.cpu_step: (),
    solver.threads: (),
    solver.growth: (),
    levels.cpu_levels: (),
    levels.cpu_fine_levels: (),
    frames.cpu_bake: (),
    frames.floats: (),
    frames.anuga_peer: ("anuga",),
    blender.in_blender: ("bpy",),
    blender.demo: ("bpy",),
    blender.following: ("bpy",),
    blender.curling: ("bpy",),
    blender.sailing: ("bpy",),
    blender.start_up: ("bpy",),
    blender.scatter: ("bpy",),
    maps.large_map: ("bpy", "rasterio"),
    solver.gpu_step: ("a GPU", "torch"),
    levels.gpu_levels: ("a GPU",),
    frames.gpu_frame: ("a GPU",),
    frames.gpu_bake: ("a GPU",),
    frames.gpu_spray: ("a GPU",),
    frames.gpu_memory: ("a GPU",),
    frames.gpu_long_coast: ("a GPU",),
}


def main():
    names = [part.__name__ for part in NEEDS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(names))
    chosen = parser.parse_args().parts or names
    if unknown := set(chosen) - set(names):
        parser.error(f"no such part: {', '.join(unknown)}")
    device = open_device("auto")
    print(
        f"{device.name}; {os.cpu_count()} cores\n",
        "\n| Measure | Swashline | Baseline | Ratio | Target |\n|---|---|---|---|---|",
    )
    for part in (part for part in NEEDS if part.__name__ in chosen):
        lacking = [
            need
            for need in NEEDS[part]
            if not (device.kind == "cuda" if need == "a GPU" else importlib.util.find_spec(need))
        ]
        try:
            if not lacking:
                part()
        except MissingDataError:
            lacking = ["the data folder"]
        if lacking:
            print(f"| {part.__name__} | skipped: needs {' and '.join(lacking)} | | | |")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # Blender 4.5 can hang while the interpreter shuts down
