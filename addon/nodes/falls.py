"""Geometry Nodes that make a water's falls from the image of their strands: a rippled sheet, and its drops."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ...kernels.host.strands import ARC_ROWS, LEAD_ROWS
from ...sim.bake.frame_format import FALLS
from ...sim.bake.sheet_image import HEIGHT, PANELS
from ...sim.whitewater.sheet import HEM, ROWS
from .builder import FLAT, Tree, Wire
from .fall_material import IS_DROP, PATTERN, STATE
from .playback import BakedSequence, bake_time, texels, unsound, warn

LANDING = "landing"  # the attribute that holds the flow on the sheet's last row
FINEST, SEEN_FROM = 0.03, 12.0  # the sheet's spacing at life size, and the distance up to which it is kept
ROUGHLY = 3.0  # the viewport's sheet and drops are this many times coarser
CLUMPS, DROPS_A_CLUMP = 2600, 20  # for each metre of lip, of a fall 4 m high
LIFE = 1.7  # of a drop, over the time that it takes to fall. The rest is its splash


class FallGrid(NamedTuple):
    cell: float
    gravity: float


class FallImage(NamedTuple):
    image: Any
    grid: FallGrid


class _Point(NamedTuple):
    """The members that `kernels.host.strands` names."""

    place: Wire
    flow: Wire
    velocity: Wire
    age: Wire
    along: Wire
    running: Wire
    froth: Wire
    drop: Wire


class _Given(NamedTuple):
    read: Callable[[Any, Any], _Point]  # at a column and a row, which need not be whole
    columns: Wire
    cell: float
    gravity: float
    scale: Wire
    clock: Wire  # in seconds at life size, like `period`
    period: Wire
    coarseness: Callable[[Wire], Wire]  # of what is drawn at a place


def _reader(tree: Tree, image: Any, index: Wire, columns: Wire) -> Callable[[Any, Any], _Point]:
    def read(column: Any, row: Any) -> _Point:
        texel = tree.vector((column + 0.5) / columns, (row + 1.5) / HEIGHT)
        first, second, third = (
            texels(tree, image, index, texel + (0.0, panel * ROWS / HEIGHT, 0.0), True)  # noqa: RUF005
            for panel in range(PANELS)
        )
        return _Point(first, first["Alpha"], second, second["Alpha"], *third.xyz(), third["Alpha"])

    return read


def _pattern(tree: Tree, given: _Given, along: Wire, age: Wire) -> Wire:
    """Where and when the water left the lip, so it falls with the water. Time goes round a circle, for loops."""
    turn = (given.clock - age / tree.math("SQRT", given.scale)) / given.period * math.tau
    radius = given.period / math.tau
    return tree.vector(along / given.scale, tree.math("COSINE", turn) * radius, tree.math("SINE", turn) * radius)


def _frayed(tree: Tree, given: _Given, point: _Point, lip: _Point) -> Wire:
    """1 where the sheet has come apart. A heavier one holds together for longer."""
    fallen = tree.math("MAXIMUM", (lip.place - point.place).xyz()[2], 0) / given.scale
    flow = tree.math("MAXIMUM", point.flow / tree.math("POWER", given.scale, 1.5), 1e-5)
    return fallen / (tree.math("POWER", flow, 0.32) * 6) + point.froth * 0.45


def _grid(tree: Tree, given: _Given) -> tuple[Wire, Wire, Wire]:
    """A mesh over the runs of strands, and each vertex's column and row."""
    lips = tree.node("GeometryNodePoints", given.columns)
    lip = given.read(tree.node("GeometryNodeInputIndex"), LEAD_ROWS)
    spacing = given.coarseness(lip.place) * given.scale * FINEST
    finest = tree.node("GeometryNodeAttributeStatistic", lips, lip.running, spacing)["Min"]
    between = tree.math("CEIL", tree.node("ShaderNodeClamp", given.cell / finest, 2, 16))
    down = tree.math("CEIL", tree.node("ShaderNodeClamp", given.scale * 0.12 / finest, 1, 4))
    counts = (given.columns - 1) * between, down * (ROWS - 1)
    mesh = tree.node("GeometryNodeMeshGrid", 1, 1, counts[0] + 1, counts[1] + 1)
    steps = tree.math("FLOOR", (tree.node("GeometryNodeInputPosition") + 0.5) * tree.vector(*counts) + 0.5)
    mesh = tree.capture(mesh, Place=steps / tree.vector(between, down, 1.0))
    column, row, _ = mesh["Place"].xyz()
    sides = [given.read(tree.math(way, column), LEAD_ROWS).running for way in ("FLOOR", "CEIL")]
    # A hem's own vertices stay, and those between two hems go.
    enough = tree.math("GREATER_THAN", tree.math("FRACT", column), 0) * HEM * 2 + HEM / 2
    return (
        tree.node("GeometryNodeDeleteGeometry", mesh, tree.math("LESS_THAN", sides[0] + sides[1], enough)),
        column,
        row,
    )


