"""The command line: swashline demo | bake | doctor | compile."""

import argparse
import importlib.util
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from . import __version__
from .sim.bake.bake import OtherWaterError, bake
from .sim.bake.folder import JOB_FILE
from .sim.bake.job import Job
from .sim.core.devices import DEVICES
from .sim.core.errors import USER_ERRORS, InputError
from .sim.core.progress import printer
from .sim.doctor import compile_all, examine
from .sim.scene.cove import cove_setup
from .sim.scene.setup import require_frames

FAILED, CANCELLED = 1, 130


def _run_job(job: Job, options: argparse.Namespace) -> int:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())

    def cancelled() -> bool:
        return stop.is_set() or bool(options.stop_file and options.stop_file.exists())

    if bake(job, options.device or "auto", printer(options.json), cancelled):
        return 0
    print("Cancelled. Run the same command to resume.", file=sys.stderr)
    return CANCELLED


def _bake(options: argparse.Namespace) -> int:
    if options.target.suffix.lower() != ".blend":
        job = Job.load(options.target)
        return _run_job(
            job if options.frames is None else replace(job, frames=min(options.frames, job.frames)), options
        )
    if options.frames is not None or options.stop_file:
        raise InputError("--frames and --stop-file are for a job. A .blend is baked over its scene's range.")
    if not importlib.util.find_spec("bpy"):
        raise InputError("A .blend needs the `blender` extra. Install it, or bake a job made with Write Job.")
    from .addon.headless import bake_blend

    bake_blend(options.target, options.device, printer(options.json))
    return 0


def _demo(options: argparse.Namespace) -> int:
    require_frames(options.frames)
    options.folder.mkdir(parents=True, exist_ok=True)
    if importlib.util.find_spec("bpy"):
        from .addon.headless import make_demo

        size = options.width, options.width * 9 // 16
        print("Wrote", make_demo(options.folder, options.frames, options.device, printer(options.json), size))
        return 0
    if (options.folder / JOB_FILE).exists():
        raise InputError(f"{options.folder} holds a bake. Choose another folder, or resume it with `swashline bake`.")
    job = Job(options.folder, cove_setup(), options.frames)
    job.save()
    print("Baking the cove's frames. With the `blender` extra, this also makes a .blend and a picture.")
    return _run_job(job, options)


def _doctor(options: argparse.Namespace) -> int:
    findings = list(examine())
    print(f"Swashline {__version__}", *(f"{name}: {text}" for name, text, _ in findings), sep="\n")
    return 0 if all(usable for *_, usable in findings) else FAILED


def _compile(options: argparse.Namespace) -> int:
    compile_all(printer(options.json))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="swashline", description="Turn a terrain into a living coast.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True)

    def command(name: str, run: Callable[[argparse.Namespace], int], text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(run=run, stop_file=None)
        if run is not _doctor:
            sub.add_argument("--json", action="store_true", help="print progress as JSON lines")
        if run in (_bake, _demo):
            sub.add_argument("--device", choices=DEVICES)
        return sub

    demo = command("demo", _demo, "Bake the demo cove and render a picture of it.")
    demo.add_argument("folder", type=Path, metavar="DIR")
    demo.add_argument("--frames", type=int, default=48)
    demo.add_argument("--width", type=int, default=960, help="of the picture, in pixels")
    baking = command("bake", _bake, "Bake a job, or every water of a .blend.")
    baking.add_argument("target", type=Path, metavar="JOB_OR_BLEND")
    baking.add_argument("--frames", type=int, help="bake only a job's first frames")
    baking.add_argument("--stop-file", type=Path, help="save a checkpoint and stop once this file exists")
    command("doctor", _doctor, "Check what works on this machine.")
    command("compile", _compile, "Compile the kernels now, and not on first use.")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return options.run(options)
    except USER_ERRORS as error:
        print(*str(error).splitlines(), file=sys.stderr)  # the add-on shows the last line
        return error.status if isinstance(error, OtherWaterError) else FAILED
    except KeyboardInterrupt:
        return CANCELLED


def run() -> None:
    status = main()
    if "bpy" in sys.modules:  # Blender 4.5 can hang while the interpreter shuts down
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
