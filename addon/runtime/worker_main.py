"""The script that a worker process runs: worker_main.py PACKAGE LIBRARY_FOLDERS ARGUMENT..."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[2]


class _PackageFinder:
    """Finds Swashline under the name that Blender gives it, so that both processes share their compiled kernels."""

    def __init__(self, package: str) -> None:
        self.package = package

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name == self.package:
            return importlib.util.spec_from_file_location(name, FOLDER / "__init__.py")
        return (
            importlib.machinery.ModuleSpec(name, None, is_package=True) if self.package.startswith(f"{name}.") else None
        )


def main(package: str, libraries: str, *arguments: str) -> int:
    if sys.platform == "win32":
        for folder in filter(None, libraries.split(os.pathsep)):
            os.add_dll_directory(folder)
    sys.meta_path.insert(0, _PackageFinder(package))
    return int(importlib.import_module(f"{package}.cli").main(arguments))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