def _sheet(tree: Tree, given: _Given) -> Wire:
    with tree.section("A grid over the strands"):
        mesh, column, row = _grid(tree, given)
    with tree.section("On their arcs"):
        point, lip = given.read(column, row), given.read(column, LEAD_ROWS)
        thickness = point.flow / tree.math("MAXIMUM", tree.math("LENGTH", point.velocity), 1e-6) / given.scale
        hem = tree.remap(point.running, HEM, 1, 0.45, 0) * tree.remap(row, LEAD_ROWS, ROWS / 2)
        state = tree.vector(_frayed(tree, given, point, lip) + hem, thickness, tree.ramp(row, 0, LEAD_ROWS - 0.8))
        mesh = tree.store(tree.store(mesh, STATE, state), PATTERN, _pattern(tree, given, point.along, point.age))
        mesh = tree.store(mesh, LANDING, point.flow * tree.math("GREATER_THAN", row, ROWS - 1.01))
        mesh = tree.store(mesh, "velocity", point.velocity + 0.0)
        mesh = tree.capture(mesh, Age=tree.math("MAXIMUM", point.age, 0), Lip=lip.velocity + 0.0)
        age, ahead = mesh["Age"], tree.math("NORMALIZE", mesh["Lip"] * FLAT)
        mesh = tree.node("GeometryNodeSetPosition", mesh, Position=point.place)
    with tree.section("Ropes and ripples, which grow as it falls"):
        frayed, thickness, shown = tree.attribute(STATE, "FLOAT_VECTOR").xyz()
        pattern, heading = tree.attribute(PATTERN, "FLOAT_VECTOR"), tree.attribute("velocity", "FLOAT_VECTOR")
        side = tree.math("CROSS_PRODUCT", ahead, (0.0, 0.0, 1.0))
        outward = tree.math("NORMALIZE", tree.math("CROSS_PRODUCT", side, heading))
        sheets = []
    for label, under in (("Its top", 0.0), ("Its underside", 1.0)):
        with tree.section(label):
            own = pattern + (31.7 * under, 0.0, 0.0)  # noqa: RUF005
            ropes = tree.noise(own * (1.5, 0.7, 0.7), 1.0, 2.5, 0.6)["Color"] - 0.5
            lumps = tree.noise(own * (5.0, 9.0, 9.0), 1.0, 1.5, 0.6)["Color"] - 0.5
            swing = (ropes * 1.1 + lumps * 0.6) * (age * tree.math("SQRT", given.scale))
            out, across, _ = swing.xyz()
            depth = (thickness * given.scale + age * tree.math("SQRT", given.scale) * 0.25) * under
            moved = tree.node("GeometryNodeSetPosition", mesh, Offset=outward * (out - depth) + side * across)
            if under:
                moved = tree.store(moved, STATE, tree.vector(frayed, thickness, shown * tree.ramp(frayed, 0.03, 0.2)))
                moved = tree.store(moved, PATTERN, own)
            sheets.append(moved)
    return tree.node("GeometryNodeSetShadeSmooth", tree.join(*sheets))


