import re

import pytest
from swashline.kernels.catalog import KERNELS
from swashline.kernels.compute import codegen
from swashline.kernels.compute.cuda import ptx, rewrites
from swashline.kernels.compute.cuda.target import ENTRY
from swashline.kernels.compute.device import DeviceError
from trial_kernels import BLUR, PRIMITIVES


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
    assert ".f64" not in ptx.text_for(PRIMITIVES)


@pytest.mark.usefixtures("ptx_compiler")
def test_row_lengths_become_constants():
    place = [name for name, _ in codegen.arguments(BLUR)].index("row_values") + 1
    assert ", 4242;" in rewrites.with_constants(ptx.text_for(BLUR), {place: 4242})


@pytest.mark.parametrize(
    ("rewrite", "message"),
    [
        (lambda: rewrites.finished(".entry other(", staged=False), "name the entry"),
        (lambda: rewrites.finished(".entry _Z5entryPi( ld.global.b32", staged=True), "find the loads"),
        (lambda: rewrites.finished(".entry _Z5entryPi( div.rn.ftz.f32", staged=False), "exact division"),
        (lambda: rewrites.with_constants(f"ld.param.b32 %r1, [{ENTRY}_param_3];", {3: 64}), "row lengths"),
    ],
)
def test_a_rewrite_that_misses_is_an_error(rewrite, message):
    with pytest.raises(DeviceError, match=message):
        rewrite()
