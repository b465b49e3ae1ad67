"""Runs the command line in a process of its own, and follows its progress."""

import ctypes
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy

PACKAGE = __package__.rsplit(".", 2)[0]
IS_EXTENSION = PACKAGE.startswith("bl_ext.")


def expose_openimageio() -> None:
    """Blender has it on its path; the bpy wheel only when asked."""
    if not importlib.util.find_spec("OpenImageIO"):
        bpy.utils.expose_bundled_modules()


def _library_folders() -> list[str]:
    """Blender on Windows brings its own libraries and Visual C++ runtime, which its Python does not find by itself."""
    if sys.platform != "win32":
        return []
    kernel, path = ctypes.WinDLL("kernel32"), ctypes.create_unicode_buffer(32768)
    kernel.GetModuleHandleW.restype = ctypes.c_void_p
    handles = filter(None, map(kernel.GetModuleHandleW, ("msvcp140.dll", "OpenImageIO.dll")))
    files = [path.value for handle in handles if kernel.GetModuleFileNameW(ctypes.c_void_p(handle), path, len(path))]
    return [str(Path(file).parent) for file in files]


class Worker:
    def __init__(self, log: Path, *arguments: str) -> None:
        expose_openimageio()
        self.log, script = log, Path(__file__).with_name("worker_main.py")
        libraries = os.pathsep.join(_library_folders())
        command = [sys.executable, "-B", "-P", str(script), PACKAGE, libraries, *arguments, "--json"]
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

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
