"""Geometry Nodes that play a bake with no extension: they read its EXR sequences."""

from dataclasses import dataclass
from typing import Any

from ...sim.cache import MARK_BASE, quarters
from .builder import Tree, Wire


@dataclass(frozen=True)
class Reel:
    """A bake as the nodes see it."""

    images: dict[str, Any]
    stamp: int
    first_frame: int
    frames: int
    looped: bool
    shape: tuple[int, int]


def bake_time(tree: Tree, reel: Reel, offset: Wire, speed: Wire) -> Wire:
    """Frames into the bake."""
    time = (tree.node("GeometryNodeInputSceneTime")["Frame"] - reel.first_frame - offset) * speed
    if reel.looped:
        return tree.math("FLOORED_MODULO", time, reel.frames)
    return tree.node("ShaderNodeClamp", time, 0, reel.frames - 1)


def texels(tree: Tree, image: Any, index: Wire, place: Any, smooth: bool = False) -> Wire:
    interpolation = "Linear" if smooth else "Closest"
    return tree.node(
        "GeometryNodeImageTexture", image, place, index + 1, interpolation=interpolation, extension="EXTEND"
    )


def _mark(tree: Tree, image: Any, index: Wire, column: float) -> tuple[Wire, Wire]:
    """One pixel of an image's bottom row, as single values."""
    pixel, point = texels(tree, image, index, tree.vector(column)), tree.node("GeometryNodePoints", 1)
    colour = tree.node("GeometryNodeSampleIndex", point, pixel, data_type="FLOAT_VECTOR")
    return colour, tree.node("GeometryNodeSampleIndex", point, pixel["Alpha"], data_type="FLOAT")


