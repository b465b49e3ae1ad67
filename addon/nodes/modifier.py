"""The water's Geometry Nodes modifier: the mesh that follows the camera, playback, depth and detail."""

from typing import Any

from ...kernels.surface.lattice import Eye
from ...sim.surface.frame import ATTRIBUTES, MESH_NAMES
from ...sim.terrain.mesh_layout import HORIZON
from .builder import FLAT, Tree, Wire
from .camera_mesh import build_added_waves, build_camera_mesh
from .cliff_cut import WALL_SLOPE, cliff_cut
from .curl import build_curl
from .details import RELIEF, build_details
from .grid_sampling import is_lattice
from .playback import build_playback
from .shared import own_group, shared
from .wakes import build_wakes
from .white_water import HURRIED

OWN_GROUPS = "Playback", "Camera Mesh", "Added Waves", "Detail Regions", "Curl", "Wakes"
PLAYBACK, CAMERA_MESH, ADDED_WAVES, DETAILS, CURL, WAKES = OWN_GROUPS
VIEW_NUMBERS = tuple(f"View {name.replace('_', ' ').title()}" for name in Eye._fields)
FULL, FOLLOWING = 0, {"CAMERA": 1, "VIEW": 2}  # the numbers that stand for a detail setting
SCALARS = (
    "depth",
    *(label for name, label in MESH_NAMES.items() if ATTRIBUTES[name].width == 1),
    "shelter",
    "clock",
    "missing",
)
VECTORS = (*(label for label in MESH_NAMES.values() if label not in ("position", *SCALARS)), "rest", "spacing")


@shared("Swashline Coarser")
def _coarser(name: str) -> Any:
    tree = Tree.group(name, "GeometryNodeTree")
    mesh, step = tree.input("Mesh", "Geometry"), tree.input("Step")
    columns, rows, material = tree.input("Columns"), tree.input("Rows"), tree.input("Material", "Material")
    with tree.section("Every few vertices"):
        across, down = (tree.math("CEIL", (count - 1) / step) + 1 for count in (columns, rows))
        grid = tree.node("GeometryNodeMeshGrid", 1, 1, across, down)
        column, row, _ = (
            tree.math("FLOOR", (tree.node("GeometryNodeInputPosition") + 0.5) * tree.vector(across - 1, down - 1) + 0.5)
            * step
        ).xyz()
        line = tree.node("FunctionNodeIntegerMath", tree.math("MINIMUM", row, rows - 1), columns, operation="MULTIPLY")
        index = tree.node("FunctionNodeIntegerMath", line, tree.math("MINIMUM", column, columns - 1), operation="ADD")

    def taken(value: Wire, kind: str) -> Wire:
        return tree.node("GeometryNodeSampleIndex", mesh, value, index, data_type=kind)

    with tree.section("Their attributes"):
        for names, kind in ((SCALARS, "FLOAT"), (VECTORS, "FLOAT_VECTOR")):
            for attribute in names:
                grid = tree.store(grid, attribute, taken(tree.attribute(attribute, kind), kind))
        place = taken(tree.node("GeometryNodeInputPosition"), "FLOAT_VECTOR")
        grid = tree.node("GeometryNodeSetShadeSmooth", tree.node("GeometryNodeSetPosition", grid, Position=place))
        grid = tree.node("GeometryNodeSetMaterial", grid, Material=material)
    return tree.finish(Mesh=grid)


@shared("Swashline Depth")
def _depth(name: str) -> Any:
    """Waves move a vertex sideways, over another part of the bed than the one where it rests."""
    tree = Tree.group(name, "GeometryNodeTree")
    mesh, columns = tree.input("Mesh", "Geometry"), tree.input("Columns")
    place, rest = tree.node("GeometryNodeInputPosition"), tree.attribute("rest", "FLOAT_VECTOR")
    with tree.section("The cell that it has moved into"):
        first, last = (
            tree.node("GeometryNodeSampleIndex", mesh, rest, corner, data_type="FLOAT_VECTOR", clamp=True)
            for corner in (0, 2**30)
        )
        spacing = tree.attribute("spacing", "FLOAT_VECTOR")
        # Past a wall, the index would run on into another row.
        inside = tree.math(
            "MAXIMUM", tree.math("MINIMUM", place, last), tree.math("MULTIPLY_ADD", spacing, 1e-3, first)
        )
        cells = (inside - rest) / spacing
        whole = tree.math("FLOOR", cells)
        moved = tree.math("DOT_PRODUCT", whole, tree.vector(1.0, columns))
        index = tree.node("FunctionNodeIntegerMath", tree.node("GeometryNodeInputIndex"), moved, operation="ADD")
    with tree.section("The bed there"):
        right, up, _ = (cells - whole).xyz()
        here, slopes = (
            tree.node("GeometryNodeSampleIndex", mesh, value, index, data_type=kind, clamp=True)
            for value, kind in ((rest.xyz()[2], "FLOAT"), (tree.attribute("bed_steps", "FLOAT_VECTOR"), "FLOAT_VECTOR"))
        )
        bed = here + tree.math("DOT_PRODUCT", slopes, tree.vector(right, up, right * up)) + tree.attribute(RELIEF)
    with tree.section("Attributes"):
        mesh = tree.store(mesh, "rest", tree.math("MULTIPLY_ADD", rest, FLAT, tree.vector(z=bed)))
        mesh = tree.store(mesh, "depth", tree.math("MAXIMUM", (place - rest).xyz()[2], 0))
    return tree.finish(Mesh=mesh)


