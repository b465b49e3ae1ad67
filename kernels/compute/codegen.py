"""The parts of a kernel's thin outer loop that both backends generate alike."""

from collections.abc import Callable
from typing import Any

from .device import ARRAYS, WIDTHS
from .language import Field, Kernel


def arguments(kernel: Kernel) -> list[tuple[str, bool]]:
    """The name of each launch argument, and whether it is an address."""
    names = [("parameters", True)]
    for name, kind in kernel.kinds.items():
        if kind == "int":
            names.append((f"a_{name}", False))
        elif kind in ARRAYS:
            names += [(f"a_{name}", True), (f"row_{name}", False)]
    return names


def namespace(kernel: Kernel) -> dict[str, Any]:
    arrays, parameters = kernel.records
    stages = {f"stage_{index}": stage.function for index, stage in enumerate(kernel.stages)}
    return {"Field": Field, "Arrays": arrays, "Parameters": parameters, **stages}


def parameters_record(kernel: Kernel) -> str:
    values = (f"pointer(parameters, {index})[0]" for index in range(len(kernel.records[1]._fields)))
    return f"Parameters({', '.join(values)})"


def scratch_count(kernel: Kernel) -> int:
    return list(kernel.kinds.values()).count("scratch")


def arrays_record(kernel: Kernel, scratch: Callable[[int], str], cell: str) -> str:
    """The record that a stage gets at cell (x, y). `scratch(n)` spells the nth scratch field.

    `cell` spells the cell's pointer into an array, from its `{address}`, `{row}` length and `{width}` in floats.
    """
    members, scratches = [], 0
    planes = [name for name, kind in kernel.kinds.items() if kind == "plane"]
    for name, kind in kernel.kinds.items():
        address, row = f"a_{name}", f"int64(row_{planes[0] if kind == 'plane' else name})"
        spellings = {
            "int": f"int64({address})",
            "whole": f"Field(pointer({address}, 0), {row})",
            "table": f"pointer({address}, 0)",
            "per_row": f"pointer({address}, y)[0]",
            "row_table": f"pointer({address}, y * {row})",
            "column": "columns(x)",
            "row": "float32(y)",
            "inside": "(x >= x0) & (x < x1) & (y >= y0) & (y < y1)",
            "scratch": scratch(scratches),
        }
        if kind in WIDTHS:
            members.append(f"Field({cell.format(address=address, row=row, width=WIDTHS[kind])}, {row})")
        else:
            members.append(spellings[kind])
        scratches += kind == "scratch"
    return f"Arrays({', '.join(members)})"
