"""The ways of installing Swashline."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import swashline
from map_files import written
from scenes import ROOT, python


def test_versions_agree():
    assert tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"] == swashline.__version__


_INSTALL = """
import sys, json, os, importlib.util
sys.path[:] = json.loads(sys.argv[2])
import bpy
assert not importlib.util.find_spec("numba")
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
assert "numba" not in sys.modules
bpy.ops.swashline.import_height_map(filepath="map.tif")
assert bpy.context.object.dimensions.z == 216
bpy.ops.swashline.add_demo()
water, bpy.context.scene.frame_end = bpy.context.object, 2
assert os.environ["BLENDER_USER_RESOURCES"] in sys.modules["numba"].__file__
bpy.ops.swashline.bake()
bpy.context.scene.frame_set(2)
mesh = water.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
print("FOAM", water.swashline.bake.frames, max(item.value for item in mesh.attributes["foam"].data), flush=True)
os._exit(0)
"""


@pytest.mark.usefixtures("blender")
@pytest.mark.usefixtures("ptx_compiler")
@pytest.mark.skipif(sys.platform != "linux", reason="builds the Linux zip")
@pytest.mark.slow
def test_zip_runs_the_demo_in_a_clean_profile(tmp_path):
    built = python(ROOT / "tools" / "build_extension.py", "--platform=linux-x64", f"--output={tmp_path}")
    assert built.returncode == 0, built.stderr
    written(tmp_path / "map.tif", compress="zstd", predictor=3)
    # A Python with only what Blender itself brings.
    site = tmp_path / "site"
    site.mkdir()
    for path in Path(importlib.util.find_spec("numpy").origin).parents[1].iterdir():
        if re.match(r"bpy|numpy|requests|urllib3|idna|certifi|charset|zstandard|c?attr|typing_ext", path.name):
            (site / path.name).symlink_to(path)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    paths = [entry for entry in sys.path if entry.startswith(sys.base_prefix) and "-packages" not in entry]
    environment = {name: value for name, value in os.environ.items() if name not in ("SWASHLINE_CACHE", "PYTHONPATH")}
    environment["BLENDER_USER_RESOURCES"] = str(tmp_path / "profile")
    command = [
        tmp_path / "bare/bin/python",
        "-c",
        _INSTALL,
        next(tmp_path.glob("*.zip")),
        json.dumps([*paths, str(site)]),
    ]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=tmp_path)
    assert "FOAM 2 1.0" in done.stdout, done.stdout + done.stderr
    assert not list((tmp_path / "profile/extensions/user_default").rglob("*.nb[ci]"))