def unsound(tree: Tree, reel: Reel, layers: tuple[str, ...], index: Wire) -> Wire:
    """Above zero if any of a frame's files is missing, cut short or another's."""
    block = tree.math("FLOOR", index / MARK_BASE)
    expected = tree.vector(reel.stamp // MARK_BASE + 1, reel.stamp % MARK_BASE, block)
    errors = []
    for layer in layers:
        colour, alpha = _mark(tree, reel.images[layer], index, 0.0)
        errors.append(
            tree.math("DISTANCE", colour, expected) + tree.math("ABSOLUTE", alpha - index + block * MARK_BASE)
        )
    return tree.math("GREATER_THAN", sum(errors[1:], errors[0]), 0.25)


def warn(tree: Tree, missing: Wire, index: Wire) -> Wire:
    words = tree.add("GeometryNodeStringJoin", " ")
    number = tree.node("FunctionNodeValueToString", index + 1)
    lead = tree.node("FunctionNodeInputString", string="Swashline: missing, cut or foreign cache file number")
    for part in (number, lead):  # the last link made is joined first
        tree.feed(words.inputs["Strings"], part)
    message = Wire(tree, words.outputs[0])
    # Only the interface shows a warning. An importer that fails prints its path, and so the message, to the log.
    logged = tree.node("GeometryNodeAttributeDomainSize", tree.node("GeometryNodeImportSTL", message))
    missing = tree.switch(missing, missing, logged + missing)
    return tree.node("GeometryNodeWarning", missing, message, warning_type="ERROR")


def _frame_group(reel: Reel) -> Any:
    tree = Tree.group("Swashline Baked Frame", "GeometryNodeTree")
    index, texel = tree.input("Index"), tree.attribute("texel", "FLOAT_VECTOR")
    with tree.section("Full-size layers"):
        surface, shading, motion = (
            texels(tree, reel.images[name], index, texel) for name in ("surface", "shading", "motion")
        )
    with tree.section("Half-size layers in the motion's alpha"):
        rows, columns = reel.shape
        first = (0.25 / columns, 0.75 / (rows + 1), 0.0)
        last = ((columns // 2 - 0.5) / columns, (rows // 2 + 0.5) / (rows + 1), 0.0)
        half = tree.math("MINIMUM", tree.math("MULTIPLY_ADD", texel, (0.5, 0.5, 0.0), first), last)
        places = half, half + tree.vector(x=columns // 2 / columns), half + tree.vector(y=rows // 2 / (rows + 1))
        tracer, east, north = (texels(tree, reel.images["motion"], index, at, smooth=True)["Alpha"] for at in places)
        drift = tree.vector(east, north)
    with tree.section("Marks"):
        missing = unsound(tree, reel, ("surface", "shading", "motion"), index)
        clock = tree.math("DOT_PRODUCT", _mark(tree, reel.images["surface"], index, 1.0)[0], (64.0, 1 / 16, 1 / 16))
    return tree.finish(
        Shift=surface,
        Foam=surface["Alpha"],
        Shading=shading,
        Velocity=motion,
        Tiles=motion["Alpha"],
        Tracer=tracer,
        Drift=drift,
        Clock=clock,
        Missing=missing,
    )


def _nearest_tiles(tree: Tree, read: Wire, shape: tuple[int, int]) -> tuple[Wire, Wire]:
    """The tracer and the drift, from the vertices on which their pixels fall."""
    first = tree.attribute("tile_index", "INT")
    tracer, east, north = (
        tree.node(
            "GeometryNodeSampleIndex",
            read,
            data_type="FLOAT",
            clamp=True,
            Value=read["Tiles"],
            Index=tree.node("FunctionNodeIntegerMath", first, offset, operation="ADD") if offset else first,
        )
        for offset in (rows.start * shape[1] + columns.start for rows, columns in quarters(shape))
    )
    return tracer, tree.vector(east, north)


def build_playback(group: Any, reel: Reel | None) -> None:
    """With no bake the group passes the live mesh through."""
    tree = Tree(group)
    mesh = tree.input("Mesh", "Geometry")
    offset, speed = tree.input("Offset"), tree.input("Speed")
    if reel is None:
        tree.finish(Mesh=mesh)
        return
    with tree.section("The frames on both sides"):
        time, frame_group = bake_time(tree, reel, offset, speed), _frame_group(reel)
        index, share = tree.math("FLOOR", time), tree.math("FRACT", time)
        before = tree.use(frame_group, index)
        after = tree.use(frame_group, tree.math("FLOORED_MODULO", index + 1, reel.frames))
        between = tree.math("GREATER_THAN", share, 1e-4)
    with tree.section("Subframes"):
        names = "Shift", "Foam", "Shading", "Velocity", "Tiles", "Tracer", "Drift"
        now = {name: tree.switch(between, before[name], tree.mix(before[name], after[name], share)) for name in names}
        step = tree.math("MAXIMUM", after["Clock"] - before["Clock"], 0)
        clock = tree.switch(between, before["Clock"], before["Clock"] + share * step)
        missing = tree.switch(between, before["Missing"], before["Missing"] + after["Missing"])
    with tree.section("Read each image once"):
        east, north, jacobian = now["Shading"].xyz()
        normal = tree.vector(east, north, tree.math("SQRT", 1 - east * east - north * north))
        direct = {name: now[name] for name in ("Shift", "Foam", "Velocity", "Tiles")}
        read = mesh = tree.capture(mesh, Normal=normal, Jacobian=jacobian, **direct)
    with tree.section("The viewport takes the nearest half-size pixel, which is quicker"):
        viewport, nearest = tree.node("GeometryNodeIsViewport"), _nearest_tiles(tree, read, reel.shape)
        tracer, drift = (
            tree.switch(viewport, now[name], quick) for name, quick in zip(("Tracer", "Drift"), nearest, strict=True)
        )
    with tree.section("Attributes"):
        stored = {name.lower(): read[name] for name in ("Jacobian", "Foam", "Velocity")}
        for name, value in (
            stored | {"custom_normal": read["Normal"], "tracer": tracer, "drift": drift, "clock": clock}
        ).items():
            mesh = tree.store(mesh, name, value)
        mesh = tree.node("GeometryNodeSetPosition", mesh, Offset=read["Shift"])
    with tree.section("A bad frame turns magenta"):
        mesh = tree.switch(warn(tree, missing, index), mesh, tree.store(mesh, "missing", missing))
    tree.finish(Mesh=mesh)
