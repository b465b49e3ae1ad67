"""The falling water of one frame, as it is drawn."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.compute.device import Floats
from ...kernels.host.strands import ALONG, ARC_ROWS, DROP, FLOW, LEAD_ROWS, RUNNING

ROWS, MEMBERS = LEAD_ROWS + ARC_ROWS, DROP + 1
HEM = 0.5  # in place of `RUNNING`, on a strand that is only the edge of its neighbour


class Sheet(NamedTuple):
    """The running strands in order along the lips, with a hem at both sides of each run of them.

    `kernels.host.strands` names the members of a point. Places are those of the water's top.
    """

    points: Floats  # [strand, row, member]

    def towards(self, other: "Sheet", share: float) -> "Sheet":
        """A strand that only one of the two has keeps its place, and fades."""
        keys = np.union1d(self.points[:, 0, ALONG], other.points[:, 0, ALONG])
        ours, theirs = both = np.zeros((2, len(keys), ROWS, MEMBERS), np.float32)
        for points, own, lent in zip(both, (self, other), (other, self), strict=True):
            points[np.searchsorted(keys, lent.points[:, 0, ALONG])] = lent.points
            points[..., FLOW] = 0
            points[np.searchsorted(keys, own.points[:, 0, ALONG])] = own.points
        blended = ours + (theirs - ours) * np.float32(share)
        blended[..., RUNNING] = both[..., RUNNING].max(0)
        return Sheet(blended)


def with_hems(points: Floats, running: NDArray[np.bool_], strands: Any) -> Sheet:
    """`points` are those of the `running` strands. A hem is its neighbour's arc with no flow, moved to its own lip."""
    follows = np.roll(running, 1)
    shown = np.flatnonzero(running | follows | np.roll(running, -1))
    models = np.where(running[shown], shown, np.where(follows[shown], shown - 1, shown + 1))
    sheet = points[np.searchsorted(np.flatnonzero(running), models)]
    for axis, name in enumerate("xy"):
        sheet[..., axis] += (strands[name][shown] - strands[name][models])[:, None]
    sheet[..., ALONG] = strands["along"][shown, None]
    sheet[shown != models, :, FLOW], sheet[shown != models, :, RUNNING] = 0, HEM
    return Sheet(sheet)
