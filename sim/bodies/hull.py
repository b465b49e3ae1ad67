"""Turns a float's mesh into the boxes that buoyancy acts on."""

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Array
from ..core.errors import InputError
from ..scene.body import Body
from ..terrain.footprint import heights_over

BOXES_A_SIDE, BOX_LAYERS = 6, 2


def nearest_rotation(matrix: Array) -> Array:
    """The rotation nearest to a transform that may also scale or mirror."""
    left, _, right = np.linalg.svd(matrix[:3, :3])
    return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right


def rim_of(points: Array) -> float:
    """The highest level above which a hull is still half its width and length. A mast is not."""
    down = points[np.argsort(-points[:, 2])]
    spans = np.maximum.accumulate(down[:, :2]) - np.minimum.accumulate(down[:, :2])
    return float(down[(spans >= 0.5 * spans[-1]).all(axis=1).argmax(), 2])


def columns_of(points: Array, triangles: NDArray[np.int32]) -> tuple[Array, Array, Array, Array]:
    """A grid over a mesh's own bounds: its y and x, and the top and the bottom there."""
    low, high, fine = points.min(axis=0), points.max(axis=0), 4 * BOXES_A_SIDE
    x, y = (low[n] + (high[n] - low[n]) * (np.arange(fine) + 0.5) / fine for n in (0, 1))
    return y, x, *heights_over(points, triangles, y, x)


def _is_shell(points: Array, top: Array, bottom: Array) -> bool:
    return bool(np.median((top - bottom)[np.isfinite(top)]) < 0.2 * (rim_of(points) - points[:, 2].min()))


def is_hollow(body: Body) -> bool:
    """Whether some of its top has higher parts on three sides, as the floor of a boat or of a cockpit does."""
    points = body.placed(0)
    _, _, top, bottom = columns_of(points, body.triangles)
    if np.isinf(top).all() or _is_shell(points, top, bottom):  # whose sides are too thin for the grid
        return bool(np.isfinite(top).any())
    walls = [
        np.flip(np.maximum.accumulate(np.flip(top, turn), axis), turn) for axis in (0, 1) for turn in ((), (axis,))
    ]
    sunken = np.isfinite(top) & (np.sort(walls, axis=0)[1] > top + 0.1 * (rim_of(points) - points[:, 2].min()))
    return bool(sunken.sum() > 0.05 * np.isfinite(top).sum())


def hull_boxes(points: Array, body: Body) -> Array:
    """Fill a hull, from its keel to its highest surface, with boxes: centre and size."""
    low, high = points.min(axis=0), points.max(axis=0)
    y, x, top, bottom = columns_of(points, body.triangles)
    inside = np.isfinite(top)
    if not inside.any() or np.ptp(points, axis=0).min() <= 0:
        raise InputError(f"'{body.name}' has no volume, so it cannot float. Give it thickness.")
    if _is_shell(points, top, bottom):  # an open boat holds air to its rim
        top = np.where(inside, np.maximum(top, rim_of(points)), top)
    thickness, bottom = np.where(inside, top - bottom, 0), np.where(inside, bottom, 0)

    def merged(values: Array) -> Array:
        return values.reshape(BOXES_A_SIDE, 4, BOXES_A_SIDE, 4).sum(axis=(1, 3)).ravel()

    filled = merged(thickness) > 0
    weight, cover = merged(thickness)[filled], merged(inside * 1.0)[filled]
    centre = [merged(thickness * part)[filled] / weight for part in (x, y[:, None], bottom + thickness / 2)]
    height = weight / cover / BOX_LAYERS
    width, length = ((high[n] - low[n]) / BOXES_A_SIDE * np.sqrt(cover / 16) for n in (0, 1))
    layers = np.arange(BOX_LAYERS) - (BOX_LAYERS - 1) / 2
    return np.concatenate([np.stack([*centre[:2], centre[2] + n * height, width, length, height], 1) for n in layers])
