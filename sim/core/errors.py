"""The errors that users meet. Each message names the cause and the remedy."""

import math
from numbers import Real

from ...kernels.compute.device import DeviceError


class InputError(ValueError):
    """A scene, setting or file cannot be used."""


class NoRoomError(InputError):
    """A scene does not fit in memory."""


class BlowUpError(RuntimeError):
    """The solver's state stopped being finite."""


USER_ERRORS = (InputError, BlowUpError, DeviceError, OSError)


def require_number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> None:
    if not isinstance(value, Real) or not math.isfinite(value) or not least <= float(value) <= most:
        span = f" from {least:g} to {most:g}" if most < math.inf else f" of at least {least:g}"
        raise InputError(f"{name} is {value!r}. Give a finite number{span if least > -math.inf else ''}.")


def require_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} is {value!r}. Give a finite number above zero.")


def require_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}. Choose one of {', '.join(repr(str(one)) for one in choices)}.")
