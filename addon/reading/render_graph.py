"""Evaluates chosen objects just as a render would, at any frame, without disturbing the scene.

Python cannot make a dependency graph in render mode. The OBJ exporter can, for one collection, and hands it to
`depsgraph_update_post`. It is given an empty range of frames, so it writes nothing.
"""

import io
import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any, TypeVar

import bpy

from ...sim.core.errors import InputError
from ..settings.properties import is_water
from .animation import CONSTRAINT
from .dependencies import companions, is_simulated
from .placement import time_stretch, view_layer_of

Result = TypeVar("Result")
_under_way: list[Any] = []


def is_evaluating() -> bool:
    """While it is, Blender's events are only echoes of that."""
    return bool(_under_way)


@contextmanager
def unnoticed(scene: Any) -> Iterator[None]:
    """What is changed meanwhile is not taken for an edit."""
    _under_way.append(scene)
    try:
        yield
    finally:
        view_layer_of(scene).update()
        _under_way.pop()


@contextmanager
def _changed(owners: Iterable[Any], name: str, value: Any) -> Iterator[None]:
    before = [(owner, getattr(owner, name)) for owner in owners if getattr(owner, name) != value]
    try:
        for owner, _ in before:
            setattr(owner, name, value)
        yield
    finally:
        for owner, old in before:
            setattr(owner, name, old)


def set_frame_quietly(scene: Any, frame: float) -> None:
    """`foreach_set` tells no one. An ordinary assignment would reset what the artist has posed and not yet keyed."""
    bpy.data.scenes.foreach_set("frame_float", [frame if one == scene else one.frame_float for one in bpy.data.scenes])


class RenderGraph:
    def __init__(self, scene: Any, graph: Any) -> None:
        self.scene, self.graph = scene, graph

    def go_to(self, frame: int) -> None:
        """A frame of the animation, which Time Stretching may show at another of the scene's."""
        set_frame_quietly(self.scene, frame / time_stretch(self.scene))
        self.graph.update()

    def evaluated(self, block: Any) -> Any:
        return block.evaluated_get(self.graph)


def _simulate_rigid_bodies(scene: Any, used: set[Any], last: int) -> None:
    """A render only reads their cache. Playing the scene is what fills it."""
    world = scene.rigidbody_world
    if not (world and world.enabled and any(map(is_simulated, used))) or world.point_cache.is_baked:
        return
    cache, now, layer = world.point_cache, (scene.frame_current, scene.frame_subframe), view_layer_of(scene)
    posed = [(item, item.matrix_basis.copy()) for item in layer.objects.selected if item.animation_data]
    modifiers = [modifier for item in scene.objects if is_water(item) for modifier in item.modifiers]
    with _changed(modifiers, "show_viewport", False):
        layer.update()
        for frame in range(cache.frame_start, min(last, cache.frame_end) + 1):
            time = frame / time_stretch(scene)
            scene.frame_set(math.floor(time), subframe=time % 1)
        scene.frame_set(now[0], subframe=now[1])
    for item, matrix in posed:
        if item.matrix_basis != matrix:
            item.matrix_basis = matrix


def _prepare(stack: ExitStack, scene: Any, objects: list[Any], used: set[Any]) -> Any:
    """A collection that shows the objects, however they are hidden. The stack undoes it all."""
    collection, layer = bpy.data.collections.new(".Swashline"), view_layer_of(scene)
    stack.callback(bpy.data.collections.remove, collection)
    collection.hide_viewport = True
    others = (other for block in used if block.id_type == "OBJECT" for other in companions(block, scene))
    for item in dict.fromkeys([*objects, *others]):
        collection.objects.link(item)
    scene.collection.children.link(collection)
    afloat = (block.constraints.get(CONSTRAINT) for block in used if block.id_type == "OBJECT")
    stack.enter_context(_changed(filter(None, afloat), "enabled", False))  # floats go where the artist put them
    stack.enter_context(_changed(objects, "hide_render", False))
    stack.enter_context(
        _changed((one for item in objects if is_water(item) for one in item.modifiers), "show_render", False)
    )
    if layer.objects.active and layer.objects.active.mode != "OBJECT":  # or the exporter would leave that mode
        stack.enter_context(_changed([layer.objects], "active", None))
    return collection


def _export_nothing(scene: Any, collection: Any) -> None:
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    with (
        bpy.context.temp_override(window=window),  # in one override, the window's scene would win
        bpy.context.temp_override(scene=scene, view_layer=view_layer_of(scene)),
        redirect_stdout(io.StringIO()),
    ):
        bpy.ops.wm.obj_export(
            filepath="nothing (Swashline is reading the scene)",  # Blender prints it
            collection=collection.name,
            export_eval_mode="DAG_EVAL_RENDER",
            export_animation=True,
            start_frame=1,
            end_frame=0,
        )


def as_rendered(
    scene: Any, objects: list[Any], used: set[Any], frames: range, read: Callable[[RenderGraph], Result]
) -> Result:
    """What `read` returns, given a graph at the first of `frames`. `used` are the objects' dependencies."""
    outcome: Future[Result] = Future()

    def on_update(_: Any, graph: Any) -> None:
        if graph.mode == "RENDER" and not (outcome.running() or outcome.done()):
            outcome.set_running_or_notify_cancel()
            now, rendered = scene.frame_float, RenderGraph(scene, graph)
            try:
                graph.update()  # clears the flags of the first evaluation, with which a step can crash Blender
                if scene.frame_current_final == frames[0]:  # only a change of frame overrules values that are not keyed
                    rendered.go_to(frames[0] + 1)
                rendered.go_to(frames[0])
                outcome.set_result(read(rendered))
            except BaseException as error:  # Blender would only print it
                outcome.set_exception(error)
            finally:
                set_frame_quietly(scene, now)

    with unnoticed(scene), ExitStack() as stack:
        _simulate_rigid_bodies(scene, used, frames[-1])
        collection = _prepare(stack, scene, objects, used)
        bpy.app.handlers.depsgraph_update_post.append(on_update)
        stack.callback(bpy.app.handlers.depsgraph_update_post.remove, on_update)
        _export_nothing(scene, collection)
    if not outcome.done():
        raise InputError(f"Blender {bpy.app.version_string} did not evaluate the scene. Update Swashline.")
    return outcome.result()
