"""Laboratory records and surveyed coasts, which are not part of this repository."""

import os
from pathlib import Path

import numpy as np

FOLDER = Path(os.environ.get("SWASHLINE_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
COASTS = {  # dx, dy, and the way that waves travel
    "coast_duck": (1.0, 2.0, np.pi),
    "coast_pyramid_rock": (2.0, 1.0, -np.pi / 2),
}


class MissingDataError(FileNotFoundError):
    pass


def table(name, header=True):
    if not (FOLDER / name).exists():
        raise MissingDataError(f"{name} is not in the data folder; set SWASHLINE_DATA to one that has it")
    return np.loadtxt(FOLDER / name, delimiter=",", skiprows=int(header))


def coast(name, cell):
    """A surveyed coast on square cells."""
    from swashline.sim.core.arrays import resample

    bed = table(f"{name}/bed.csv", header=False)
    dx, dy, _ = COASTS[name]
    y, x = np.arange(bed.shape[0]) * dy, np.arange(bed.shape[1]) * dx
    return resample(bed, (y, x), (np.arange(0, y[-1], cell), np.arange(0, x[-1], cell)))