def _eye(tree: Tree, follows: Wire) -> tuple[Wire, ...]:
    """The scene's camera, or the numbers of a viewport. Its wideness is 0 if there is no camera."""
    camera = tree.node("GeometryNodeInputActiveCamera")
    pose = tree.node("GeometryNodeObjectInfo", camera, transform_space="RELATIVE")
    lens = tree.node("GeometryNodeCameraInfo", camera)
    ahead = tree.math("NORMALIZE", tree.node("FunctionNodeTransformDirection", (0.0, 0.0, -1.0), pose["Transform"]))
    own = pose["Location"], ahead, lens["Sensor"].xyz()[0] / lens["Focal Length"], lens["Is Orthographic"] + 0
    view = [tree.value(name, 1) for name in VIEW_NUMBERS]
    others, of_view = (
        (tree.vector(*view[:3]), tree.vector(*view[3:6]), *view[6:]),
        tree.math("COMPARE", follows, FOLLOWING["VIEW"], 0.5),
    )
    return tuple(tree.switch(of_view, ours, theirs) for ours, theirs in zip(own, others, strict=True))


def build_modifier() -> Any:
    """`set_numbers` fills in the named Value nodes."""
    tree = Tree.group("Swashline", "GeometryNodeTree")
    tree.tree.is_modifier = True
    grid = tree.input("Geometry", "Geometry")
    with tree.section("Following the camera"):
        viewport = tree.node("GeometryNodeIsViewport")
        in_viewport = tree.value("Viewport Follows", FULL) * (1 - tree.value(HURRIED, 0))
        follows = tree.switch(viewport, tree.value("Render Follows", FULL), in_viewport)
        eye = _eye(tree, follows)
        # In the viewport, live water comes from the extension already following.
        is_done = is_lattice(tree, grid)
        follows = tree.math("GREATER_THAN", follows * eye[2], 0)
        offset, speed = tree.value("Bake Offset", 0), tree.value("Bake Speed", 1)
        details, wakes = own_group(DETAILS, build_details), own_group(WAKES, build_wakes)
        corners = tree.join(*(tree.use(group, None, offset, speed)["Corners"] for group in (details, wakes)))
        lattice = tree.use(own_group(CAMERA_MESH, build_camera_mesh), grid, *eye, None, corners, name=CAMERA_MESH)
    with tree.section("Live or baked"):
        playback = own_group(PLAYBACK, build_playback)
        mesh = tree.use(playback, tree.switch(follows, grid, lattice), offset, speed, name=PLAYBACK)
        mesh = tree.use(details, mesh, offset, speed, name=DETAILS)
    with tree.section("Depth"):
        shape = tree.value("Columns", 2), tree.value("Rows", 2)
        added = tree.use(own_group(ADDED_WAVES, build_added_waves), mesh, grid, name=ADDED_WAVES)
        mesh = tree.switch(is_done, tree.switch(follows, tree.use(_depth(), mesh, shape[0]), added), grid)
    with tree.section("Detail"):
        level = tree.switch(viewport, tree.value("Render Detail", 0), tree.value("Viewport Detail", 0)) * (1 - is_done)
        step = tree.math("POWER", 2, 0 - level)
        coarse = tree.use(_coarser(), mesh, step, *shape, name="Coarser")
        fine = tree.node("GeometryNodeSubdivideMesh", mesh, level)
        mesh = tree.switch(tree.math("LESS_THAN", level, -0.5), mesh, coarse)
        mesh = tree.switch(tree.math("GREATER_THAN", level, 0.5), mesh, fine)
    with tree.section("Plunging waves"):
        cell = tree.attribute("spacing", "FLOAT_VECTOR").xyz()[0]
        spacing = tree.switch(follows, cell * step, tree.attribute("wanted"))
        style = tree.value("Curl Amount", 1), tree.value("Roundness", 1)
        curled = tree.use(own_group(CURL, build_curl), mesh, offset, speed, *style, spacing, name=CURL)
    with tree.section("Boats and waders"):
        stirred = tree.use(wakes, curled, offset, speed, spacing, name=WAKES)
        mesh = tree.switch(is_done, tree.node("GeometryNodeRemoveAttribute", stirred, Name="wanted"), mesh)
    with tree.section("Falls are drawn apart"):
        mesh = tree.use(cliff_cut(), mesh, tree.value(WALL_SLOPE, 0))
    with tree.section("Velocity"):
        pace = tree.value("Time Scale", 1) * tree.value("Time Stretch", 1) * speed
        slowed = tree.store(mesh, "velocity", tree.attribute("velocity", "FLOAT_VECTOR") * pace)
        mesh = tree.switch(tree.math("COMPARE", pace, 1, 1e-6), slowed, mesh)
    with tree.section("A far wall, without which Cycles sees no volume"):
        wall = tree.node("GeometryNodeMeshCylinder", fill_type="NONE", Radius=0.9 * HORIZON, Depth=5000)
        wall = tree.node("GeometryNodeSetPosition", wall, Offset=(0.0, 0.0, -2500.0))
        mesh = tree.switch(tree.value("Under Water", 0) * (1 - viewport), mesh, tree.join(mesh, wall))
    return tree.finish(Geometry=mesh)


def set_numbers(tree: Any, numbers: dict[str, float]) -> None:
    """Nodes that the artist has removed are left out; unchanged ones are not touched."""
    for name, number in numbers.items():
        node = tree.nodes.get(name)
        if node and abs(node.outputs[0].default_value - number) > 1e-6 * abs(number):
            node.outputs[0].default_value = number
