"""Runs the command line in a process of its own, and follows its progress."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy

PACKAGE = __package__.rsplit(".", 2)[0]
# The child loads this package under the same name, so that both share their compiled kernels.
_BOOT = """
import importlib, importlib.util, sys, types
name, folder = sys.argv[1:3]
for end in (at for at, letter in enumerate(name) if letter == "."):
    sys.modules[name[:end]] = types.ModuleType(name[:end])
spec = importlib.util.spec_from_file_location(name, folder + "/__init__.py")
sys.modules[name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[name])
sys.exit(importlib.import_module(name + ".cli").main(sys.argv[3:]))
"""


def expose_openimageio() -> None:
    """Blender has it on its path; the bpy wheel only when asked."""
    if not importlib.util.find_spec("OpenImageIO"):
        bpy.utils.expose_bundled_modules()


class Worker:
    def __init__(self, log: Path, *arguments: str) -> None:
        expose_openimageio()
        self.log = log
        command = [
            sys.executable,
            "-B",
            "-P",
            "-c",
            _BOOT,
            PACKAGE,
            str(Path(__file__).parents[2]),
            *arguments,
            "--json",
        ]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONUTF8": "1"}
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def _last_lines(self) -> list[str]:
        with self.log.open("rb") as log:
            log.seek(max(self.log.stat().st_size - 4096, 0))
            return log.read().decode(errors="replace").split("\n")[:-1]

    def progress(self) -> dict[str, Any]:
        return next((json.loads(line) for line in self._last_lines()[::-1] if line.startswith('{"')), {})

    def failure(self) -> str:
        said = [line.strip() for line in self._last_lines() if line.strip() and not line.startswith('{"')]
        return said[-1] if said else f"The process ended with status {self.process.returncode}. Try again to resume."

    def stop(self) -> None:
        """It finishes the frame in hand and saves its place; one that is still warming up is killed."""
        self.process.terminate()
        try:
            self.process.wait(10 if self.progress().get("done") else 0.5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
