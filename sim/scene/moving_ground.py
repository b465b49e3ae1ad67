"""Terrain that moves. The seabed is the lowest that it ever lies, and bodies raise the solver's bed from there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.tracks import changed_frames
from ..terrain.footprint import heights_of_all
from ..terrain.geometry import Geometry
from ..terrain.seabed import Seabed
from .body import Body, Shapes


def moving_part(body: Body) -> Body:
    """Of a whole landscape whose one slope slides, only that slope."""
    shapes = body.shapes
    if not shapes or len(body.matrices) > 1 or np.ptp(shapes.spans[:, 2:], axis=0).any():
        return body
    faces, count = shapes.at(0)[1], len(shapes.at(0)[0])
    frames = shapes.points.reshape(-1, count, 3)
    faces = faces[np.ptp(frames, axis=0).any(axis=1)[faces].any(axis=1)]
    kept, triangles = np.unique(faces, return_inverse=True)
    spans = np.column_stack([shapes.spans[:, :2] // count * len(kept), shapes.spans[:, 2:] * 0 + (0, len(faces))])
    shapes = Shapes(frames[:, kept].reshape(-1, 3), triangles.reshape(-1, 3).astype(np.int32), spans)
    return replace(body, points=shapes.at(0)[0].astype(float), triangles=shapes.triangles, shapes=shapes)


def lowest_seabed(seabed: Seabed, still: Geometry, bodies: Sequence[Body]) -> Seabed:
    """`seabed` is of the first frame. Where moving ground leaves nothing under it, that stays."""
    layout = seabed.layout
    y, x = (axis[part] for axis, part in zip(layout.axes, layout.domain, strict=True))
    tracks = [track for body in bodies for track in (body.matrices, *([body.shapes.spans] if body.shapes else ()))]
    under, lowest = still.thinned(layout.cell).heights_over(y, x)[0], np.full(layout.shape, np.inf)
    covered = np.zeros(layout.shape, bool)
    for index in np.unique(np.concatenate([[0], *map(changed_frames, tracks)])):
        top = heights_of_all((body.mesh_at(index) for body in bodies), y, x)[0]
        covered |= np.isfinite(top)
        top = np.maximum(top, under)
        np.minimum(lowest, top, out=lowest, where=np.isfinite(top))
    heights = seabed.heights.copy()
    np.minimum(heights[layout.domain], lowest, out=heights[layout.domain], where=covered)
    return Seabed(layout, heights)
