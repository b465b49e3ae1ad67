"""Finds a given Python. Blender's bpy is built only for the one that Blender embeds, so the newest will not do.

Run with a version such as 3.13, it prints the path of that Python.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BLENDERS = ("3.13", "3.11")  # Blender 5.2's and 4.5's
_DESCRIBE = "import ensurepip, sys; print('%d.%d' % sys.version_info[:2], sys.executable)"


def _fetched(version):
    return ROOT / f".venv-python-{version}" / ("python.exe" if os.name == "nt" else "bin/python")


def _commands(version):
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    yield [f"python{version}"]
    yield ["py", f"-{version}"]
    yield from ([path] for path in sorted(pyenv.glob(f"versions/{version}.*/bin/python")))
    yield [_fetched(version)]


def installed(version):
    """The path of that Python, or None."""
    for command in _commands(version):
        if shutil.which(command[0]):
            answer = subprocess.run([*command, "-c", _DESCRIBE], capture_output=True, text=True, check=False).stdout
            found, _, path = answer.strip().partition(" ")
            if found == version:
                return path
    return None


def find(*versions):
    """The first of these that is installed. If none is, the first is fetched into the checkout from conda-forge."""
    if path := next(filter(None, map(installed, versions)), None):
        return path
    if not (conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)):
        sys.exit(
            f"This needs Python {' or '.join(versions)}, as Blender's bpy is built for no other. Install it beside "
            f"yours, from python.org or with `uv python install {versions[0]}`, and run this again."
        )
    prefix = ROOT / f".venv-python-{versions[0]}"
    options = "--quiet", "--yes", f"--prefix={prefix}", "--override-channels", "--channel=conda-forge"
    subprocess.run([conda, "create", *options, f"python={versions[0]}"], stdout=sys.stderr, check=True)
    return str(_fetched(versions[0]))


if __name__ == "__main__":
    print(find(*sys.argv[1:]))
