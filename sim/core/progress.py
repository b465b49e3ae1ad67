"""How far a long task has come."""

import json
from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    done: int
    total: int
    seconds_left: float
    device: str


Report = Callable[[Progress], object]


def printer(as_json: bool = False) -> Report:
    """Prints a line for each tenth of the way, or as JSON for each change."""
    shown: object = None

    def report(progress: Progress) -> None:
        nonlocal shown
        done, total, seconds, device = progress
        stage = progress if as_json else 10 * done // total
        if stage != shown:
            line = json.dumps(progress._asdict()) if as_json else f"{done} of {total} on {device}, {seconds:.0f} s left"
            print(line, flush=True)
        shown = stage

    return report
