"""The state of some parts as plain arrays, from which they continue bit for bit."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.fields import DeviceArray
from .errors import InputError
from .parts import Part
from .versions import CHECKPOINT, MODEL

Checkpoint = dict[str, NDArray[Any]]


class MisfitError(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The saved state does not fit this simulation: {cause}. Restore one that it saved.")


def _members(parts: Iterable[Part]) -> Iterator[tuple[str, Part, str, Any]]:
    """Each value's key, such as "Solver.0/u", with its part and its name there."""
    seen: Counter[str] = Counter()
    for part in parts:
        kind = type(part).__name__
        yield from ((f"{kind}.{seen[kind]}/{name}", part, name, value) for name, value in part.state().items())
        seen[kind] += 1


def save(parts: Iterable[Part], ground: str) -> Checkpoint:
    """`ground` tells the seabed from others of the same shape."""
    state = {
        key: value.get() if isinstance(value, DeviceArray) else np.array(value) for key, *_, value in _members(parts)
    }
    return state | {"version": np.array([CHECKPOINT.version, MODEL]), "ground": np.array(ground)}


def _require_fit(parts: Iterable[Part], ground: str, state: Checkpoint) -> None:
    version, model = state.get("version", (1, 1))
    CHECKPOINT.require_known("The saved state", version)
    if (version, model) != (CHECKPOINT.version, MODEL):
        raise MisfitError("another version of Swashline saved it")
    if state.get("ground") != ground:
        raise MisfitError("it is of another bed or cell size")
    ours = {key: value for key, *_, value in _members(parts)}
    for key in sorted(ours.keys() ^ {key for key in state if "/" in key}):
        raise MisfitError(f"it {'lacks' if key in ours else 'also holds'} {key}")
    for key, value in ours.items():
        shape = value.shape if isinstance(value, DeviceArray) else np.shape(value)
        if np.shape(state[key]) != shape:
            raise MisfitError(f"{key} has shape {np.shape(state[key])}, not {shape}")
        if not np.can_cast(state[key].dtype, value.dtype if isinstance(value, np.ndarray) else float):
            raise MisfitError(f"{key} holds {state[key].dtype}")


def restore(parts: Sequence[Part], ground: str, state: Checkpoint) -> None:
    """All of it or, if it does not fit, none."""
    _require_fit(parts, ground, state)
    for key, part, name, value in list(_members(parts)):
        if isinstance(value, DeviceArray):
            value.set(state[key])
        else:
            setattr(part, name, state[key].copy() if state[key].ndim else state[key].item())
    for part in parts:
        part.restored()
