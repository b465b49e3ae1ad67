"""The CPU backend. It extends Numba through interfaces that change, so importing it checks Numba first."""

from ..device import DeviceError, LibraryError

NUMBA_SERIES = "0.68"

try:
    import numba
except (ImportError, OSError) as error:
    raise LibraryError("Numba", error) from error

if not numba.__version__.startswith(f"{NUMBA_SERIES}."):
    raise DeviceError(
        f"Swashline needs Numba {NUMBA_SERIES}, and found {numba.__version__} in {numba.__path__[0]}. Blender keeps "
        "one Numba for all extensions: disable the one that brought this, and restart. With pip, reinstall Swashline."
    )
