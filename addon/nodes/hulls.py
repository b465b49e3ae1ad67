"""Geometry Nodes that cut water, foam and spray out of hulls. The cut follows the hulls' own faces."""

from collections.abc import Sequence
from typing import Any

from .builder import Tree, Wire
from .shared import shared

KIND = "GeometryNodeTree"
INSIDE = "in_hull"
FINEST, MOST_SPLITS = 1 / 350, 9  # the faces at a waterline, over the hull's length
OVER_THE_RIM = 0.06  # of its length. Water so far above an open hull is kept out too


def _either(tree: Tree, *values: Any) -> Wire:
    return tree.math("GREATER_THAN", sum(values[1:], values[0]), 0)


class _Hull:
    """In its own space, where Blender need not sort its faces again at each frame."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.faces, self.pose = tree, tree.input("Hull", "Geometry"), tree.input("Pose", "Matrix")
        self.inverse, bounds = (
            tree.node("FunctionNodeInvertMatrix", self.pose),
            tree.node("GeometryNodeBoundBox", self.faces),
        )
        self.middle, self.half = (bounds["Min"] + bounds["Max"]) * 0.5, (bounds["Max"] - bounds["Min"]) * 0.5
        self.length = tree.math("LENGTH", self.turned(self.half, self.pose)) * 2
        self.scale = tree.math("ABSOLUTE", tree.node("FunctionNodeSeparateTransform", self.pose)["Scale"])

    def turned(self, direction: Any, matrix: Wire) -> Wire:
        return self.tree.node("FunctionNodeTransformDirection", direction, matrix)

    def own(self, place: Wire) -> Wire:
        return self.tree.node("FunctionNodeTransformPoint", place, self.inverse)

    def placed(self, place: Wire) -> Wire:
        return self.tree.node("FunctionNodeTransformPoint", place, self.pose)

    def is_near(self, place: Wire, reach: Any) -> Wire:
        tree = self.tree
        beyond = (tree.math("ABSOLUTE", self.own(place) - self.middle) - self.half) * self.scale
        return tree.math(
            "LESS_THAN", tree.math("LENGTH", tree.math("MAXIMUM", beyond, 0.0)), reach + self.length * OVER_THE_RIM
        )

    def ray(self, start: Wire, way: Wire, length: Any = 1e9) -> Wire:
        return self.tree.node(
            "GeometryNodeRaycast", self.faces, Source_Position=start, Ray_Direction=way, Ray_Length=length
        )

    def holds(self, place: Wire) -> Wire:
        """It has a floor there, and walls on three sides. Water over a whale's back has not."""
        tree, start = self.tree, self.own(place)
        up, east, north = (
            self.turned(way, self.inverse) for way in ((0.0, 0.0, 1.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
        )
        # Level, and along whichever of its own axes is nearest to level, so that turning it changes nothing.
        axes = [self.turned(way, self.pose) for way in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))]
        steep = tree.math("GREATER_THAN", tree.math("ABSOLUTE", tree.math("NORMALIZE", axes[0]).xyz()[2]), 0.7)
        x, y, _ = tree.mix(axes[0], axes[1], steep).xyz()
        ways = east * x + north * y, north * x - east * y

        def enclosed(point: Wire) -> Wire:
            walls = [self.ray(point, way * sign) for way in ways for sign in (1.0, -1.0)]
            return self.ray(point, up * -1.0) * tree.math("GREATER_THAN", sum(walls[1:], walls[0]), 2.5)

        lower = start - up * (self.length * OVER_THE_RIM)
        return _either(tree, enclosed(start), enclosed(lower) * (1 - self.ray(lower, up)))

    def marked(self, geometry: Wire) -> Wire:
        place = self.tree.node("GeometryNodeInputPosition")
        return self.tree.store(geometry, INSIDE, self.holds(place), self.is_near(place, 0.0))


def _face_size(tree: Tree) -> Wire:
    return tree.math("SQRT", tree.node("GeometryNodeInputMeshFaceArea"))


def _refined(tree: Tree, hull: _Hull, mesh: Wire) -> Wire:
    begin, end = tree.add("GeometryNodeRepeatInput", MOST_SPLITS), tree.add("GeometryNodeRepeatOutput")
    begin.pair_with_output(end)
    end.repeat_items.new("GEOMETRY", "Done")
    tree.feed(begin.inputs["Geometry"], mesh)
    place, size = tree.node("GeometryNodeInputPosition"), _face_size(tree)
    nearest = hull.placed(tree.node("GeometryNodeProximity", hull.faces, Sample_Position=hull.own(place)))
    gap, coarse = nearest - place, tree.math("GREATER_THAN", size, hull.length * FINEST)
    split = tree.math("LESS_THAN", tree.math("LENGTH", gap), size) * coarse
    parts = tree.node("GeometryNodeSeparateGeometry", Wire(tree, begin.outputs["Geometry"]), split, domain="FACE")
    tree.feed(end.inputs["Geometry"], tree.node("GeometryNodeSubdivideMesh", parts, 1))
    tree.feed(end.inputs["Done"], tree.join(Wire(tree, begin.outputs["Done"]), parts["Inverted"]))
    return tree.join(Wire(tree, end.outputs["Done"]), Wire(tree, end.outputs["Geometry"]))


