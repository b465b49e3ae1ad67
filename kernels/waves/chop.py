"""A list's short waves. They are not refracted, so a product of two table entries replaces a sine for each cell."""

from typing import Any, NamedTuple

from ..compute.language import Field, X, at, maths, record
from .gerstner import COLUMNS, RADIANS_X, RADIANS_Y, WaveSums, no_waves, with_wave


@record
class ChopTables(NamedTuple):
    waves: Any
    columns: Field  # for each wave a line of cosines along x, then one of sines
    line: int  # the length of those lines
    rows: Any  # for each wave a cosine and a sine at this row, with the wave's phase in them
    first: int  # the first short wave of `waves`
    short_waves: int


@maths
def sum_chop(chop: ChopTables) -> WaveSums:
    sums = no_waves()
    for wave in range(chop.short_waves):
        row, place = (chop.first + wave) * COLUMNS, 2 * wave * chop.line
        cos_x, sin_x = at(chop.columns, X, place), at(chop.columns, X, place + chop.line)
        cos_y, sin_y = chop.rows[2 * wave], chop.rows[2 * wave + 1]
        phase = cos_x * cos_y - sin_x * sin_y, sin_x * cos_y + cos_x * sin_y
        sums = with_wave(sums, chop.waves, row, phase, (chop.waves[row + RADIANS_X], chop.waves[row + RADIANS_Y]))
    return sums
