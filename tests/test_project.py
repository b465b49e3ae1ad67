"""The tree as a whole: its layers, its PTX, and the ways of installing it."""

import ast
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
from swashline.kernels.backends import ptx
from swashline.kernels.catalog import KERNELS

ROOT = Path(__file__).resolve().parents[1]
needs_bpy = pytest.mark.skipif(not importlib.util.find_spec("bpy"), reason="needs the blender extra")
needs_compiler = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda_mlir"), reason="needs the cuda extra")


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    ("layer", "barred"), [("kernels", {"sim", "addon", "bpy"}), ("sim", {"addon", "bpy"}), ("addon", set())]
)
def test_imports_are_relative_and_run_one_way(layer, barred):
    for path in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert not {name.split(".")[0] for name in names} & (barred | {"swashline"}), path


def test_versions_agree():
    assert tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"] == swashline.__version__


@needs_bpy
def test_every_setting_is_documented(scene):
    import bpy

    manual, item = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8"), bpy.data.objects.new("Any", None)
    shown = [prop for group in (item.swashline, item.swashline_body) for prop in group.bl_rna.properties]
    assert [
        prop.identifier
        for prop in shown
        if prop.name not in (prop.identifier, "Name", "RNA") and f"`{prop.identifier}`" not in manual
    ] == []


@needs_compiler
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
def test_kernel_compiles_to_single_precision_ptx(kernel):
    text = ptx.text_for(kernel)
    assert f".entry {ptx.ENTRY}(" in text
    assert ".f64" not in text
    assert all(int(size) <= 48 * 1024 for size in re.findall(r"\.shared .*\[(\d+)\]", text))


def test_doctor_reports_a_broken_numba_and_an_unwritable_cache(tmp_path):
    assert python("-m", "swashline", "doctor").returncode == 0
    (tmp_path / "numba.py").write_text("raise ImportError('no LLVM')")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    for change, remedy in (
        ({"PYTHONPATH": path}, "Install Swashline again"),
        ({"SWASHLINE_CACHE": str(tmp_path / "numba.py")}, "writable folder"),
    ):
        done = python("-m", "swashline", "doctor", env=os.environ | change)
        assert (done.returncode, "Traceback" in done.stderr) == (1, False)
        assert remedy in done.stdout


@needs_bpy
def test_demo_command_bakes_and_renders(tmp_path):
    done = python("-m", "swashline", "demo", tmp_path, "--frames=2", "--width=64")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "demo.png").exists()
    assert len(list(tmp_path.glob("swashline_cache/*/*.exr"))) == 6
    assert "already there" in python("-m", "swashline", "demo", tmp_path).stderr


_INSTALL = """
import sys, json, os, importlib.util
sys.path[:] = json.loads(sys.argv[2])
import bpy
assert not importlib.util.find_spec("numba")
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
assert "numba" not in sys.modules
bpy.ops.swashline.add_demo()
water, bpy.context.scene.frame_end = bpy.context.object, 2
assert os.environ["BLENDER_USER_RESOURCES"] in sys.modules["numba"].__file__
bpy.ops.swashline.bake()
bpy.context.scene.frame_set(2)
mesh = water.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
print("FOAM", water.swashline.bake.frames, max(item.value for item in mesh.attributes["foam"].data), flush=True)
os._exit(0)
"""


@needs_bpy
@needs_compiler
@pytest.mark.skipif(sys.platform != "linux", reason="builds the Linux zip")
def test_zip_runs_the_demo_in_a_clean_profile(tmp_path):
    built = python(ROOT / "tools" / "build_extension.py", "--platform=linux-x64", f"--output={tmp_path}")
    assert built.returncode == 0, built.stderr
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
