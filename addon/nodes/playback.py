"""Geometry Nodes that play a bake with no extension: they read its EXR sequences."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...sim.bake.frame_format import (
    CLOCK_UNITS,
    DETAIL_LAYERS,
    FRONTS,
    MARK_BASE,
    SURFACE_LAYERS,
    WAKES,
    Layer,
    among,
    tile_places,
)
from ...sim.bake.timing import BakeTiming
from ...sim.surface.frame import MESH_NAMES
from .builder import Tree, Wire
from .grid_sampling import is_lattice


class BakedSequence(NamedTuple):
    """A bake as the nodes see it."""

    images: dict[str, Any]  # by layer
    stamp: int
    timing: BakeTiming
    shape: tuple[int, int]


class _NodeArithmetic(NamedTuple):
    tree: Tree

    def wrap(self, value: Wire, period: int) -> Wire:
        return self.tree.math("FLOORED_MODULO", value, period)

    def clamp(self, value: Wire, low: int, high: int) -> Wire:
        return self.tree.node("ShaderNodeClamp", value, low, high)

    def nearest(self, value: Wire) -> Wire:
        return self.tree.math("ROUND", value)


def bake_time(tree: Tree, sequence: BakedSequence, offset: Wire, speed: Wire) -> Wire:
    """Frames into the bake."""
    frame = tree.node("GeometryNodeInputSceneTime")["Frame"]
    return sequence.timing._replace(offset=offset, speed=speed).time(frame, _NodeArithmetic(tree))


def channel_of(image: Wire, number: int) -> Wire:
    return image["Alpha"] if number == 3 else image.xyz()[number]


def assembled(
    tree: Tree, layers: dict[str, Layer], pixels: dict[str, Wire], alphas: dict[str, Wire]
) -> dict[str, Wire]:
    """The full-size attributes that some layers hold."""
    found: dict[str, Wire] = {}
    parts: dict[str, dict[int, Wire]] = {}
    for name, layer in layers.items():
        first = layer.channels[0].attribute
        whole = [(channel.attribute, channel.component) for channel in layer.channels[:3]] == [
            (first, n) for n in range(3)
        ]
        found |= {first: pixels[name]} if whole else {}
        wires = [*((None,) * 3 if whole else pixels[name].xyz()), alphas[name]]
        for channel, wire in zip(layer.channels, wires, strict=False):
            if wire:
                parts.setdefault(channel.attribute, {})[channel.component] = wire
    return found | _joined(tree, parts)


def _joined(tree: Tree, parts: dict[str, dict[int, Wire]]) -> dict[str, Wire]:
    return {
        name: wires[0] if len(wires) == 1 else tree.vector(*(wires[number] for number in sorted(wires)))
        for name, wires in parts.items()
    }


def _tiled(tree: Tree, layers: dict[str, Layer], read: Callable[[str, int], Wire]) -> dict[str, Wire]:
    """The half-size attributes. `read` gives one tile of a layer."""
    parts: dict[str, dict[int, Wire]] = {}
    for name, layer in layers.items():
        for number, channel in enumerate(layer.tiles):
            parts.setdefault(channel.attribute, {})[channel.component] = read(name, number)
    return _joined(tree, parts)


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


def unsound(tree: Tree, sequence: BakedSequence, layers: tuple[str, ...], index: Wire) -> Wire:
    """Above zero if any of a frame's files is missing, cut short or another's."""
    block = tree.math("FLOOR", index / MARK_BASE)
    expected = tree.vector(sequence.stamp // MARK_BASE + 1, sequence.stamp % MARK_BASE, block)
    errors = []
    for layer in layers:
        colour, alpha = _mark(tree, sequence.images[layer], index, 0.0)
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


def _label(*words: str) -> str:
    return " ".join(words).replace("_", " ").title()


def _frame_group(sequence: BakedSequence, layers: dict[str, Layer]) -> Any:
    tree = Tree.group("Swashline Baked Frame", "GeometryNodeTree")
    index, smooth, texel = tree.input("Index"), tree.input("Smooth"), tree.attribute("texel", "FLOAT_VECTOR")
    with tree.section("Full-size layers"):
        read = {
            name: [texels(tree, sequence.images[name], index, texel, one) for one in (False, True)] for name in layers
        }
        pixels = {name: tree.switch(smooth, *both) for name, both in read.items()}
        alphas = {name: tree.switch(smooth, *(one["Alpha"] for one in both)) for name, both in read.items()}
    with tree.section("Half-size tiles in an alpha"):
        rows, columns = sequence.shape
        first = (0.25 / columns, 0.75 / (rows + 1), 0.0)
        last = ((columns // 2 - 0.5) / columns, (rows // 2 + 0.5) / (rows + 1), 0.0)
        half = tree.math("MINIMUM", tree.math("MULTIPLY_ADD", texel, (0.5, 0.5, 0.0), first), last)
        corners = [(across.start / columns, up.start / (rows + 1), 0.0) for up, across in tile_places(sequence.shape)]
        places = [half + corner if any(corner) else half for corner in corners]
        tiles = _tiled(
            tree, layers, lambda name, n: texels(tree, sequence.images[name], index, places[n], True)["Alpha"]
        )
    with tree.section("Marks"):
        missing = unsound(
            tree, sequence, (*layers, *filter(sequence.images.__contains__, (*DETAIL_LAYERS, FRONTS, WAKES))), index
        )
        clock = tree.math("DOT_PRODUCT", _mark(tree, sequence.images[next(iter(layers))], index, 1.0)[0], CLOCK_UNITS)
    outputs = {_label(name): wire for name, wire in pixels.items()}
    outputs |= {_label(name, "alpha"): wire for name, wire in alphas.items()}
    outputs |= {_label(name, "tile"): wire for name, wire in tiles.items()}
    return tree.finish(**outputs, Clock=clock, Missing=missing)


def _nearest_tiles(tree: Tree, read: Wire, layers: dict[str, Layer], shape: tuple[int, int]) -> dict[str, Wire]:
    """The half-size attributes, from the vertices on which their pixels fall."""
    first = tree.attribute("tile_index", "INT")
    offsets = [rows.start * shape[1] + columns.start for rows, columns in tile_places(shape)]

    def sampled(name: str, number: int) -> Wire:
        index = tree.node("FunctionNodeIntegerMath", first, offsets[number], operation="ADD") if number else first
        value = read[_label(name, "alpha")]
        return tree.node("GeometryNodeSampleIndex", read, data_type="FLOAT", clamp=True, Value=value, Index=index)

    return _tiled(tree, layers, sampled)


def build_playback(group: Any, sequence: BakedSequence | None) -> None:
    """With no bake the group passes the live mesh through."""
    tree = Tree(group)
    mesh = tree.input("Mesh", "Geometry")
    offset, speed = tree.input("Offset"), tree.input("Speed")
    if sequence is None:
        tree.finish(Mesh=mesh)
        return
    layers = among(SURFACE_LAYERS, sequence.images)
    with tree.section("The frames on both sides"):
        smooth = is_lattice(tree, mesh)  # whose vertices lie between pixels
        time, frame_group = bake_time(tree, sequence, offset, speed), _frame_group(sequence, layers)
        index, share = tree.math("FLOOR", time), tree.math("FRACT", time)
        before = tree.use(frame_group, index, smooth)
        after = tree.use(frame_group, tree.math("FLOORED_MODULO", index + 1, sequence.timing.frames), smooth)
        between = tree.math("GREATER_THAN", share, 1e-4)
    with tree.section("Subframes"):
        names = [socket.name for socket in before.socket.node.outputs if socket.name not in ("Clock", "Missing")]
        now = {name: tree.switch(between, before[name], tree.mix(before[name], after[name], share)) for name in names}
        step = tree.math("MAXIMUM", after["Clock"] - before["Clock"], 0)
        clock = tree.switch(between, before["Clock"], before["Clock"] + share * step)
        missing = tree.switch(between, before["Missing"], before["Missing"] + after["Missing"])
    with tree.section("Read each image once"):
        alphas = {name: now[_label(name, "alpha")] for name in layers}
        found = assembled(tree, layers, {name: now[_label(name)] for name in layers}, alphas)
        east, north, _ = found["normal"].xyz()
        found["normal"] = tree.vector(east, north, tree.math("SQRT", 1 - east * east - north * north))
        wanted = [name for name in found if name in MESH_NAMES]
        tiles = {_label(name, "alpha"): alphas[name] for name, layer in layers.items() if layer.tiles}
        read = mesh = tree.capture(mesh, **{_label(name): found[name] for name in wanted}, **tiles)
    with tree.section("The viewport takes the nearest half-size pixel, which is quicker"):
        viewport, stored = (
            tree.node("GeometryNodeIsViewport") * (1 - smooth),
            {name: read[_label(name)] for name in wanted},
        )
        for name, quick in _nearest_tiles(tree, read, layers, sequence.shape).items():
            stored[name] = tree.switch(viewport, now[_label(name, "tile")], quick)
    with tree.section("Attributes"):
        shift = stored.pop("position")
        for name, value in stored.items():
            mesh = tree.store(mesh, MESH_NAMES[name], value)
        mesh = tree.node("GeometryNodeSetPosition", tree.store(mesh, "clock", clock), Offset=shift)
    with tree.section("A bad frame turns magenta"):
        mesh = tree.switch(warn(tree, missing, index), mesh, tree.store(mesh, "missing", missing))
    tree.finish(Mesh=mesh)