@shared("Swashline Near a Hull")
def _near(name: str) -> Any:
    tree = Tree.group(name, KIND)
    return tree.finish(Near=_Hull(tree).is_near(tree.node("GeometryNodeInputPosition"), _face_size(tree)))


@shared("Swashline Hull")
def _cut(name: str) -> Any:
    tree = Tree.group(name, KIND)
    hull, mesh, drops = _Hull(tree), tree.input("Mesh", "Geometry"), tree.input("Drops", "Geometry")
    place, inside = tree.node("GeometryNodeInputPosition"), tree.attribute(INSIDE)
    with tree.section("In a render, faces are split along the waterline"):
        viewport = tree.node("GeometryNodeIsViewport")
        parts = tree.node("GeometryNodeSeparateGeometry", mesh, hull.is_near(place, _face_size(tree)), domain="FACE")
        mesh = hull.marked(tree.switch(viewport, _refined(tree, hull, parts), mesh))
    with tree.section("What is inside goes, and the vertices at its edge move out to the hull's skin"):
        wholly = tree.math("GREATER_THAN", inside, 0.999)
        mesh = tree.node("GeometryNodeDeleteGeometry", mesh, wholly, domain="FACE", mode="ONLY_FACE")
        outside, total = (
            tree.node(
                "GeometryNodeFieldOnDomain",
                tree.node("GeometryNodeFieldOnDomain", value, data_type=kind),
                domain="FACE",
                data_type=kind,
            )
            for value, kind in ((place * (1 - inside), "FLOAT_VECTOR"), (1 - inside, "FLOAT"))
        )
        start = hull.own(outside / total)
        way = hull.own(place) - start
        hit = hull.ray(start, way, tree.math("LENGTH", way))
        edge = inside * tree.math("GREATER_THAN", total, 0)
        # Just short of it, or the edge between two of them would cut a corner of the hull.
        skin = tree.mix(start, hit["Hit Position"], hit * tree.mix(0.85, 1.0, viewport))
        mesh = tree.node("GeometryNodeSetPosition", mesh, edge, hull.placed(skin))
        mesh = tree.switch(viewport, tree.join(parts["Inverted"], mesh), mesh)
    with tree.section("Spray"):
        drops = tree.node("GeometryNodeDeleteGeometry", hull.marked(drops), inside)
    mesh, drops = (tree.node("GeometryNodeRemoveAttribute", part, Name=INSIDE) for part in (mesh, drops))
    return tree.finish(Mesh=mesh, Drops=drops)


def _faces_of(tree: Tree, parts: Sequence[Any]) -> tuple[Wire, Wire]:
    """In the space of the first part, with its pose. The viewport makes do with that one."""
    first, *others = (tree.node("GeometryNodeObjectInfo", part, transform_space="RELATIVE") for part in parts)
    own = tree.node("GeometryNodeObjectInfo", parts[0])["Geometry"]
    if others:
        inverse = tree.node("FunctionNodeInvertMatrix", first["Transform"])
        moved = tree.node(
            "GeometryNodeSetPosition",
            tree.node("GeometryNodeRealizeInstances", tree.join(*(one["Geometry"] for one in others))),
            Position=tree.node("FunctionNodeTransformPoint", tree.node("GeometryNodeInputPosition"), inverse),
        )
        own = tree.switch(tree.node("GeometryNodeIsViewport"), tree.join(own, moved), own)
    return tree.node("GeometryNodeRealizeInstances", own), first["Transform"]


def build_hulls(group: Any, boats: Sequence[Sequence[Any]], collection: Any) -> None:
    """Each boat is its parts, the largest first."""
    tree = Tree(group)
    found = tree.node("GeometryNodeSeparateComponents", tree.input("Geometry", "Geometry"))
    with tree.section("Hulls"):
        hulls = [_faces_of(tree, parts) for parts in boats]
        if collection:
            members = tree.node("GeometryNodeCollectionInfo", collection, transform_space="RELATIVE")
            hulls.append(
                (tree.node("GeometryNodeRealizeInstances", members), tree.node("FunctionNodeCombineTransform"))
            )
    with tree.section("In a render, only the water near them is gone through"):
        viewport, near = (
            tree.node("GeometryNodeIsViewport"),
            _either(tree, *(tree.use(_near(), *hull) for hull in hulls)),
        )
        parts = tree.node("GeometryNodeSeparateGeometry", found["Mesh"], near, domain="FACE")
        mesh, drops = tree.switch(viewport, parts, found["Mesh"]), found["Point Cloud"]
    with tree.section("Cut"):
        for hull in hulls:
            mesh = tree.use(_cut(), *hull, mesh, drops)
            drops = mesh["Drops"]
        mesh = tree.switch(viewport, tree.join(parts["Inverted"], mesh), mesh)
    tree.finish(Geometry=tree.join(mesh, drops, found["Volume"], found["Instances"], found["Curve"]))
