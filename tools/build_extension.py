"""Build the extension's zips in dist/, with their wheels and the GPU's PTX."""

import argparse
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from swashline import __version__
from swashline.kernels.catalog import KERNELS
from swashline.kernels.compute.cuda import ptx

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = ("__init__.py", "cli.py", "LICENSE", "addon", "kernels", "sim")
PYTHONS = ("3.11", "3.13")  # Blender 4.5's and 5.2's; each takes its own wheels
WHEELS = ("numba==0.68.1", "llvmlite==0.50.0", "psutil==7.*", "isal==1.*")  # Blender brings NumPy and OpenImageIO
TIFF_WHEELS = ("tifffile==2025.10.16", "imagecodecs==2025.11.11")  # these serve both Pythons, and Blender 4.5's NumPy 1
GPU_WHEELS = ("cuda-bindings==12.9.11", "cuda-pathfinder==1.*")
PLATFORMS = {
    "linux-x64": [f"manylinux_2_{minor}_x86_64" for minor in (28, 27, 24, 17)],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_12_0_arm64"],
}
LARGEST = 200 * 2**20  # the extension platform's limit


def blender_tool(*arguments):
    """Blender's own extension builder, which the bpy wheel carries."""
    bpy = Path(importlib.util.find_spec("bpy").origin).parent
    script = next(bpy.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run([sys.executable, script, *arguments], check=True)


def fetch_wheels(platform, folder):
    wanted = WHEELS + TIFF_WHEELS + (() if platform.startswith("macos") else GPU_WHEELS)
    tags = [f"--platform={tag}" for tag in PLATFORMS[platform]]
    for python in PYTHONS:
        options = "--quiet", "--no-deps", "--only-binary=:all:", f"--python-version={python}", f"--dest={folder}"
        subprocess.run([sys.executable, "-m", "pip", "download", *options, *tags, *wanted], check=True)


def build(platform, output):
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        for name in SHIPPED:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, stage / name, ignore=shutil.ignore_patterns("__pycache__", "ptx"))
            else:
                shutil.copy(ROOT / name, stage)
        (stage / "kernels" / "ptx").mkdir()
        for kernel in KERNELS:
            ptx.file_in(stage / "kernels" / "ptx", kernel).write_text(ptx.text_for(kernel), encoding="utf-8")
        fetch_wheels(platform, stage / "wheels")
        wheels = json.dumps([f"./wheels/{path.name}" for path in sorted((stage / "wheels").iterdir())])
        lines = (ROOT / "blender_manifest.toml").read_text(encoding="utf-8").splitlines()
        lines = [
            f'platforms = ["{platform}"]\nwheels = {wheels}' if line.startswith("platforms") else line for line in lines
        ]
        (stage / "blender_manifest.toml").write_text("\n".join(lines) + "\n", encoding="utf-8")
        path = output / f"swashline-{__version__}-{platform.replace('-', '_')}.zip"
        blender_tool("build", f"--source-dir={stage}", f"--output-filepath={path}")
    blender_tool("validate", path)
    if path.stat().st_size > LARGEST:
        sys.exit(f"{path} is over the extension platform's 200 MiB.")
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", action="append", choices=PLATFORMS, help="all of them by default")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    for platform in options.platform or PLATFORMS:
        path = build(platform, options.output.absolute())
        print(f"{path}: {path.stat().st_size / 2**20:.0f} MiB")


if __name__ == "__main__":
    main()
