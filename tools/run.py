"""Set up a virtual environment with one of Blender's Pythons, then do one thing in it. Any Python can start this.

python tools/run.py demo [DIR]      bake the demo cove and render a picture
python tools/run.py test [ARGS]     run the tests; --slow adds those that take long
python tools/run.py check           run ruff and the type checker
python tools/run.py build [ARGS]    build the extension's zips
python tools/run.py python [ARGS]   anything else
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from interpreters import BLENDERS, find
from system_libraries import why_no_blender

ROOT = Path(__file__).resolve().parents[1]
VERSION = "{}.{}".format(*sys.version_info)
HOME = ROOT / f".venv-{VERSION}"
PYTHON = HOME / ("Scripts" if os.name == "nt" else "bin") / "python"
SOURCE = ("addon", "kernels", "sim", "__init__.py", "__main__.py", "cli.py")


def run(*arguments, folder=ROOT):
    if status := subprocess.run([PYTHON, *arguments], cwd=folder, check=False).returncode:
        sys.exit(status)


def install(extras):
    stamp, wanted = HOME / f"{extras}.installed", f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text(encoding='utf-8')}"
    if not HOME.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        print(f"Installing into {HOME.name}", flush=True)
        run("-m", "pip", "install", "--quiet", "--editable", f".[{extras}]")
        stamp.write_text(wanted, encoding="utf-8")


def check():
    run("-m", "ruff", "check", ".")
    run("-m", "ruff", "format", "--check", ".")
    # The type checker names a package after its folder, which a checkout need not call swashline.
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "swashline")
        package.mkdir()
        for name in SOURCE:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, package / name)
        run("-m", "mypy", f"--config-file={ROOT / 'pyproject.toml'}", "swashline", folder=scratch)


def main(command="", *rest):
    tasks = {
        "demo": lambda: run("-m", "swashline", "demo", *(rest or ["out/demo"]), folder=Path.cwd()),
        "test": lambda: run("-m", "pytest", *rest),
        "check": check,
        "build": lambda: run("tools/build_extension.py", *rest),
        "python": lambda: run(*rest),
    }
    if command not in tasks:
        sys.exit(__doc__)
    if VERSION not in BLENDERS:
        sys.exit(subprocess.run([find(*BLENDERS), __file__, command, *rest], check=False).returncode)
    if command in ("demo", "test") and (reason := why_no_blender()):
        sys.exit(reason)
    gpu = ",cuda" if shutil.which("nvidia-smi") else ""
    install(f"blender{gpu}" if command == "demo" else "blender,cuda,dev")
    tasks[command]()


if __name__ == "__main__":
    main(*sys.argv[1:])
