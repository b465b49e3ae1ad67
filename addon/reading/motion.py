"""Records objects' transforms and animated settings, frame by frame."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ...sim.core.arrays import Array
from ...sim.core.tracks import settled
from .animation import animated_paths, may_move
from .render_graph import RenderGraph

READ = ("swashline.", "swashline_body.", "hide_render", "gravity")  # how the paths that matter begin


class Motion(NamedTuple):
    matrices: Array  # to world space
    tracks: dict[str, Array]  # [frame, component], by path. Only what is animated is here

    def track(self, owner: Any, name: str, index: int = 0) -> Array:
        """A property at each frame, or once if it is not animated."""
        found = self.tracks.get(owner.path_from_id(name))
        return np.array([np.ravel(getattr(owner, name))[index]], float) if found is None else found[:, index]


def paths_to_read(block: Any) -> list[str]:
    found = []
    for path in sorted(animated_paths(block)):
        with suppress(ValueError):  # a curve can outlive its property
            found += [path] if path.startswith(READ) and block.path_resolve(path) is not None else []
    return found


def record(
    rendered: RenderGraph, blocks: list[Any], frames: range, each_frame: Callable[[], bool] = lambda: False
) -> dict[Any, Motion]:
    """`blocks` are objects or the scene. `each_frame` may read more, and says whether it needs the next frame."""
    paths = {block: paths_to_read(block) for block in blocks}
    objects = [block for block in blocks if block.id_type == "OBJECT"]
    moving, animated = list(filter(may_move, objects)), [block for block in blocks if paths[block]]
    matrices: dict[Any, list[Any]] = {block: [] for block in blocks}
    values: dict[Any, dict[str, list[Array]]] = {block: {path: [] for path in paths[block]} for block in blocks}
    for frame in frames:
        if frame != frames[0]:
            rendered.go_to(frame)
        for item in objects if frame == frames[0] else moving:
            matrices[item].append(rendered.evaluated(item).matrix_world.copy())
        for block in animated:
            for path, track in values[block].items():
                track.append(np.array(rendered.evaluated(block).path_resolve(path), float).ravel())
        if not (each_frame() or moving or animated):
            break
    return {
        block: Motion(
            settled(np.array(matrices[block], float)), {path: np.array(track) for path, track in values[block].items()}
        )
        for block in blocks
    }
