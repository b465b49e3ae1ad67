"""How far a long task has come."""

import json
from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    done: int
    total: int
    seconds_left: float
    device: str
    warm_up: float = 1.0  # the share of it that is done


class CancelledError(Exception):
    """A `Watch` raises it to abandon a start-up."""


Report = Callable[[Progress], object]
Watch = Callable[[str, float], object]  # hears what a start-up is doing, and the share of that which is done
WARMING_UP = "Warming up"


def printer(as_json: bool = False) -> Report:
    """Prints a line for each tenth of the way, or as JSON for each change."""
    shown: object = None

    def report(progress: Progress) -> None:
        nonlocal shown
        done, total, seconds, device, _ = progress
        stage = progress if as_json else 10 * done // total
        if stage != shown:
            line = json.dumps(progress._asdict()) if as_json else f"{done} of {total} on {device}, {seconds:.0f} s left"
            print(line, flush=True)
        shown = stage

    return report
