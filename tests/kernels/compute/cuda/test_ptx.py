import importlib.util
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from scenes import python
from swashline.kernels.catalog import KERNELS
from swashline.kernels.compute import codegen
from swashline.kernels.compute.cuda import ptx, rewrites
from swashline.kernels.compute.cuda.target import ENTRY
from swashline.kernels.compute.device import DeviceError
from trial_kernels import BLUR, PACKED, PRIMITIVES

HEADER = ".version 8.8\n.target sm_75\n"


@pytest.mark.usefixtures("ptx_compiler")
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
@pytest.mark.slow
def test_kernel_compiles_to_single_precision_ptx(kernel):
    text = ptx.text_for(kernel)
    assert f".entry {ENTRY}(" in text
    assert ".f64" not in text
    assert all(int(size) <= 48 * 1024 for size in re.findall(r"\.shared .*\[(\d+)\]", text))


@pytest.mark.usefixtures("ptx_compiler")
def test_every_primitive_compiles():
    assert ".f64" not in ptx.text_for(PRIMITIVES) + ptx.text_for(PACKED)


@pytest.mark.usefixtures("ptx_compiler")
def test_row_lengths_become_constants():
    place = [name for name, _ in codegen.arguments(BLUR)].index("row_values") + 1
    assert ", 4242;" in rewrites.with_constants(ptx.text_for(BLUR), {place: 4242})


@pytest.mark.parametrize(
    ("rewrite", "message"),
    [
        (lambda: rewrites.finished(".entry other(", staged=False), "name the entry"),
        (lambda: rewrites.finished(".entry _Z5entryPi(", staged=False), "oldest chip"),
        (lambda: rewrites.finished(HEADER + ".entry _Z5entryPi( ld.global.b32", staged=True), "find the loads"),
        (lambda: rewrites.finished(HEADER + ".entry _Z5entryPi( div.rn.ftz.f32", staged=False), "exact division"),
        (lambda: rewrites.with_constants(f"ld.param.b32 %r1, [{ENTRY}_param_3];", {3: 64}), "row lengths"),
    ],
)
def test_a_rewrite_that_misses_is_an_error(rewrite, message):
    with pytest.raises(DeviceError, match=message):
        rewrite()


@pytest.fixture(scope="module")
def assemblers(tmp_path_factory):
    """That of CUDA 12.0, whose driver is 525, and the `cuda` extra's own."""
    folder, inside = tmp_path_factory.mktemp("cuda"), Path("nvidia", "cuda_nvcc", "bin")
    done = python("-m", "pip", "install", "--quiet", "--no-deps", f"--target={folder}", "nvidia-cuda-nvcc-cu12==12.0.*")
    assert done.returncode == 0, done.stderr
    places = folder / inside, Path(sysconfig.get_path("purelib")) / inside
    return dict(zip(("oldest", "newest"), (shutil.which("ptxas", path=place) for place in places), strict=True))


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("numba_cuda_mlir"), reason="needs the cuda extra")
@pytest.mark.parametrize(("assembler", "chip"), [("oldest", "sm_61"), ("oldest", "sm_90"), ("newest", "sm_120")])
def test_every_kernel_assembles_with_no_spills(tmp_path, assemblers, assembler, chip):
    for kernel in KERNELS:
        (tmp_path / "kernel.ptx").write_text(ptx.text_for(kernel), encoding="utf-8")
        command = [assemblers[assembler], "--verbose", f"--gpu-name={chip}", "kernel.ptx"]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert set(re.findall(r"(\d+) bytes spill", done.stderr)) == {"0"}, kernel.name