def _drops(tree: Tree, given: _Given) -> Wire:
    """Each clump belongs to a place on the lip and leaves it again and again, so none needs to be stored."""
    root = tree.math("SQRT", given.scale)
    with tree.section("Clumps, more from a high and heavy fall, and fewer far from the camera"):
        number = tree.node("GeometryNodeInputIndex")
        lip, end = given.read(number, LEAD_ROWS), given.read(number, ROWS - 1)
        rough, flow = given.coarseness(lip.place), lip.flow / (given.scale * root)
        plenty = tree.math("POWER", tree.math("MINIMUM", flow, 2) * 3, 0.6) * tree.math(
            "MINIMUM", lip.drop / given.scale, 12
        )
        count = plenty * (CLUMPS / 4 * given.cell) / (given.scale * rough * rough)
        # A drop's life must not follow the flow, or its place would jump whenever that changed.
        life = tree.math("SQRT", lip.drop / given.scale * (2 / given.gravity)) * LIFE
        lives = tree.math("CEIL", given.period / life)
        known = dict(Column=number + 0, Along=lip.along / given.cell, Rough=rough, Lives=lives, Flight=end.age + 0)
        strands = tree.capture(tree.node("GeometryNodePoints", given.columns), **known)
        clumps = tree.node("GeometryNodeDuplicateElements", strands, Amount=tree.math("FLOOR", count + 0.5))
        key = tree.vector(tree.math("ROUND", strands["Along"] * 8), clumps["Duplicate Index"])
        turn = given.clock / given.period * strands["Lives"] + tree.node("ShaderNodeTexWhiteNoise", key)
        key = key + tree.vector(z=tree.math("FLOORED_MODULO", tree.math("FLOOR", turn), strands["Lives"]) + 1)
        age = tree.math("FRACT", turn) * given.period / strands["Lives"] * root
    with tree.section("Each falls with the sheet, and strays from it"):
        luck, more = (tree.node("ShaderNodeTexWhiteNoise", key + shift)["Color"] for shift in (0.0, 0.5))
        column, (_, early, _) = strands["Column"] + luck.xyz()[0] - 0.5, luck.xyz()
        falling = tree.math("MINIMUM", age, strands["Flight"])
        point = given.read(column, falling / strands["Flight"] * (ARC_ROWS - 1) + LEAD_ROWS)
        loose = _frayed(tree, given, point, given.read(column, LEAD_ROWS))
        ropes = tree.noise(_pattern(tree, given, point.along, age) * (2.5, 2.5, 2.5), 1.0, 1.0)
        freed = tree.ramp(loose - early * 0.7, 0.08, 0.3) * tree.ramp(ropes, 0.42, 0.56)
        stray = (more - 0.5) * tree.math("ABSOLUTE", more - 0.5) * (root * 3.2)
    with tree.section("Then it splashes"):
        after = age - falling
        blow, kick = tree.math("LENGTH", point.velocity), luck.xyz()[2]
        throw = (more - (0.5, 0.5, 0.0)) * FLAT * 0.36 + tree.vector(z=kick * kick * kick * 0.33 + 0.17)
        throw = throw * blow + point.velocity * FLAT * 0.3
        gravity = tree.vector(z=after * -given.gravity)
        hop, has_landed = (throw + gravity * 0.5) * after, tree.math("GREATER_THAN", after, 0)
        size = tree.mix(freed, tree.math("GREATER_THAN", hop.xyz()[2], 0) * (1.6 - kick), has_landed)
        place = point.place + stray * FLAT * falling + hop
        velocity = tree.mix(point.velocity + stray * FLAT, throw + gravity, has_landed)
        spread = falling * 0.1 + after * 0.7
        clumps = tree.capture(clumps, Place=place, Velocity=velocity, Size=size, Key=key, Spread=spread * root)
        points = tree.node("GeometryNodeSeparateGeometry", clumps, tree.math("GREATER_THAN", clumps["Size"], 0.05))
    with tree.section("A clump is a string of unequal drops"):
        points = tree.node("GeometryNodeDuplicateElements", points, Amount=DROPS_A_CLUMP)
        luck = tree.node("ShaderNodeTexWhiteNoise", clumps["Key"], points["Duplicate Index"], noise_dimensions="4D")
        rank = (points["Duplicate Index"] + 1) / DROPS_A_CLUMP
        trail = clumps["Velocity"] * ((luck["Color"].xyz()[2] - 0.5) * root * 0.045)
        place = clumps["Place"] + trail + (luck["Color"] - 0.5) * (clumps["Spread"] * rank * 2)
        radius = clumps["Size"] * strands["Rough"] * given.scale * 0.0025 / tree.math("POWER", rank, 0.5)
        points = tree.node("GeometryNodeSetPosition", points, Position=place)
        points = tree.node("GeometryNodeSetPointRadius", points, Radius=radius)
        return tree.store(tree.store(points, "velocity", clumps["Velocity"]), IS_DROP, tree.value("One", 1))


