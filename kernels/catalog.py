"""Every kernel, for building PTX and for compiling ahead of use."""

from .edges import relax_edges
from .foam import carry_foam
from .forcing import apply_forcing
from .mass import MASS
from .momentum import MOMENTUM
from .obstacles import shift_bed
from .packing import pack_frame
from .spray import find_spray, fly_drops
from .surface import draw_surface
from .tally import tally_blocks, tally_strips

KERNELS = (
    MOMENTUM,
    MASS,
    tally_strips,
    tally_blocks,
    relax_edges,
    apply_forcing,
    carry_foam,
    draw_surface,
    shift_bed,
    find_spray,
    fly_drops,
    pack_frame,
)
