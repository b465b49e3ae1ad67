"""A rectangle of cells on a device, and the kernel launches over it."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from .binding import BindingError, View, argument_words
from .device import Buffer, Device, Region
from .language import Kernel


class Launch(NamedTuple):
    """A kernel with its arrays bound."""

    bound: Any
    buffers: dict[Any, Buffer]  # each array's current memory at the time


class _Recording(NamedTuple):
    """The programs of one list of launches: one for each way that its arrays' memory has been arranged."""

    arrays: tuple[Any, ...]
    programs: dict[tuple[Buffer, ...], tuple[Any, tuple[Buffer, ...]]]


class Grid:
    def __init__(self, device: Device, shape: tuple[int, int]) -> None:
        self.device, self.shape, self.region = device, shape, Region(shape)
        self._parameters: dict[type, Buffer] = {}
        self._bound: dict[Hashable, tuple[Any, Region | None]] = {}
        self._recordings: dict[Hashable, _Recording] = {}

    def restrict(self, region: Region) -> None:
        """From now on, launches compute only these cells."""
        self.region = region
        self._bound.clear()
        self._recordings.clear()

    def send(self, parameters: tuple[float, ...]) -> None:
        """Set the parameters of every kernel that takes this record."""
        if type(parameters) not in self._parameters:
            self._parameters[type(parameters)] = self.device.zeros(len(parameters))
        self.device.write(self._parameters[type(parameters)], np.array(parameters, np.float32))

    def launch(self, kernel: Kernel, region: Region | None = None, /, **arrays: Any) -> Launch:
        """Each array is a field or a `View` of one. One that does not fit raises `BindingError`."""
        views = {
            name: getattr(array, "view", array) if hasattr(array, "buffer") else array for name, array in arrays.items()
        }
        key = (
            kernel,
            id(region),
            tuple((name, view if isinstance(view, Hashable) else None) for name, view in views.items()),
        )
        if key not in self._bound:
            cells, parameters = region or self.region, self._parameters.get(kernel.records[1])
            words = argument_words(kernel, cells.shape, self.device, views)
            if not parameters:
                raise BindingError(f"{kernel.name}: no {kernel.records[1].__name__} has been sent to this grid.")
            self._bound[key] = self.device.bind(kernel, cells, [parameters.address, *words]), region
        return Launch(self._bound[key][0], {v.owner: v.owner.buffer for v in views.values() if isinstance(v, View)})

    def run(self, key: Hashable, launches: Callable[[], Iterable[Launch]]) -> None:
        """Run the launches that `key` stands for. They are listed only the first time, and then replayed.

        Swaps that are made while listing them are repeated on each replay.
        """
        recording = self._recordings.get(key)
        found = recording and recording.programs.get(tuple([array.buffer for array in recording.arrays]))
        if not (recording and found):
            listed = list(launches())
            before = {array: buffer for launch in reversed(listed) for array, buffer in launch.buffers.items()}
            recording = self._recordings.setdefault(key, _Recording(tuple(before), {}))
            program = self.device.record([launch.bound for launch in listed])
            found = program, tuple(array.buffer for array in recording.arrays)
            recording.programs[tuple(before[array] for array in recording.arrays)] = found
        for array, buffer in zip(recording.arrays, found[1], strict=True):
            array.buffer = buffer
        self.device.run(found[0])

    def run_once(self, launches: Iterable[Launch]) -> None:
        """Run launches, wait for them, and keep nothing of theirs."""
        program = self.device.record([launch.bound for launch in launches])
        self.device.run(program)
        self.device.wait()
        self._bound.clear()