def build_falls(group: Any, falls: FallImage | None, sequence: BakedSequence | None, water: Any, material: Any) -> None:
    """`set_numbers` fills in the named Value nodes."""
    tree = Tree(group)
    nothing = tree.input("Geometry", "Geometry")
    if falls is None:
        tree.finish(Geometry=nothing)
        return
    with tree.section("Set by Swashline"):
        scale, loop, speed = tree.value("Scene Scale", 1), tree.value("Loop", 0), tree.value("Bake Speed", 1)
        pace = tree.value("Time Scale", 1) * tree.value("Time Stretch", 1) * speed
        offset = tree.value("Bake Offset", 0)
    with tree.section("The arcs of the nearest frame. What moves down them follows the water's clock"):
        index = tree.value("Live", 0)
        if sequence:
            nearest = tree.math("ROUND", bake_time(tree, sequence, offset, speed))
            index = tree.math("FLOORED_MODULO", nearest, sequence.timing.frames)
        columns = tree.math("MAXIMUM", tree.node("GeometryNodeImageInfo", falls.image, index + 1)["Width"], 2)
        surface = tree.node("GeometryNodeObjectInfo", water)["Geometry"]
        clock = tree.node("GeometryNodeSampleIndex", surface, tree.attribute("clock"), data_type="FLOAT")
        root = tree.math("SQRT", scale)
        period = tree.switch(tree.math("GREATER_THAN", loop, 0), root * 120, loop) / root
    with tree.section("Detail follows the camera"):
        camera = tree.node("GeometryNodeInputActiveCamera")
        eye = tree.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE")["Location"]
        lens = tree.node("GeometryNodeCameraInfo", camera)
        wideness = lens["Sensor"].xyz()[0] / lens["Focal Length"] * (1 - lens["Is Orthographic"])
        least = tree.node("GeometryNodeIsViewport") * (ROUGHLY - 1) + 1

    def coarseness(place: Wire) -> Wire:
        return tree.math("MAXIMUM", tree.math("DISTANCE", place, eye) * wideness / (scale * SEEN_FROM), least)

    read = _reader(tree, falls.image, index, columns)
    given = _Given(read, columns, *falls.grid, scale, clock / root, period, coarseness)
    sheet, drops = _sheet(tree, given), _drops(tree, given)
    with tree.section("Both"):
        both = tree.store(tree.join(sheet, drops), "velocity", tree.attribute("velocity", "FLOAT_VECTOR") * pace)
        both = tree.node("GeometryNodeSetMaterial", both, Material=material)
        if sequence:
            both = tree.switch(warn(tree, unsound(tree, sequence, (FALLS,), index), index), both, nothing)
    tree.finish(Geometry=both)
