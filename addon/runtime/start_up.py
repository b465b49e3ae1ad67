"""The long part of starting a water, on a thread of its own so that the window stays alive. It never touches bpy."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from ...sim.core.errors import NoRoomError
from ...sim.core.progress import CancelledError, Watch


class StartUp:
    def __init__(self, work: Callable[[Watch], Any]) -> None:
        self.doing, self.share, self.began = "Reading the terrain", 0.0, time.monotonic()
        self.cancelled = False
        self.result: Future[Any] = Future()
        self._thread = threading.Thread(target=self._run, args=(work, under_way()), name="Swashline start-up")
        _started.append(self)
        self._thread.start()

    def _watch(self, doing: str, share: float) -> None:
        if self.cancelled:
            raise CancelledError
        self.doing, self.share = doing, share

    def _attempt(self, work: Callable[[Watch], Any], ending: list["StartUp"]) -> Any:
        """A cancelled start-up may take long to end, so it is waited for only if its memory is needed."""
        with suppress(*[NoRoomError] if ending else []):
            return work(self._watch)
        for other in ending:
            other.join()
        return work(self._watch)

    def _run(self, work: Callable[[Watch], Any], earlier: list["StartUp"]) -> None:
        try:
            self.result.set_result(self._attempt(work, [other for other in earlier if other.cancelled]))
        except CancelledError:
            self.result.cancel()
        except Exception as error:
            self.result.set_exception(error)

    def join(self) -> None:
        self._thread.join()


_started: list[StartUp] = []


def under_way() -> list[StartUp]:
    _started[:] = [start_up for start_up in _started if not start_up.result.done()]
    return list(_started)


def cancel_start_ups() -> None:
    """And wait for them to end."""
    for start_up in under_way():
        start_up.cancelled = True
    for start_up in under_way():
        start_up.join()
